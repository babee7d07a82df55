"""A grammar: what it holds, the signal that it predicts, and how it glosses one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...languages.corpus import Language
from ...world.roles import Roles

UNEXPLAINED = "?"
PARTICLE = "PTCL"

Symbols = tuple[str, ...]
Row = Sequence[str] | Sequence[int] | np.ndarray  # as text, or in the language's numbers


@dataclass(frozen=True)
class Form:
    symbols: Symbols  # none, for a gap or a silent word
    share: float  # of the word's uses, or of the link's
    kind: str = "word"  # or, for a link: pronoun, gap, or marked (one word's form for repeats)
    words: tuple[str, ...] = ()  # for a link: the words that were seen to take it


@dataclass(frozen=True)
class Treatment:
    """What becomes of the rows where a link holds."""

    role: str  # the end of the link that changes; the antecedent's, in backward anaphora
    strategy: str  # the commonest in shares
    shares: dict[str, float]  # of word (said again), pronoun, gap, marked and unexplained
    forms: tuple[Form, ...]


class Piece(NamedTuple):
    """One column of an interlinear gloss."""

    symbols: Symbols
    gloss: str
    role: str | None = None  # None if no role accounts for it
    kind: str = "unexplained"  # or particle, or a Form's kind


@dataclass(frozen=True)
class Example:
    link: str | None
    context: str  # what the listener knew; empty if nothing
    sentence: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Slot:
    """A place in the signal. A particle's has no role, and the one word ""."""

    role: str | None
    words: dict[str, tuple[Form, ...]]  # commonest first
    links: dict[str, tuple[Form, ...]] = field(default_factory=dict)
    # The usual form for a link and a word. Under the word "", that for words never seen repeated.
    usual: dict[tuple[str, str], Form | None] = field(default_factory=dict)


def links_of(roles: Roles, role: str | None) -> list[str]:
    """The links that involve a role. Where several hold, the first, which is nearest, counts."""
    links = [link for link in roles.links.values() if role in link.split("=")]
    return sorted(links, key=lambda link: (link.split("=")[0] != role, -roles.columns(link)[1]))


@dataclass(frozen=True, eq=False)
class Grammar:
    """docs/grammar.md defines the kinds and the three shares, which are of held-out rows."""

    language: Language = field(repr=False)
    slots: tuple[Slot, ...] = field(default=(), repr=False)
    kind: str = "undetermined"
    links: dict[str, Treatment] = field(default_factory=dict)
    oddities: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()  # typical ones: without a link, then for each link
    coverage: float = 0.0
    glossed: float = 0.0
    glossed_by_chance: float = 0.0
    n_held_out: int = 0

    @property
    def order(self) -> list[str]:
        """The roles that have forms, as they are usually said."""
        return [slot.role for slot in self.slots if slot.role and slot.words]

    @property
    def lexicon(self) -> dict[str, dict[str, tuple[Form, ...]]]:
        """The forms of each role's words, commonest first."""
        return {slot.role: slot.words for slot in self.slots if slot.role and slot.words}

    def predict(self, meaning: Row) -> Symbols | None:
        """The likeliest signal, or None if a form that it needs is unknown."""
        signal: Symbols = ()
        for slot, word, link in self._fill(meaning):
            form = slot.usual.get((link, word), slot.usual.get((link, "")))
            if form is None and word not in slot.words:
                return None
            signal += (form or slot.words[word][0]).symbols
        return signal if self.slots else None

    def gloss(self, meaning: Row, signal: Row) -> tuple[Piece, ...]:
        """Any signal, cut into the forms of this meaning's words and the unexplained rest."""
        spelt = all(isinstance(symbol, str) for symbol in signal)
        said = tuple(map(str, signal) if spelt else self.language.spell(np.asarray(signal)))
        # For each place, the best reading that ends there: its score, and each piece's start.
        best: dict[int, tuple[float, tuple[tuple[int, Piece], ...]]] = {0: (0.0, ())}
        for slot, word, link in self._fill(meaning):
            before = dict(best)
            for form in (*slot.words.get(word, ()), *slot.links.get(link, ())):
                if form.kind == "marked" and word not in form.words:
                    continue
                size, piece = len(form.symbols), _piece(slot, word, link, form)
                for end, (score, found) in before.items():
                    start = _find(said, form.symbols, end)
                    score += size + 0.1 * form.share - 0.01 * (start > end)
                    if start >= 0 and score > best.get(start + size, (-1,))[0]:
                        best[start + size] = score, (*found, (start, piece))
        pieces, end = [], 0
        for start, piece in max(best.values(), key=lambda reading: reading[0])[1]:
            pieces += [Piece(said[end:start], UNEXPLAINED)] * (start > end) + [piece]
            end = start + len(piece.symbols)
        pieces += [Piece(said[end:], UNEXPLAINED)] * (len(said) > end)
        return tuple(  # beside unexplained symbols, there is no telling that nothing was said
            piece
            for at, piece in enumerate(pieces)
            if piece.symbols
            or all(p.kind != "unexplained" for p in pieces[max(at - 1, 0) : at + 2])
        )

    def example(self, meaning: Row, signal: Row, link: str | None = None) -> Example:
        """A glossed signal with its translation, for the renderers."""
        words, n_known = self._words(meaning), self.language.roles.n_known
        context, sentence = (" ".join(part) for part in (words[:n_known], words[n_known:]))
        return Example(link, context, sentence, self.gloss(meaning, signal))

    def as_json(self) -> dict[str, Any]:
        lexicon = self.lexicon.items()
        return {
            "kind": self.kind,
            "coverage": self.coverage,
            "glossed": self.glossed,
            "glossed_by_chance": self.glossed_by_chance,
            "n_held_out": self.n_held_out,
            "order": self.order,
            "lexicon": {
                role: {word: " ".join(forms[0].symbols) for word, forms in words.items()}
                for role, words in lexicon
            },
            "forms": {
                role: {
                    word: {" ".join(form.symbols): form.share for form in forms}
                    for word, forms in words.items()
                }
                for role, words in lexicon
            },
            "links": {link: asdict(treatment) for link, treatment in self.links.items()},
            "oddities": list(self.oddities),
            "examples": [
                asdict(example) | {"pieces": [piece._asdict() for piece in example.pieces]}
                for example in self.examples
            ],
        }

    def _words(self, meaning: Row) -> list[str]:
        names = self.language.roles.names
        if isinstance(meaning, str) or len(meaning) != len(names):
            raise InputError(f"a meaning is a list with a word for each of {', '.join(names)}")
        return [word if isinstance(word, str) else self.language.words[word] for word in meaning]

    def _fill(self, meaning: Row) -> list[tuple[Slot, str, str]]:
        """Each slot, with its word and the link that holds there, or ""."""
        roles = self.language.roles
        words = dict(zip(roles.names, self._words(meaning), strict=True))
        held = {ln for ln in roles.links.values() if len({words[r] for r in ln.split("=")}) == 1}
        return [
            (slot, words.get(slot.role or "", ""), next((x for x in slot.links if x in held), ""))
            for slot in self.slots
        ]


def _piece(slot: Slot, word: str, link: str, form: Form) -> Piece:
    if slot.role is None:
        return Piece(form.symbols, PARTICLE, None, "particle")
    gloss = ".".join(word.split())  # Leipzig rule 4: dots join the words of one gloss
    if form.kind == "marked":
        gloss += ".REP"
    elif form.kind != "word":
        other = next(role for role in link.split("=") if role != slot.role)
        gloss = f"{form.kind[:3]}.{other}".upper()
    return Piece(form.symbols, gloss, slot.role, form.kind)


def _find(said: Symbols, form: Symbols, first: int) -> int:
    places = range(first, len(said) - len(form) + 1)
    return next((at for at in places if said[at : at + len(form)] == form), -1)
