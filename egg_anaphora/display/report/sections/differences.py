"""How each setting that was varied changes the main measures. Two settings interact if the effect
of one depends on the other. Where no effect is found, its interval says how large it may still be.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import pandas as pd

from ...charts import Panel, Picture, chart
from ...statistics import excludes_zero, weighted_sum
from ...tables import Interval, Row, Table
from ...wording import listed
from ..conditions import Columns, Condition, RunSet, Source, rank
from ..contrasts import Contrast, Factor, factor_name, find_contrasts, swept
from ..finished_runs import FinishedRun
from ..naming import spell_settings
from ..parts import OpeningExample, Part, tabulate, tally
from .own_measures import own_columns

PLACE, HEADING = 1, "Differences"
MAX_ROWS, MAX_PANELS = 24, 16  # of a figure
_CAPTION = (
    "The intervals are widened for their number, so that all hold together 95% of the time. A "
    "difference is reliable if its interval leaves out 0. It has none if a condition has one seed, "
    "or if all runs agree. Shares differ by percentage points."
)


class Difference(NamedTuple):
    contrast: Contrast
    measure: str
    size: Interval

    def row(self) -> Row:
        change, where = " × ".join(self.contrast.changes.values()), self.contrast.where or None
        return dict(Change=change, Where=where, Measure=self.measure, Difference=self.size)


def build(run_set: RunSet) -> Iterator[Part]:
    if len(play := run_set.play) < 2:
        return
    titles = {one: title for c in play for title, one in c.subject.main_measures().items()}
    measures = {title: one for one, title in titles.items()}  # once, if both subjects have it
    measures |= {f"Measure “{title}”": one for title, one in own_columns(play).items()}
    contrasts = find_contrasts(play)
    if asked := {flag for pair in run_set.maps for flag in pair}:
        contrasts = [one for one in contrasts if all(asked & {*f} for f in one.changes)]
    found = estimate(contrasts, measures)
    yield _summary(found) or _ranges(play, measures)
    reliable = [one.row() for one in found if excludes_zero(one.size)]
    yield OpeningExample("Reliable differences", reliable, _CAPTION)

    crossed = (list(one.changes)[1] for one in contrasts if len(one.changes) > 1)
    figures: dict[str, Factor] = {f"map-{across}-{up}": (up,) for across, up in run_set.maps}
    for name, colours in (figures or {"differences": next(crossed, ())}).items():
        yield _figure(name, play, measures, colours)
    yield Table("All differences", map(Difference.row, found), _CAPTION, name="differences")
    rows = [c.row(measures, Verdicts=tally(run.answer.kind for run in c.runs)) for c in play]
    caption = "Anaphora counts even if it then fails the wug test, as the verdict “fails” says."
    yield tabulate("differences_values", "The main measures of each condition", rows, caption)


def estimate(contrasts: list[Contrast], measures: Columns) -> list[Difference]:
    def differences(n_tests: int) -> Iterator[Difference]:
        for contrast, (title, (source, unit)) in product(contrasts, measures.items()):
            samples = [values(c, source) for c in contrast.weights]
            if size := weighted_sum([*contrast.weights.values()], samples, unit, n_tests):
                yield Difference(contrast, title, unit.legible(size))

    values = cache(Condition.values)
    return [*differences(sum(one.size.low is not None for one in differences(1)))]


def _summary(found: list[Difference]) -> str:
    moved: dict[tuple[str, ...], list[str]] = {}
    for contrast, measure, size in (one for one in found if one.size.low is not None):
        measures = moved.setdefault(tuple(map(factor_name, contrast.changes)), [])
        if excludes_zero(size) and _the(measure) not in measures:
            measures.append(_the(measure))
    said = [
        f"{listed(names)} {'interact in' if len(names) > 1 else 'affects'} {listed(measures)}."
        for names, measures in moved.items()
        if measures
    ]
    if idle := [" × ".join(names) for names, measures in moved.items() if not measures]:
        said.append(f"The seeds show no reliable effect of {listed(idle, 'or')}.")
    return " ".join(said)


def _ranges(play: list[Condition], measures: Columns) -> str:
    """How the conditions differ, where no difference has an interval."""
    ranges = []
    for title, (source, unit) in measures.items():
        means = pd.Series({c.quoted: c[source].mean() for c in play}).dropna().sort_values()
        if len({*(texts := [format(mean, unit.spec) for mean in means])}) > 1:
            low, high = (f"{texts[end]} in {means.index[end]}" for end in (0, -1))
            ranges.append(f"{_the(title)} from {low} to {high}")
    return (
        f"The conditions {'range in ' + listed(ranges[:2]) if ranges else 'have the same means'}. "
        "A test needs two conditions that differ in one setting, each with several seeds that vary."
    )


def _the(measure: str) -> str:
    return f"the {measure[0].lower()}{measure[1:]}"


def _figure(name: str, play: list[Condition], measures: Columns, colours: Factor) -> Picture | None:
    """A colour for each level of one factor, if any, and a row for the other settings."""

    def seeds(source: Source, series: Condition) -> pd.DataFrame:
        shown = [c for c in rows if c.runs[0] in series.runs and rows[c] in names[:MAX_ROWS]]
        return pd.DataFrame([c[source] for c in shown], [rows[c] for c in shown])

    others = [flag for flag in swept(play) if flag not in colours]
    runs: dict[str, list[FinishedRun]] = defaultdict(list)
    rows = {c: spell_settings(c.settings, others) if colours else c.label for c in play}
    for c in sorted(play, key=lambda c: [rank(c.settings.get(flag)) for flag in colours]):
        runs[spell_settings(c.settings, colours) or "Mean"] += c.runs
    names, caption = [*dict.fromkeys(rows.values())], "After training."
    if len(names) > MAX_ROWS:
        caption += f" It shows {MAX_ROWS} of {len(names)} rows; choose others with --where."
    panels = [Panel(t, u, partial(seeds, s), close_up=True) for t, (s, u) in measures.items()]
    series = [*map(Condition, runs, runs.values())]
    return chart(name, "The main measures", caption, series, panels[:MAX_PANELS])
