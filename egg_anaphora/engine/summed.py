"""A game that sums over where a signal ends, and samples only its symbols.

REINFORCE learns when to stop from noisy luck, and a sender that has begun to stop early no longer
hears how good the longer signal would be. Here the sender draws `max_len` symbols other than EOS
and tells its chance of stopping before each, and the receiver answers after every prefix.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..games import LengthPenalisedGame, Outcome
from ..length_penalty import LengthPenalisedSender
from ..roles import EOS
from . import core
from .agents import Receiver, Sender, symbol_logits
from .wrappers import advance

FLOOR = 0.4


class Unrolled(NamedTuple):
    symbols: Tensor  # (B, max_len), none of them EOS
    log_probs: Tensor  # of each, given that the sender goes on
    entropies: Tensor  # of each of those choices
    log_ends: Tensor  # (B, max_len + 1): the log of the chance of ending after t symbols


class Played(NamedTuple):
    objective: Tensor  # (B,), whose gradient trains both agents
    cost: Tensor  # (B,): the receiver's loss plus the length cost, expected over the endings
    logs: Any  # an Interaction, with one ending of each round, drawn as the sender would draw it


class SummedEndingGame(LengthPenalisedGame):
    """`LengthPenalisedGame` with another estimator, for one-layer RNN agents or a user's own.

    With `floor` 0, its gradient is that of the expected loss plus length cost, without bias. Else
    that share of the weight is spread evenly over the prefixes, for the receiver and the symbols,
    which keeps long signals meaningful while the sender prefers short ones. Evaluation is greedy,
    as in the other game.
    """

    def __init__(
        self,
        sender: LengthPenalisedSender,
        receiver: nn.Module,
        loss: Callable[..., tuple[Tensor, dict[str, Tensor]]],
        sender_entropy_coeff: float = 0.0,
        samples: int = 1,
        floor: float = FLOOR,
    ) -> None:
        super().__init__(sender, receiver, loss, sender_entropy_coeff)
        speaker: Any = sender.sender
        is_sender = isinstance(speaker, (Sender, core.RnnSenderReinforce))
        if not (is_sender and isinstance(receiver, (Receiver, core.RnnReceiverDeterministic))):
            raise ValueError("give an RnnSenderReinforce and an RnnReceiverDeterministic")
        if not isinstance(speaker, Sender) and len(speaker.cells) > 1:
            raise ValueError("the sender has several layers; give it num_layers=1")
        if not 0 <= floor <= 1:
            raise ValueError(f"floor {floor} must be from 0 to 1")
        self.samples, self.floor = samples, floor

    def forward(
        self,
        sender_input: Tensor,
        labels: Tensor,
        receiver_input: Tensor | None = None,
        aux_input: dict[str, Tensor] | None = None,
    ) -> Outcome:
        if not self.training:
            return super().forward(sender_input, labels, receiver_input, aux_input)
        played = self.play(sender_input, labels, receiver_input, aux_input)
        self.remember(played.logs.aux)
        return played.objective.mean(), played.logs

    def play(
        self, sender_input: Tensor, labels: Tensor, receiver_input: Any, aux_input: Any
    ) -> Played:
        said = self._unroll(sender_input, aux_input)
        n_rounds, n_ends = said.log_ends.shape
        rows = torch.arange(n_rounds, device=labels.device)
        heard = self.channel(said.symbols)
        output = self._answers(heard, receiver_input, aux_input)
        each = rows.repeat_interleave(n_ends)
        given = take_rows(sender_input, each), _prefixes(heard), take_rows(receiver_input, each)
        loss, aux = self.loss(*given, output, take_rows(labels, each), take_rows(aux_input, each))
        messages = _prefixes(said.symbols)
        penalty = self.sender.penalty(messages)

        ends = said.log_ends.exp()
        costs = (loss.detach() + penalty).view_as(ends)
        weights = (1 - self.floor) * ends.detach() + self.floor / n_ends
        stopping = (ends * costs).sum(dim=1)
        listening = (weights * loss.view_as(ends)).sum(dim=1)
        choosing = (self._advantages(_beyond(weights * costs)) * said.log_probs).sum(dim=1)
        entropy = (_beyond(ends.detach()) * said.entropies).sum(dim=1)
        entropy = (entropy - (ends * said.log_ends).sum(dim=1)) / (n_ends - 1)
        objective = stopping - stopping.detach() + listening + choosing
        objective = objective - self.sender_entropy_coeff * entropy

        length = _draw(ends.detach())
        chosen = rows * n_ends + length
        aux = take_rows(aux | dict(receiver_loss=loss.detach(), length_penalty=penalty), chosen)
        aux |= dict(length=length.float(), sender_entropy=entropy.detach())
        batch = sender_input, receiver_input, labels, aux_input
        logs = core.Interaction(*batch, messages[chosen], output.detach()[chosen], length, aux)
        return Played(objective, stopping.detach(), logs)

    def _unroll(self, sender_input: Tensor, aux_input: Any) -> Unrolled:
        sender: Any = self.sender.sender
        if isinstance(sender, Sender):
            said = sender_input.new_zeros(len(sender_input), 0, dtype=torch.long)
            for _ in range(sender.max_len):
                logits = symbol_logits(sender, sender_input, said)
                said = torch.column_stack([said, _draw_symbol(logits[:, -1])])
        else:
            said, logits = _unroll_rnn(sender, sender_input, aux_input, self.samples)
        scores = logits.log_softmax(dim=2)
        goes_on = scores[..., 1:].logsumexp(dim=2)
        choices = scores[..., 1:] - goes_on[..., None]
        log_probs = choices.gather(2, said[..., None] - 1)[..., 0]
        # After the last symbol EOS is forced, so its log-probability there is 0.
        log_ends = F.pad(goes_on.cumsum(dim=1), (1, 0)) + F.pad(scores[..., EOS], (0, 1))
        return Unrolled(said, log_probs, -(choices.exp() * choices).sum(dim=2), log_ends)

    def _answers(self, symbols: Tensor, receiver_input: Any, aux_input: Any) -> Tensor:
        """The receiver's output (B × (max_len + 1), ...) for each prefix of each row."""
        rounds = torch.arange(len(symbols), device=symbols.device)
        rows = rounds.repeat_interleave(symbols.shape[1] + 1)
        if isinstance(self.receiver, Receiver):
            return self.receiver(_prefixes(symbols), take_rows(receiver_input, rows))[0]
        layer: Any = self.receiver.agent
        states = _read_prefixes(self.receiver.encoder, symbols)
        if getattr(layer, "shares_input", False):
            rows = rounds[:: self.samples]
        return layer(states, take_rows(receiver_input, rows), take_rows(aux_input, rows))

    def _advantages(self, credits: Tensor) -> Tensor:
        """Credits (B, max_len) less the mean of the meaning's other rounds, or of the batch's."""
        groups = credits.unflatten(0, (-1, self.samples if self.samples > 1 else len(credits)))
        others = (groups.sum(dim=1, keepdim=True) - groups) / max(1, groups.shape[1] - 1)
        return (groups - others).flatten(0, 1)


def _unroll_rnn(
    sender: Any, sender_input: Tensor, aux_input: Any, samples: int
) -> tuple[Tensor, Tensor]:
    """Symbols (B, max_len), and the logits from which each was drawn."""
    distinct = torch.arange(0, len(sender_input), samples, device=sender_input.device)
    state = sender.agent(sender_input[distinct], take_rows(aux_input, distinct))
    state, memory = state.repeat_interleave(samples, dim=0), None
    last, symbols, logits = sender.sos_embedding.expand(len(state), -1), [], []
    for _ in range(sender.max_len):
        state, memory = advance(sender.cells[0], last, state, memory)
        logits.append(sender.hidden_to_output(state))
        symbols.append(_draw_symbol(logits[-1]))
        last = sender.embedding(symbols[-1])
    return torch.stack(symbols, dim=1), torch.stack(logits, dim=1)


def _draw_symbol(logits: Tensor) -> Tensor:
    """Any but EOS."""
    return 1 + _draw(logits.detach()[:, 1:].softmax(dim=1))


def _read_prefixes(encoder: Any, symbols: Tensor) -> Tensor:
    """The states (B × (max_len + 1), hidden) after each prefix and an EOS. A prefix that several
    rows share is read once.
    """
    cell, vocab_size = encoder.cell, encoder.embedding.num_embeddings
    is_lstm = isinstance(cell, nn.LSTM)

    def step(state: Tensor, symbol: Tensor) -> Tensor:
        """States are (layers, N, hidden), with an LSTM's memory as further layers."""
        _, after = cell(encoder.embedding(symbol)[:, None], state.chunk(2) if is_lstm else state)
        return torch.cat(after) if is_lstm else after

    depth = 2 * cell.num_layers if is_lstm else cell.num_layers
    states = [encoder.embedding.weight.new_zeros(depth, 1, cell.hidden_size)]
    node = torch.zeros_like(symbols[:, 0])  # of each row, among the prefixes of this length
    places, n_nodes = [node], 1
    for symbol in symbols.unbind(dim=1):
        branches, node = (node * vocab_size + symbol).unique(return_inverse=True)
        parents = states[-1].index_select(1, branches // vocab_size)
        states.append(step(parents, branches % vocab_size))
        places.append(n_nodes + node)
        n_nodes += len(branches)
    ended = step(torch.cat(states, dim=1), symbols.new_full((n_nodes,), EOS))
    return ended[cell.num_layers - 1].index_select(0, torch.stack(places, dim=1).flatten())


def _prefixes(symbols: Tensor) -> Tensor:
    """The messages (B × (max_len + 1), max_len + 1) that end after 0, 1, ... of each row."""
    padded = F.pad(symbols, (0, 1))
    return padded[:, None].expand(-1, padded.shape[1], -1).tril(-1).flatten(0, 1)


def _beyond(by_end: Tensor) -> Tensor:
    """For each symbol (B, max_len), the sum over the endings (B, max_len + 1) that hold it."""
    return by_end.flip(1).cumsum(dim=1).flip(1)[:, 1:]


def _draw(chances: Tensor) -> Tensor:
    """A column for each row. Unlike `multinomial`, it lets NaN through to the loss's check."""
    bounds = chances.cumsum(dim=1)[:, :-1]
    return (bounds < torch.rand_like(chances[:, :1])).sum(dim=1)


def take_rows(value: Any, rows: Tensor) -> Any:
    """Some rows of a tensor, of a dict of them, or of None."""
    if isinstance(value, dict):
        return {key: take_rows(item, rows) for key, item in value.items()}
    return None if value is None else value.index_select(0, rows)
