"""How often the listener gets every role right."""

from collections.abc import Iterator

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...registry import Result, measure
from .length import mean
from .rows import split_masks
from .wording import group_names


def understood(language: Language) -> np.ndarray | None:
    """A mask (N,) of the rows with every told role right, or None if there is no listener."""
    if language.guesses is None:
        return None
    return (language.guesses == language.meanings)[:, language.roles.n_known :].all(axis=1)


def _tables(result: Result) -> Iterator[Table]:
    if not (splits := result.get("accuracy_by_group")):  # mentions have no groups
        return
    rows = [
        {"Sentences": name} | {split: shares[group] for split, shares in splits.items()}
        for group, name in group_names(next(iter(splits.values()))).items()
        if any(shares[group] is not None for shares in splits.values())
    ]
    yield Table("Accuracy", rows, "The share that the listener gets wholly right, by split.", ".1%")


@measure(
    "accuracy",
    show=_tables,
    place=30,
    logged=False,  # EGG's own `acc` is
    merged=True,
    why_null="there are no such sentences",
)
def accuracy(language: Language) -> Result | None:
    if (right := understood(language)) is None:
        return None
    groups = language.roles.groups(language.meanings)
    by_group = {
        split: {group: mean(right[rows & members]) for group, members in groups.items()}
        for split, rows in split_masks(language).items()
    }
    overall = {split: shares["all"] for split, shares in by_group.items()}
    return {"accuracy": overall, "accuracy_by_group": by_group}
