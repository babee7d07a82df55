"""Many languages in one file or folder: one for each participant, say, or each generation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...files.limits import check_limit
from ...files.reading import Reading
from ...language import Language
from .language_table import from_selection
from .selection import Layout, plain_value, pooled_columns, pooling_note, select

Key = tuple[str, ...]  # a group's value in each column that tells groups apart


class Group(NamedTuple):
    values: dict[str, str]  # by column
    language: Language


class Groups(NamedTuple):
    groups: list[Group]
    chains: list[list[int]]  # places in `groups`, from the first generation to the last
    generation: str | None  # the column that orders a chain
    notes: list[str]


def read_groups(path: Path, layout: Layout, reading: Reading, chain: str | None) -> Groups:
    """The file is read as a whole, so all its languages are read by the same rules."""
    if chain and chain not in layout.by:
        layout = replace(layout, by=[*layout.by, chain])
    names = list(dict.fromkeys([*layout.by, "signal"] if len(layout.signal) > 1 else layout.by))
    everything = select(path, layout)
    whole, selection = from_selection(everything, layout, reading)
    rows_of = _rows_by_key([selection.others[name] for name in names])
    check_limit("languages", len(rows_of), path)

    ranks = [_ranks([key[at] for key in rows_of]) for at in range(len(names))]
    if len(layout.signal) > 1:
        ranks[names.index("signal")] = {plain_value(n): at for at, n in enumerate(layout.signal)}
        chain = chain or "signal"
    keys = sorted(rows_of, key=lambda key: [rank[v] for rank, v in zip(ranks, key, strict=True)])
    groups = [Group(dict(zip(names, k, strict=True)), _part(whole, rows_of[k])) for k in keys]

    pooled = [name for key in keys for name in pooled_columns(selection.take(rows_of[key]))]
    notes = [*whole.notes, *pooling_note([n for n in dict.fromkeys(pooled) if n not in names])]
    if silent := [
        k for k in _rows_by_key([everything.others[n] for n in names]) if k not in rows_of
    ]:
        listed = "; ".join(" ".join(key) for key in silent)
        notes.append(f"These languages have no signal at all, and were left out: {listed}.")
    chains = _chains(groups, chain, ranks[names.index(chain)]) if chain else []
    return Groups(groups, chains, chain, notes)


def _rows_by_key(columns: list[list[str]]) -> dict[Key, list[int]]:
    plain = {cell: plain_value(cell) for cells in columns for cell in set(cells)}
    rows: dict[Key, list[int]] = {}
    for row, cells in enumerate(zip(*columns, strict=True)):
        rows.setdefault(tuple(plain[cell] for cell in cells), []).append(row)
    return rows


def _ranks(values: Sequence[str]) -> dict[str, int]:
    """Values with numbers go by those, so 2 comes before 10. Others keep the file's order."""

    def naturally(value: str) -> list[str | int]:
        return [int(p) if at % 2 else p for at, p in enumerate(re.split(r"([0-9]{1,18})", value))]

    distinct = list(dict.fromkeys(values))
    numbered = iter(sorted((v for v in distinct if re.search("[0-9]", v)), key=naturally))
    ordered = [next(numbered) if re.search("[0-9]", value) else value for value in distinct]
    return {value: rank for rank, value in enumerate(ordered)}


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


def _chains(groups: list[Group], generation: str, ranks: dict[str, int]) -> list[list[int]]:
    """The other columns name the chain, but for one like participant, new in each generation."""

    def lasts(name: str) -> bool:
        pairs = {(group.values[name], group.values[generation]) for group in groups}
        return len(pairs) > len({value for value, _ in pairs})

    lasting = [name for name in groups[0].values if name != generation and lasts(name)]
    chains: dict[Key, dict[int, int]] = {}
    for place, (values, _) in enumerate(groups):
        chain = chains.setdefault(tuple(values[name] for name in lasting), {})
        if chain.setdefault(ranks[values[generation]], place) != place:
            raise InputError(
                f"several languages have {generation} {values[generation]}, and nothing tells "
                "which chain each is in; add the column that names the chains to --by"
            )
    return [[chain[rank] for rank in sorted(chain)] for chain in chains.values()]
