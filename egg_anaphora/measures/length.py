"""Signal length by redundancy group (the paper's Table 3)."""

import numpy as np

from ..world.roles import PAPER, Roles
from .ngrams import lengths


def signal_length(
    meanings: np.ndarray, signals: np.ndarray, roles: Roles = PAPER
) -> dict[str, float | None]:
    """The mean symbols before EOS, for meanings (N, roles) and signals (N, L)."""
    sizes = lengths(signals)
    return {group: mean(sizes[rows]) for group, rows in roles.groups(meanings).items()}


def mean(values: np.ndarray | list[float]) -> float | None:
    """None if there are no values, or if one is not a number."""
    return float(np.mean(values)) if len(values) and np.isfinite(values).all() else None
