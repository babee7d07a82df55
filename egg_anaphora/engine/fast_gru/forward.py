"""The forward passes of EGG's sender and receiver, computed on a tree of prefixes.

Each takes a plain agent, uses its weights and gives its results.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...roles import EOS
from . import small
from .tree import Tree, arrange
from .workspace import Workspace


def speak(
    sender: Any, space: Workspace, x: Tensor, aux_input: Any = None, signals: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Signals, log-probabilities and entropies, each (B, max_len + 1), for meanings (B, D).

    After a signal's EOS they are zero, where the plain sender goes on talking. Equal meanings in
    adjacent rows share their work. Given `signals`, it scores those.
    """
    cell, vocab_size, device = sender.cells[0], sender.vocab_size, x.device
    inputs = torch.cat([sender.embedding.weight, sender.sos_embedding.unsqueeze(0)])
    weights = arrange(inputs, cell.weight_ih, cell.weight_hh, cell.bias_ih, cell.bias_hh)
    is_first = np.ones(len(x), dtype=bool)
    if not aux_input:  # which could tell equal meanings apart
        is_first[1:] = (x[1:] != x[:-1]).flatten(1).any(dim=1).cpu().numpy()
    roots = sender.agent(x[torch.as_tensor(is_first, device=device)], aux_input)
    tree = Tree(weights, roots, len(x) * sender.max_len, space)

    said = np.zeros((len(x), sender.max_len + 1), dtype=np.int64)
    said_at = np.zeros_like(said)  # the node that chose each symbol; 0 where none did
    rows = np.arange(len(x))  # those still talking
    branches = (is_first.cumsum() - 1) * (vocab_size + 1) + vocab_size
    with torch.inference_mode():
        for step in range(sender.max_len):
            distinct, place = np.unique(branches, return_inverse=True)
            said_at[rows, step] = nodes = tree.size + place
            states = tree.grow(*np.divmod(distinct, vocab_size + 1))
            if signals is None:
                symbols = _choose(sender, states, torch.from_numpy(place).to(device))
            else:
                symbols = signals[:, step].cpu().numpy()[rows]
            said[rows, step] = symbols
            goes_on = symbols != EOS
            rows, branches = rows[goes_on], (nodes * (vocab_size + 1) + symbols)[goes_on]
            if not len(rows):
                break

    log_probs = tree.read_out(sender.hidden_to_output).log_softmax(dim=1)
    entropies = -(log_probs.exp() * log_probs).sum(dim=1)
    message, at = torch.as_tensor(said, device=device), torch.as_tensor(said_at, device=device)
    chosen = at > 0
    return (
        message,
        log_probs.flatten().gather(0, (at * vocab_size + message).flatten()).view_as(at) * chosen,
        entropies.gather(0, at.flatten()).view_as(at) * chosen,
    )


def _choose(sender: Any, states: Tensor, place: Tensor) -> np.ndarray:
    """A symbol for each row, from the state at its place: sampled in training, else greedy."""
    layer = sender.hidden_to_output
    logits = layer(states[:, : layer.in_features].to(layer.weight))
    if not sender.training:
        return logits.argmax(dim=1)[place].cpu().numpy()
    bounds = logits.softmax(dim=1).cumsum(dim=1).index_select(0, place)
    draws = torch.rand_like(bounds[:, :1])
    return (bounds[:, :-1] <= draws).sum(dim=1).cpu().numpy()


def listen(
    receiver: Any,
    space: Workspace,
    message: Tensor,
    input: Any = None,
    aux_input: Any = None,
    lengths: Any = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The output for each signal (B, T), read up to and including its first EOS."""
    cell = receiver.encoder.cell
    parameters = receiver.encoder.embedding.weight, *cell.all_weights[0]
    if len(message) * cell.hidden_size <= small.SMALL:
        heard = small.SmallGRU.apply(space.steps, message, *parameters)
    else:
        levels, leaves = _prefix_tree(message.cpu().numpy())
        root = parameters[0].new_zeros(1, cell.hidden_size)
        tree = Tree(arrange(*parameters), root, message.numel(), space)
        for parents, symbols in levels:
            tree.grow(parents, symbols)
        heard = tree.states_at(leaves)
    zeros = heard.new_zeros(message.shape[0])
    return receiver.agent(heard, input, aux_input), zeros, zeros


def _prefix_tree(signals: np.ndarray) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
    """The (parents, symbols) of each level below root 0, and the node where each signal ends."""
    order = np.lexsort(signals.T[::-1])
    symbols = signals[order].T  # (T, B), equal prefixes side by side
    is_read = np.ones(symbols.shape, dtype=bool)
    np.logical_and.accumulate(symbols[:-1] != EOS, axis=0, out=is_read[1:])
    is_new = is_read.copy()
    is_new[:, 1:] &= np.logical_or.accumulate(symbols[:, 1:] != symbols[:, :-1], axis=0)

    nodes = np.zeros((len(symbols) + 1, len(order)), dtype=np.int64)
    nodes[1:] = is_new.cumsum().reshape(symbols.shape)
    leaves = np.empty_like(order)
    leaves[order] = nodes[is_read.sum(axis=0), np.arange(len(order))]
    parents, read, ends = nodes[:-1][is_new], symbols[is_new], nodes[:, -1].tolist()
    spans = zip(ends, ends[1:], strict=False)
    return [(parents[a:b], read[a:b]) for a, b in spans if a < b], leaves
