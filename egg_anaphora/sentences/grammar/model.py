"""A grammar: what it holds, the signal that it predicts, and how it glosses one."""

import heapq
import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...language import Language
from ...roles import Link, Roles

_BEAM = 20  # partial readings of a signal that are kept

Symbols = tuple[str, ...]
Row = Sequence[str] | Sequence[int] | np.ndarray  # as text, or in the language's numbers


@dataclass(frozen=True)
class Form:
    symbols: Symbols  # none, for a gap or a silent word
    share: float  # of the word's uses, or of the link's
    kind: str = "word"  # or, for a link: pronoun, gap, or marked (one word's form for repeats)
    words: tuple[str, ...] = ()  # for a link: the words that were seen to take it
    places: tuple[float, ...] = ()  # where each symbol usually stands in a signal, from 0 to 1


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
    link: Link | None
    context: str  # what the listener knew; empty if nothing
    sentence: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in the signal. A particle's has no role, and the one word ""."""

    role: str | None
    words: dict[str, tuple[Form, ...]]  # commonest first
    links: dict[Link, tuple[Form, ...]] = field(default_factory=dict)
    # The usual form for a link and a word. Under the word "", that for words never seen repeated.
    usual: dict[Link, dict[str, Form | None]] = field(default_factory=dict)

    def other_end(self, link: Link) -> str:
        return link.antecedent if link.anaphor == self.role else link.anaphor


def links_of(roles: Roles, role: str | None) -> list[Link]:
    """The links that involve a role. Where several hold, the first, which is nearest, counts."""
    links = [link for link in roles.links.values() if role in link.roles]
    return sorted(links, key=lambda link: (link.anaphor != role, -roles.columns(link)[1]))


@dataclass(frozen=True, eq=False)
class Grammar:
    """rendering.KINDS explains the kinds. The four shares are of held-out rows."""

    language: Language = field(repr=False)
    slots: tuple[Slot, ...] = field(default=(), repr=False)
    free_order: bool = False  # a word's symbols may stand anywhere, and apart
    kind: str = "undetermined"
    links: dict[Link, Treatment] = field(default_factory=dict)
    oddities: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()  # typical ones: without a link, then for each link
    coverage: float = 0.0  # signals that it predicts exactly
    coverage_in_any_order: float = 0.0  # signals whose symbols it predicts
    glossed: float = 0.0  # symbols that it glosses
    glossed_by_chance: float = 0.0  # the same, when each signal is given another's meaning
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
        said: list[tuple[float, str]] = []
        for slot, word, link in self._fill(meaning):
            usual = slot.usual[link] if link else {}
            form = usual.get(word, usual.get(""))
            if form is None and word not in slot.words:
                return None
            form = form or slot.words[word][0]
            said += zip(form.places, form.symbols, strict=True)
        said = sorted(said) if self.free_order else said
        return tuple(symbol for _, symbol in said) if self.slots else None

    def gloss(self, meaning: Row, signal: Row) -> tuple[Piece, ...]:
        """Any signal, cut into the forms of this meaning's words and the unexplained rest."""
        spelt = all(isinstance(symbol, str) for symbol in signal)
        said = tuple(map(str, signal) if spelt else self.language.spell(np.asarray(signal)))
        claims = self._read(meaning, said)
        owners = {at: claim for claim in claims for at in claim.places}
        pieces = {}  # by their first places
        for claim, group in itertools.groupby(range(len(said)), owners.get):
            first, *rest = group
            symbols = said[first : first + 1 + len(rest)]
            pieces[first + 0.5] = self._piece(claim, symbols) if claim else Piece(symbols, "?")
        end, former = 0.0, -1
        for claim in claims:
            if (at := self.slots.index(claim.slot)) > former + 1:  # a slot between is unexplained
                end = min((p for p in owners if p >= int(end)), default=len(said))
            end, former = max(claim.places) + 1 if claim.places else end + 0.01, at
            # Beside unexplained symbols, a silence is believed only where it is the rule.
            if not claim.places and (len(owners) == len(said) or claim.form.share > 0.8):
                pieces[end] = self._piece(claim, ())
        return tuple(pieces[place] for place in sorted(pieces))

    def count_glossed(self, meaning: Row, said: Symbols) -> int:
        return sum(len(claim.places) for claim in self._read(meaning, said))

    def example(self, meaning: Row, signal: Row, link: Link | None = None) -> Example:
        """A glossed signal with its translation, for the renderers."""
        roles, shown = self.language.roles, self.language.sentence(0)
        words = [w for r, w in zip(roles.names, self._words(meaning), strict=True) if r in shown]
        n_known = roles.n_known
        context, sentence = (" ".join(part) for part in (words[:n_known], words[n_known:]))
        return Example(link, context, sentence, self.gloss(meaning, signal))

    def as_json(self) -> dict[str, Any]:
        lexicon = self.lexicon.items()
        return {
            "kind": self.kind,
            "coverage": self.coverage,
            "coverage_in_any_order": self.coverage_in_any_order,
            "glossed": self.glossed,
            "glossed_by_chance": self.glossed_by_chance,
            "n_held_out": self.n_held_out,
            "order": self.order,
            "free_order": self.free_order,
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

    def _fill(self, meaning: Row) -> list[tuple[Slot, str, Link | None]]:
        """Each slot, with its word and the link that holds there, if any."""
        roles = self.language.roles
        words = dict(zip(roles.names, self._words(meaning), strict=True))
        held = {x for x in roles.links.values() if words[x.anaphor] == words[x.antecedent]}
        return [
            (slot, words.get(slot.role or "", ""), next((x for x in slot.links if x in held), None))
            for slot in self.slots
        ]

    def _read(self, meaning: Row, said: Symbols) -> tuple["_Claim", ...]:
        """At most one form for each slot, such that they explain the most symbols."""
        find, heard = _find_anywhere if self.free_order else _find_next, set(said)
        best: dict[frozenset[int], tuple[float, tuple[_Claim, ...]]] = {frozenset(): (0, ())}
        for slot, word, link in self._fill(meaning):
            readings = heapq.nlargest(_BEAM, best.items(), key=lambda reading: reading[1][0])
            best = dict(readings)
            for form in (*slot.words.get(word, ()), *(slot.links[link] if link else ())):
                if heard.issuperset(form.symbols) and (form.kind != "marked" or word in form.words):
                    for taken, (score, claims) in readings:
                        if (places := find(said, form, taken)) is None:
                            continue
                        score += len(places) + 0.1 * (form.share + (form.kind != "word"))
                        # In one order, all that bears on what follows is where a reading ends.
                        after = taken.union(places)
                        after = after if self.free_order else frozenset(sorted(after)[-1:])
                        if after not in best or score > best[after][0]:
                            best[after] = score, (*claims, _Claim(places, form, slot, word, link))
        return max(best.values(), key=lambda reading: reading[0])[1]

    def _piece(self, claim: "_Claim", symbols: Symbols) -> Piece:
        _, form, slot, word, link = claim
        if (role := slot.role) is None:
            return Piece(symbols, "PTCL", None, "particle")
        if link and form.kind in ("pronoun", "gap"):
            return Piece(
                symbols, f"{form.kind[:3]}.{slot.other_end(link)}".upper(), role, form.kind
            )
        labels = word.split()
        if self.free_order:
            labels.append(role.upper())
        if form.kind == "marked":
            labels.append("REP")
        return Piece(symbols, ".".join(labels), role, form.kind)


class _Claim(NamedTuple):
    places: tuple[int, ...]
    form: Form
    slot: Slot
    word: str
    link: Link | None


def _find_next(said: Symbols, form: Form, taken: frozenset[int]) -> tuple[int, ...] | None:
    size = len(form.symbols)
    for at in range(max(taken, default=-1) + 1, len(said) - size + 1):
        if said[at : at + size] == form.symbols:
            return tuple(range(at, at + size))
    return None


def _find_anywhere(said: Symbols, form: Form, taken: frozenset[int]) -> tuple[int, ...] | None:
    """For each symbol, its free place that is nearest to the last one's, or else to its usual."""
    places: list[int] = []
    for symbol, usual in zip(form.symbols, form.places, strict=True):
        free = [
            at for at, s in enumerate(said) if s == symbol and at not in taken and at not in places
        ]
        if not free:
            return None
        aim = places[-1] + 1 if places else usual * len(said) - 0.5
        places.append(min((abs(at - aim), at) for at in free)[1])
    return tuple(places)
