"""A language, as a table of sentences and their signals."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .roles import EOS, PAPER, Roles

Annotations = dict[str, list[str | int]]  # columns that go with the rows, and that no agent sees


@dataclass(frozen=True, eq=False)
class Language:
    """Sentences with their signals. A meaning may come more than once."""

    meanings: np.ndarray  # (N, roles) word numbers
    signals: np.ndarray  # (N, L) symbol numbers, padded with EOS
    words: Sequence[str]  # the text of each word number
    guesses: np.ndarray | None = None  # (N, roles): what the receiver understood, or knew
    splits: np.ndarray | None = None  # (N,) names from ALL_SPLITS
    symbols: Sequence[str] | None = None  # the text of each symbol number, if not the number
    has_conj: bool = True  # if not, the paper's conj column is a constant "and"
    notes: tuple[str, ...] = ()  # choices made in reading it, which the user should hear of
    roles: Roles = PAPER
    are_phrases: bool = False  # the roles are only places in a phrase, which a short one lacks
    annotations: Annotations = field(default_factory=dict)
    transcripts: list[Any] = field(default_factory=list)  # a corpus's words, for each test text

    def spell(self, signal: Sequence[int] | np.ndarray) -> list[str]:
        """The text of each symbol of a signal, up to EOS."""
        name = str if self.symbols is None else self.symbols.__getitem__
        return [name(symbol) for symbol in itertools.takewhile(EOS.__ne__, map(int, signal))]

    def sentence(self, row: int) -> dict[str, str]:
        """The word in each role that the language has."""
        words = zip(self.roles.names, self.meanings[row].tolist(), strict=True)
        return {role: self.words[word] for role, word in words if self.has_conj or role != "conj"}


def numerals(vocab_size: int) -> list[str]:
    """The text of symbols that are just numbers. EOS has none."""
    return ["", *map(str, range(1, vocab_size))]
