"""Roles and redundancy groups: what is true of a meaning in any world.

A meaning is a row of five word numbers, one for each role. A word has the same number in both
clauses, so a repeat is an equality. A signal is a row of symbols, padded with EOS (0).
"""

import numpy as np

from .errors import InputError

ROLES = ("subj1", "verb1", "conj", "subj2", "verb2")
SUBJ1, VERB1, CONJ, SUBJ2, VERB2 = range(5)
SPLITS = ("train", "validation", "test")
EOS = 0


def group_masks(meanings: np.ndarray) -> dict[str, np.ndarray]:
    """For meanings (N, 5), the rows (N,) of each redundancy group."""
    if not isinstance(meanings, np.ndarray) or meanings.shape[1:] != (len(ROLES),):
        raise InputError(f"meanings must be a NumPy array with the columns {', '.join(ROLES)}")
    subject = meanings[:, SUBJ1] == meanings[:, SUBJ2]
    verb = meanings[:, VERB1] == meanings[:, VERB2]
    return {
        "all": np.ones(len(meanings), dtype=bool),
        "non_redundant": ~subject & ~verb,
        "partially_redundant": subject ^ verb,
        "redundant_subject": subject & ~verb,
        "redundant_verb": verb & ~subject,
        "fully_redundant": subject & verb,
    }


GROUPS = tuple(group_masks(np.empty((0, len(ROLES)))))
DISJOINT_GROUPS = ("non_redundant", "redundant_subject", "redundant_verb", "fully_redundant")


def cut_at_eos(signals: np.ndarray) -> np.ndarray:
    """Signals (N, L) with whatever follows each first EOS turned into EOS."""
    if not isinstance(signals, np.ndarray) or signals.ndim != 2:
        raise InputError("signals must be a NumPy array with a row for each, padded with 0")
    return signals * np.logical_and.accumulate(signals != EOS, axis=1)
