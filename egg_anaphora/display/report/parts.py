"""What a section of the report is made of."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...sentences.grammar import Example
from ..charts import Picture
from ..statistics import SHARE
from ..tables import Interval, Number, Row, Table, format_cell
from ..wording import listed
from .conditions import Condition

MAX_NAMED = 12  # conditions in one sentence, or findings in one section
FAILS_WUG = "(fails the wug test)"


class Appendix(Table):
    """A table for the end of the page, where the p-values are."""


class OpeningExample(Table):
    """Shown under the section's first finding, if the page opens with that."""


class Glosses(NamedTuple):
    name: str
    title: str
    caption: str
    sketches: Mapping[str, Sequence[Example]]  # under what is said about each language


Part = str | Table | Picture | Glosses | None  # text is a finding: a sentence with no p-value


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
