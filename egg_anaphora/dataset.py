"""The meanings that agents talk about, and their splits."""

from dataclasses import dataclass

import numpy as np

from .roles import SPLITS, Roles


@dataclass(frozen=True, eq=False)
class Dataset:
    """What a world gives its agents to talk about."""

    input_kind = "sentences"

    roles: Roles
    words: tuple[str, ...]  # by number
    meanings: np.ndarray  # (N, roles) word numbers
    splits: np.ndarray  # (N,) names
    frequencies: np.ndarray | None = None  # of the training rows, unless all are equal
    classes: np.ndarray | None = None  # of each word, from 1, which both agents see

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == split)


def draw_splits(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """70 / 10 / 20 in each stratum, and at least one of each where there are three."""
    splits = np.zeros(len(strata), dtype=np.int64)
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        if len(rows) >= len(SPLITS):
            splits[rows[: max(1, round(len(rows) / 10))]] = 1
            splits[rows[-max(1, round(len(rows) / 5)) :]] = 2
    return np.array(SPLITS)[splits]


def first_words(count: int, stock: str) -> list[str]:
    """When the stock runs out, its words come again: Mary2, sits2."""
    laps = (divmod(number, len(stock.split())) for number in range(count))
    return [stock.split()[place] + (str(lap + 1) if lap else "") for lap, place in laps]
