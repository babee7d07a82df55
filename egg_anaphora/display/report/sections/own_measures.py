"""These measures came from plugins. seeds.csv has each run's values, under measures/."""

from collections.abc import Iterator

from ....runs.measuring import MEASURES
from ...charts import chart, logged
from ...printing import ROWS
from ...statistics import PLAIN, SHARE, Unit
from ..conditions import Condition, RunSet
from ..parts import Part, tabulate

PLACE, HEADING = 35, "Your measures"
PREFIX = "measures/"
MAX_CURVES = 12


def own_columns(conditions: list[Condition]) -> dict[str, tuple[str, Unit]]:
    keys = (key for c in conditions for run in c.runs for key in run.numbers)
    return dict(_column(key, conditions) for key in dict.fromkeys(keys) if key.startswith(PREFIX))


def build(run_set: RunSet) -> Iterator[Part]:
    conditions, rows, panels = run_set.conditions, [], []
    for title, (key, unit) in own_columns(conditions).items():
        for c in conditions:
            rows.append(c.row({"Value": (key, unit)}, Measure=title, Rows=_rows(c, key)))
        panels.append(logged(title, unit, key))
    yield tabulate("measures", "After training", rows)
    caption = "At each validation."
    if len(panels) > MAX_CURVES:
        caption += f" It shows the first {MAX_CURVES} of {len(panels)} values."
    yield chart("curves_measures", "In training", caption, conditions, panels[:MAX_CURVES], PREFIX)


def _rows(c: Condition, key: str) -> str:
    """Those on which the measure was taken."""
    name = key.split("/")[1]
    runs = (run for run in c.runs if key in run.numbers)
    splits = (run.values.get(f"measures_on/{name}", "all") for run in runs)
    return " or ".join(ROWS[split] for split in dict.fromkeys(splits))


def _column(key: str, conditions: list[Condition]) -> tuple[str, tuple[str, Unit]]:
    """A loaded plugin gives a title and a format. A percentage within 0 and 100% is a share."""
    _, name, *parts = key.split("/")
    if not (measure := MEASURES.entries.get(name)):
        return ": ".join([name, *parts]), (key, PLAIN)
    is_within = all(c[key].dropna().between(0, 1).all() for c in conditions)
    unit = SHARE if is_within and measure.format.endswith("%") else PLAIN
    spec = ".1f" if measure.format.endswith("d") else measure.format  # a mean is no whole number
    return ": ".join([measure.title, *parts]), (key, unit._replace(spec=spec))
