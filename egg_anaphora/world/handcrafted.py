"""The paper's three handcrafted languages (its Figure 3)."""

import itertools
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .roles import EOS, SUBJ1, SUBJ2, VERB1, VERB2

LANGUAGES = ("no_elision", "pronoun", "pro_drop")
WORD_SYMBOLS = range(2, 26)


@dataclass(frozen=True)
class Lexicon:
    """The two symbols of each word number, and the two anaphors, which no word uses."""

    forms: tuple[tuple[int, int], ...]
    pronoun: int = 26
    did_too: int = 27


def draw_lexicon(n_atoms: int, rng: np.random.Generator) -> Lexicon:
    """Give each word number below `n_atoms` its own ascending pair of symbols from 2 to 25."""
    pairs = list(itertools.combinations(WORD_SYMBOLS, 2))
    if n_atoms > len(pairs):
        raise InputError(
            f"the handcrafted languages have forms for {len(pairs)} words, and this world needs "
            f"{n_atoms}; use fewer subjects or verbs"
        )
    return Lexicon(tuple(pairs[index] for index in rng.permutation(len(pairs))[:n_atoms]))


def speak(language: str, meanings: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """The signals (N, 10) of meanings (N, 5), padded with EOS."""
    _check(language)
    forms = np.array(lexicon.forms)[meanings]  # (N, 5, 2)
    if language != "no_elision":
        for first, second, anaphor in (
            (SUBJ1, SUBJ2, lexicon.pronoun),
            (VERB1, VERB2, lexicon.did_too),
        ):
            repeats = meanings[:, first] == meanings[:, second]
            forms[repeats, second] = (anaphor if language == "pronoun" else EOS, EOS)
    return close_gaps(forms.reshape(len(meanings), forms.shape[1] * forms.shape[2]))


def alphabet_size(language: str) -> int:
    """How many symbols a receiver of the language must know, EOS included."""
    _check(language)
    return Lexicon.did_too + 1 if language == "pronoun" else WORD_SYMBOLS.stop


def close_gaps(slots: np.ndarray) -> np.ndarray:
    """Rows (N, L) with their symbols moved left over the empty places, which are 0."""
    return np.take_along_axis(slots, np.argsort(slots == EOS, axis=1, kind="stable"), axis=1)


def _check(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError(f"no language is called {language!r}; use one of {', '.join(LANGUAGES)}")
