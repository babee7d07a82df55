"""Finding named columns in a table, as a spreadsheet, R or pandas saved it."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

MAX_BYTES = 200_000_000
HEADER_WITHIN = 100  # rows
SEPARATORS = ",;\t| "

Row = tuple[int, list[str]]  # a line number, from 1, and the line's cells


@dataclass(frozen=True)
class Table:
    """The cells of the columns that were asked for and found, and the line of each row."""

    columns: dict[str, list[str]]
    lines: list[int]


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str], max_rows: int
) -> Table:
    """Read a text table or an .xlsx workbook. Column names match whatever their case or spacing."""
    content = _read_bytes(path)
    is_workbook = content.startswith(b"PK\x03\x04")
    readings = _sheets(path, content) if is_workbook else _splittings(path, content, max_rows)
    header, rows = _find_header(path, readings, required)
    names = [_column_name(cell) for cell in header]
    wanted = [name for name in (*required, *optional) if name in names]
    for name in wanted:
        if names.count(name) > 1:
            raise InputError(f"{path} has two columns called {name}; rename or remove one")

    filled = (row for row in rows if row[1] != header and any(map(str.strip, row[1])))
    body = list(itertools.islice(filled, max_rows + 1))
    if len(body) > max_rows:
        raise _too_long(path, max_rows)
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
    return Table(columns, [line for line, _ in body])


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_BYTES:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)  # a pipe has no size to ask for
            if len(content) <= MAX_BYTES:
                return content
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}; check the path") from error
    raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB; use a sample of it")


def _splittings(path: Path, content: bytes, max_rows: int) -> Iterator[Iterator[Row]]:
    """The file's rows under each separator in turn."""
    from charset_normalizer import from_bytes  # imported late: training never reads a table

    if content.count(b"\n") > 3 * max_rows + HEADER_WITHIN:  # too many even if most are empty
        raise _too_long(path, max_rows)
    decoded = from_bytes(content).best()
    if decoded is None:
        raise InputError(f"{path} is not a text table; save it as CSV or .xlsx")
    text = str(decoded)
    for separator in SEPARATORS:
        yield _split(path, text, separator)


def _split(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(separator in cell for cell in cells if "\n" in cell):
                cells = _checked_for_open_quote(path, line, cells, separator)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; look for an unclosed quote") from error


def _checked_for_open_quote(path: Path, line: int, cells: list[str], separator: str) -> list[str]:
    """An unclosed quote swallows the rows below it. NumPy wraps long lists, which is harmless."""
    for cell in cells:
        swallowed = cell.partition("\n")[2].count(separator) >= 4
        if swallowed and separator != " " and not cell.rstrip().endswith(("]", ")")):
            raise InputError(f"{path}, line {line}: a quote is not closed on its line; close it")
    return cells


def _sheets(path: Path, content: bytes) -> Iterator[Iterator[Row]]:
    """The rows of each sheet in turn."""
    import openpyxl

    def rows(sheet: "openpyxl.worksheet.worksheet.Worksheet") -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs record them wrongly
        try:
            for line, cells in enumerate(sheet.iter_rows(values_only=True), start=1):
                yield line, ["" if cell is None else str(cell) for cell in cells]
        except (zipfile.BadZipFile, SyntaxError, ValueError) as error:
            raise InputError(f"{path} is damaged; save it again as CSV or .xlsx") from error

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist)
            > MAX_BYTES
        ):
            raise InputError(f"{path} unpacks to over {MAX_BYTES // 10**6} MB; save it as CSV")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not a table; save it as CSV or .xlsx") from error
    yield from map(rows, book.worksheets)


def _find_header(
    path: Path, readings: Iterable[Iterator[Row]], required: Sequence[str]
) -> tuple[list[str], Iterator[Row]]:
    """The first row that names every required column, and the rows below it."""
    missing, problem = list(required), None
    for rows in readings:
        try:
            for _, cells in itertools.islice(rows, HEADER_WITHIN):
                names = set(map(_column_name, cells))
                absent = [name for name in required if name not in names]
                if not absent:
                    return cells, rows
                missing = min(missing, absent, key=len)
        except InputError as error:  # perhaps only because this is the wrong separator
            problem = problem or error
    if problem and len(missing) == len(required):
        raise problem
    raise InputError(
        f"{path} has no column called {' or '.join(missing)}; "
        f"it needs a header with {', '.join(required)}"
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


def _too_long(path: Path, max_rows: int) -> InputError:
    return InputError(f"{path} is over the limit of {max_rows:,} rows; use a sample of it")
