"""Finding named columns in a table, as a spreadsheet, R or pandas saved it."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .limits import LIMITS, check_limit

HEADER_WITHIN = 100  # rows
SEPARATORS = ",;\t| "

Row = tuple[int, list[str]]  # a line number, from 1, and the line's cells


class Columns(NamedTuple):
    cells: dict[str, list[str]]  # of each column that was asked for and found
    lines: list[int]  # of each row
    ignored: list[str]  # the other columns' names


def read_columns(
    path: Path, required: list[str], is_role: Callable[[str], bool], optional: list[str]
) -> Columns:
    """Read a text table or an .xlsx workbook. Column names match whatever their case or spacing."""
    try:
        check_limit("bytes", path.stat().st_size, path)
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}; check the path") from error
    check_limit("bytes", len(content), path)
    is_workbook = content.startswith(b"PK\x03\x04")
    readings = _sheets(path, content) if is_workbook else _splittings(path, content)
    header, rows = _find_header(path, readings, required, is_role)
    names = [_column_name(cell) for cell in header]
    wanted = [name for name in names if is_role(name) or name in optional]
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise InputError(f"{path} has two columns called {twice[0]}; rename or remove one")

    filled = (row for row in rows if row[1] != header and any(map(str.strip, row[1])))
    body = list(itertools.islice(filled, LIMITS["rows"] + 1))
    check_limit("rows", len(body), path)
    if not body:
        raise InputError(f"{path} has a header but no rows; add one row for each sentence")
    if is_workbook:  # a sheet does not store the empty cells that end a row
        body = [(line, (cells + [""] * len(names))[: len(names)]) for line, cells in body]
    elif _has_row_names(body, len(names)):
        names.insert(0, "")
    places = {name: names.index(name) for name in wanted}
    needed = max(places.values()) + 1
    for line, cells in body:
        if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells where the header has {len(header)}; "
                "complete or remove the line, and put quotes around a cell that holds the separator"
            )
    columns = {name: [cells[at].strip() for _, cells in body] for name, at in places.items()}
    ignored = [name for name in names if name not in ("", *wanted)]
    return Columns(columns, [line for line, _ in body], ignored)


def _splittings(path: Path, content: bytes) -> Iterator[Iterator[Row]]:
    """The file's rows under each separator in turn."""
    import chardet  # imported late: training never reads a table

    check_limit("rows", (content.count(b"\n") - HEADER_WITHIN) // 3, path)  # most may be empty
    try:
        text = content.decode(chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path} is not a text table; save it as UTF-8 CSV or .xlsx") from error
    return (_split(path, text, separator) for separator in SEPARATORS)


def _split(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows below it. NumPy wraps long lists, harmlessly.
            for cell in cells if reader.line_num > line and separator != " " else []:
                swallowed = cell.partition("\n")[2].count(separator) >= 4
                if swallowed and not cell.rstrip().endswith(("]", ")")):
                    raise csv.Error("a quote is not closed on its line")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; look for an unclosed quote") from error


def _sheets(path: Path, content: bytes) -> Iterator[Iterator[Row]]:
    """The rows of each sheet in turn."""
    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs record them wrongly
        try:
            for line, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield line, ["" if cell is None else str(cell) for cell in cells]
        except (zipfile.BadZipFile, SyntaxError, ValueError) as error:
            raise InputError(f"{path} is damaged; save it again as CSV or .xlsx") from error

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).filelist
        check_limit("bytes", sum(part.file_size for part in parts), f"{path}, unpacked,")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not a table; save it as CSV or .xlsx") from error
    return map(rows, book.worksheets)


def _find_header(
    path: Path, readings: Iterable[Iterator[Row]], required: list[str], is_role: Callable
) -> tuple[list[str], Iterator[Row]]:
    """The first row that names every required column and a role, and the rows below it."""
    missing, problem = None, None
    for rows in readings:
        try:
            for _, cells in itertools.islice(rows, HEADER_WITHIN):
                names = set(map(_column_name, cells))
                if sum(map(is_role, names)) >= (1 if required else 2):
                    absent = [name for name in required if name not in names]
                    if not absent:
                        return cells, rows
                    missing = min(missing or absent, absent, key=len)
        except InputError as error:  # perhaps only because this is the wrong separator
            problem = problem or error
    if problem and not missing:
        raise problem
    raise InputError(
        f"{path} has no column called {' or '.join(missing or ['subj1, verb1 or the like'])}; it "
        f"needs a header with {', '.join(['roles (a name and a clause number)', *required])}"
    )


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _has_row_names(body: list[Row], width: int) -> bool:
    """R's write.table starts each row with a name, and gives that column no header."""
    return (
        all(len(cells) == width + 1 for _, cells in body)
        and any(cells[-1].strip() for _, cells in body)
        and len({cells[0] for _, cells in body}) == len(body) > 2
    )
