"""The rows of an .xlsx workbook, as a person sees them in a spreadsheet."""

import itertools
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .limits import check_limit

UNCALCULATED = "\0formula"  # stands for a formula without a value; no cell can hold this text


class Row(NamedTuple):
    line: int  # counted from 1
    cells: list[str]


def read_sheets(path: Path, n_rows: int | None = None) -> Iterator[Iterator[Row]]:
    """The rows of each sheet in turn, or only its first `n_rows`."""
    import openpyxl

    with path.open("rb") as file:
        try:
            parts = zipfile.ZipFile(file).filelist
            check_limit("bytes", sum(part.file_size for part in parts), f"{path}, unpacked,")
            values = openpyxl.load_workbook(file, read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(file, read_only=True)
            for sheet in values.worksheets:
                yield iter(_rows(sheet, formulas[sheet.title], n_rows))
        except InputError:
            raise
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{path} is not a table; save it as CSV or .xlsx") from error


def _rows(values: Any, formulas: Any, n_rows: int | None) -> list[Row]:
    """From one of openpyxl's read-only sheets, opened for its values and for its formulas."""
    from openpyxl.utils import range_boundaries

    values.reset_dimensions()  # some programs record them wrongly
    formulas.reset_dimensions()
    grid: list[list[str]] = []
    results = {}  # of each formula that gives no text, by its row and column
    for shown, typed in itertools.islice(zip(values.rows, formulas.rows, strict=True), n_rows):
        for column, (cell, source) in enumerate(zip(shown, typed, strict=True)):
            if source.data_type == "f" and cell.data_type == "n":
                results[len(grid), column] = cell.value
        grid.append(["" if cell.value is None else str(cell.value) for cell in shown])
    # Programs that write formulas leave their values out, or make them all 0.
    worked_out = {column for (_, column), value in results.items() if value}
    for (row, column), value in results.items():
        if value is None or column not in worked_out:
            grid[row][column] = UNCALCULATED

    width = max(map(len, grid), default=0)
    for cells in filter(any, grid):  # a sheet does not store the empty cells that end a row
        cells += [""] * (width - len(cells))
    with values._get_source() as xml:  # openpyxl lists merged cells only if it loads every cell
        merges = re.findall(rb'mergeCell ref="(\w+:\w+)"', xml.read())
    for left, top, right, bottom in (range_boundaries(merge.decode()) for merge in merges):
        for cells in filter(any, grid[top - 1 : bottom]):
            for column in range(left - 1, min(right, width)):
                cells[column] = "".join(grid[top - 1][left - 1 : left])
    return [Row(line, cells) for line, cells in enumerate(grid, start=1)]
