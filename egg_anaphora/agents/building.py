"""The agents that the flags ask for, and one way to talk to any of them."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .. import archs
from ..data import encode
from ..engine import core
from ..fast_gru.choice import tune
from ..world import World
from .initial import prepared
from .shared import SharedWordsIn, SharedWordsOut


def build_sender(opts: Any, world: World) -> Any:
    n_roles, n_words = len(world.roles.names), len(world.words)
    layer: nn.Module
    if opts.shared_embeddings:
        layer = SharedWordsIn(n_roles, n_words, opts.embed_dim, opts.hidden_size)
    else:
        layer = archs.Dense(n_roles * n_words, opts.hidden_size)
    if opts.mode == "rf":
        return prepared(archs.build_sender(layer, opts))
    sizes = opts.vocab_size, opts.embed_dim, opts.hidden_size, opts.max_len
    return prepared(core.RnnSenderGS(layer, *sizes, opts.temperature, cell=opts.sender_cell))


def build_receiver(opts: Any, world: World) -> Any:
    n_roles, n_words = len(world.roles.told), len(world.words)
    layer: nn.Module
    if opts.shared_embeddings:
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
    return any([sender is not None and tune(sender, codes), tune(receiver, signals, context)])


def say(sender: Any, codes: Tensor) -> Tensor:
    """The signals (B, T) of encoded meanings, with nothing after EOS."""
    said = sender(codes)
    signals = said.argmax(dim=2) if isinstance(said, Tensor) else said[0]
    return signals * (signals != 0).cumprod(dim=1)


def hear(receiver: Any, signals: Tensor, context: Tensor | None) -> Tensor:
    """The logits (B, told roles × words) for signals (B, T) that end in EOS."""
    if hasattr(receiver, "encoder"):
        return receiver(signals, context)[0]
    mixtures = F.one_hot(signals, receiver.embedding.in_features).float()
    return receiver(mixtures, context)[torch.arange(len(signals)), core.find_lengths(signals) - 1]
