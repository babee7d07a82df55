"""Meanings as EGG's batches: (sender_input, labels), made by indexing, not row by row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

Batch = tuple[Tensor, Tensor]
EVALUATION_BATCH = 1000


def one_hot(meanings: Tensor, n_words: int) -> Tensor:
    """Word numbers (B, 5) as the sender's input (B, 5 × n_words)."""
    zeros = torch.zeros(*meanings.shape, n_words, device=meanings.device)
    return zeros.scatter_(2, meanings.unsqueeze(2), 1.0).flatten(1)


@dataclass(frozen=True)
class Examples:
    """Meanings (N, 5), and the input of the game for any rows of them."""

    meanings: Tensor
    input_of: Callable[[Tensor], Tensor]

    def batch(self, rows: Tensor) -> Batch:
        return self.input_of(rows), self.meanings[rows]


@dataclass(frozen=True)
class InOrder:
    """Each of `rows` once."""

    examples: Examples
    rows: np.ndarray

    def __iter__(self) -> Iterator[Batch]:
        return map(self.examples.batch, torch.as_tensor(self.rows).split(EVALUATION_BATCH))


@dataclass
class Shuffled:
    """An epoch's stretch of one endless stream of `rows`, which the seed alone determines.

    The stream is one shuffled pass after another or, given `frequencies`, independent draws.
    Each meaning comes `repeats` times in a row, and equal meanings in a batch stand together.
    """

    examples: Examples
    rows: np.ndarray
    frequencies: np.ndarray | None
    rounds: int
    batch_size: int
    repeats: int
    seed: int
    epoch: int = 1

    def _pass(self, number: int) -> np.ndarray:
        rng = np.random.default_rng([self.seed, number])
        if self.frequencies is None:
            return rng.permutation(self.rows)
        return rng.choice(self.rows, len(self.rows), p=self.frequencies)

    def __iter__(self) -> Iterator[Batch]:
        total, size = -(-self.rounds // self.repeats), self.batch_size // self.repeats
        number, used = divmod((self.epoch - 1) * total, len(self.rows))
        waiting = self._pass(number)[used:]
        for done in range(0, total, size):
            count = min(size, total - done)
            while len(waiting) < count:
                number += 1
                waiting = np.concatenate([waiting, self._pass(number)])
            rows, waiting = np.sort(waiting[:count]).repeat(self.repeats), waiting[count:]
            yield self.examples.batch(torch.from_numpy(rows))
