"""How much of some rows a grammar explains, and which of them show it best."""

from dataclasses import replace

import numpy as np

from ...language import Language
from ...roles import Link
from .model import Example, Grammar

_N_PREDICTED, _N_GLOSSED, _N_COMPARED, _FEWEST = 20_000, 1_000, 200, 20
_MANY_ROLES = 6  # glossing takes roles times symbols, so with more roles fewer rows are glossed


def scored(grammar: Grammar, language: Language, held_out: np.ndarray) -> Grammar:
    """The grammar as one of this language, with its shares of some rows in random order."""
    grammar, rows = replace(grammar, language=language), held_out[:_N_PREDICTED]
    meanings = language.meanings[rows].tolist()
    signals = [tuple(language.spell(signal)) for signal in language.signals[rows].tolist()]
    guesses = zip(map(grammar.predict, meanings), signals, strict=True)
    pairs = [(guess, signal) for guess, signal in guesses if guess is not None]

    def glossed(said: list[tuple[str, ...]]) -> float:
        return sum(map(grammar.count_glossed, meanings, said)) / max(1, sum(map(len, said)))

    some = signals[: _thinned(min(_N_GLOSSED, len(rows)), grammar)]
    return replace(
        grammar,
        coverage=sum(a == b for a, b in pairs) / len(rows),
        coverage_in_any_order=sum(sorted(a) == sorted(b) for a, b in pairs) / len(rows),
        glossed=glossed(some),
        glossed_by_chance=glossed(some[1:]),
        n_held_out=len(held_out),
    )


def typical_examples(grammar: Grammar, rows: np.ndarray) -> tuple[Example, ...]:
    """A sentence without a link, and one for each link that shows its usual treatment.

    Each is the best explained of those most like the first, so that they can be compared.
    """
    language = grammar.language
    links = list(language.roles.links.values())
    holds = np.array([language.roles.holds(link, language.meanings[rows]) for link in links])
    count, first = holds.reshape(-1, len(rows)).sum(axis=0), np.array(-1)
    examples = []
    for link in [None, *grammar.links]:
        among = holds[links.index(link)] if link else count == 0
        if not among.any():
            continue
        group = rows[among & (count == count[among].min())]
        likeness = (language.meanings[group] == first).sum(axis=1)
        group = group[np.argsort(-likeness, kind="stable")[: _thinned(_N_COMPARED, grammar)]]
        row, example = _clearest(grammar, group, link)
        examples.append(example)
        first = first if link else language.meanings[row]
    return tuple(examples)


def _thinned(n_rows: int, grammar: Grammar) -> int:
    return max(_FEWEST, int(n_rows / max(1, len(grammar.slots) / _MANY_ROLES) ** 2))


def _clearest(grammar: Grammar, rows: np.ndarray, link: Link | None) -> tuple[int, Example]:
    """The first row that no other can beat, or else the best."""
    language, usual = grammar.language, grammar.links[link] if link else None
    n_roles = sum(slot.role is not None for slot in grammar.slots)
    flawless, ranked = (True, 0, n_roles, -len(grammar.slots), True), []
    for row in rows:
        example = grammar.example(language.meanings[row], language.signals[row], link)
        pieces = example.pieces
        clarity = (
            not usual or any((p.role, p.kind) == (usual.role, usual.strategy) for p in pieces),
            -sum(len(p.symbols) for p in pieces if p.kind == "unexplained"),
            len({p.role for p in pieces if p.symbols or p.kind == "gap"} - {None}),
            -len(pieces),
            grammar.predict(language.meanings[row]) == sum((p.symbols for p in pieces), ()),
        )
        ranked.append((clarity, row, example))
        if clarity >= flawless:
            break
    return max(ranked, key=lambda one: one[0])[1:]
