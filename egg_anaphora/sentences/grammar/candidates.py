"""Two rival grammars of the same rows: with the words in one order, and in free order."""

import itertools

import numpy as np

from ...language import Language
from ...roles import Link
from ..measures.numbering import by_first_use
from .free_order import share_out
from .model import Grammar, Slot, Treatment, links_of
from .segmentation import MIN_FIXED, Column, segment, with_particles
from .stretches import Stretches


def column_of(rows: Language, role: str, as_antecedent: bool = True) -> Column:
    links = [link for link in links_of(rows.roles, role) if as_antecedent or link.anaphor == role]
    holds = [np.zeros(len(rows.meanings)), *(rows.roles.holds(x, rows.meanings) for x in links)]
    named = [1, *(0.5 if link.anaphor == role else 0.9 for link in links)]
    words = by_first_use(rows.meanings[:, rows.roles.names.index(role)])[0]
    return Column(words, np.argmax(holds, axis=0), np.array(named))


def in_one_order(rows: Language, varying: list[str]) -> Grammar:
    """Each role has one stretch of the signal."""
    order, cuts = segment(rows.signals, [column_of(rows, role) for role in varying])
    cuts, places = with_particles(rows.signals, cuts), np.arange(rows.signals.shape[1])
    parts = []
    for at, (start, stop) in enumerate(itertools.pairwise(cuts.T)):
        owned = (start[:, None] <= places) & (places < stop[:, None])
        parts.append((varying[order[at // 2]] if at % 2 else None, Stretches(rows, owned, start)))
    return _grammar(rows, parts, free_order=False)


def in_free_order(rows: Language, varying: list[str]) -> Grammar:
    """Each role has some of the symbols, anywhere. Of a link's ends, only the anaphor changes."""
    owners = share_out(rows.signals, [column_of(rows, role, False) for role in varying])
    parts = [(role, Stretches(rows, owners == at)) for at, role in enumerate([*varying, None])]
    parts.sort(key=lambda part: part[1].places.sum() / max(1, part[1].sizes.sum()))
    return _grammar(rows, parts, free_order=True)


def _grammar(
    rows: Language, parts: list[tuple[str | None, Stretches]], free_order: bool
) -> Grammar:
    """From each role's symbols, and under None each possible particle's, in the order said."""
    slots: list[Slot] = []
    ends: dict[Link, list[tuple[Treatment, Slot]]] = {x: [] for x in rows.roles.links.values()}
    for role, stretches in parts:
        if (stretches.sizes == 0).mean() >= MIN_FIXED:
            continue
        if role is None:
            slots.append(Slot(None, {"": (stretches.commonest(),)}))
            continue
        slot, treatments = stretches.slot(role, column_of(rows, role, not free_order).links)
        slots.append(slot)
        for link, treatment in treatments.items():
            ends[link].append((treatment, slot))

    for place, (role, word) in enumerate(list(rows.sentence(0).items())[rows.roles.n_known :]):
        unnamed = [at for at, slot in enumerate(slots) if not slot.role]
        if unnamed and role not in dict(parts):  # a constant role takes the nearest particle
            at = min((abs(at - place), at) for at in unnamed)[1]
            slots[at] = Slot(role, {word: slots[at].words[""]})

    links = {}
    for link, found in ends.items():  # one end changes: the anaphor, unless the other clearly does
        found.sort(key=lambda end: _change(link, end[0]))
        for _, slot in found[:-1]:
            slot.links[link], slot.usual[link] = (), {}
        if found:
            links[link] = found[-1][0]
    return Grammar(rows, tuple(slots), free_order, links=links)


def _change(link: Link, end: Treatment) -> float:
    return sum(form.share for form in end.forms) + (0.2 if end.role == link.anaphor else 0)
