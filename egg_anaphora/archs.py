"""The agents: their end layers, the engine's wrappers, and how they start and learn."""

from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn, optim

from .engine import core
from .roles import EOS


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
def initialise_ends(sender: Any, opts: Any) -> None:
    """Make the first signals long, and depend on the meaning. `paper` does not."""
    size, output = opts.hidden_size, sender.hidden_to_output
    if opts.input_init_std:
        sender.agent.fc.weight.normal_(std=opts.input_init_std)
    if opts.output_init_gain:
        output.weight.normal_(std=opts.output_init_gain / size**0.5)
    output.bias[EOS] -= opts.eos_init_penalty


@torch.no_grad()
def initialise_cell(agent: Any, opts: Any) -> None:
    for name, weight in agent.named_parameters():
        if "weight_ih" in name:
            weight *= opts.symbol_init_gain
        if "weight_hh" in name:
            weight *= opts.recurrent_init_gain
        if "bias_hh" in name:  # of a GRU's update gate, or an LSTM's forget gate
            weight.view(-1, opts.hidden_size)[1:2] += opts.update_gate_bias


def build_optimizer(opts: Any, *agents: Any) -> Any:
    """For a sender and a receiver, each with its rate and decay; or for one module."""

    def pace(named: tuple[str, Tensor]) -> float:
        return 1 if "weight_hh" in named[0] else opts.outer_lr_factor

    groups = []
    for is_receiver, agent in enumerate(agents):
        rate = opts.receiver_lr if is_receiver else opts.lr
        decay = opts.weight_decay * (opts.receiver_decay_factor if is_receiver else 1)
        # The weights stay in order, since checkpoints number them. All shrink alike.
        for factor, run in groupby(agent.named_parameters(), pace):
            weights = [weight for _, weight in run]
            group = dict(params=weights, lr=rate * factor, weight_decay=decay / factor)
            groups.append(group)
    adam = partial(optim.AdamW, betas=(opts.adam_beta1, opts.adam_beta2), fused=True)
    kinds: Any = dict(adam=adam, sgd=optim.SGD, adagrad=optim.Adagrad)
    return kinds[opts.optimizer](groups, lr=opts.lr)


class Schedule(core.Callback):
    """Sets the rates, the entropy bonus and the random numbers from the step alone."""

    def __init__(self, opts: Any, optimizer: Any, pieces: int = 1) -> None:
        self.opts, self.pieces = opts, pieces  # of a batch, as the trainer gets it
        self.rates = [(group, group["lr"]) for group in optimizer.param_groups]

    def on_epoch_begin(self, epoch: int) -> None:
        self.trainer.train_data.epoch = epoch
        seeds = np.random.SeedSequence([self.opts.random_seed, epoch])
        torch.manual_seed(int(seeds.generate_state(1)[0]))  # a CPU reads only 32 bits
        self.on_batch_end(None, None, -1)

    def on_batch_end(
        self,
        logs: Any,
        loss: Any,
        batch_id: int,
        is_training: bool = True,
    ) -> None:
        if is_training:
            opts, data = self.opts, self.trainer.train_data
            step = (data.epoch - 1) * len(data) + (batch_id + 1) // self.pieces
            done = step / (len(data) * opts.n_epochs)
            factor = min(1, (1 - done) / opts.lr_decay) if opts.lr_decay else 1
            for group, rate in self.rates:
                group["lr"] = rate * factor
            if hasattr(self.trainer.game, "sender_entropy_coeff"):
                growth, game = 1 + (opts.entropy_growth - 1) * done, self.trainer.game
                game.sender_entropy_coeff = opts.sender_entropy_coeff * growth
