"""The false-pairing control: a word's successor takes the place of its repeat."""

import numpy as np

from .roles import Roles


def word_ranges(roles: Roles, meanings: np.ndarray) -> dict[str, np.ndarray]:
    """The numbers of the words of each kind, in order."""
    kinds = np.array(list(roles.kinds.values()))
    return {kind: np.unique(meanings[:, kinds == kind]) for kind in dict.fromkeys(kinds)}


def shift_anaphors(
    meanings: np.ndarray, roles: Roles, words: dict[str, np.ndarray], by: int
) -> np.ndarray:
    """Give each role that can take up an earlier word the word `by` places on in its kind.

    By 1, repeats become false pairs (Mary … John); by -1, the reverse.
    """
    shifted = meanings.copy()
    for column in {roles.columns(link)[0] for link in roles.links.values()}:
        ring = words[roles.kinds[roles.names[column]]]
        shifted[:, column] = np.roll(ring, -by)[ring.searchsorted(meanings[:, column])]
    return shifted
