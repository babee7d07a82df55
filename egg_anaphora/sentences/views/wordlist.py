"""The Lexicon view: every word and pronoun, each form with a sentence that shows it."""

import functools
import re
import unicodedata
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import MAX_OPEN, Query
from ...roles import Link
from ..measures.anaphora import link_tests
from ..measures.wording import spelt
from .glossing import MAX_TRIES, SentenceCheckpoint
from .stock import Words


class Entry(NamedTuple):
    form: str
    share: float | None  # of its word's uses
    gloss: str  # as in its example
    example: Words | None  # a sentence whose gloss has just this form, if one was found

    def matches(self, wanted: str) -> bool:
        return f" {wanted} " in f" {self.form} " or wanted.casefold() in self.gloss.casefold()


class Pronoun(NamedTuple):
    link: Link
    entry: Entry
    serves: list[str]  # the words that it stands for


class Wordlist:
    def __init__(self, checkpoint: SentenceCheckpoint) -> None:
        self._checkpoint = checkpoint
        run, language = checkpoint.run, checkpoint.language
        self._signals = np.array([f" {spelt(language.spell(one))} " for one in language.signals])
        self.pronouns = [
            Pronoun(link, self._pronoun(link, form), self._served(link, form))
            for link, answer in checkpoint.answer.links.items()
            for form in answer.forms
        ]
        self.words: dict[str, dict[str, dict[str, list[Entry]]]] = {}  # by kind, word and role
        for role in [role for role in language.sentence(0) if role in run.roles.told]:
            of_kind = self.words.setdefault(run.roles.kinds[role], {})
            for word in run.lexicon[role]:
                of_kind.setdefault(word, {})[role] = self._forms(role, word)

    def _forms(self, role: str, word: str) -> list[Entry]:
        run, meanings = self._checkpoint.run, self._checkpoint.stock.dataset.meanings
        rows = meanings[:, run.roles.names.index(role)] == run.words.index(word)
        return [
            self._entry(spelt(form.symbols), role, "word", rows)._replace(share=form.share)
            for form in self._checkpoint.grammar.lexicon.get(role, {}).get(word, ())
        ]

    def _pronoun(self, link: Link, form: str) -> Entry:
        dataset = self._checkpoint.stock.dataset
        return self._entry(form, None, "pronoun", dataset.roles.holds(link, dataset.meanings))

    def _served(self, link: Link, form: str) -> list[str]:
        """By the anaphora test, which sees the repeats of wug words too."""
        forms = link_tests(self._checkpoint.findings)[link].get("forms", [])
        return sorted(word for one in forms if spelt(one["form"]) == form for word in one["words"])

    def _entry(self, form: str, role: str | None, kind: str, rows: np.ndarray) -> Entry:
        checkpoint = self._checkpoint
        stock, language = checkpoint.stock, checkpoint.language
        tried = stock.order[rows[stock.order]]
        if form != spelt([]):
            tried = tried[np.char.find(self._signals[tried], f" {form} ") >= 0]
        for row in tried[:MAX_TRIES]:
            words, signal = stock.words(row), language.spell(language.signals[row])
            for piece in checkpoint.gloss(words, signal):
                is_it = (spelt(piece.symbols), piece.kind) == (form, kind)
                # The Talk view shows the sender's signal, which may not be the taught one.
                if is_it and role in (None, piece.role) and checkpoint.say(words) == signal:
                    return Entry(form, None, piece.gloss, words)
        return Entry(form, None, "", None)


_wordlist = functools.lru_cache(MAX_OPEN)(Wordlist)


def lexicon_view(checkpoint: SentenceCheckpoint, query: Query, opening: Query) -> dict[str, object]:
    """The pronouns and the words that match `find`: by the word, a form or its gloss."""
    wanted = " ".join(unicodedata.normalize("NFC", query.get("find", "")).split())
    wanted = re.sub(r" \(\d+%\)$", "", wanted)  # a form may be pasted with its share
    wordlist, tables = _wordlist(checkpoint), []
    for words in wordlist.words.values():
        rows = {
            word: by_role
            for word, by_role in sorted(words.items())
            if wanted.casefold() in word.casefold()
            or any(entry.matches(wanted) for entries in by_role.values() for entry in entries)
        }
        if rows:
            tables.append(rows)
    pronouns = [one for one in wordlist.pronouns if one.entry.matches(wanted)]
    return dict(pronouns=pronouns, tables=tables)
