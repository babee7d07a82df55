"""Predictive ambiguity: how unsure the receiver is of each role (the paper's Eq. 1)."""

from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .equations import mean_by_group
from .link_names import group_names
from .rows import measured_split, rows_in


@dataclass(frozen=True)
class Ambiguity(MeasureResult):
    place, explains_nulls = 70, True
    why_null = "there are no such sentences, or no guess for that role"

    predictive_ambiguity: dict[str, dict[str, float | None]]  # by group and role

    def tables(self) -> list[Table]:
        groups = self.predictive_ambiguity
        rows = [
            {"Sentences": name} | {role: groups[group][role] for role in groups["all"]}
            for group, name in group_names(groups).items()
            if set(groups[group].values()) != {None}
        ]
        caption = (
            "How unsure the listener is of each role: its entropy in nats, which is 0 if sure. "
            "On the same rows as signal length."
        )
        return [Table("Predictive ambiguity", rows, caption)]


@measure("predictive_ambiguity")
def ambiguity(language: Language, entropies: np.ndarray, held_out: str = "test") -> Ambiguity:
    rows = rows_in(language, measured_split(language, held_out))
    return Ambiguity(mean_by_group(language.meanings[rows], entropies[rows], language.roles))
