"""Induce a grammar on training rows, and score it on held-out ones."""

import itertools
from dataclasses import replace

import numpy as np

from ...languages.corpus import Language
from ...measures.numbering import rank_in_group, renumber, row_numbers
from ...world.roles import cut_at_eos
from .bags import share_out
from .lexicon import Stretches
from .model import Example, Grammar, Slot, Treatment, links_of
from .oddities import fused_roles, oddities
from .segmentation import MAX_FORM, MIN_FIXED, Column, segment, with_particles

MAX_LENGTH = 60  # longer signals are not learnt from
MIN_USES = 5  # training meanings for each word of the largest role
COMPOSITIONAL = 0.9  # of symbols are glossed
MIN_ANY_ORDER = 0.75  # and of signals are predicted, if free order makes glossing easy
MIN_GAIN = 0.15  # more symbols are glossed than by chance, or there is no lexicon
_MAX_SYMBOLS = 1_000  # for free order
_SAMPLE, _USES = 2_000, 30  # meanings to learn from, or this many for each word
_MAX_CELLS = 8_000_000  # meanings times spans times roles
_N_PREDICTED, _N_GLOSSED, _N_COMPARED = 20_000, 1_000, 300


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

    grammar = _scored(replace(_in_order(rows, varying), language=language), train[:_N_COMPARED])
    if grammar.coverage < COMPOSITIONAL and len(np.unique(rows.signals)) <= _MAX_SYMBOLS:
        free = _scored(
            replace(_in_free_order(rows, varying), language=language), train[:_N_COMPARED]
        )
        grammar = max(grammar, free, key=lambda g: g.coverage + g.glossed - g.glossed_by_chance)
    if grammar.glossed - grammar.glossed_by_chance < MIN_GAIN:  # keep only what repeats become
        slots = [replace(slot, words={}) for slot in grammar.slots if any(slot.links.values())]
        grammar = replace(grammar, slots=tuple(slots))
    grammar = _scored(grammar, held_out)

    fused = fused_roles(rows, varying, rng)
    if grammar.order:
        whole = grammar.glossed >= COMPOSITIONAL and all(slot.words for slot in grammar.slots)
        whole &= not grammar.free_order or grammar.coverage_in_any_order >= MIN_ANY_ORDER
        kind = "compositional" if whole else "partly compositional"
    else:
        kind = "fusional" if fused else "holistic"
    fused = [group for group in fused if not set(group) <= set(grammar.order)]
    examples = _examples(grammar, np.concatenate([held_out, train])) if grammar.slots else ()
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


def _words(rows: Language, role: str) -> np.ndarray:
    return renumber(rows.meanings[:, rows.roles.names.index(role)])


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


def _in_order(rows: Language, varying: list[str]) -> Grammar:
    """The grammar in which each role has one stretch of the signal."""
    columns = []
    for role in varying:
        named = [0.5 if link.split("=")[0] == role else 0.9 for link in links_of(rows.roles, role)]
        columns.append(Column(_words(rows, role), _held(rows, role), np.array([1, *named])))
    order, cuts = segment(rows.signals, columns)
    cuts, places = with_particles(rows.signals, cuts), np.arange(rows.signals.shape[1])
    parts = []
    for at, (start, stop) in enumerate(itertools.pairwise(cuts.T)):
        owned = (start[:, None] <= places) & (places < stop[:, None])
        parts.append((varying[order[at // 2]] if at % 2 else None, Stretches(rows, owned, start)))
    return _grammar(rows, parts)


def _in_free_order(rows: Language, varying: list[str]) -> Grammar:
    """The grammar in which each role has some of the symbols, anywhere."""
    keys, plain = [], []
    for role in varying:  # only a link's anaphor may change
        n_links = sum(link.split("=")[0] == role for link in links_of(rows.roles, role))
        held = _held(rows, role) * (_held(rows, role) <= n_links)
        keys.append(row_numbers(np.column_stack([_words(rows, role), held])))
        plain.append(held == held.min())
    owners = share_out(rows.signals, keys, plain)
    parts = [(role, Stretches(rows, owners == at)) for at, role in enumerate([*varying, None])]
    parts.sort(key=lambda part: part[1].places.sum() / max(1, part[1].sizes.sum()))
    return replace(_grammar(rows, parts), free_order=True)


def _grammar(rows: Language, parts: list[tuple[str | None, Stretches]]) -> Grammar:
    """From each role's symbols, and under None each possible particle's, in the order said."""
    roles, slots, ends = rows.roles, [], []
    for role, stretches in parts:
        if (stretches.sizes == 0).mean() >= MIN_FIXED:
            continue
        if role:
            slot, treatments = stretches.slot(role, _held(rows, role))
            ends += treatments.items()
        slots.append(slot if role else Slot(None, {"": (stretches.particle(),)}))
    varying = dict(parts)
    for place, role in enumerate(roles.told):  # a constant role takes the nearest particle
        if role not in varying and (free := [at for at, s in enumerate(slots) if not s.role]):
            at = min((abs(at - place), at) for at in free)[1]
            word = rows.words[rows.meanings[0, roles.names.index(role)]]
            slots[at] = Slot(role, {word: slots[at].words[""]})

    links = {}
    for link in roles.links.values():  # of a link's two ends, tell of the one that changes
        if found_ends := [end for name, end in ends if name == link]:
            links[link] = max(
                found_ends,
                key=lambda end: (
                    sum(form.share for form in end.forms) + 0.1 * (end.role == link.split("=")[0])
                ),
            )
    for slot in slots:
        for link in slot.links:
            if link in links and links[link].role != slot.role:
                slot.links[link] = ()
                for key in [key for key in slot.usual if key[0] == link]:
                    del slot.usual[key]
    return Grammar(rows, tuple(slots), links=links)


def _scored(grammar: Grammar, held_out: np.ndarray) -> Grammar:
    language, rows = grammar.language, held_out[:_N_PREDICTED]
    meanings = language.meanings[rows].tolist()
    signals = [tuple(language.spell(signal)) for signal in language.signals[rows].tolist()]
    guesses = zip(map(grammar.predict, meanings), signals, strict=True)
    pairs = [(guess, signal) for guess, signal in guesses if guess is not None]

    def glossed(said: list[tuple[str, ...]]) -> float:
        return sum(map(grammar.count_glossed, meanings, said)) / max(1, sum(map(len, said)))

    some = signals[:_N_GLOSSED]
    return replace(
        grammar,
        coverage=sum(a == b for a, b in pairs) / len(rows),
        coverage_in_any_order=sum(sorted(a) == sorted(b) for a, b in pairs) / len(rows),
        glossed=glossed(some),
        glossed_by_chance=glossed(some[1:]),
        n_held_out=len(held_out),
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


def _clarity(grammar: Grammar, example: Example) -> tuple[bool, int, int, int]:
    pieces, usual = example.pieces, grammar.links.get(example.link or "")
    typical = not usual or any((p.role, p.kind) == (usual.role, usual.strategy) for p in pieces)
    unexplained = sum(len(p.symbols) for p in pieces if p.kind == "unexplained")
    spoken = {p.role for p in pieces if p.symbols or p.kind == "gap"}
    return typical, -unexplained, len(spoken - {None}), -len(pieces)
