"""A checkpoint whose agents say sentences, and its signals glossed in the verdict's own terms."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Checkpoint, Query
from ...language import Language
from ...registry import Result
from ...roles import EOS
from ...runs.measuring import analyse_language, recorded_measures
from ...runs.storage.folder import blaming
from ..grammar import Grammar, Piece, induce_grammar
from ..measures.wording import spelt
from ..verdict import Answer, LinkAnswer, judge
from .stock import Stock, Words

MAX_TRIES = 40  # sentences, in the search for an example
REPEAT = "REP"  # the gloss of symbols that come with a repeat, and are no anaphor


class Glossed(NamedTuple):
    words: Words
    pieces: list[Piece]


class SentenceCheckpoint(Checkpoint):
    kind = "sentence"
    views = {"talk": "example", "lexicon": "example", "verdicts": "analysis"}

    @functools.cached_property
    def stock(self) -> Stock:
        return Stock(self.run.plan.dataset)

    @functools.cached_property
    def language(self) -> Language:
        return self.run.language if self.is_final else self.run.measured[1]

    @functools.cached_property
    def grammar(self) -> Grammar:
        return induce_grammar(self.language)

    @functools.cached_property
    def analysis(self) -> Result:
        """What `analyse` gives, with the evidence."""
        with blaming(self.run.plan.folder.result_path):
            recorded = recorded_measures(self.result)
        return analyse_language(self.language, recorded=recorded)

    @functools.cached_property
    def findings(self) -> Result:
        """The result of an earlier release names no forms, so its language is tested again."""
        return self.result if "summary" in self.result else self.analysis

    @functools.cached_property
    def answer(self) -> Answer:
        with blaming(self.run.plan.folder.result_path):
            return judge(self.findings)

    @functools.cached_property
    def example(self) -> list[Glossed]:
        """A sentence with the repeat that the answer is about, and the same without it."""
        answers = [one for one in self.answer.links.values() if one.link in self.stock.pools]
        about = next((one for one in answers if one.kind == self.answer.kind), None)
        rows = self.stock.pools[about.link] if about else self.stock.order
        tried = [*filter(None, map(self.glossed, map(self.stock.words, rows[:MAX_TRIES])))]
        if about is None:
            return tried[:1]
        marked = (one for one in tried if any(p.kind == about.device for p in one.pieces))
        repeat, role = next(marked, tried[0]), about.link.anaphor
        unused = [word for word in self.run.lexicon[role] if word not in repeat.words.values()]
        others = (self.glossed(repeat.words | {role: word}) for word in unused[:1])
        return [repeat, *filter(None, others)]

    @property
    def opening(self) -> Query:
        return self.example[0].words

    def say(self, words: Words) -> list[str] | None:
        """The sender's signal, or else the taught language's, if it has one."""
        plan, known, listed = self.run.plan, self.run.roles.n_known, [*words.values()]
        if self.run.sender is not None:
            return [*map(str, self.run.speak(listed[known:], listed[:known] or None))]
        if plan.is_handcrafted:
            signals = plan.handcrafted_signals(np.array([[*map(self.run.words.index, listed)]]))
        else:
            signals = plan.taught_signals[self.stock.rows_of(words)]
        return [plan.symbols[n] for n in signals[0] if n != EOS] if len(signals) else None

    def glossed(self, words: Words) -> Glossed | None:
        signal = self.say(words)
        return None if signal is None else Glossed(words, self.gloss(words, signal))

    def gloss(self, words: Words, signal: list[str]) -> list[Piece]:
        """The sketch's gloss, in which only the verdict says what is a pronoun or a gap."""
        pieces = [*self.grammar.gloss([*words.values()], signal)]
        for one in self.answer.links.values():
            if words[one.link.anaphor] == words[one.link.antecedent]:
                pieces = [*_recut(pieces, one)]
        return pieces


def _recut(pieces: list[Piece], answer: LinkAnswer) -> Iterator[Piece]:
    """The sketch and the test may draw a pronoun's edges differently, or disagree that it is one.

    Where the sketch finds no pronoun, the test's is looked for among the unexplained symbols.
    """
    link = answer.link
    labels = {f"{kind}.{role}".upper() for kind in ("pro", "gap") for role in link.roles}
    own = [piece for piece in pieces if piece.role in link.roles and piece.gloss in labels]
    pronoun = Piece((), f"PRO.{link.antecedent.upper()}", link.anaphor, "pronoun")
    for piece in pieces:
        unconfirmed = Piece((), REPEAT, piece.role, "marked")
        if piece in own and piece.symbols:
            yield from _split(piece, answer, unconfirmed)
        elif piece in own and answer.device != "gap":
            yield unconfirmed
        elif piece.kind == "unexplained" and not own:
            yield from _split(pronoun._replace(symbols=piece.symbols), answer, piece)
        else:
            yield piece


def _split(pronoun: Piece, answer: LinkAnswer, rest: Piece) -> Iterator[Piece]:
    """Those of its symbols that are the answer's forms stay a pronoun. The others are `rest`."""
    parts = [spelt(pronoun.symbols)]
    if answer.forms:
        forms = "|".join(map(re.escape, sorted(answer.forms, key=len, reverse=True)))
        parts = re.split(rf"(?<!\S)({forms})(?!\S)", parts[0])
    for part in filter(str.strip, parts):
        yield (pronoun if part in answer.forms else rest)._replace(symbols=tuple(part.split()))
