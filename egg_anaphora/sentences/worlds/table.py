"""The world of a user's table, which has a column for each role."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...files.reading import Reading
from ...files.spreadsheets import NoTable
from ...flags import AND, READING, Values, checked
from ...language import Language
from ...roles import SPLITS, Roles
from ...runs.settings import Settings
from ...runs.teachable import teachable
from ...runs.world import FILE, WORLDS, seed_flag
from ..readers.interactions import load_interaction, unpack_interaction
from ..readers.language_table import read_language
from .base import SentenceWorld, context_flag, split_by_group
from .wugs import describe_wugs, with_wugs, wug_flag


@dataclass(frozen=True, kw_only=True)
class TableWorld(SentenceWorld):
    """It goes by its path. Its rows are the run's copy of the file."""

    name, file_flag = "table", "world"

    path: str
    context: int = context_flag(0)
    wug_words: int = wug_flag(0)
    data_seed: int = seed_flag()

    def __str__(self) -> str:
        return self.path

    @classmethod
    def from_values(cls, values: Values) -> "TableWorld":
        return cls(**checked(cls, values), path=values["world"])

    def read_file(self, path: Path, settings: Settings, with_signals: bool) -> Language:
        """With the file's own splits or else new ones, in either case less the wugs' repeats."""
        table = teachable(self._read(path, settings, with_signals), path, with_signals)
        table, own = table if table.has_conj else _without_conj(table), table.splits
        if own is not None:
            settings.refuse("data_seed", because=f"changes nothing, as {path} has its own splits")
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

    def _read(self, path: Path, settings: Settings, with_signals: bool) -> Language:
        options, flags = settings.values_where(lambda spec: spec.about == READING), settings.flags()
        options |= {k: value.split(AND) for k, value in options.items() if flags[k].many and value}
        roles = options.pop("role_columns", None)
        if (logs := load_interaction(path)) is not None:
            settings.refuse(*options.keys() - {"eos"}, because="is not for an Interaction")
            reading = Reading(options.get("eos"), context=self.context)
            return unpack_interaction(logs, None, roles, reading)[0]
        options |= dict(roles=roles, context=self.context, needs_signals=with_signals)
        try:
            return read_language(path, **options)
        except NoTable as error:
            if not with_signals:
                raise
            raise InputError(f"{error}. For a table of mentions, add --world narrative") from error


WORLDS.add(FILE, TableWorld, TableWorld)


def _without_conj(table: Language) -> Language:
    """The reader puts in a constant "and", which agents would have to be told."""
    place, roles = table.roles.names.index("conj"), table.roles
    kinds = {role: kind for role, kind in roles.kinds.items() if role != "conj"}
    n_known = roles.n_known - 1 if place < roles.n_known else roles.n_known
    meanings = np.delete(table.meanings, place, axis=1)
    return replace(
        table, meanings=meanings, roles=Roles(kinds, roles.links, n_known), has_conj=True
    )
