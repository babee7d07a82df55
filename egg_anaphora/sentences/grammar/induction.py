"""Induce a grammar on training rows, and keep it only if it holds for the held-out ones.

About 2,000 training meanings, rare words and links first, are cut into one stretch for each role
(segmentation.py), and the stretches that go with a word become its forms (stretches.py). Long
signals and many roles get a smaller sample. Words are not split into stems and affixes. A file
without a training split and another has a fifth of its meanings held out.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...language import Language
from ...roles import Link, cut_at_eos
from ..measures.accuracy import understood
from ..measures.ngrams import lengths
from ..measures.numbering import by_first_use, rank_in_group, row_numbers
from ..measures.rows import canonical, count_links, rows_in
from .model import Example, Grammar, Repeats, Slot, Symbols, Words
from .segmentation import MAX_FORM, MIN_FIXED, Column, segment, with_particles
from .stretches import Stretches, links_of

MAX_LENGTH = 60  # longer signals are not learnt from
MIN_USES = 10  # training meanings for each word of a role; half as many may show a lexicon
MIN_GLOSSED = 2 / 3  # of held-out signals are wholly made of their words' forms
_MANY_ROLES = 6  # more than these share the sample between them
_SAMPLE, _USES = 2_000, 30  # meanings to learn from, or this many for each word
_MAX_CELLS = 8_000_000  # meanings times spans times roles
_N_SCORED, _N_TRIED = 5_000, 200  # rows, for the scores and for each example


def induce_grammar(language: Language) -> Grammar:
    """The grammar of a language. It depends on no seed, nor on the order of the rows."""
    language, rng, roles = canonical(language), np.random.default_rng(0), language.roles
    train, held_out = _split(language, rng)
    n_words = {r: len(np.unique(language.meanings[:, roles.names.index(r)])) for r in roles.told}
    varying, most = [role for role, n in n_words.items() if n > 1], max(n_words.values())
    if not varying or not len(held_out) or len(train) < MIN_USES * most / 2:
        return Grammar(roles, "undetermined")
    size = max(_SAMPLE * min(1, _MANY_ROLES / len(varying)), _USES * most)
    grammar = _fit(_sample(language, train, varying, int(size), rng), varying)

    tests = [_as_text(language, row) for row in held_out[:_N_SCORED]]
    coverage = float(np.mean([grammar.predict(words) == signal for words, signal in tests]))
    glossed = float(np.mean([grammar.gloss(words, signal) is not None for words, signal in tests]))
    grammar = replace(grammar, coverage=coverage, glossed=glossed, n_held_out=len(tests))
    if glossed < MIN_GLOSSED or not set(grammar.order) & set(varying):
        kind = "undetermined" if len(train) < MIN_USES * most else "unsegmented"
        return replace(grammar, kind=kind, slots=(), links={})
    told = list(language.sentence(0))[roles.n_known :]
    return replace(
        grammar,
        unsaid=tuple(role for role in told if role not in grammar.lexicon),
        examples=tuple(_examples(grammar, language, np.r_[held_out, train])),
    )


def _as_text(language: Language, row: int) -> tuple[Words, Symbols]:
    return language.sentence(row), tuple(language.spell(language.signals[row]))


def _split(language: Language, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One training row for each training meaning, and all held-out rows, in random order."""
    meanings, shuffled = row_numbers(language.meanings), rng.permutation(len(language.meanings))
    train = rows_in(language, "train")
    if train.all() or not train.any():
        train = rng.permutation(meanings.max() + 1)[meanings] % 5 < 4
    short = lengths(language.signals) <= MAX_LENGTH
    rows = shuffled[(train & short)[shuffled]]
    firsts = np.sort(np.unique(meanings[rows], return_index=True)[1])
    return rows[firsts], shuffled[~train[shuffled]]


def _sample(
    language: Language, train: np.ndarray, varying: list[str], size: int, rng: np.random.Generator
) -> Language:
    """Rows to learn from, with rare words and rare links first."""
    rows = Language(language.meanings[train], language.signals[train], [], roles=language.roles)
    ranks = []
    for role in varying:
        words, held, _ = _column(rows, role)
        rank = rank_in_group(words * (held.max() + 1) + held, rng.random(len(train)))
        ranks.append(rank * np.where(held, 3, 1))
    signals = cut_at_eos(rows.signals)
    width = max(1, lengths(signals).max())
    size = min(size, _MAX_CELLS // (width * min(width, MAX_FORM) * len(varying)))
    chosen = np.argsort(np.min(ranks, axis=0), kind="stable")[:size]
    return replace(language, meanings=rows.meanings[chosen], signals=signals[chosen, :width])


def _column(rows: Language, role: str) -> Column:
    links = links_of(rows.roles, role)
    holds = [np.zeros(len(rows.meanings)), *(rows.roles.holds(x, rows.meanings) for x in links)]
    named = [1, *(0.5 if link.anaphor == role else 0.9 for link in links)]
    words = by_first_use(rows.meanings[:, rows.roles.names.index(role)])[0]
    return Column(words, np.argmax(holds, axis=0), np.array(named))


def _fit(rows: Language, varying: list[str]) -> Grammar:
    """A slot for each role that is said, and for each particle between them."""
    columns = [_column(rows, role) for role in varying]
    order, cuts = segment(rows.signals, columns)
    slots: list[Slot] = []
    ends: dict[Link, list[tuple[Repeats, Slot]]] = {x: [] for x in rows.roles.links.values()}
    for at, (starts, stops) in enumerate(itertools.pairwise(with_particles(rows.signals, cuts).T)):
        if (starts == stops).mean() >= MIN_FIXED:
            continue
        stretches = Stretches(rows, starts, stops)
        if at % 2 == 0:
            slots.append(Slot(None, {"": (stretches.commonest(),)}))
            continue
        role, held = varying[order[at // 2]], columns[order[at // 2]].links
        slots.append(slot := Slot(role, stretches.lexicon(role, held == 0)))
        for number, link in enumerate(links_of(rows.roles, role), 1):
            slot.links[link] = ()
            if (held == number).any():
                repeats = stretches.repeats(role, link, held == number, held == 0, slot.words)
                ends[link].append((repeats, slot))

    links = {}
    for link in filter(ends.get, ends):
        links[link], slot = max(ends[link], key=lambda end: _change(link, end[0]))
        slot.links[link] = links[link].forms

    # A role with only one word, such as the conjunction, takes the nearest particle.
    for place, (role, word) in enumerate(list(rows.sentence(0).items())[rows.roles.n_known :]):
        particles = [at for at, slot in enumerate(slots) if not slot.role]
        if particles and role not in varying:
            at = min((abs(at - place), at) for at in particles)[1]
            slots[at] = Slot(role, {word: slots[at].words[""]})
    return Grammar(rows.roles, "compositional", tuple(slots), links)


def _change(link: Link, end: Repeats) -> float:
    """One end of a link changes: the anaphor, unless the other clearly does more often."""
    return sum(form.share for form in end.forms) + (0.2 if end.role == link.anaphor else 0)


def _examples(grammar: Grammar, language: Language, rows: np.ndarray) -> Iterator[Example]:
    """A sentence without a link, and one like it for each link, said in the usual way."""
    if (right := understood(language)) is not None and right.any():
        rows = rows[right[rows]]
    roles, meanings, first = language.roles, language.meanings[rows], np.array(-1)
    n_links = count_links(language)[rows]
    for link in [None, *grammar.links]:
        among = np.flatnonzero(roles.holds(link, meanings) if link else n_links == 0)
        likeness = (meanings[among] == first).sum(axis=1)
        for at in among[np.lexsort([-likeness, n_links[among]])[:_N_TRIED]]:
            words, signal = _as_text(language, rows[at])
            if grammar.predict(words) == signal and (pieces := grammar.gloss(words, signal)):
                text = list(words.values())
                known, told = text[: roles.n_known], text[roles.n_known :]
                yield Example(link, " ".join(known), " ".join(told), pieces)
                first = first if link else meanings[at]
                break
