"""Induce a grammar on training rows, and score it on held-out ones."""

from dataclasses import replace

import numpy as np

from ...languages.corpus import Language
from ...measures.numbering import rank_in_group, renumber, row_numbers
from ...world.roles import cut_at_eos
from .lexicon import MIN_FIXED, Stretches, take_particles
from .model import Example, Grammar, Slot, Treatment, links_of
from .oddities import fused_roles, oddities
from .segmentation import MAX_FORM, Column, segment

MAX_LENGTH = 60  # longer signals are not learnt from
MIN_USES = 5  # training meanings for each word of the largest role
CONCATENATIVE = 0.9  # of symbols are glossed
_SAMPLE, _USES = 2_000, 30  # meanings to learn from, or this many for each word
_MAX_CELLS = 8_000_000  # meanings times spans times roles
_N_PREDICTED, _N_GLOSSED = 20_000, 1_000


def induce_grammar(language: Language, seed: int = 0) -> Grammar:
    """The grammar of a language. The seed picks samples, and held-out meanings if none are."""
    rng = np.random.default_rng(seed)
    train, held_out = _split(language, rng)
    roles, grammar = language.roles, Grammar(language, n_held_out=len(held_out))
    n_words = {r: len(set(language.meanings[:, roles.names.index(r)].tolist())) for r in roles.told}
    varying = [role for role, n in n_words.items() if n > 1]
    if not varying or not len(held_out) or len(train) < MIN_USES * max(n_words.values()):
        return grammar
    rows = _sample(language, train, varying, max(_SAMPLE, _USES * max(n_words.values())), rng)
    if (rows.signals == rows.signals[0]).all():
        return replace(grammar, kind="uninformative")

    slots, links = _slots(rows, varying)
    fused = fused_roles(rows, varying, rng)
    named = [slot.role for slot in slots if slot.words and slot.role in varying]
    if not named:  # particles alone are no grammar
        slots = [slot for slot in slots if any(slot.links.values())]
    grammar = _scored(replace(grammar, slots=tuple(slots), links=links), held_out)
    if named:
        whole = grammar.glossed >= CONCATENATIVE and all(slot.words for slot in slots)
        kind = "concatenative" if whole else "partly concatenative"
    else:
        kind = "fusional" if fused else "holistic"
    fused = [group for group in fused if not set(group) <= set(named)]
    examples = _examples(grammar, np.concatenate([held_out, train])) if slots else ()
    return replace(grammar, kind=kind, examples=examples, oddities=oddities(grammar, fused))


def _split(language: Language, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One training row for each training meaning, and all held-out rows, in random order."""
    meanings, shuffled = row_numbers(language.meanings), rng.permutation(len(language.meanings))
    train = np.asarray(language.splits == "train")
    if train.all() or not train.any():
        train = rng.permutation(meanings.max() + 1)[meanings] % 5 < 4
    short = np.count_nonzero(cut_at_eos(language.signals), axis=1) <= MAX_LENGTH
    rows = shuffled[(train & short)[shuffled]]
    firsts = np.sort(np.unique(meanings[rows], return_index=True)[1])
    return rows[firsts], shuffled[~train[shuffled]]


def _held(rows: Language, role: str) -> np.ndarray:
    """For each row 0, or the place from 1 in `links_of` of the first link that holds."""
    holds = [rows.roles.holds(link, rows.meanings) for link in links_of(rows.roles, role)]
    return np.argmax([np.zeros(len(rows.meanings)), *holds], axis=0)


def _sample(
    language: Language, train: np.ndarray, varying: list[str], size: int, rng: np.random.Generator
) -> Language:
    """Rows to learn from, with rare words and rare links first."""
    rows = Language(language.meanings[train], language.signals[train], [], roles=language.roles)
    ranks = []
    for role in varying:
        held, words = _held(rows, role), rows.meanings[:, rows.roles.names.index(role)]
        rank = rank_in_group(words * (held.max() + 1) + held, rng.random(len(train)))
        ranks.append(rank * np.where(held, 3, 1))
    signals = cut_at_eos(rows.signals)
    width = max(1, np.count_nonzero(signals, axis=1).max())
    size = min(size, _MAX_CELLS // (width * min(width, MAX_FORM) * len(varying)))
    chosen = np.argsort(np.min(ranks, axis=0), kind="stable")[:size]
    return replace(language, meanings=rows.meanings[chosen], signals=signals[chosen, :width])


def _slots(rows: Language, varying: list[str]) -> tuple[list[Slot], dict[str, Treatment]]:
    roles, columns = rows.roles, []
    for role in varying:
        named = [0.5 if link.split("=")[0] == role else 0.9 for link in links_of(roles, role)]
        words = renumber(rows.meanings[:, roles.names.index(role)])
        columns.append(Column(words, _held(rows, role), np.array([1, *named])))
    order, cuts = segment(rows.signals, columns)
    starts, stops, particles = take_particles(rows, cuts)

    placed, ends = {}, []  # slots by their places: a particle's is before its role's
    for place, at in enumerate(order):
        stretches = Stretches(rows, varying[at], starts[:, place], stops[:, place])
        if (stretches.sizes == 0).mean() < MIN_FIXED:
            slot, found = stretches.slot(links_of(roles, varying[at]), columns[at].links)
            placed[place + 0.5] = slot
            ends += found.items()
    fixed = [cut for cut, form in enumerate(particles) if form.symbols]
    placed |= {cut: Slot(None, {"": (particles[cut],)}) for cut in fixed}
    for place, role in enumerate(roles.told):  # a constant role takes the nearest particle
        if role not in varying and fixed:
            before = len(set(roles.told[:place]) & set(varying))
            fixed.remove(cut := min(fixed, key=lambda cut: abs(cut - before)))
            word = rows.words[rows.meanings[0, roles.names.index(role)]]
            placed[cut] = Slot(role, {word: (particles[cut],)})

    links = {}
    for link in roles.links.values():  # of a link's two ends, tell of the one that changes
        if found_ends := [end for name, end in ends if name == link]:
            links[link] = max(
                found_ends,
                key=lambda end: (
                    sum(form.share for form in end.forms) + 0.1 * (end.role == link.split("=")[0])
                ),
            )
    return [placed[place] for place in sorted(placed)], links


def _scored(grammar: Grammar, held_out: np.ndarray) -> Grammar:
    language, rows = grammar.language, held_out[:_N_PREDICTED]
    meanings = language.meanings[rows].tolist()
    signals = [tuple(language.spell(signal)) for signal in language.signals[rows].tolist()]
    right = [grammar.predict(m) == signal for m, signal in zip(meanings, signals, strict=True)]

    def glossed(said: list[tuple[str, ...]]) -> float:
        pieces = [p for pair in zip(meanings, said, strict=False) for p in grammar.gloss(*pair)]
        explained = sum(len(p.symbols) for p in pieces if p.kind != "unexplained")
        return explained / max(1, sum(map(len, said)))

    some = signals[:_N_GLOSSED]
    return replace(
        grammar,
        coverage=sum(right) / len(right),
        glossed=glossed(some),
        glossed_by_chance=glossed(some[::-1]),
    )


def _examples(grammar: Grammar, rows: np.ndarray) -> tuple[Example, ...]:
    """A sentence without a link, and one for each link alone that shows its usual treatment.

    Each is the best explained of 200, and then the most like the first, so that they can be compared.
    """
    language = grammar.language
    links = list(language.roles.links.values())
    holds = np.array([language.roles.holds(link, language.meanings[rows]) for link in links])
    count, first = holds.reshape(-1, len(rows)).sum(axis=0), language.meanings[0] * 0 - 1
    examples = []
    for link in [None, *grammar.links]:
        group = rows[holds[links.index(link)] & (count == 1) if link else count == 0]
        if not len(group):
            continue
        likeness = (language.meanings[group] == first).sum(axis=1)
        group = group[np.argsort(-likeness, kind="stable")[:200]]
        shown = [grammar.example(language.meanings[r], language.signals[r], link) for r in group]
        best = max(range(len(shown)), key=lambda at: _clarity(grammar, shown[at]))
        examples.append(shown[best])
        first = first if link else language.meanings[group[best]]
    return tuple(examples)


def _clarity(grammar: Grammar, example: Example) -> tuple[bool, int, int]:
    pieces, usual = example.pieces, grammar.links.get(example.link or "")
    typical = not usual or any((p.role, p.kind) == (usual.role, usual.strategy) for p in pieces)
    unexplained = sum(len(p.symbols) for p in pieces if p.kind == "unexplained")
    return typical, -unexplained, sum(p.role is not None for p in pieces)
