"""One table, for the terminal, a page, Markdown, LaTeX and a spreadsheet.

    Table("Signal length", [{"Group": "all", "Length": 2.5, "Accuracy": 0.98}],
          caption="On the test split.", formats={"Length": ".2f", "Accuracy": ".1%"})

Text stays text in every format: it is never markup, a control code or a formula.
"""

import html
import io
import itertools
import math
import numbers
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import rich.box
import rich.console
import rich.table
from rich.text import Text

from ..files import csv_text

if TYPE_CHECKING:
    import pandas as pd

_LATEX_CELL_WIDTH, _LATEX_HEADING_WIDTH = 44, 14  # characters in a line
_LATEX_FLOAT_LINES = 32  # a longer table goes on in another float, so that each fits on a page
_PAGE_WIDTH = 130  # characters that fit across a laptop's page
# Control codes, marks that break or reverse a line, and halves of a character.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Number(NamedTuple):
    """A value for the CSV file, and how it reads elsewhere."""

    value: float
    text: str


class Interval(NamedTuple):
    """A mean and its 95% interval. A single value has no interval."""

    mean: float
    low: float | None
    high: float | None
    n: int
    n_undefined: int = 0  # further observations, which had no value
    spec: str | None = None  # how it reads, if not as its column does


Cell = str | bool | int | float | Number | Interval | None
Row = Mapping[str, Cell]


class Aside(dict[str, Cell]):
    """A row that is there for comparison, such as a published value. It is set in italics."""


class Table:
    """Rows map headings to cells; a DataFrame will do. A missing cell, None or NaN is a dash.

    `formats` says how floats and intervals read, in all columns or by heading. A column with
    nothing in it is left out, except from the CSV file. A table with no rows is false.
    """

    def __init__(
        self,
        title: str,
        rows: "Iterable[Row] | pd.DataFrame",
        caption: str = "",
        formats: str | Mapping[str, str] = ".3f",
        name: str = "",  # of its files, and its label in LaTeX
    ) -> None:
        self.title, self.caption, self.name = title, caption, name
        self.rows: list[Row] = rows.to_dict("records") if hasattr(rows, "to_dict") else list(rows)
        self._headings = list(dict.fromkeys(heading for row in self.rows for heading in row))
        self.columns = [one for one in self._headings if not all(map(_is_blank, self._cells(one)))]
        self.formats = dict.fromkeys(self.columns, formats) if isinstance(formats, str) else formats

    def __bool__(self) -> bool:
        return bool(self.rows)

    def texts(self, row: Row) -> list[str]:
        """The row's cells as they read."""
        return [format_cell(row.get(one), self.formats.get(one, ".3f")) for one in self.columns]

    def __rich__(self) -> rich.console.Group:
        """So that `console().print(table)` shows it."""
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False)
        for column in self.columns:
            justify: rich.console.JustifyMethod = "left" if self._is_text(column) else "right"
            grid.add_column(Text(printable(column)), justify=justify, overflow="fold")
        for row in self.rows:
            grid.add_row(*map(Text, self.texts(row)), style="italic" if _is_aside(row) else None)
        above = [Text(printable(self.title), "bold")] if self.title else []
        below = [Text(printable(self.caption), "dim")] if self.caption else []
        return rich.console.Group(*above, grid, *below)

    def to_html(self) -> str:
        """The <table> alone. Each cell carries its heading, for where columns would not fit."""
        kinds = ["text" if self._is_text(column) else "number" for column in self.columns]
        headings = [html.escape(printable(column)) for column in self.columns]
        lines = ['<table class="crowded">' if self._is_crowded() else "<table>", "<thead><tr>"]
        for kind, heading in zip(kinds, headings, strict=True):
            lines.append(f'<th scope="col" class="{kind}">{heading}</th>')
        lines.append("</tr></thead><tbody>")
        for row in self.rows:
            lines.append('<tr class="aside">' if _is_aside(row) else "<tr>")
            for kind, heading, text in zip(kinds, headings, self.texts(row), strict=True):
                if kind == "number":
                    text = text.replace(", ", ",\N{NO-BREAK SPACE}")  # a range stays on one line
                lines.append(f'<td class="{kind}" data-label="{heading}">{html.escape(text)}</td>')
            lines.append("</tr>")
        return "\n".join([*lines, "</tbody></table>"])

    def to_markdown(self) -> str:
        rules = ["---" if self._is_text(column) else "--:" for column in self.columns]
        lines = [list(map(markdown_text, self.columns)), rules]
        for row in self.rows:
            texts = map(markdown_text, self.texts(row))
            lines.append([f"*{text}*" if _is_aside(row) else text for text in texts])
        grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{grid}\n{markdown_text(self.caption)}\n" if self.caption else grid

    def to_latex(self) -> str:
        """Floats that need booktabs and graphicx, and shrink to the line's width if they must."""
        alignment = "".join("l" if self._is_text(column) else "r" for column in self.columns)
        caption = rf"\caption{{{latex_text(self.caption or self.title)}}}"
        if self.name:
            caption += rf"\label{{tab:{self.name}}}"
        lines = [r"% \usepackage{booktabs, graphicx}"]
        for body in self._latex_bodies():
            lines += [
                r"\begin{table}",
                r"\centering",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\toprule",
                *_latex_lines(map(printable, self.columns), _LATEX_HEADING_WIDTH),
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}}",
                caption,
                r"\end{table}",
            ]
            caption = r"\addtocounter{table}{-1}\caption{Continued.}"
        return "\n".join(lines) + "\n"

    def to_csv(self) -> str:
        """Numbers have five significant digits. An interval takes four columns."""
        columns: dict[str, list[Cell]] = {}
        for heading in self._headings:
            cells = self._cells(heading)
            columns[heading] = [c[0] if isinstance(c, Number | Interval) else c for c in cells]
            if any(isinstance(cell, Interval) for cell in cells):
                for part in ("low", "high", "n"):
                    columns[f"{heading} {part}"] = [getattr(cell, part, None) for cell in cells]
        lines = [list(columns), *zip(*columns.values(), strict=True)]
        return csv_text([_csv_cell(cell) for cell in line] for line in lines)

    def _cells(self, heading: str) -> list[Cell]:
        return [row.get(heading) for row in self.rows]

    def _is_text(self, heading: str) -> bool:
        return any(isinstance(cell, str | bool) for cell in self._cells(heading))

    def _is_crowded(self) -> bool:
        """Whether it is wider than a page even with a word to a line. A range is one word."""
        columns = zip(self.columns, *map(self.texts, self.rows), strict=True)
        words = (re.findall(r"\[[^ ]+ [^ ]+\]|[^ ]+", " ".join(texts)) for texts in columns)
        return sum(max(map(len, column), default=0) + 2 for column in words) > _PAGE_WIDTH

    def _latex_bodies(self) -> Iterator[list[str]]:
        body: list[str] = []
        for row in self.rows:
            lines = _latex_lines(self.texts(row), _LATEX_CELL_WIDTH, italic=_is_aside(row))
            if body and len(body) + len(lines) > _LATEX_FLOAT_LINES:
                yield body
                body = []
            body += lines
        yield body


def console() -> rich.console.Console:
    """A console that reads no text as markup, and spells out what its encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return rich.console.Console(markup=False, emoji=False, highlight=False)


def format_cell(cell: Cell, spec: str = ".3f") -> str:
    """How a cell reads. An interval is a range: 98.0% [93.5%, 100.0%]."""
    if _is_blank(cell):
        return "–"
    if isinstance(cell, Interval):
        spec = cell.spec or spec
        text = format_cell(float(cell.mean), spec)
        if cell.low is not None and cell.high is not None:
            low, high = (format_cell(float(end), spec) for end in (cell.low, cell.high))
            text += f" [{low}, {high}]"
        return f"{text} (n = {cell.n})" if cell.n_undefined else text
    if isinstance(cell, Number):
        return printable(cell.text)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, numbers.Integral):
        return str(cell)
    if isinstance(cell, numbers.Real):
        text = format(abs(cell), spec)
        return "−" + text if cell < 0 and text.strip("0.%") else text  # no sign if it rounds to 0
    return printable(str(cell))


def p_value(p: float | None) -> Number | None:
    return None if p is None else Number(p, "< 0.001" if p < 0.001 else f"{p:.3f}")


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that none can act on a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


_MARKDOWN = str.maketrans({character: "\\" + character for character in "\\`*_[]<>|&$~"})
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"α": r"$\alpha$", "±": r"$\pm$", "≥": r"$\geq$", "≤": r"$\leq$", "−": "$-$", "–": "--"}
    | {"∅": r"$\emptyset$", "→": r"$\rightarrow$"}
)
_ASCII = str.maketrans({"α": "alpha", "−": "-", "“": '"', "”": '"'})  # Excel would garble these


def markdown_text(text: str) -> str:
    return printable(text).translate(_MARKDOWN)


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def _latex_lines(texts: Iterable[str], width: int, italic: bool = False) -> list[str]:
    """One row, on as many lines as its longest cell needs."""
    wrapped: list[Sequence[str]] = [textwrap.wrap(text, width) for text in texts]
    lines = []
    for line in itertools.zip_longest(*wrapped, fillvalue=""):
        cells = map(latex_text, line)
        lines.append(" & ".join(rf"\textit{{{c}}}" if italic else c for c in cells) + r" \\")
    return lines


def _csv_cell(cell: Cell) -> Cell:
    if _is_blank(cell):
        return None
    if isinstance(cell, float):
        rounded = float(f"{cell:.5g}")
        return int(rounded) if rounded.is_integer() else rounded
    if isinstance(cell, str):  # half of a character, as in a file's name, can't be written
        return cell.translate(_ASCII).encode(errors="backslashreplace").decode()
    return cell


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _is_aside(row: Row) -> bool:
    return isinstance(row, Aside)
