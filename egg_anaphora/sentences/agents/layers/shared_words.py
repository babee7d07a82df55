"""End layers with one embedding for each word, whatever its role."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class SharedWordsIn(nn.Module):
    """Meaning to hidden state."""

    def __init__(self, n_roles: int, n_words: int, embed_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(n_words, embed_dim) / embed_dim**0.5)
        self.fc = nn.Linear(n_roles * embed_dim, hidden_size)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return self.fc((x.unflatten(1, (-1, len(self.words))) @ self.words).flatten(1))


class SharedWordsOut(nn.Module):
    """Hidden state to logits: each role proposes a vector, and all score it on the same words."""

    def __init__(self, n_roles: int, n_words: int, embed_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(n_words, embed_dim) / embed_dim**0.5)
        self.fc = nn.Linear(hidden_size, n_roles * embed_dim)

    def forward(self, x: Tensor, *_context: Any) -> Tensor:
        return F.linear(self.fc(x).unflatten(1, (-1, self.words.shape[1])), self.words).flatten(1)
