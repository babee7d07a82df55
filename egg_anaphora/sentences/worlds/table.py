"""The world of a user's table, which has a column for each role."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...language import Language
from ...roles import SPLITS
from ...runs.world import World, context_flag, seed_flag, split_by_group
from .wugs import describe_wugs, with_wugs, wug_flag


@dataclass(frozen=True, kw_only=True)
class Table(World):
    """It goes by its path, and so is not registered. Its rows are the run's copy of the file."""

    name = "table"

    path: str
    context: int = context_flag(0)
    wug_words: int = wug_flag(0)
    data_seed: int = seed_flag()

    def __str__(self) -> str:
        return self.path

    def with_splits(self, table: Language) -> Language:
        """The file's own splits, or else new ones; in either case less the wug words' repeats."""
        own = table.splits
        drawn = split_by_group(table.roles, table.meanings, self.data_seed) if own is None else own
        splits = with_wugs(self.dataset_of(replace(table, splits=drawn)), self.wug_words).splits
        if empty := [split for split in SPLITS if split not in splits]:
            advice = "add meanings" if own is None else "give it rows, or drop that column"
            raise InputError(f"the {empty[0]} split of {self.path} is empty; {advice}")
        return replace(table, splits=splits)

    def dataset_of(self, source: Language) -> Dataset:
        words, splits = tuple(source.words), np.asarray(source.splits)
        return Dataset(source.roles, words, source.meanings, splits)

    def describe(self) -> str:
        parts = [f"The meanings of {Path(self.path).name}."]
        if self.context:
            parts.append(f"Clauses that both agents know already: {self.context}.")
        return " ".join(parts + describe_wugs(self.wug_words))
