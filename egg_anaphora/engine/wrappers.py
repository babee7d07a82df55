"""The built-in engine's agents: the plain path, short, and made of PyTorch's own layers.

Weights have EGG's names and are drawn in its order, so that a seed means the same on both.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_CELLS: dict[str, Any] = {"gru": nn.GRUCell, "lstm": nn.LSTMCell, "rnn": nn.RNNCell}
_LAYERS: dict[str, Any] = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}


def find_lengths(messages: Tensor) -> Tensor:
    """How many symbols of each message (B, T) count: all up to and including the first EOS."""
    return (messages[:, :-1] != 0).cumprod(dim=1).sum(dim=1) + 1


def advance(cell: Any, x: Tensor, state: Tensor, memory: Any) -> tuple[Tensor, Any]:
    """One step of any cell. Only an LSTM has a memory, which starts at zero."""
    if not isinstance(cell, nn.LSTMCell):
        return cell(x, state), None
    return cell(x, (state, torch.zeros_like(state) if memory is None else memory))


class RnnSenderReinforce(nn.Module):
    """Unrolls a cell from the state that `agent` makes of a meaning."""

    def __init__(
        self, agent: Any, vocab_size: int, embed_dim: int, hidden: int, max_len: int, cell: str
    ) -> None:
        super().__init__()
        self.agent, self.vocab_size, self.max_len = agent, vocab_size, max_len
        self.hidden_to_output = nn.Linear(hidden, vocab_size)
        self.embedding = nn.Embedding(vocab_size, embed_dim)
        self.cells = nn.ModuleList([_CELLS[cell](embed_dim, hidden)])
        self.sos_embedding = nn.Parameter(torch.empty(embed_dim).normal_(std=0.01))

    def forward(self, x: Tensor, aux_input: Any = None) -> tuple[Tensor, ...]:
        """Message, log-probabilities and entropies (B, max_len + 1). The last EOS is forced."""
        state, memory, steps = self.agent(x, aux_input), None, []
        last = torch.stack([self.sos_embedding] * len(x))
        for _ in range(self.max_len):
            state, memory = advance(self.cells[0], last, state, memory)
            scores = self.hidden_to_output(state).log_softmax(dim=1)
            policy = torch.distributions.Categorical(logits=scores)
            entropy = policy.entropy()
            symbol = policy.sample() if self.training else scores.argmax(dim=1)
            steps.append((symbol, policy.log_prob(symbol), entropy))
            last = self.embedding(symbol)
        columns = zip(*steps, strict=True)
        return tuple(F.pad(torch.stack(column, dim=1), (0, 1)) for column in columns)


class RnnReceiverDeterministic(nn.Module):
    """Gives `agent` the state of a network that has read the message, its first EOS included."""

    def __init__(self, agent: Any, vocab_size: int, embed_dim: int, hidden: int, cell: str) -> None:
        super().__init__()
        self.agent, layer = agent, _LAYERS[cell](embed_dim, hidden, batch_first=True)
        self.encoder = nn.ModuleDict(
            dict(cell=layer, embedding=nn.Embedding(vocab_size, embed_dim))
        )

    def forward(
        self, message: Tensor, input: Any = None, aux_input: Any = None, lengths: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        symbols = nn.utils.rnn.pack_padded_sequence(
            self.encoder["embedding"](message),
            find_lengths(message).cpu(),
            batch_first=True,
            enforce_sorted=False,
        )
        last = self.encoder["cell"](symbols)[1]
        heard = (last[0] if isinstance(last, tuple) else last)[0]  # an LSTM adds its memory
        zeros = heard.new_zeros(len(message))
        return self.agent(heard, input, aux_input), zeros, zeros


class RnnSenderGS(nn.Module):
    """Says a mixture of symbols at each step in training, and otherwise the likeliest one."""

    def __init__(
        self,
        agent: Any,
        vocab_size: int,
        embed_dim: int,
        hidden: int,
        max_len: int,
        temperature: float,
        cell: str,
        straight_through: bool = False,
    ) -> None:
        super().__init__()
        self.agent, self.max_len, self.temperature = agent, max_len, temperature
        self.straight_through = straight_through  # one symbol forward, the mixture backward
        self.hidden_to_output = nn.Linear(hidden, vocab_size)
        self.embedding = nn.Linear(vocab_size, embed_dim)
        self.cell = _CELLS[cell](embed_dim, hidden)
        self.sos_embedding = nn.Parameter(torch.empty(embed_dim).normal_(std=0.01))

    def forward(self, x: Tensor, aux_input: Any = None) -> Tensor:
        """The message (B, max_len + 1, vocab_size). The last EOS is forced."""
        state, memory, steps = self.agent(x, aux_input), None, []
        last = torch.stack([self.sos_embedding] * len(x))
        symbols = torch.eye(self.embedding.in_features).to(state)
        for _ in range(self.max_len):
            state, memory = advance(self.cell, last, state, memory)
            logits = self.hidden_to_output(state)
            if self.training:
                relaxed: Any = torch.distributions.RelaxedOneHotCategorical
                soft = relaxed(self.temperature, logits=logits).rsample()
                hard = symbols[soft.argmax(dim=1)]
                steps.append(soft + (hard - soft).detach() if self.straight_through else soft)
            else:
                steps.append(symbols[logits.argmax(dim=1)])
            last = self.embedding(steps[-1])
        return torch.cat([torch.stack(steps).transpose(0, 1), symbols[:1].expand(len(x), 1, -1)], 1)


class RnnReceiverGS(nn.Module):
    """Gives `agent`'s output (B, T, ...) after each step, since any may be the end."""

    def __init__(self, agent: Any, vocab_size: int, embed_dim: int, hidden: int, cell: str) -> None:
        super().__init__()
        self.agent, self.cell = agent, _CELLS[cell](embed_dim, hidden)
        self.embedding = nn.Linear(vocab_size, embed_dim)

    def forward(self, message: Tensor, input: Any = None, aux_input: Any = None) -> Tensor:
        state, memory, outputs = message.new_zeros(len(message), self.cell.hidden_size), None, []
        for symbol in self.embedding(message).unbind(dim=1):
            state, memory = advance(self.cell, symbol, state, memory)
            outputs.append(self.agent(state, input, aux_input))
        return torch.stack(outputs).transpose(0, 1)
