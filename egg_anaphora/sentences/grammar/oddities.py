"""What a reader would miss in a table of forms."""

import itertools

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from ...language import Language
from ...roles import EOS
from ..measures.numbering import row_numbers
from .model import Grammar, Slot, Symbols

MIN_FUSION = 0.1  # similarity of signals, from 0 to 1
APART = 0.15  # of a signal's length, between the usual places of homonyms
_MAX_CELLS = 20_000  # meanings times roles
_MAX_LISTED = 5


def fused_roles(rows: Language, varying: list[str], named: set[str]) -> list[list[str]]:
    """Pairs of roles, and other single roles, that make signals alike when they are the same.

    Those that are wholly `named`, by forms of their own, are left out.
    """
    meanings = rows.meanings[:, [rows.roles.names.index(role) for role in varying]]
    distinct = np.unique(row_numbers(meanings), return_index=True)[1]
    distinct = np.random.default_rng(0).permutation(distinct)[: _MAX_CELLS // len(varying)]
    meanings = meanings[distinct]
    signals = np.array(
        ["".join(map(chr, s[s != EOS] % 0xD000)) for s in rows.signals[distinct]], dtype=object
    )

    def likeness(*columns: int) -> float:
        groups = row_numbers(meanings[:, list(columns)])
        order = np.argsort(groups, kind="stable")
        first, second = (at[np.diff(groups[order]) == 0] for at in (order[1:], order[:-1]))
        alike = cpdist(signals[first], signals[second], scorer=Indel.normalized_similarity)
        return alike.mean() - 3 * alike.std() / len(alike) ** 0.5 if len(alike) > 20 else 0.0

    usual = cpdist(signals[1:], signals[:-1], scorer=Indel.normalized_similarity).mean()
    gains = [max(likeness(at) - usual, 0) for at in range(len(varying))]
    pairs = [
        [varying[a], varying[b]]
        for a, b in itertools.combinations(range(len(varying)), 2)
        if not {varying[a], varying[b]} <= named
        and likeness(a, b) - usual - gains[a] - gains[b] > MIN_FUSION
    ]
    placed = named.union(*pairs)
    return pairs + [
        [role]
        for role, gain in zip(varying, gains, strict=True)
        if role not in placed and gain > MIN_FUSION / 2
    ]


def oddities(grammar: Grammar, fused: list[list[str]]) -> tuple[str, ...]:
    language, roles = grammar.language, grammar.language.roles
    found = [
        f"{' and '.join(group)} are said together, by one form for each pair of words."
        if group[1:]
        else f"{group[0]} shapes the signal, but its words have no forms of their own."
        for group in fused
    ]
    if grammar.order:
        placed = {slot.role for slot in grammar.slots}.union(roles.names[: roles.n_known], *fused)
        # Where symbols are left unexplained, they may be what says the role.
        lack = "is not said" if grammar.kind == "compositional" else "has no form that was found"
        found += [f"{role} {lack}." for role in language.sentence(0) if role not in placed]
    unsaid = []
    for slot in grammar.slots:
        if slot.role is None:
            found.append(
                f"Nearly all signals have the particle {' '.join(slot.words[''][0].symbols)}."
            )
            continue
        unsaid += [f"{w} as {slot.role}" for w, forms in slot.words.items() if not forms[0].symbols]
        if homonyms := _homonyms(slot, grammar.free_order):
            found.append(f"Homonyms as {slot.role}: {_listed(homonyms, '; ')}.")
    if unsaid:
        found.append(f"Usually said by silence: {_listed(unsaid, ', ')}.")

    silent = np.flatnonzero(~language.signals[:, :1].any(axis=1)).tolist()
    said = {" ".join([*language.sentence(row).values()][roles.n_known :]) for row in silent}
    if said:
        found.append(f"The empty signal says {_listed([f'‘{s}’' for s in sorted(said)], ' or ')}.")
    return tuple(found)


def _homonyms(slot: Slot, free_order: bool) -> list[str]:
    meant: dict[Symbols, dict[str, float]] = {}  # each meaning of a form, and its usual place
    entries = [(word, forms[0]) for word, forms in slot.words.items()]
    for link, forms in slot.links.items():
        entries += [(f"a repeat of {slot.other_end(link)}", f) for f in forms if f.kind != "marked"]
    for name, form in entries:
        meant.setdefault(form.symbols, {})[name] = sum(form.places[:1])
    found = []
    for symbols, places in meant.items():
        if len(words := sorted(places, key=places.__getitem__)) > 1:
            apart = free_order and min(np.diff(sorted(places.values()))) > APART
            senses = _listed(words if apart else sorted(words), " or ")
            homonym = f"{' '.join(symbols) or 'silence'} is {senses}"
            found.append(f"{homonym}, by place" if apart else homonym)
    return found


def _listed(items: list[str], between: str) -> str:
    if len(items) > _MAX_LISTED:
        items = [*items[:_MAX_LISTED], f"{len(items) - _MAX_LISTED:,} more"]
    return between.join(items)
