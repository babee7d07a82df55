"""How any agent is spoken to, be it one of the engine's wrappers or a user's own.

A sender gives the logits of the next symbol, and a receiver those of the words. Sampling,
teaching and the search for likely signals all follow from that.
"""

from typing import Any, ClassVar, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..dataset import Dataset
from ..errors import InputError
from ..roles import EOS
from . import core
from .wrappers import advance


class AgentSettings(Protocol):
    """What an agent is built from. It is given all of a run's other settings too."""

    vocab_size: int
    max_len: int
    hidden_size: int
    embed_dim: int
    sender_cell: str
    receiver_cell: str
    shared_embeddings: bool
    mode: str
    temperature: float


class _OwnAgent(nn.Module):
    takes: ClassVar[type[Dataset]] = Dataset  # which says what its inputs are

    def __init__(self, dataset: Dataset, settings: AgentSettings) -> None:
        super().__init__()
        if settings.mode != "rf":
            raise InputError(f"{type(self).__name__} learns by REINFORCE; leave out --mode")
        if dataset.input_kind != self.takes.input_kind:
            raise InputError(
                f"{type(self).__name__} reads {self.takes.input_kind}, and this world gives "
                f"{dataset.input_kind}; use another world, or another base class (see python.md)"
            )
        self.max_len = settings.max_len

    def unpack(self, tensor: Tensor) -> Any:
        """From what a batch holds to what `logits` takes."""
        return tensor


class Sender(_OwnAgent):
    """The base of a user's sender, which needs only `logits`."""

    def logits(self, meanings: Any, said: Tensor) -> Tensor:
        """Those (B, T + 1, vocab_size) of the first symbol, and of the one after each of `said`
        (B, T). `meanings` is (B, roles × words): each role's word, one-hot.
        """
        raise NotImplementedError

    def forward(self, meanings: Tensor, aux_input: Any = None) -> tuple[Tensor, ...]:
        """As EGG's senders: the message, its log-probabilities and entropies (B, max_len + 1)."""
        said = meanings.new_zeros(len(meanings), 0, dtype=torch.long)
        log_probs, entropies = [], []
        for _ in range(self.max_len):
            policy = torch.distributions.Categorical(
                logits=symbol_logits(self, meanings, said)[:, -1]
            )
            symbol = policy.sample() if self.training else policy.mode
            log_probs.append(policy.log_prob(symbol))
            entropies.append(policy.entropy())
            said = torch.column_stack([said, symbol])
        parts = said, torch.column_stack(log_probs), torch.column_stack(entropies)
        return tuple(F.pad(part, (0, 1)) for part in parts)


class Receiver(_OwnAgent):
    """The base of a user's receiver, which needs only `logits`."""

    def logits(self, signals: Tensor, context: Any) -> Tensor:
        """Those (B, told roles, words) of signals (B, T), which are padded with EOS, after a
        context (B, known roles) of word numbers.
        """
        raise NotImplementedError

    def forward(self, message: Tensor, context: Any = None, *_: Any) -> tuple[Tensor, ...]:
        logits = self.logits(message, self.unpack(context)).flatten(1)
        return logits, logits.new_zeros(len(logits)), logits.new_zeros(len(logits))


def say(sender: nn.Module, meanings: Tensor) -> Tensor:
    """The signals (B, T) of encoded meanings, with nothing after EOS."""
    said = sender(meanings)
    signals = said.argmax(dim=2) if isinstance(said, Tensor) else said[0]
    return signals * (signals != EOS).cumprod(dim=1)


def hear(receiver: Any, signals: Tensor, context: Tensor | None) -> Tensor:
    """The logits (B, told roles × words) for signals (B, T) that end in EOS."""
    if not isinstance(receiver, core.RnnReceiverGS):
        return receiver(signals, context)[0]
    mixtures = F.one_hot(signals, receiver.embedding.in_features).float()
    return receiver(mixtures, context)[torch.arange(len(signals)), core.find_lengths(signals) - 1]


def symbol_logits(sender: Any, meanings: Tensor, said: Tensor) -> Tensor:
    """`Sender.logits`, for the engine's wrappers too."""
    if isinstance(sender, Sender):
        return sender.logits(sender.unpack(meanings), said)
    is_gumbel = isinstance(sender, core.RnnSenderGS)
    cell = sender.cell if is_gumbel else sender.cells[0]
    heard = F.one_hot(said, sender.hidden_to_output.out_features).float() if is_gumbel else said
    inputs = [sender.sos_embedding.expand(len(meanings), -1), *sender.embedding(heard).unbind(1)]
    states, memory = [sender.agent(meanings, None)], None
    for symbol in inputs:
        state, memory = advance(cell, symbol, states[-1], memory)
        states.append(state)
    return sender.hidden_to_output(torch.stack(states[1:], dim=1))


def score(sender: nn.Module, meanings: Tensor, signals: Tensor) -> Tensor:
    """The log-probability (B,) that the sender says these signals (B, max_len + 1)."""
    said = signals[:, :-1]  # the last EOS is forced
    logits = symbol_logits(sender, meanings, said[:, :-1])
    counts = F.pad(said[:, :-1] != EOS, (1, 0), value=True)
    return -(F.cross_entropy(logits.mT, said, reduction="none") * counts).sum(1)


def likeliest(
    sender: Any, inputs: Tensor, weights: Tensor, top: int, beam: int = 2000
) -> list[tuple[list[int], float]]:
    """The `top` likeliest signals with their probabilities, if the sender is given one of the
    `inputs` (K, ...) with the chances `weights` (K,).

    A beginning is dropped once `top` whole signals are likelier. So the search is exact unless
    more than `beam` remain, as they may for an untrained sender.
    """
    said = inputs.new_zeros(1, 0, dtype=torch.long)
    chances = weights.double()[None]  # (beginnings, K)
    found: list[tuple[list[int], float]] = []
    while len(said) and said.shape[1] < sender.max_len:
        logits = [symbol_logits(sender, x.expand(len(said), *x.shape), said)[:, -1] for x in inputs]
        onward = chances[:, None] * torch.stack(logits, dim=2).double().softmax(dim=1)
        found += zip(said.tolist(), onward[:, EOS].sum(dim=1).tolist(), strict=True)
        found = sorted(found, key=lambda one: -one[1])[:top]
        onward[:, EOS] = 0
        totals = onward.sum(dim=2).flatten()
        totals, places = totals.topk(min(max(beam, top), len(totals)))
        places = places[totals > (found[-1][1] if len(found) == top else 0)]
        rows, symbols = places // onward.shape[1], places % onward.shape[1]
        said, chances = torch.column_stack([said[rows], symbols]), onward[rows, symbols]
    found += zip(said.tolist(), chances.sum(dim=1).tolist(), strict=True)
    return sorted(found, key=lambda one: -one[1])[:top]
