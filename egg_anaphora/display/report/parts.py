"""What a section of the report is made of."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from ...files import is_number
from ...runs.results import MeasureResult
from ..charts import Picture
from ..statistics import LENGTH, PLAIN, SHARE, interval
from ..tables import Cell, Interval, Number, Row, Table, format_cell
from ..wording import listed
from .conditions import Condition

MAX_NAMED = 12  # conditions in one sentence, or findings in one section


class Appendix(Table):
    """A table for the end of the page, where the p-values are."""


class OpeningExample(Table):
    """Shown under the section's first finding, if the page opens with that, or else first in it."""


class Block(NamedTuple):
    """Anything that is neither a table nor a figure. It brings its own HTML and files."""

    name: str
    title: str
    caption: str
    html: str
    files: Mapping[str, str]  # by ending


Part = str | Table | Picture | Block | None  # text is a finding: a sentence with no p-value


def mean_table(
    name: str, conditions: Iterable[Condition], kind: type[MeasureResult], signed: bool = False
) -> Table:
    """A measure's own first table for each condition, with the mean over seeds in each cell.

    A row is known by its text. Intervals stop at 0 unless the values are `signed`.
    """
    rows, table = [], Table("", [])
    for c in conditions:
        by_text: dict[tuple[tuple[str, str], ...], list[Row]] = {}
        for found in filter(None, (kind.read(run.result) for run in c.runs)):
            table, text = next(iter(found.tables())), dict[str, str]()
            for row in table.rows:  # an empty text repeats the one above
                text |= {key: cell for key, cell in row.items() if isinstance(cell, str) and cell}
                by_text.setdefault(tuple(text.items()), []).append(row)
        for texts, seeds in by_text.items():
            means = {key: _mean(seeds, key, table.formats.get(key), signed) for key in seeds[0]}
            rows.append(c.row({}) | means | dict(texts))
    return tabulate(name, table.title, rows, table.caption)


def _mean(rows: list[Row], heading: str, spec: str | None, signed: bool) -> Cell:
    cells = [row.get(heading) for row in rows]
    values = [cell if isinstance(cell, int | float) and is_number(cell) else None for cell in cells]
    if all(isinstance(value, int) for value in values):  # a count, such as of mentions
        return round(fmean(value or 0 for value in values))
    unit = SHARE if spec and spec.endswith("%") else PLAIN if signed else LENGTH
    return interval(values, unit._replace(spec=spec or PLAIN.spec))


def tabulate(name: str, title: str, rows: Iterable[Row], caption: str = "") -> Table:
    """A table of the rows that have a measured value."""
    kept = [row for row in rows if any(isinstance(c, Interval | Number) for c in row.values())]
    return Table(title, kept, caption, name=name)


def tally(words: Iterable[str | None]) -> str | None:
    """Such as "2 elided, 1 none"."""
    counts = Counter(filter(None, words)).most_common()
    return ", ".join(f"{count} {word}" for word, count in counts) or None


def shares(sentence: str, conditions: Iterable[Condition], key: str) -> str | None:
    """The sentence with each condition's mean in place of {}."""
    means = {c.quoted: format_cell(c[key].mean(), SHARE.spec) for c in conditions if c.has(key)}
    return naming(sentence, [f"{mean} in {name}" for name, mean in means.items()])


def naming(sentence: str, items: list[str]) -> str | None:
    """The sentence with the items in place of {}, if there are any."""
    if len(items) > MAX_NAMED:
        items = [*items[:MAX_NAMED], f"{len(items) - MAX_NAMED} more"]
    return sentence.format(listed(items)) if items else None
