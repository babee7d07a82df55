"""The agents: what stands between a meaning and a GRU, and how the weights start."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .config.settings import PlaySettings, Settings
from .engine import core
from .fast_gru.agents import TunedReceiver, TunedSender
from .world.roles import EOS, ROLES


class Dense(nn.Module):
    """The paper's layer at either end: meaning to hidden state, or hidden state to logits."""

    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        super().__init__()
        self.fc = nn.Linear(n_inputs, n_outputs)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return self.fc(x)


class SharedWordsIn(nn.Module):
    """Meaning to hidden state, through one embedding for each word, whatever its role."""

    def __init__(self, n_words: int, embed_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(n_words, embed_dim) / embed_dim**0.5)
        self.fc = nn.Linear(len(ROLES) * embed_dim, hidden_size)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return self.fc((x.unflatten(1, (len(ROLES), -1)) @ self.words).flatten(1))


class SharedWordsOut(nn.Module):
    """Hidden state to logits: each role proposes a vector, and all score it on the same words."""

    def __init__(self, n_words: int, embed_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(n_words, embed_dim) / embed_dim**0.5)
        self.fc = nn.Linear(hidden_size, len(ROLES) * embed_dim)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return F.linear(self.fc(x).unflatten(1, (len(ROLES), -1)), self.words).flatten(1)


def build_receiver(settings: Settings, vocab_size: int, shared: bool = False) -> Any:
    words, embed_dim, hidden = settings.n_words, settings.embed_dim, settings.hidden_size
    agent = (
        SharedWordsOut(words, embed_dim, hidden) if shared else Dense(hidden, len(ROLES) * words)
    )
    if settings.plain_step:
        return core.RnnReceiverDeterministic(agent, vocab_size, embed_dim, hidden, cell="gru")
    return TunedReceiver(agent, vocab_size, embed_dim, hidden)


def build_sender(settings: PlaySettings) -> Any:
    words, embed_dim, hidden = settings.n_words, settings.embed_dim, settings.hidden_size
    shared = settings.shared_embeddings
    agent = SharedWordsIn(words, embed_dim, hidden) if shared else Dense(len(ROLES) * words, hidden)
    sizes = settings.vocab_size, embed_dim, hidden, settings.max_len
    if settings.plain_step:
        return core.RnnSenderReinforce(agent, *sizes, cell="gru")
    return TunedSender(agent, *sizes)


@torch.no_grad()
def build_agents(settings: PlaySettings) -> tuple[Any, Any]:
    """The sender and the receiver. With the `paper` recipe the weights are PyTorch's own."""
    sender = build_sender(settings)
    receiver = build_receiver(settings, settings.vocab_size, settings.shared_embeddings)
    speaking, listening, hidden = sender.cells[0], receiver.encoder.cell, settings.hidden_size
    if settings.input_init_std:
        sender.agent.fc.weight.normal_(std=settings.input_init_std)
    if settings.output_init_gain:
        sender.hidden_to_output.weight.normal_(std=settings.output_init_gain / hidden**0.5)
    sender.hidden_to_output.bias[EOS] -= settings.eos_init_penalty
    for bias in (speaking.bias_hh, listening.bias_hh_l0):
        bias[hidden : 2 * hidden] += settings.update_gate_bias
    for weight in (speaking.weight_ih, listening.weight_ih_l0):
        weight *= settings.symbol_init_gain
    return sender, receiver
