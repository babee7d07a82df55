"""Do agents that tell stories choose and read pronouns as people are known to? A figure that is
recomputed comes from the source's own data. A second-hand one has not been checked against it.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ...display.charts import COLOURS, Picture, leading
from ...display.figures import LINE, WIDTH, n_lines, wrap
from ...display.report.conditions import Condition, RunSet
from ...display.report.parts import OpeningExample, Part
from ...display.statistics import SHARE, interval
from ...display.tables import Row, Table
from ..measures.effects import CAPTION, KNOWN, Effect, Effects, Figures, sentence

PLACE, HEADING = 5, "Known effects"
_MARKS = {"agrees": ("o", COLOURS[0]), "misses": ("X", COLOURS[1]), "disputed": ("s", COLOURS[7])}
_FIGURE = (
    "Each point is a seed: its first figure less its second, in percentage points. The black line "
    "is people's, where a size is known; if it is disputed, other work finds none. An empty row is "
    "untested. Distance is the fall from one clause to two, and the present role is subject less "
    "object, but their verdicts take in the further figures too."
)


def build(run_set: RunSet) -> Iterator[Part]:
    told = sorted(run_set.play + run_set.learn, key=lambda c: -len(c.runs))
    if not (told := [c for c in told if c.has("effects/")]):
        return
    for c in told:
        where = f"the one seed of {c.quoted}"
        if len(c.runs) > 1:
            where = f"the commonest verdict among the {len(c.runs)} seeds of {c.quoted}"
        yield f"{sentence({name: _commonest(_seeds(c, name)) for name in KNOWN})} That is {where}."
    title = f"Known effects in {told[0].quoted}"
    yield OpeningExample(title, _rows(told[0]), CAPTION, ".0%")
    if any(one.agents for c in told for name in KNOWN for one in _seeds(c, name)):
        shown = leading(told)
        more = f" It shows {len(shown)} of {len(told)} conditions; choose others with --where."
        caption = _FIGURE + (more if len(told) > len(shown) else "")
        yield Picture("effects", "The effects by condition", caption, partial(_draw, shown))
    rows = [c.row({}) | dict(row) for c in told for row in _rows(c, repeat=True)]
    yield Table("Known effects in each condition", rows, CAPTION, ".0%", "effects_values")


def _seeds(c: Condition, name: str) -> list[Effect]:
    return [found.effects[name] for run in c.runs if (found := Effects.read(run.result))]


def _commonest(seeds: list[Effect]) -> str:
    """A tie is no agreement."""
    verdicts = [one.verdict for one in seeds]
    return max(("misses", "untested", "disputed", "agrees"), key=verdicts.count)


def _rows(c: Condition, repeat: bool = False) -> Iterator[Row]:
    """A row for each figure. What they share is said in the first alone, unless `repeat`."""
    for name, known in KNOWN.items():
        seeds = _seeds(c, name)
        counts = Counter((one.verdict, one.reason and f": {one.reason}") for one in seeds)
        verdict = "; ".join(
            f"{word} in {c.share(n)}{why}" for (word, why), n in counts.most_common()
        )
        cases = dict.fromkeys([*known.people, *(case for one in seeds for case in one.agents)])
        for place, case in enumerate(cases or [""]):
            agents = interval((one.agents.get(case) for one in seeds), SHARE._replace(spec=".0%"))
            texts = (known.statement, verdict, known.source) if repeat or not place else ("",) * 3
            figures = {"Case": case, "People": known.people.get(case), "Agents": agents}
            yield {"Effect": texts[0], **figures, "Verdict": texts[1], "Source": texts[2]}


def _size(figures: Figures) -> float:
    first, second, *_ = figures.values()
    return 100 * (first - second)


def _draw(conditions: list[Condition]) -> Figure:
    figure = Figure(layout="constrained")
    labels = [wrap(c.label, 1.7) for c in conditions]
    row_height = max(0.24, LINE * n_lines(*labels) + 0.03)
    figure.set_size_inches(WIDTH, 2 * (0.7 + row_height * len(conditions)) + 0.5)
    grid, legend = figure.subplots(2, len(KNOWN) // 2, sharex=True, sharey=True), {}
    for axes, (name, known) in zip(grid.flat, KNOWN.items(), strict=True):
        for row, seeds in enumerate(_seeds(c, name) for c in conditions):
            for y, one in zip(np.linspace(-0.3, 0.3, len(seeds) + 2)[1:], seeds, strict=False):
                if one.agents:
                    marker, colour = _MARKS[one.verdict]
                    style = dict(color=colour, ms=4.5, alpha=0.8, mew=0)
                    (legend[one.verdict],) = axes.plot(_size(one.agents), row + y, marker, **style)
            axes.axhline(row + 0.5, color="0.9", linewidth=0.6, zorder=0)
        axes.axvline(0, color="0.75", linewidth=0.6, zorder=0)
        if known.people:
            legend["people"] = axes.axvline(_size(known.people), color="black", lw=1, zorder=1)
        axes.set_title(wrap(known.title.capitalize(), 1.15))
        axes.tick_params(labelbottom=True)
    grid[0, 0].set_yticks(range(len(labels)), labels)
    grid[0, 0].set_ylim(len(labels) - 0.5, -0.5)
    figure.supxlabel("Size of the effect, in percentage points", fontsize="medium")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(legend))
    return figure
