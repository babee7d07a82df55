"""The agents' end layers: with shared word embeddings, or for a world with a context.

Attention builds in that words can be compared and copied. Whether to point or to name, and with
which symbols, is left to learning: no layer is told of links, or gives any symbol a use.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..dataset import Dataset

SHARPNESS = 4  # of likeness, so that chance resemblances count for little
GAIN = 2  # of either agent's attention


class SharedWordsIn(nn.Module):
    """Meaning to hidden state, with one embedding for each word, whatever its role."""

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


class _Words(nn.Module):
    """One embedding for each word, and beside it the word's class, one-hot (words, classes)."""

    def __init__(self, dataset: Dataset, embed_dim: int) -> None:
        super().__init__()
        classes = torch.zeros(len(dataset.words), 0)  # a single class needs no column
        if dataset.classes is not None and dataset.classes.max() > 1:
            classes = F.one_hot(torch.tensor(dataset.classes))[:, 1:].float()
        self.words = nn.Parameter(torch.randn(len(classes), embed_dim) / embed_dim**0.5)
        self.classes = nn.Buffer(classes, persistent=False)
        self.width = embed_dim + classes.shape[1]

    def features(self) -> Tensor:
        return torch.cat([self.words, self.classes], dim=1)


def _mlp(n_inputs: int, hidden_size: int, n_outputs: int) -> nn.Module:
    inner = nn.Linear(n_inputs, hidden_size)
    return nn.Sequential(inner, nn.ReLU(), nn.Linear(hidden_size, n_outputs))


class ContextIn(_Words):
    """Meaning to hidden state. If it attends, it also sees which words are like the context's."""

    def __init__(self, dataset: Dataset, embed_dim: int, hidden_size: int, attends: bool) -> None:
        super().__init__(dataset, embed_dim)
        roles = dataset.roles
        self.n_known, n_told = roles.n_known, len(roles.told)
        # On embeddings: with a unit of its own, a word that is never repeated leaks its name.
        self.fc = nn.Linear(n_told * self.width, hidden_size)
        self.mlp = _mlp(len(roles.names) * self.width, hidden_size, hidden_size)
        self.alike = (
            nn.Parameter(torch.randn(n_told * self.n_known, hidden_size)) if attends else None
        )

    def forward(self, x: Tensor, aux_input: Any = None) -> Tensor:
        codes = x.unflatten(1, (-1, len(self.words)))  # (B, roles, words)
        seen = codes @ self.features()
        state = self.fc(seen[:, self.n_known :].flatten(1)) + self.mlp(seen.flatten(1))
        if self.alike is None:
            return state
        units = codes @ F.normalize(self.words, dim=1)
        cosines = units[:, self.n_known :] @ units[:, : self.n_known].mT  # (B, told, known)
        return state + GAIN * cosines.relu().pow(SHARPNESS).flatten(1) @ self.alike


class ContextOut(_Words):
    """Hidden state and context to logits. If it attends, each role can favour the context's words,
    by their places and by their classes.
    """

    def __init__(self, dataset: Dataset, embed_dim: int, hidden_size: int, attends: bool) -> None:
        super().__init__(dataset, embed_dim)
        roles = dataset.roles
        self.n_told, n_known = len(roles.told), roles.n_known
        self.fc = nn.Linear(hidden_size, self.n_told * len(dataset.words))
        self.mlp = _mlp(hidden_size + n_known * self.width, hidden_size, self.n_told * self.width)
        n_pointers = self.n_told * (n_known + self.classes.shape[1])
        self.point = nn.Linear(hidden_size, n_pointers) if attends else None

    def forward(self, state: Tensor, context: Tensor, aux_input: Any = None) -> Tensor:
        features = self.features()
        both = torch.cat([state, F.embedding(context, features).flatten(1)], dim=1)
        recalled = self.mlp(both).unflatten(1, (self.n_told, -1)) @ features.T
        logits = recalled + self.fc(state).view_as(recalled)
        if self.point is not None:
            pointers = GAIN * self.point(state).unflatten(1, (self.n_told, -1))
            by_place, by_class = pointers.tensor_split([context.shape[1]], dim=2)
            bonus = by_place + by_class @ self.classes[context].mT  # (B, told, known)
            logits = logits.scatter_add(2, context[:, None].expand_as(bonus), bonus)
        return logits.flatten(1)
