"""A run of sentences in Python."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..errors import InputError
from ..language import Language
from ..runs.training.run import Run, Text
from .worlds.pairing import word_ranges


class SentenceRun(Run):
    @functools.cached_property
    def lexicon(self) -> dict[str, list[str]]:
        """The words that each role takes."""
        numbers = word_ranges(self.roles, self.plan.dataset.meanings)
        return {  # a table's empty cell is a word, which stands for no other role
            role: [w for w in map(self.words.__getitem__, numbers[kind]) if _fits(w, role)]
            for role, kind in self.roles.kinds.items()
        }

    @property
    def language(self) -> Language:
        """language.csv, with its words numbered as in `words`; or an earlier checkpoint's."""
        if not self._is_last:
            return self.measured[1]
        self._folder.read_result()
        plan = dataclasses.replace(self.plan, folder=self._folder)
        language = self._folder.subject.spoken_language(plan)
        return dataclasses.replace(language, symbols=self.plan.spelling)

    def to_frame(self) -> pd.DataFrame:
        """A row for each meaning: language.csv's columns, the signal's `length`, whether the
        guess is `correct`, and whether each link holds.
        """
        language, known = self.language, self.roles.n_known
        assert language.guesses is not None
        words = np.array(self.words, dtype=object)
        frame = pd.DataFrame(words[language.meanings], columns=self.roles.names)
        frame["signal"] = [" ".join(language.spell(signal)) for signal in language.signals]
        frame["guess"] = [*map(" ".join, words[language.guesses[:, known:]])]
        frame["split"] = language.splits
        frame["length"] = np.count_nonzero(language.signals, axis=1)
        frame["correct"] = (language.guesses == language.meanings).all(axis=1)
        for link in self.roles.links.values():
            frame[str(link)] = self.roles.holds(link, language.meanings)
        return frame

    def _meaning(self, sentence: Text, context: Text | None) -> Sequence[Any]:
        if self.sender is None:
            raise InputError(f"{self.path} has no sender: it is of learn, without --speaker")
        return [*self._context(context), *self._read(sentence, self.roles.told)]

    def _context(self, context: Text | None) -> Sequence[Any]:
        known = self.roles.names[: self.roles.n_known]
        if bool(known) != (context is not None):
            advice = f"needs a context: {', '.join(known)}" if known else "has no context"
            raise InputError(f"the world of {self.path} {advice}")
        return [] if context is None else self._read(context, known)

    def _read(self, sentence: Text, roles: list[str]) -> list[int]:
        given = sentence if isinstance(sentence, list | tuple) else []
        if isinstance(sentence, str):
            given = [
                w if w in self.words else w.rstrip(".,;") for w in re.findall(r"\S+", sentence)
            ]
        if len(given) != len(roles):
            raise InputError(
                f"{sentence!r} must be {len(roles)} words: {', '.join(roles)}. Give a list if a "
                "word holds a space or a role is empty"
            )
        meaning = []
        for word, role in zip(given, roles, strict=True):
            allowed, word = self.lexicon[role], normalize("NFC", str(word)) or f"(no {role})"
            matches = [known for known in allowed if known.casefold() == word.casefold()]
            if not matches:
                raise InputError(f"{word!r} can't be {role}; use one of {', '.join(allowed)}")
            meaning.append(self.words.index(word if word in matches else matches[0]))
        return meaning


def _fits(word: str, role: str) -> bool:
    return not word.startswith("(no ") or word == f"(no {role})"
