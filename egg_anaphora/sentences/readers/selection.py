"""The rows and columns of a table, or of a folder of them, that hold a language.

A table must have the columns of the meaning and of the signal, and may have `guess` and `split`.
Any other column matters only if a flag names it.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...errors import InputError
from ...files import NO_VALUE
from ...files.limits import check_limit
from ...files.reading import Conditions, parse_conditions
from ...files.signals import folded, plain_value
from ...files.spreadsheets import NoTable, Sheet, column_name, files_in, read_sheet
from .columns import check_roles, is_role

if TYPE_CHECKING:
    import pandas as pd

RESERVED = "signal", "guess", "split"
FILE = "file"  # stands for a column that holds the name of each row's file
_ADVICE = (
    "Name the columns of the meaning with --roles COLUMN ... or, if one holds it as a phrase, "
    "--meaning COLUMN, and that of the signals with --signal COLUMN. If it is a corpus, name no "
    "columns, or use read_mentions"
)


@dataclass(frozen=True)
class Layout:
    """Which column is which. The fields are the flags of these names."""

    roles: Sequence[str] = ()
    meaning: str | None = None
    signal: Sequence[str] = ("signal",)  # none, for a table of meanings alone
    where: Conditions = ()
    by: Sequence[str] = ()
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.roles and self.meaning:
            raise InputError("--roles and --meaning both name the meaning; give one of them")
        named = [*map(column_name, [*self.roles, *self.signal])]
        if len(set(named)) < len(named) or {"", *RESERVED} & {*named[: len(self.roles)]}:
            raise InputError(
                "--roles and --signal must name each column once, and no role may be called "
                f"{' or '.join(RESERVED)}"
            )

    @property
    def keys(self) -> list[str]:
        """The columns that choose or group rows."""
        return [*self.by, *dict(parse_conditions(self.where))]

    def lacks(self, names: list[str]) -> list[str]:
        """The columns that a header of these names would still need."""
        meaning = [self.meaning] if self.meaning else self.roles
        implied = [FILE, "signal"] if len(self.signal) > 1 else [FILE]
        keys = [name for name in self.keys if name not in implied]
        missing = [name for name in (*meaning, *keys) if column_name(name) not in names]
        for name in self.signal:  # response.Q0 is one of the answers in the column response
            if {column_name(name), column_name(name.rpartition(".")[0] or name)}.isdisjoint(names):
                missing.append(name)
        if not meaning and sum(map(is_role, names)) < (1 if self.signal else 2):
            return ["subj1 (or any other role)", *missing]
        return missing


class Selection(NamedTuple):
    """Both frames hold text, and are indexed by each row's file and line."""

    table: "pd.DataFrame"  # the roles, and any of the reserved columns
    keys: "pd.DataFrame"  # the layout's keys, and the --signal that each row is of
    notes: list[str]

    @property
    def roles(self) -> list[str]:
        return [name for name in self.table if name not in RESERVED]

    def take(self, rows: Iterable[int], *notes: str) -> "Selection":
        rows = list(rows)  # their numbers, or a mask
        return Selection(self.table.iloc[rows], self.keys.iloc[rows], [*self.notes, *notes])


def select(path: Path, layout: Layout) -> Selection:
    """The rows that have a meaning and meet `where`. Several signal columns are stacked."""
    import pandas as pd  # imported late: it is slow to load

    sheets, notes = _read_sheets(path, layout)
    tables, keys = [], []
    for sheet, signal in itertools.product(sheets, layout.signal or [""]):
        places = [sheet.place(row) for row in range(len(sheet.rows))]
        tables.append(pd.DataFrame(_columns(sheet, layout, signal), places, dtype=object))
        keys.append(pd.DataFrame(_keys(sheet, layout, signal, path), places, dtype=object))
        check_limit("rows", sum(map(len, tables)), path)
    selection = Selection(pd.concat(tables).fillna(""), pd.concat(keys), notes)
    if not (layout.roles or layout.meaning):
        check_roles(dict(selection.table[selection.roles]), path, bool(layout.signal))
    for name, wanted in parse_conditions(layout.where):
        selection = _where(selection, name, wanted)

    # A log has rows for other kinds of trial, such as instructions.
    empty = selection.table[selection.roles].isin(["", *NO_VALUE]).all(axis="columns")
    if empty.all():
        raise InputError(f"{empty.index[0]}: this row and all the others have no meaning")
    note = f"{empty.sum():,} rows have no meaning, and were left out."
    return selection.take(~empty, note) if empty.any() else selection


def _read_sheets(path: Path, layout: Layout) -> tuple[list[Sheet], list[str]]:
    """The tables that have the layout's columns, and notes."""
    advice = _ADVICE if layout.signal else "A role's column has a name and a clause number"
    sheets, skipped, files = [], {}, files_in(path)
    for file in files:
        try:
            sheets.append(read_sheet(file, layout.lacks, advice, layout.encoding))
        except NoTable as error:  # a folder of logs also holds abandoned sessions, and a README
            skipped[file.name] = error
    if not files:
        raise InputError(f"{path} is not a run folder, and holds no table; check the path")
    if not sheets:
        raise skipped.popitem()[1]
    notes = [note for sheet in sheets for note in sheet.notes]
    if names := ", ".join(skipped):
        notes.append(f"These files lack the columns or rows, and were left out: {names}.")
    used = {"", *RESERVED, *map(column_name, [*layout.signal, *layout.keys])}
    found = dict.fromkeys(column_name(name) for sheet in sheets for name in sheet.header)
    ignored = ", ".join(name for name in found if name not in used and not is_role(name))
    if ignored and not (layout.roles or layout.meaning):
        notes.append(f"Ignored columns: {ignored}. A role needs words and a clause number (obj1).")
    return sheets, notes


def _columns(sheet: Sheet, layout: Layout, signal: str) -> dict[str, list[str]]:
    if layout.meaning:  # a role for each place in the phrases; a shorter phrase lacks the last ones
        phrases = [cell.split() for cell in sheet.column(layout.meaning)]
        longest = max(1, *map(len, phrases))
        check_limit("roles", longest, "the longest phrase of --meaning")
        columns = {f"word{n + 1}": ["".join(p[n : n + 1]) for p in phrases] for n in range(longest)}
    else:
        roles = layout.roles or [*filter(is_role, map(column_name, sheet.header))]
        check_limit("roles", len(roles), sheet.path)
        columns = {column_name(role): sheet.column(role) for role in roles}
    has_guesses = len(layout.signal) == 1 and not layout.meaning
    for name in ["guess", "split"] if has_guesses else ["split"]:
        if sheet.has(name) and name not in map(column_name, layout.signal):
            columns[name] = sheet.column(name)
    if signal:  # response.Q0 is one of the answers in the column response
        columns["signal"] = sheet.column(signal if sheet.has(signal) else signal.rpartition(".")[0])
    return columns


def _keys(sheet: Sheet, layout: Layout, signal: str, path: Path) -> dict[str, object]:
    """In a folder, file is each file's name. Of several signal columns, signal is each one's."""
    keys: dict[str, object] = {FILE: path.name, "--signal": signal}
    keys |= {name: sheet.column(name) for name in layout.keys if sheet.has(name)}
    if path.is_dir():
        keys[FILE] = sheet.path.relative_to(path).as_posix()
    return keys | {"signal": signal} if len(layout.signal) > 1 else keys


def _where(selection: Selection, name: str, values: str) -> Selection:
    """`values` is one value, or else several between commas."""
    cells = selection.keys[name]
    present = {cell: folded(plain_value(cell)) for cell in cells.unique()}
    listed = [values] if folded(plain_value(values)) in present.values() else values.split(",")
    wanted = {folded(plain_value(value)): value for value in listed}
    others = ", ".join([repr(cell[:40]) for cell in present if present[cell] not in wanted][:20])
    if absent := [value for key, value in wanted.items() if key not in present.values()]:
        raise InputError(f"--where {name}={absent[0]} matches no row; the others have {others}")
    kept = cells.map(present).isin(wanted)
    note = f"--where {name}={values} kept {kept.sum():,} of {len(kept):,} rows"
    return selection.take(kept, f"{note}; the others have {others}." if others else f"{note}.")
