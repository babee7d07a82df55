"""The Lexicon view: every word and pronoun, each form with a sentence that has it."""

import unicodedata
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Query
from ...display.wording import spelt
from ...language import Language
from ...roles import Link
from ..grammar.model import Form, Grammar
from .pools import SentencePools, Words

MAX_TRIES = 40  # sentences that the sender says, in the search for an example


class Entry(NamedTuple):
    form: Form
    gloss: str = ""  # as in its example
    example: Words | None = None  # a sentence whose signal has this form, if one was found

    def matches(self, wanted: str) -> bool:
        in_form = f" {wanted} " in f" {spelt(self.form.symbols)} "
        return in_form or wanted.casefold() in self.gloss.casefold()


class LexiconView:
    def __init__(self, pools: SentencePools, language: Language, grammar: Grammar) -> None:
        self._pools, self._language, self._grammar = pools, language, grammar
        roles, meanings = language.roles, language.meanings
        self.pronouns: list[tuple[Link, Entry]] = [
            (link, self._entry(form, repeats.role, roles.holds(link, meanings)))
            for link, repeats in grammar.links.items()
            for form in repeats.forms
            if form.kind == "pronoun"
        ]
        self.words: dict[str, dict[str, dict[str, list[Entry]]]] = {}  # by kind, word and role
        for role in filter(grammar.lexicon.__contains__, roles.names):
            of_kind = self.words.setdefault(roles.kinds[role], {})
            for word in pools.run.lexicon[role]:
                rows = meanings[:, roles.names.index(role)] == language.words.index(word)
                forms = grammar.lexicon[role].get(word, ())
                of_kind.setdefault(word, {})[role] = [self._entry(f, role, rows) for f in forms]

    def search(self, query: Query) -> dict[str, object]:
        """The pronouns and the words that match `find`: by the word, a form or its gloss."""
        wanted = " ".join(unicodedata.normalize("NFC", query.get("find", "")).split())
        tables = [
            {
                word: by_role
                for word, by_role in sorted(words.items())
                if wanted.casefold() in word.casefold()
                or any(entry.matches(wanted) for entries in by_role.values() for entry in entries)
            }
            for words in self.words.values()
        ]
        pronouns = [(link, entry) for link, entry in self.pronouns if entry.matches(wanted)]
        return dict(pronouns=pronouns, tables=[rows for rows in tables if rows])

    def _entry(self, form: Form, role: str, rows: np.ndarray) -> Entry:
        """Its example is the plainest of `rows` (N,) whose gloss in the Talk view has the form."""
        pools, language, n_tries = self._pools, self._language, 0
        for row in pools.order[rows[pools.order]]:
            words, signal = pools.words(row), language.spell(language.signals[row])
            for piece in self._grammar.gloss(words, signal) or ():
                if (piece.symbols, piece.role, piece.kind) == (form.symbols, role, form.kind):
                    if pools.signal_of(words) == signal:  # a taught sender may say another
                        return Entry(form, piece.gloss, words)
                    n_tries += 1
            if n_tries == MAX_TRIES:
                break
        return Entry(form)
