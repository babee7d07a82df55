"""A large batch in equal pieces, which bounds memory and keeps the work in the processor's cache.

The trainer adds up their gradients, as it does for `--update_freq`.
"""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ...data import Batch, Shuffled
from ...games import LengthPenalisedGame

LARGEST = 1700  # rounds; see docs/speed.md


def count_pieces(rounds: int, batch_size: int, samples: int) -> int:
    """The fewest that split each batch of an epoch evenly and are small enough; else 1."""
    common = math.gcd(batch_size // samples, -(-rounds // samples))
    needed = -(-batch_size // LARGEST)
    return next((n for n in range(needed, 4 * needed) if common % n == 0), 1)


class ShuffledInPieces(Shuffled):
    pieces = 1

    def __iter__(self) -> Iterator[Batch]:
        if self.pieces == 1:
            yield from super().__iter__()
            return
        for batch in super().__iter__():
            parts = ([None] * self.pieces if x is None else x.chunk(self.pieces) for x in batch)
            yield from zip(*parts, strict=True)


class GameInPieces(LengthPenalisedGame):
    """Its baselines and cost move after a whole batch, so the gradient is the whole batch's."""

    def __init__(self, *args: Any, pieces: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pieces = pieces
        self._played: list[dict[str, Tensor]] = []

    def remember(self, aux: dict[str, Tensor]) -> None:
        self._played.append(aux)
        if len(self._played) == self.pieces:
            super().remember({key: torch.cat([one[key] for one in self._played]) for key in aux})
            self._played.clear()
