"""The paper's three handcrafted languages (its Figure 3), for any roles."""

import itertools

import numpy as np

from ...errors import InputError
from ...roles import EOS, PAPER, Roles

LANGUAGES = ("no_elision", "pronoun", "pro_drop")
WORD_SYMBOLS = range(2, 26)  # each link's anaphor comes after these, so no word uses it


def draw_lexicon(n_words: int, rng: np.random.Generator) -> np.ndarray:
    """Forms (n_words, 2): each word's own ascending pair of symbols."""
    pairs = np.array(list(itertools.combinations(WORD_SYMBOLS, 2)))
    if n_words > len(pairs):
        raise InputError(
            f"the handcrafted languages have forms for {len(pairs)} words, and this world needs "
            f"{n_words}; use fewer subjects or verbs"
        )
    return pairs[rng.permutation(len(pairs))[:n_words]]


def speak(
    language: str, meanings: np.ndarray, lexicon: np.ndarray, roles: Roles = PAPER
) -> np.ndarray:
    """The signals (N, 2 × told roles) of meanings (N, roles), padded with EOS.

    Pro-drop leaves out the first link of each kind of word. Any other gets a pronoun, since a gap
    could not tell the two apart.
    """
    forms = lexicon[meanings]
    gaps: dict[str, int] = {}
    for number, link in enumerate(roles.links.values()):
        gaps.setdefault(roles.kinds[link.anaphor], number)
    for number, link in reversed(list(enumerate(roles.links.values()))):
        is_dropped = language == "pro_drop" and number in gaps.values()
        anaphor = EOS if is_dropped else WORD_SYMBOLS.stop + number
        if language != "no_elision":
            forms[roles.holds(link, meanings), roles.columns(link)[0]] = anaphor, EOS
    return close_gaps(forms[:, roles.n_known :].reshape(len(meanings), 2 * len(roles.told)))


def close_gaps(slots: np.ndarray) -> np.ndarray:
    """Rows (N, L) with their symbols moved left over the empty places, which are 0."""
    return np.take_along_axis(slots, np.argsort(slots == EOS, axis=1, kind="stable"), axis=1)
