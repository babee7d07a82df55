"""The agents: their end layers, the engine's wrappers, and how they start and learn."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn, optim

from .engine import core
from .world.roles import EOS


class Dense(nn.Module):
    """The paper's layer: meaning to hidden state, or hidden state to logits."""

    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        super().__init__()
        self.fc = nn.Linear(n_inputs, n_outputs)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return self.fc(x)


def build_sender(layer: nn.Module, opts: Any) -> Any:
    sizes = opts.vocab_size, opts.embed_dim, opts.hidden_size, opts.max_len
    return core.RnnSenderReinforce(layer, *sizes, cell=opts.sender_cell)


def build_receiver(layer: nn.Module, opts: Any) -> Any:
    sizes = opts.vocab_size, opts.embed_dim, opts.hidden_size
    return core.RnnReceiverDeterministic(layer, *sizes, cell=opts.receiver_cell)


@torch.no_grad()
def initialise(sender: Any, receiver: Any, opts: Any) -> None:
    """Make the first signals long, and depend on the meaning. `paper` does not."""
    size, output = opts.hidden_size, sender.hidden_to_output
    if opts.input_init_std:
        sender.agent.fc.weight.normal_(std=opts.input_init_std)
    if opts.output_init_gain:
        output.weight.normal_(std=opts.output_init_gain / size**0.5)
    output.bias[EOS] -= opts.eos_init_penalty
    for name, weight in [*sender.named_parameters(), *receiver.named_parameters()]:
        if "weight_ih" in name:
            weight *= opts.symbol_init_gain
        if "bias_hh" in name:  # of a GRU's update gate, or an LSTM's forget gate
            weight[size : 2 * size] += opts.update_gate_bias


def build_optimizer(opts: Any, *agents: Any) -> Any:
    """For a sender and a receiver, each with its rate and decay; or for one module."""
    groups = [dict(params=agent.parameters()) for agent in agents]
    for group in groups[1:]:
        decay = opts.weight_decay * opts.receiver_decay_factor
        group.update(lr=opts.receiver_lr, weight_decay=decay)
    kinds: Any = dict(adam=partial(optim.AdamW, fused=True), sgd=optim.SGD)
    kind = kinds.get(opts.optimizer, optim.Adagrad)
    return kind(groups, lr=opts.lr, weight_decay=opts.weight_decay)
