"""Users' paths, text as CSV, and writing a file so that a kill leaves the old one whole."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError, RunError

# What R, Python, JavaScript and spreadsheets write where they have no value.
NO_VALUE = frozenset(
    ["NA", "NaN", "nan", "None", "null", "NULL", "undefined", "<NA>", "N/A", "n/a"]
    + ["#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!"]
)
_FORMULA_OR_NUMBER = re.compile(r"\s*[-=+@].*|0[0-9]+|[0-9]+\.0*", re.DOTALL)


def user_path(text: str | Path) -> Path:
    """A path as a user gives it, with ~ expanded."""
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise InputError(f"the ~ in {text} names no user; correct the path") from None


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A table as CSV, from its rows with the header first, or from a DataFrame without its index.

    Text stays text: if a spreadsheet or pandas would take it for a formula (=1+1), a missing value
    (NA) or another number (007), it gets an apostrophe in front, which `cell_text` takes off.
    So give numbers as numbers. None and NaN are empty cells.
    """
    if hasattr(rows, "to_csv") and hasattr(rows, "astype"):
        cells = rows.astype(object)
        rows = [cells.columns, *cells.where(cells.notna(), None).to_numpy()]
    lines = []
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_cell, row))  # it quotes only the line ends that it uses
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def cell_text(cell: str) -> str:
    """The text that `csv_text` wrote as this cell."""
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell) else cell


def _cell(value: object) -> object:
    if isinstance(value, str) and _needs_apostrophe(value):
        return "'" + value
    return value if value == value else None


def _needs_apostrophe(text: str) -> bool:
    bare = text.lstrip("'")
    return bare in NO_VALUE or bool(_FORMULA_OR_NUMBER.fullmatch(bare))


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` (text as UTF-8), all at once or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise RunError(
            f"could not write {path}: {error.strerror}. What was there is kept; "
            "fix that and run the same command again"
        ) from error
    finally:
        if draft.is_file():
            draft.unlink()


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def is_number(value: object) -> bool:
    """Whether a value from JSON is a number that a measure could have. NaN is not."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15
