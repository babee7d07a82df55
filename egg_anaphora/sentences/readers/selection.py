"""The rows and columns of a table, or of a folder of them, that hold a language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...errors import InputError
from ...files import NO_VALUE, cell_text
from ...files.limits import check_limit
from ...files.responses import responses
from ...files.signals import plain_number, plain_text
from ...files.spreadsheets import NoTable, Sheet, column_name, files_in, read_sheet
from ...stories.readers.formats import CONLLU, MULTICAST, corpus_format
from .columns import doubtful_roles, is_role

Conditions = str | Sequence[str] | Mapping[str, object]  # "phase=test", or {"phase": "test"}

FILE = "file"  # stands for a column that holds the name of each row's file
_ADVICE = (
    "Name the columns of the meaning with --roles COLUMN ... or, if one holds it as a phrase, "
    "--meaning COLUMN, and that of the signals with --signal COLUMN"
)
_WHO_SPEAKS = re.compile(
    r"(?:participant|subject|speaker|producer|sender|worker|dyad|pair|group|chain|generation|"
    r"gen|language|condition|prolific)(?:p?id|nr|no|number)?|file"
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
        for name in self.roles:
            if column_name(name) in ("", "signal", "guess", "split") or name in self.signal:
                raise InputError(f"--roles can't take the column {name!r}; rename it, or omit it")
        for flag, names in {"roles": map(column_name, self.roles), "signal": self.signal}.items():
            if len(listed := list(names)) > len(set(listed)):
                raise InputError(f"--{flag} names a column twice; name each once")

    @cached_property
    def conditions(self) -> list[tuple[str, str]]:
        """Each column of `where`, with the values that it may have between commas."""
        if isinstance(self.where, Mapping):
            lists = {k: v if isinstance(v, list | tuple) else [v] for k, v in self.where.items()}
            return [(name, ",".join(map(str, values))) for name, values in lists.items()]
        conditions = []
        for text in as_names(self.where):
            name, equals, values = text.partition("=")
            if not (name and equals):
                raise InputError(f"--where {text} is no condition; write it like phase=test")
            conditions.append((name.strip(), values))
        return conditions

    def lacks(self, names: list[str]) -> list[str]:
        """The columns that a header of these names would still need."""
        keys = [name for name in (*self.by, *dict(self.conditions)) if name != FILE]
        named = [self.meaning] if self.meaning else self.roles
        missing = [name for name in (*named, *keys) if column_name(name) not in names]
        for name in self.signal:  # response.Q0 is one of the answers in the column response
            if {column_name(name), column_name(name.rpartition(".")[0] or name)}.isdisjoint(names):
                missing.append(name)
        if not named and sum(map(is_role, names)) < (1 if self.signal else 2):
            return ["subj1 (or any other role)", *missing]
        return missing


@dataclass
class Selection:
    """Each list has an item for each row. With several signal columns, their rows are stacked."""

    columns: dict[str, list[str]]  # the roles, and any of signal, guess and split
    others: dict[str, list[str]]  # the other columns, under the names that the user gave them
    places: list[tuple[Sheet, int]]
    notes: list[str]

    def place(self, row: int) -> str:
        sheet, number = self.places[row]
        return sheet.place(number)

    def take(self, rows: Sequence[int]) -> "Selection":
        columns, others = (
            {name: [cells[row] for row in rows] for name, cells in part.items()}
            for part in (self.columns, self.others)
        )
        return Selection(columns, others, [self.places[row] for row in rows], self.notes)


def as_names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


def select(path: Path, layout: Layout, is_ours: bool = False) -> Selection:
    """`is_ours` says that a run wrote the file, so that its cells are taken as they stand."""
    parts, skipped = [], []
    for file in files_in(path):
        try:
            advice = _ADVICE if layout.signal else "A role's column has a name and a clause number"
            sheet = read_sheet(file, layout.lacks, advice, layout.encoding)
        except NoTable as error:  # a folder of logs also holds abandoned sessions, and a README
            skipped.append((file.name, error))
            continue
        for name in layout.signal or [""]:
            parts.append(_select(sheet, layout, name, is_ours))
            shown = file.name if file == path else file.relative_to(path).as_posix()
            parts[-1].others.setdefault(FILE, [shown] * len(sheet.rows))
            check_limit("rows", sum(len(part.places) for part in parts), path)
    if not parts and not skipped:
        raise InputError(f"{path} is not a run folder, and holds no table; check the path")
    if not parts and any(corpus_format(f) in (CONLLU, MULTICAST) for f in files_in(path)):
        raise InputError(
            f"{path} is a corpus, which has mentions and no signals; give it to analyse without "
            "naming columns, or to read_mentions"
        )
    if not parts:
        raise skipped[-1][1]

    selection = _stacked(parts)
    if skipped:
        names = ", ".join(name for name, _ in skipped)
        selection.notes.append(f"These files lack the columns or rows, and were left out: {names}.")
    for name, values in layout.conditions:
        selection = _where(selection, name, values)
    if layout.signal and not is_ours:
        selection = _with_meanings(selection)
    if not (layout.roles or layout.meaning):
        _check_roles(selection, path)
    return selection


def _select(sheet: Sheet, layout: Layout, signal: str, is_ours: bool) -> Selection:
    names, n_rows = [column_name(cell) for cell in sheet.header], len(sheet.rows)
    roles = list(layout.roles or filter(is_role, names))
    if is_ours and "conj" in names:
        roles.append("conj")
    if layout.meaning:
        columns = _words_of_phrases(sheet.column(layout.meaning))
    else:
        check_limit("roles", len(roles), sheet.path)
        columns = {column_name(role): sheet.column(role) for role in roles}
    has_guesses = len(layout.signal) == 1 and not layout.meaning
    for name in ["guess", "split"] if has_guesses else ["split"]:
        if sheet.has(name) and name not in map(column_name, layout.signal):
            columns[name] = sheet.column(name)
    if signal:
        columns["signal"] = sheet.column(signal) if is_ours else responses(sheet, signal)

    keys = [*layout.by, *dict(layout.conditions)]
    others = {name: sheet.column(name) for name in keys if sheet.has(name)}
    taken = {"", *columns, *map(column_name, [*others, *layout.signal, layout.meaning or ""])}
    unused = [at for at, name in enumerate(names) if name not in taken]
    for at in unused:  # only for telling whether speakers are pooled, so a row may lack them
        others[sheet.header[at]] = ["".join(row.cells[at : at + 1]) for row in sheet.rows]
    if len(layout.signal) > 1:
        others["signal"] = [signal] * n_rows
    notes = list(sheet.notes)
    if unused and (is_ours or not (layout.roles or layout.meaning)):
        ignored = ", ".join(names[at] for at in unused)
        notes.append(f"Ignored columns: {ignored}. A role needs words and a clause number (obj1).")
    return Selection(columns, others, [(sheet, row) for row in range(n_rows)], notes)


def _words_of_phrases(cells: list[str]) -> dict[str, list[str]]:
    """A role for each place in the phrases. A shorter phrase lacks the last ones."""
    phrases = [cell.split() for cell in cells]
    longest = max(1, *map(len, phrases))
    check_limit("roles", longest, "the longest phrase of --meaning")
    return {f"word{n + 1}": ["".join(p[n : n + 1]) for p in phrases] for n in range(longest)}


def _stacked(parts: list[Selection]) -> Selection:
    """A column that only some files have is empty in the others."""
    whole = Selection({}, {}, [], list(dict.fromkeys(n for part in parts for n in part.notes)))
    for part in parts:
        for stack, columns in ((whole.columns, part.columns), (whole.others, part.others)):
            for name in {**stack, **columns}:
                cells = stack.setdefault(name, [""] * len(whole.places))
                cells += columns.get(name, [""] * len(part.places))
        whole.places += part.places
    return whole


def plain_value(cell: str) -> str:
    return plain_number(plain_text(cell_text(cell.strip())))


def _where(selection: Selection, name: str, values: str) -> Selection:
    cells = selection.others[name]
    wanted = {plain_value(value).casefold() for value in [values, *values.split(",")]}
    matching = {cell for cell in set(cells) if plain_value(cell).casefold() in wanted}
    found = {plain_value(cell).casefold() for cell in matching}
    absent = [value for value in values.split(",") if plain_value(value).casefold() not in found]
    if absent and plain_value(values).casefold() not in found:
        present = ", ".join(cell[:40] for cell in list(dict.fromkeys(cells))[:20])
        raise InputError(f"--where {name}={absent[0]} matches no row; use any of {present}")
    rows = [row for row, cell in enumerate(cells) if cell in matching]
    selection.notes.append(f"--where {name}={values} kept {len(rows):,} of {len(cells):,} rows.")
    return selection.take(rows)


def _role_columns(selection: Selection) -> dict[str, list[str]]:
    return {k: v for k, v in selection.columns.items() if k not in ("signal", "guess", "split")}


def _with_meanings(selection: Selection) -> Selection:
    """A log has rows for other kinds of trial, such as instructions."""
    gaps, meanings = {"", *NO_VALUE}, zip(*_role_columns(selection).values(), strict=True)
    rows = [row for row, words in enumerate(meanings) if not gaps.issuperset(words)]
    if not rows:
        raise InputError(f"{selection.place(0)}: this row and all the others have no meaning")
    if n_left_out := len(selection.places) - len(rows):
        selection.notes.append(f"{n_left_out:,} rows have no meaning, and were left out.")
        return selection.take(rows)
    return selection


def _check_roles(selection: Selection, path: Path) -> None:
    if doubtful := doubtful_roles(_role_columns(selection)):
        raise InputError(
            f"{path}: can't tell whether {' and '.join(doubtful)} are part of the meaning. If not, "
            "remove those columns or take the numbers off their names; analyse and learn also "
            "let you list the true roles with --roles"
        )


def pooled_columns(selection: Selection) -> list[str]:
    """The columns by which these rows seem to be several languages.

    Such a column is named for who speaks, or else a meaning's signal depends on it: its few values
    leave less than half as many meanings with rival signals.
    """
    meanings = list(zip(*_role_columns(selection).values(), strict=True))
    signals = selection.columns["signal"]

    def n_rivals(keys: Sequence[object]) -> int:
        return len(set(zip(keys, signals, strict=True))) - len(set(keys))

    pooled, n_overall = [], n_rivals(meanings)
    for name, cells in selection.others.items():
        if (n_values := len(set(cells))) == 1:
            continue
        matters = n_overall and n_values <= len(cells) / 4
        if _WHO_SPEAKS.fullmatch(column_name(name)) or (
            matters and n_rivals(list(zip(meanings, cells, strict=True))) < n_overall / 2
        ):
            pooled.append(name)
    return pooled


def pooling_note(columns: Sequence[str]) -> list[str]:
    if not columns:
        return []
    name = f'"{columns[0]}"' if " " in columns[0] else columns[0]
    return [
        f"Rows that differ in {' or '.join(columns)} were pooled into one language. Keep them "
        f"apart with analyse --by {name}, or choose some with --where {name}=VALUE."
    ]
