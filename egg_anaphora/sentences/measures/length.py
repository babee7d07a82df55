"""Signal length by redundancy group (the paper's Table 3)."""

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...registry import Result, measure
from ...roles import PAPER, Roles
from .ngrams import lengths
from .rows import rows_in, split_masks
from .wording import group_names


def signal_length(
    meanings: np.ndarray, signals: np.ndarray, roles: Roles = PAPER
) -> dict[str, float | None]:
    """The mean symbols before EOS, for meanings (N, roles) and signals (N, L)."""
    sizes = lengths(signals)
    return {group: mean(sizes[rows]) for group, rows in roles.groups(meanings).items()}


def mean(values: np.ndarray | list[float]) -> float | None:
    """None if there are no values, or if one is not a number."""
    return float(np.mean(values)) if len(values) and np.isfinite(values).all() else None


# The rest is left out of the copy for EGG's zoo.


def _tables(result: Result) -> list[Table]:
    if "measured_on" not in result:  # mentions have no groups
        return []
    by_group = result["signal_length"]
    rows = [
        {"Sentences": name, "Symbols": by_group[group]}
        for group, name in group_names(by_group).items()
        if by_group[group] is not None
    ]
    caption = "The mean on the training split." if result["measured_on"] == "train" else ""
    return [Table("Signal length", rows, caption, ".2f")]


@measure("signal_length", show=_tables, place=25, why_null="there are no such sentences")
def _length(language: Language, measured_on: str) -> dict[str, float | None]:
    rows = rows_in(language, measured_on)
    return signal_length(language.meanings[rows], language.signals[rows], language.roles)


@measure("signal_length_by_split", logged=False, why_null="there are no such sentences")
def _length_by_split(language: Language) -> Result:
    return {split: _length(language, split) for split in split_masks(language)}
