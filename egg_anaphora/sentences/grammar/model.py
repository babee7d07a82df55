"""A grammar: what it holds, the signal that it predicts, and how it glosses one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ...display.wording import spelt
from ...roles import Link, Roles

Symbols = tuple[str, ...]
Words = Mapping[str, str]  # a sentence: the word in each role


@dataclass(frozen=True)
class Form:
    symbols: Symbols  # none, for a gap or a silent word
    share: float  # of the word's uses, or of the link's
    kind: str = "word"  # or, for a link: pronoun, gap, or marked (one word's form for repeats)
    words: tuple[str, ...] = ()  # for a link: the words that were seen to take it


@dataclass(frozen=True)
class Repeats:
    """How the sentences in which a link holds are said."""

    role: str  # the end of the link that changes; the antecedent's, in backward anaphora
    strategy: str  # the commonest in shares
    shares: dict[str, float]  # of word (said again), pronoun, gap, marked and unexplained
    forms: tuple[Form, ...]


class Piece(NamedTuple):
    """One column of an interlinear gloss."""

    symbols: Symbols
    gloss: str
    role: str | None  # None for a particle
    kind: str  # particle, or a Form's kind


@dataclass(frozen=True)
class Example:
    link: Link | None
    context: str  # what the receiver knew; empty if nothing
    sentence: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in the signal. A particle's has no role, and the one word ""."""

    role: str | None
    words: dict[str, tuple[Form, ...]]  # commonest first
    links: dict[Link, tuple[Form, ...]] = field(default_factory=dict)  # the nearest link first

    def options(self, words: Words) -> list[tuple[Form, Piece]]:
        """The forms that may stand here in a sentence, with their glosses. Anaphors come first."""
        word = words[self.role] if self.role else ""
        forms = self.words.get(word, ())
        link = next((x for x in self.links if words[x.anaphor] == words[x.antecedent]), None)
        glosses = {"word": ".".join(word.split()) if self.role else "PTCL"}
        if link:
            other = (link.antecedent if link.anaphor == self.role else link.anaphor).upper()
            glosses |= {"pronoun": f"PRO.{other}", "gap": f"GAP.{other}", "marked": f"REP.{other}"}
            anaphors = [f for f in self.links[link] if f.kind != "marked" or word in f.words]
            forms = (*anaphors, *forms)
        return [
            (f, Piece(f.symbols, glosses[f.kind], self.role, f.kind if self.role else "particle"))
            for f in forms
        ]


@dataclass(frozen=True, eq=False)
class Grammar:
    """A signal is one form for each slot, in order. A language without a lexicon has no slots."""

    roles: Roles
    kind: str  # compositional; or, with no lexicon, unsegmented or undetermined
    slots: tuple[Slot, ...] = ()
    links: dict[Link, Repeats] = field(default_factory=dict)
    unsaid: tuple[str, ...] = ()  # roles
    examples: tuple[Example, ...] = ()  # one without a link, and then one for each link
    coverage: float = 0.0  # the share of held-out signals that it predicts exactly
    glossed: float = 0.0  # and of those that it cuts into their words
    n_held_out: int = 0

    @property
    def lexicon(self) -> dict[str, dict[str, tuple[Form, ...]]]:
        """The forms of each role's words, commonest first. The roles are in the order said."""
        return {slot.role: slot.words for slot in self.slots if slot.role}

    @property
    def order(self) -> list[str]:
        return list(self.lexicon)

    def predict(self, words: Words) -> Symbols | None:
        """The likeliest signal, or None if a form that it needs is unknown."""
        unmarked = {
            repeats.role
            for link, repeats in self.links.items()
            if words[link.anaphor] == words[link.antecedent] and repeats.strategy == "word"
        }
        signal: Symbols = ()
        for slot in self.slots:
            forms = [form for form, _ in slot.options(words)]
            if slot.role in unmarked:
                forms = [form for form in forms if form.kind == "word"]
            if not forms:
                return None
            # Of several pronouns, a word takes the one that it was seen with.
            word = words.get(slot.role or "")
            signal += next((form for form in forms if word in form.words), forms[0]).symbols
        return signal if self.slots else None

    def gloss(self, words: Words, signal: Sequence[str]) -> tuple[Piece, ...] | None:
        """The signal cut into its words, or None unless their forms make up all of it."""
        parses: dict[int, tuple[Piece, ...]] = {0: ()}  # by the number of symbols that they use
        for slot in self.slots:
            extended: dict[int, tuple[Piece, ...]] = {}
            for _, piece in slot.options(words):
                for start, pieces in parses.items():
                    stop = start + len(piece.symbols)
                    if tuple(signal[start:stop]) == piece.symbols:
                        rivals = extended.get(stop, ()), (*pieces, piece)
                        extended[stop] = max(filter(None, rivals), key=_count_anaphors)
            parses = extended
        return parses.get(len(signal)) or None

    @property
    def oddities(self) -> list[str]:
        """What a reader would miss in a table of forms."""
        found = [f"{role} is not said." for role in self.unsaid]
        for slot in self.slots:
            if slot.role is None:
                found.append(f"Signals have the particle ‘{spelt(slot.words[''][0].symbols)}’.")
            elif homonyms := "; ".join(_homonyms(slot)):
                found.append(f"Homonyms as {slot.role}: {homonyms}.")
        return found

    def as_json(self) -> dict[str, Any]:
        lexicon = self.lexicon.items()
        return {
            "kind": self.kind,
            "coverage": self.coverage,
            "glossed": self.glossed,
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
            "links": {link: asdict(repeats) for link, repeats in self.links.items()},
            "oddities": self.oddities,
            "examples": [
                asdict(example) | {"pieces": [piece._asdict() for piece in example.pieces]}
                for example in self.examples
            ],
        }


def _count_anaphors(pieces: tuple[Piece, ...]) -> int:
    """Where a signal can be cut in two ways, a pronoun must not be taken for a name."""
    return sum(piece.kind in ("pronoun", "gap", "marked") for piece in pieces)


def _homonyms(slot: Slot) -> Iterator[str]:
    senses = defaultdict(list)
    for word, forms in sorted(slot.words.items()):
        senses[forms[0].symbols].append(word)
    for link, forms in slot.links.items():
        for form in forms:
            if form.kind != "marked":
                senses[form.symbols].append(f"a repeat ({link})")
    return (f"{spelt(form)} is {' or '.join(words)}" for form, words in senses.items() if words[1:])
