"""A table with named columns, as a spreadsheet, R, pandas or jsPsych saved it.

A table must have a row of column names near its top, and no row wider than that one.
"""

import csv
import functools
import itertools
import json
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .limits import LIMITS, check_limit
from .workbooks import UNCALCULATED, Row, read_sheets

HEADER_WITHIN = 100  # rows
SEPARATORS = ",;\t| "
SUFFIXES = ".csv", ".tsv", ".txt", ".xlsx", ".json", ".conllu"


class NoTable(InputError):
    """The file lacks a column that was asked for, or has no rows."""


def files_in(path: Path) -> list[Path]:
    """The file itself, or the tables and corpora in a folder and below it."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES and file.is_file()
        if not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    check_limit("bytes", sum(file.stat().st_size for file in files), path)
    return files


def column_name(cell: str) -> str:
    """Column names match whatever their case or spacing."""
    return re.sub(r"[\W_]", "", cell.casefold())


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]
    notes: list[str]
    unit: str = "line"  # what the rows' numbers count

    def has(self, name: str) -> bool:
        return column_name(name) in map(column_name, self.header)

    def place(self, row: int) -> str:
        return f"{self.path}, {self.unit} {self.rows[row].line}"

    def column(self, name: str) -> list[str]:
        places = [at for at, cell in enumerate(self.header) if cell == name]
        if name.islower() or not places:
            places = [at for at, c in enumerate(self.header) if column_name(c) == column_name(name)]
        if len(places) > 1:
            raise InputError(f"{self.path} has two columns called {name}; rename or remove one")
        at, width = places[0], len(self.header)
        for line, cells in self.rows:
            if len(cells) <= at or (len(cells) > width and any(map(str.strip, cells[width:]))):
                raise InputError(
                    f"{self.path}, line {line}: {len(cells)} cells where the header has {width}; "
                    "complete or remove the line, and put quotes around a cell that holds the "
                    "separator"
                )
        column = [row.cells[at].strip() for row in self.rows]
        if UNCALCULATED in column:
            raise InputError(
                f"{self.place(column.index(UNCALCULATED))}: {name} is a formula that has not been "
                "worked out; open the file in a spreadsheet program, recalculate it and save it"
            )
        return column


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """A file's text, and a note if its encoding had to be guessed."""
    import chardet  # imported late: it is slow to load

    try:
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)
        check_limit("bytes", size := len(content), path)
        era = chardet.EncodingEra.MODERN_WEB
        name = encoding or chardet.detect(content, False, era, max_bytes=size + 1)["encoding"]
        text = content.decode(name or "")
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}; check the path") from error
    except (LookupError, UnicodeError) as error:
        fault = f"can't be read with --encoding {encoding}" if encoding else "is not text"
        raise InputError(f"{path} {fault}; save it as UTF-8, or name its true encoding") from error
    if encoding or text.isascii() or str(name).lower().startswith("utf"):
        return text, []
    sample = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)[0]
    return text, [
        f"{path.name} is not Unicode. It was read as {name}, which gives words such as "
        f"{sample!r}. If that is misspelt, name the file's encoding with --encoding."
    ]


def lacking(needed: Sequence[str]) -> Callable[[list[str]], list[str]]:
    """The `lacks` of `read_sheet`, for a table that needs just these columns."""
    return lambda names: [name for name in needed if name not in names]


def read_sheet(
    path: Path,
    lacks: Callable[[list[str]], list[str]],
    advice: str,
    encoding: str | None = None,
    limit: str = "rows",
) -> Sheet:
    """Read a text table, an .xlsx workbook, or a list of trials in JSON.

    `lacks` takes a row's `column_name`s and says which needed columns are not among them. The
    header is the first row that lacks none, under any separator or on any sheet.
    """
    unit = "line"
    if path.is_file() and zipfile.is_zipfile(path):
        candidates, notes = read_sheets(path), list[str]()
    else:
        text, notes = read_text(path, encoding)
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
        candidates = (_csv_rows(path, lines, separator) for separator in SEPARATORS)
        if path.suffix == ".json" or re.match(r'[\s\[]*\{\s*"', text):
            candidates, unit = iter([_json_rows(path, text)]), "trial"
        elif any(line.startswith("# 1. ") for line in lines[:HEADER_WITHIN]):
            advice = (
                "It names its columns in comments, as PCIbex does; put a row of those names "
                "above the first row of data"
            )
    header, below = _find_header(path, candidates, lacks, advice)
    filled = (row for row in below if any(map(str.strip, row.cells)))
    rows = list(itertools.islice(filled, LIMITS[limit] + 1))
    check_limit(limit, len(rows), path)
    rows = _without_headers(path, header, rows, lacks)
    if not rows:
        raise NoTable(f"{path} has a header but no rows; add some below it")
    # R's write.table starts each row with a name, and gives that column no header.
    is_wider = all(len(cells) == len(header) + 1 for _, cells in rows)
    are_named = len({cells[0] for _, cells in rows}) == len(rows) > 2
    if is_wider and are_named and any(cells[-1].strip() for _, cells in rows):
        header = ["", *header]
    return Sheet(path, header, rows, notes, unit)


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    """jsPsych's list of trials, as the rows of its CSV.

    JATOS writes a list for each participant, one after another. The column json_list numbers them.
    """
    lists, end = [], 0
    try:
        while start := re.compile(r"\S").search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            lists.append(value if isinstance(value, list) else [value])
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}); correct it, or save it as CSV") from error
    if all(isinstance(trial, dict) for one in lists for trial in one):
        trials = [trial | {"json_list": n} for n, one in enumerate(lists, start=1) for trial in one]
        names = list(dict.fromkeys(name for trial in trials for name in trial))
        yield Row(0, names)
        for number, trial in enumerate(trials, start=1):
            yield Row(number, [as_cell(trial.get(name, "")) for name in names])


def as_cell(value: object) -> str:
    """A value from JSON, as jsPsych writes it in a CSV."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _csv_rows(path: Path, lines: list[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(LIMITS["bytes"])  # a cell of a log may hold a whole recording
    parse = functools.partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, line = parse(map(str.strip, lines) if separator == " " else lines), 1
    try:
        for cells in reader:
            if reader.line_num > line:  # a cell has a line break, or a stray quote joined rows
                list(parse(lines[line - 1 : reader.line_num], strict=True))
                if any("\n" in cell and cell.strip(separator) != cell for cell in cells):
                    raise csv.Error  # two lone quotes, such as ditto marks, closed each other
            yield Row(line, list(map(sys.intern, cells)))  # equal cells share their memory
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "a quote is not closed, or the line is damaged"
        raise InputError(f"{path}, line {line}: {fault}; correct it") from error


def _find_header(
    path: Path,
    candidates: Iterable[Iterator[Row]],
    lacks: Callable[[list[str]], list[str]],
    advice: str,
) -> tuple[list[str], Iterator[Row]]:
    """The header and the rows below it, or else an error about the widest row."""
    misses, errors = [(lacks([]), list[str]())], []
    for rows in candidates:
        widest: list[str] = []
        try:
            for row in itertools.islice(rows, HEADER_WITHIN):
                cells = [cell.strip() for cell in row.cells]
                if not lacks([column_name(cell) for cell in cells]):
                    return cells, rows
                widest = max(widest, [cell[:40] for cell in cells if cell], key=len)
        except InputError as error:  # perhaps only because this is the wrong separator
            errors.append(error)
        missing = lacks([column_name(cell) for cell in widest])
        # A number shows a row of data, and a separator a row that was split wrongly.
        if missing != lacks([]) or not any(re.match(r"[#\d]|.*[,;\t|]", c) for c in widest):
            misses.append((missing, widest))
    missing, names = min(misses, key=lambda miss: (len(miss[0]), -len(miss[1])))
    if errors and not names:
        raise errors[0]
    found = f"Its columns are {', '.join(names[:40])}. " if names else ""
    raise NoTable(f"{path} has no column called {' or '.join(missing)}. {found}{advice}")


def _without_headers(
    path: Path, header: list[str], rows: list[Row], lacks: Callable[[list[str]], list[str]]
) -> list[Row]:
    """Where files were joined, each one's header comes again."""
    names = [column_name(cell) for cell in header]
    first = next(name for name in names if name)
    cells = set().union(*(row.cells for row in rows))
    suspects = {cell for cell in cells if column_name(cell) == first}
    kept = []
    for row in rows:
        if suspects.isdisjoint(row.cells) or lacks(again := list(map(column_name, row.cells))):
            kept.append(row)
        elif any(one != other for one, other in itertools.zip_longest(names, again, fillvalue="")):
            raise InputError(
                f"{path}, line {row.line}, is a second header with other columns or another order; "
                "give the joined files the same columns"
            )
    return kept
