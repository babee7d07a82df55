"""A table, and its text for the page, for spreadsheets, for Markdown and for LaTeX."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from .statistics import Interval


class Number(NamedTuple):
    """A value for the CSV, and how it reads."""

    value: float
    text: str


Cell = str | int | Number | Interval | None


class Row(NamedTuple):
    cells: Sequence[Cell]
    published: bool = False
    world: str = ""  # given where the columns depend on it
    is_idle: bool = False  # it has nothing to say, as a test of one seed has not


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    caption: str
    columns: Sequence[str]
    rows: list[Row]
    spec: str | dict[str, str] = ".3f"  # how intervals read, in all columns or by column
    is_prose: bool = False  # its rows need no figure

    def texts(self, row: Row) -> list[str]:
        specs = self.spec if isinstance(self.spec, dict) else dict.fromkeys(self.columns, self.spec)
        cells = dict(zip(self.columns, row.cells, strict=True))
        return [_text(cells[c], specs.get(c, ".3f"), cells.get("Seeds")) for c in self.columns]

    def parts(self) -> list["Table"]:
        """The table for reading: no row or column of dashes, and apart where worlds differ."""
        worlds: dict[str, list[Row]] = {}
        for row in self.rows:
            has_figure = any(isinstance(cell, Interval | Number) for cell in row.cells)
            if (has_figure or self.is_prose or row.published) and not row.is_idle:
                worlds.setdefault(row.world, []).append(row)
        alike: dict[tuple[bool, ...], list[Row]] = {}
        for rows in worlds.values():
            columns = zip(*(row.cells for row in rows), strict=True)
            used = tuple(any(cell is not None for cell in column) for column in columns)
            alike.setdefault(used, []).extend(
                row._replace(cells=[*compress(row.cells, used)]) for row in rows
            )
        return [
            replace(self, columns=[*compress(self.columns, used)], rows=rows)
            for used, rows in alike.items()
        ]

    def holds(self, kind: type) -> list[bool]:
        """For each column, whether any of its cells is of this kind."""
        places = range(len(self.columns))
        return [any(isinstance(row.cells[at], kind) for row in self.rows) for at in places]

    @property
    def is_text(self) -> list[bool]:
        return self.holds(str)


def signed(value: float, spec: str) -> str:
    """With a true minus sign, and none on a value that rounds to 0."""
    text = format(abs(value), spec)
    return "−" + text if value < 0 and text.strip("0.%") else text


def number(value: float | None, spec: str) -> Number | None:
    return None if value is None else Number(value, signed(value, spec))


def _text(cell: Cell, spec: str, n_seeds: Cell) -> str:
    if isinstance(cell, Interval):
        half = "" if cell.high is None else f" ± {cell.high - cell.mean:{spec}}"
        fewer = "" if n_seeds in (None, cell.n) else f" (n = {cell.n})"  # undefined in the rest
        return signed(cell.mean, spec) + half + fewer
    return "–" if cell is None else cell.text if isinstance(cell, Number) else str(cell)


def to_csv(table: Table) -> str:
    """An interval takes four columns: the mean, low, high and n."""
    wide = table.holds(Interval)
    header = []
    for column, is_wide in zip(table.columns, wide, strict=True):
        header += [column, *(f"{column} {part}" for part in ("low", "high", "n") if is_wide)]
    lines: list[Sequence[object]] = [header]
    for row in table.rows:
        line: list[object] = []
        for cell, is_wide in zip(row.cells, wide, strict=True):
            value = cell.value if isinstance(cell, Number) else cell
            line += cell if isinstance(cell, Interval) else [value, *[None] * 3 * is_wide]
        lines.append(line)
    return csv_text(lines)


def csv_text(lines: Iterable[Sequence[object]]) -> str:
    """Numbers to five significant digits, and text that a spreadsheet won't take for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, line) for line in lines)
    return text.getvalue()


_ASCII = str.maketrans({"α": "alpha", "−": "-", "“": '"', "”": '"', "\r": " ", "\0": " "})


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, str):
        value = value.translate(_ASCII)  # Excel would garble ours
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return value


_MARKDOWN = str.maketrans(
    {character: "\\" + character for character in "\\`*_[]<>|&$~"}
    | dict.fromkeys(map(chr, range(32)), " ")
)


def to_markdown(table: Table) -> str:
    def line(cells: Iterable[str], mark: str = "") -> str:
        return "|" + "".join(f" {mark}{cell.translate(_MARKDOWN)}{mark} |" for cell in cells)

    lines = []
    for part in table.parts():
        lines += [line(part.columns), line("---" if is_text else "--:" for is_text in part.is_text)]
        lines += [*(line(part.texts(row), "*" * row.published) for row in part.rows), ""]
    return "\n".join([*lines, table.caption.translate(_MARKDOWN), ""])


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"α": r"$\alpha$", "±": r"$\pm$", "≥": r"$\geq$", "−": "$-$", "–": "--"}
    | dict.fromkeys(map(chr, range(32)), " ")
)


def to_latex(table: Table) -> str:
    """A float that needs booktabs and graphicx, and shrinks to the line's width if it must."""

    def line(cells: Iterable[str], italic: bool = False) -> str:
        escaped = (cell.translate(_LATEX) for cell in cells)
        return " & ".join(rf"\textit{{{cell}}}" if italic else cell for cell in escaped) + r" \\"

    def alignment(part: Table) -> str:
        if not part.is_prose:
            return "".join("l" if is_text else "r" for is_text in part.is_text)
        columns = zip(*map(part.texts, part.rows), strict=True)
        return "".join("p{7cm}" if max(map(len, texts)) > 50 else "l" for texts in columns)

    lines = [r"% \usepackage{booktabs, graphicx}", r"\begin{table}", r"\centering"]
    for place, part in enumerate(table.parts()):
        lines += [
            *[r"\par\medskip"] * bool(place),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment(part)}}}",
            r"\toprule",
            line(part.columns),
            r"\midrule",
            *(line(part.texts(row), row.published) for row in part.rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    caption = table.caption.translate(_LATEX)
    lines += [rf"\caption{{{caption}}}", rf"\label{{tab:{table.name}}}", r"\end{table}"]
    return "\n".join(lines) + "\n"
