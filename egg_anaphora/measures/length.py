"""Signal length by redundancy group (the paper's Table 3)."""

import numpy as np

from ..world.roles import PAPER, Roles, cut_at_eos


def signal_length(
    meanings: np.ndarray, signals: np.ndarray, roles: Roles = PAPER
) -> dict[str, float | None]:
    """The mean number of symbols before EOS in each group; None for an empty group.

    Shapes: meanings (N, roles), signals (N, L).
    """
    lengths = np.count_nonzero(cut_at_eos(signals), axis=1)
    return {
        group: float(lengths[rows].mean()) if rows.any() else None
        for group, rows in roles.groups(meanings).items()
    }
