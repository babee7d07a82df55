"""The agents that the flags ask for, and one way to talk to any of them."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .. import archs
from ..data import encode
from ..engine import core
from ..engine.wrappers import advance
from ..fast_gru.choice import tune
from ..fast_gru.precision import training_type
from ..world import World
from .context import ContextIn, ContextOut
from .initial import prepared
from .shared import SharedWordsIn, SharedWordsOut


def noun_classes(opts: Any, world: World) -> Tensor:
    """One-hot (words, classes), which the nouns take in turn. A single class needs no column."""
    classes = torch.zeros(len(world.words), opts.noun_classes)
    if opts.noun_classes == 1:
        return classes[:, :0]
    nouns = torch.arange(opts.n_subjects)
    classes[1 + nouns, nouns % opts.noun_classes] = 1
    return classes


def build_sender(opts: Any, world: World) -> Any:
    n_roles, n_words = len(world.roles.names), len(world.words)
    layer: nn.Module
    if world.roles.n_known:
        shape = noun_classes(opts, world), opts.embed_dim, opts.hidden_size
        layer = ContextIn(world.roles, *shape, attends=opts.sender_agent == "attending")
    elif opts.shared_embeddings:
        layer = SharedWordsIn(n_roles, n_words, opts.embed_dim, opts.hidden_size)
    else:
        layer = archs.Dense(n_roles * n_words, opts.hidden_size)
    if opts.mode == "rf":
        return prepared(archs.build_sender(layer, opts))
    sizes = opts.vocab_size, opts.embed_dim, opts.hidden_size, opts.max_len
    # Given mixtures, a receiver learns to read them, and then fails on the symbols alone.
    options = dict(cell=opts.sender_cell, straight_through=True)
    return prepared(core.RnnSenderGS(layer, *sizes, opts.temperature, **options))


def build_receiver(opts: Any, world: World) -> Any:
    n_roles, n_words = len(world.roles.told), len(world.words)
    layer: nn.Module
    if world.roles.n_known:
        shape = noun_classes(opts, world), opts.embed_dim, opts.hidden_size
        layer = ContextOut(world.roles, *shape, attends=opts.receiver_agent == "attending")
    elif opts.shared_embeddings:
        layer = SharedWordsOut(n_roles, n_words, opts.embed_dim, opts.hidden_size)
    else:
        layer = archs.Dense(opts.hidden_size, n_roles * n_words)
    if opts.mode == "rf":
        return prepared(archs.build_receiver(layer, opts))
    sizes = opts.vocab_size, opts.embed_dim, opts.hidden_size
    return prepared(core.RnnReceiverGS(layer, *sizes, cell=opts.receiver_cell))


def tune_agents(sender: Any, receiver: Any, opts: Any, world: World) -> bool:
    """Put each agent on the tuned path if it can take it, and tell whether one does."""
    if opts.plain_step:
        return False
    codes, _, context = encode(world.meanings[[0, 0, 1, -1]], world)
    signals = F.pad(torch.arange(12).view(4, 3) % opts.vocab_size, (0, 1))
    dtype = training_type(opts.precision, opts.hidden_size, opts.device)
    speaks = sender is not None and tune(sender, codes, dtype=dtype)
    return tune(receiver, signals, context, dtype=dtype) or speaks


def say(sender: Any, codes: Tensor) -> Tensor:
    """The signals (B, T) of encoded meanings, with nothing after EOS."""
    said = sender(codes)
    signals = said.argmax(dim=2) if isinstance(said, Tensor) else said[0]
    return signals * (signals != 0).cumprod(dim=1)


def score(sender: Any, codes: Tensor, signals: Tensor) -> Tensor:
    """The mean log-probability (B,) of the sender's steps in saying signals (B, max_len + 1)."""
    is_gumbel = not hasattr(sender, "cells")
    cell = sender.cell if is_gumbel else sender.cells[0]
    said = signals[:, :-1]  # the last EOS is forced
    heard = F.one_hot(said, sender.hidden_to_output.out_features).float() if is_gumbel else said
    inputs = [sender.sos_embedding.expand(len(codes), -1), *sender.embedding(heard).unbind(1)[:-1]]
    states, memory = [sender.agent(codes, None)], None
    for symbol in inputs:
        state, memory = advance(cell, symbol, states[-1], memory)
        states.append(state)
    logits = sender.hidden_to_output(torch.stack(states[1:], dim=1))
    counts = F.pad(said[:, :-1] != 0, (1, 0), value=True)
    return -(F.cross_entropy(logits.mT, said, reduction="none") * counts).sum(1) / counts.sum(1)


def hear(receiver: Any, signals: Tensor, context: Tensor | None) -> Tensor:
    """The logits (B, told roles × words) for signals (B, T) that end in EOS."""
    if hasattr(receiver, "encoder"):
        return receiver(signals, context)[0]
    mixtures = F.one_hot(signals, receiver.embedding.in_features).float()
    return receiver(mixtures, context)[torch.arange(len(signals)), core.find_lengths(signals) - 1]
