"""Meanings as EGG's batches, made by indexing and not row by row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .dataset import Dataset

Batch = tuple[Any, ...]  # sender_input, labels, receiver_input


def encode(meanings: np.ndarray, dataset: Dataset) -> Batch:
    """One-hot codes (B, roles × words); the words to tell; those already known."""
    words, known = torch.from_numpy(meanings), dataset.roles.n_known
    codes = torch.zeros(*words.shape, len(dataset.words))
    codes.scatter_(2, words[..., None], 1)
    return codes.flatten(1), words[:, known:], words[:, :known] if known else None


@dataclass
class Shuffled:
    """An epoch's stretch of an endless stream, which the seed alone determines.

    The stream is shuffled passes over the training split or, if the world has
    frequencies, independent draws. Each meaning comes `repeats` times in a row.
    """

    dataset: Dataset
    batch_of: Callable[[np.ndarray], Batch]  # given the numbers of some rows
    rounds: int
    batch_size: int
    repeats: int
    seed: int
    epoch: int = 1

    def _pass(self, number: int) -> np.ndarray:
        rng = np.random.default_rng([self.seed, number])
        rows = self.dataset.rows("train")
        if self.dataset.frequencies is None:
            return rng.permutation(rows)
        return rng.choice(rows, len(rows), p=self.dataset.frequencies)

    def __len__(self) -> int:
        return -(-self.rounds // self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        total, size = -(-self.rounds // self.repeats), self.batch_size // self.repeats
        number, used = divmod((self.epoch - 1) * total, len(self.dataset.rows("train")))
        waiting = self._pass(number)[used:]
        for done in range(0, total, size):
            count = min(size, total - done)
            while len(waiting) < count:
                number += 1
                waiting = np.concatenate([waiting, self._pass(number)])
            rows, waiting = np.sort(waiting[:count]), waiting[count:]
            yield self.batch_of(rows.repeat(self.repeats))
