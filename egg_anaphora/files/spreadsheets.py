"""A table with named columns, as a spreadsheet, R or pandas saved it."""

import csv
import itertools
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from . import decode
from .limits import LIMITS, check_limit
from .workbooks import UNCALCULATED, Row, read_sheets

HEADER_WITHIN = 100  # rows
SEPARATORS = ",;\t| "
SUFFIXES = ".csv", ".tsv", ".txt", ".xlsx", ".json", ".conllu"
_WRAPPED = re.compile(r"[\w.]*[\[({]|[^<]*</?\w")


class NoTable(InputError):
    """The file lacks a column that was asked for, or has no rows."""


def files_in(path: Path) -> list[Path]:
    """The file itself, or the tables and corpora in a folder and below it."""
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES]
    shown = [
        f for f in found if not any(p.startswith((".", "~$")) for p in f.relative_to(path).parts)
    ]
    files = [file for file in shown if file.is_file()]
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

    def has(self, name: str) -> bool:
        return column_name(name) in map(column_name, self.header)

    def place(self, row: int) -> str:
        unit = "trial" if self.path.suffix == ".json" else "line"
        return f"{self.path}, {unit} {self.rows[row].line}"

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
    try:
        check_limit("bytes", path.stat().st_size, path)
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}; check the path") from error
    check_limit("bytes", len(content), path)
    text, guess = decode(content, path, encoding)
    if encoding or text.isascii() or guess.lower().startswith("utf"):
        return text, []
    sample = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)[0]
    return text, [
        f"{path.name} is not Unicode. It was read as {guess}, which gives words such as "
        f"{sample!r}. If that is misspelt, name the file's encoding with --encoding."
    ]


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
    if path.is_file() and zipfile.is_zipfile(path):
        candidates, notes = read_sheets(path), list[str]()
    else:
        text, notes = read_text(path, encoding)
        if path.suffix == ".json":
            candidates = iter([_trials(path, text)])
        else:
            check_limit(limit, (text.count("\n") - HEADER_WITHIN) // 3, path)  # most may be empty
            candidates = (_split(path, text, separator) for separator in SEPARATORS)
    header, below = _find_header(path, candidates, lacks, advice)
    filled = (row for row in below if any(map(str.strip, row.cells)))
    rows = list(itertools.islice(filled, LIMITS[limit] + 1))
    check_limit(limit, len(rows), path)
    rows = _without_headers(path, header, rows, lacks)
    if not rows:
        raise NoTable(f"{path} has a header but no rows; add some below it")
    if _has_row_names(rows, len(header)):
        header = ["", *header]
    return Sheet(path, header, rows, notes)


def _trials(path: Path, text: str) -> Iterator[Row]:
    """jsPsych's JSON as the rows of its CSV."""
    try:
        trials = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}); correct it, or save it as CSV") from error
    if isinstance(trials, list) and all(isinstance(trial, dict) for trial in trials):
        names = list(dict.fromkeys(name for trial in trials for name in trial))
        yield Row(0, names)
        for number, trial in enumerate(trials, start=1):
            values = (trial.get(name, "") for name in names)
            yield Row(number, [v if isinstance(v, str) else json.dumps(v) for v in values])


def _split(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines: Iterable[str] = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text))
    shared: dict[str, str] = {}  # one string for equal cells keeps a large file small in memory
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows below it. Wrapped lists and HTML are harmless.
            if reader.line_num > line and separator != " ":
                for cell in cells:
                    swallowed = cell.partition("\n")[2].count(separator) >= 4
                    if swallowed and not _WRAPPED.match(cell):
                        raise csv.Error("a quote is not closed on its line")
            yield Row(line, list(map(shared.setdefault, cells, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; look for an unclosed quote") from error


def _find_header(
    path: Path,
    candidates: Iterable[Iterator[Row]],
    lacks: Callable[[list[str]], list[str]],
    advice: str,
) -> tuple[list[str], Iterator[Row]]:
    """The header and the rows below it, or else an error about the row that is most like one."""
    likeliest: list[list[str]] = [[]]  # for each candidate, the first row with the most names
    problems = []
    for rows in candidates:
        likeliest.append([])
        try:
            for _, cells in itertools.islice(rows, HEADER_WITHIN):
                cells = [cell.strip() for cell in cells]
                if not lacks([column_name(cell) for cell in cells]):
                    return cells, rows
                if cells and not re.search("[,;\t|]", cells[0]):  # or the separator is another
                    names = [cell for cell in cells if cell[:1].isalpha()]
                    likeliest[-1] = max(likeliest[-1], names, key=len)
        except InputError as error:  # perhaps only because this is the wrong separator
            problems.append(error)
    misses = [(lacks([column_name(name) for name in names]), names) for names in likeliest]
    missing, names = min(misses, key=lambda miss: (len(miss[0]), -len(miss[1])))
    if problems and missing == lacks([]):
        raise problems[0]
    found = f"Its columns are {', '.join(name[:40] for name in names[:40])}. "
    raise NoTable(
        f"{path} has no column called {' or '.join(missing)}. {found if names else ''}{advice}"
    )


def _without_headers(
    path: Path, header: list[str], rows: list[Row], lacks: Callable[[list[str]], list[str]]
) -> list[Row]:
    """Where files were joined, each one's header comes again."""
    names = [column_name(cell) for cell in header]
    at = next(at for at, name in enumerate(names) if name)
    spellings = {row.cells[at] for row in rows if len(row.cells) > at}
    suspects = {cell for cell in spellings if column_name(cell) in set(names) - {""}}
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


def _has_row_names(rows: list[Row], width: int) -> bool:
    """R's write.table starts each row with a name, and gives that column no header."""
    return (
        all(len(cells) == width + 1 for _, cells in rows)
        and any(cells[-1].strip() for _, cells in rows)
        and len({cells[0] for _, cells in rows}) == len(rows) > 2
    )
