"""How often the listener gets every role right."""

from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .equations import mean
from .link_names import group_names
from .rows import split_masks


def understood(language: Language) -> np.ndarray | None:
    """A mask (N,) of the rows with every told role right, or None if there is no listener."""
    if language.guesses is None:
        return None
    return (language.guesses == language.meanings)[:, language.roles.n_known :].all(axis=1)


@dataclass(frozen=True)
class Accuracy(MeasureResult):
    place, why_null, explains_nulls = 30, "there are no such sentences", True

    accuracy: dict[str, float | None]  # by split
    accuracy_by_group: dict[str, dict[str, float | None]]  # by split and group

    def tables(self) -> list[Table]:
        splits = self.accuracy_by_group
        rows = [
            {"Sentences": name} | {split: shares[group] for split, shares in splits.items()}
            for group, name in group_names(next(iter(splits.values()))).items()
            if any(shares[group] is not None for shares in splits.values())
        ]
        caption = "The share that the listener gets wholly right, by split."
        return [Table("Accuracy", rows, caption, ".1%")]


@measure("accuracy", logged=False)  # the log has EGG's own `acc`
def accuracy(language: Language) -> Accuracy | None:
    if (right := understood(language)) is None:
        return None
    groups = language.roles.groups(language.meanings)
    by_group = {
        split: {group: mean(right[rows & members]) for group, members in groups.items()}
        for split, rows in split_masks(language).items()
    }
    overall = {split: shares["all"] for split, shares in by_group.items()}
    return Accuracy(overall, by_group)
