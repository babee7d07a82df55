"""Many languages in one file or folder: one for each participant, say, or each generation."""

import functools
import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...files.limits import check_limit
from ...files.reading import Reading
from ...files.signals import plain_value
from ...language import Language
from .language_table import POOLED, conflicting_rows, from_selection
from .selection import Layout, Selection, select

Key = tuple[str, ...]  # a group's value in each column that tells groups apart


class Group(NamedTuple):
    values: dict[str, str]  # by column
    language: Language


class Groups(NamedTuple):
    groups: list[Group]
    chains: list[dict[str, int]]  # each generation's place in `groups`, from the first to the last
    notes: list[str]


def read_groups(path: Path, layout: Layout, reading: Reading, chain: str | None) -> Groups:
    """The file is read as a whole, so all its languages are read by the same rules."""
    is_wide = len(layout.signal) > 1  # each generation has a column of signals
    generation = chain or ("signal" if is_wide else None)
    names = list(dict.fromkeys(filter(None, [*layout.by, chain, "signal" if is_wide else None])))
    everything = select(path, replace(layout, by=names))
    whole, selection = from_selection(everything, layout, reading)
    rows_of = _rows_by_key(selection, names)
    check_limit("languages", len(rows_of), path)

    def rank(name: str, value: str) -> list[str | int]:
        if is_wide and name == "signal":
            return [[*map(plain_value, layout.signal)].index(value)]
        return _naturally(value)

    keys = sorted(rows_of, key=lambda key: [*map(rank, names, key)])
    groups = [Group(dict(zip(names, k, strict=True)), _part(whole, rows_of[k])) for k in keys]
    parts = zip((selection.take(rows_of[key]) for key in keys), groups, strict=True)
    conflicts = next(filter(None, (conflicting_rows(s, g.language) for s, g in parts)), None)
    notes = [*whole.notes, conflicts + POOLED] if conflicts else [*whole.notes]
    if silent := [" ".join(key) for key in _rows_by_key(everything, names) if key not in rows_of]:
        notes.append(f"These languages have no signal, and were left out: {'; '.join(silent)}.")
    if generation is None:
        return Groups(groups, [], notes)

    # A column that names chains lasts through the generations. One that names speakers does not.
    lasting = [name for name in names if name != generation and _lasts(groups, name, generation)]
    if conflicts and set(layout.by) <= set(lasting):
        raise InputError(
            f"{conflicts} in one generation. If they are of two chains, add the column that names "
            "those to --by; if of two phases, choose one with --where. If each generation is one "
            f"language all the same, add {generation} to --by"
        )
    values = {group.values[generation] for group in groups}
    order = sorted(values, key=lambda value: rank(generation, value))
    if not (is_wide and generation == "signal"):
        _check_numbered(order, generation)
    return Groups(groups, _chains(groups, lasting, generation, order), notes)


def _chains(
    groups: list[Group], lasting: list[str], generation: str, order: list[str]
) -> list[dict[str, int]]:
    chains: dict[Key, dict[str, int]] = {}
    for place, (values, _) in enumerate(groups):
        chain = chains.setdefault(tuple(values[name] for name in lasting), {})
        if chain.setdefault(values[generation], place) != place:
            raise InputError(
                f"several languages have {generation} {values[generation]}, and nothing tells "
                "which chain each is in; add the column that names the chains to --by"
            )
    return [{name: chain[name] for name in order if name in chain} for chain in chains.values()]


def _rows_by_key(selection: Selection, names: list[str]) -> dict[Key, list[int]]:
    plain = functools.cache(plain_value)
    rows: dict[Key, list[int]] = {}
    for row, cells in enumerate(selection.keys[names].to_numpy()):
        rows.setdefault(tuple(map(plain, cells)), []).append(row)
    return rows


def _naturally(value: str) -> list[str | int]:
    """Text and numbers in turn, so that gen2 comes before gen10."""
    return [int(p) if at % 2 else p for at, p in enumerate(re.split(r"([0-9]{1,18})", value))]


def _lasts(groups: list[Group], name: str, generation: str) -> bool:
    pairs = {(group.values[name], group.values[generation]) for group in groups}
    return len(pairs) > len({value for value, _ in pairs})


def _check_numbered(order: list[str], generation: str) -> None:
    """Generations must differ in their numbers, and in nothing else."""
    for one, other in itertools.pairwise(order):
        first, second = _naturally(one), _naturally(other)
        if first[::2] != second[::2] or first == second or one.startswith("-"):
            raise InputError(
                f"can't tell whether {generation} {one!r} comes before or after {other!r}; number "
                "the generations from 0 up, in one way"
            )


def _part(whole: Language, rows: list[int]) -> Language:
    signals = whole.signals[rows]
    return replace(
        whole,
        meanings=whole.meanings[rows],
        signals=signals[:, : max(1, np.count_nonzero(signals, axis=1).max())],
        guesses=None if whole.guesses is None else whole.guesses[rows],
        splits=None if whole.splits is None else whole.splits[rows],
        notes=(),
    )
