"""The false-pairing control: a word's successor takes the place of its repeat."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...flags import flag
from ...language import Language
from ...roles import Roles

FALSE_PAIRING = "As a control, a fixed other word takes the place of each repeat."


def false_pairing_flag() -> Any:
    text = "the control: a word's successor (Mary … John) takes the place of its repeat"
    return flag(False, text, off=False)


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


def as_repeats(language: Language) -> Language:
    """The language with its false pairs counted as repeats. A guess stays right or wrong."""
    words = word_ranges(language.roles, language.meanings)
    meanings = shift_anaphors(language.meanings, language.roles, words, by=-1)
    wrong = (meanings + 1) % len(language.words)
    guesses = np.where(language.guesses == language.meanings, meanings, wrong)
    return replace(language, meanings=meanings, guesses=guesses)
