"""Figures that are declared as panels, with a colour for each condition.

A panel has curves, with a thin line for each seed under their mean; or rows of dots, with a faint
dot for each seed under their mean and its interval.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from .figures import LINE, WIDTH, n_lines, width_of, wrap
from .report.conditions import Condition, Source
from .report.finished_runs import FinishedRun
from .statistics import Unit, interval

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers serve in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "osD^vP<>"
ROUNDS = "Rounds played"
_NOTHING = pd.DataFrame()
_RULE: dict[str, Any] = dict(color="0.9", linewidth=0.6, zorder=0)


class Picture(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[], Figure]


class Panel(NamedTuple):
    title: str
    unit: Unit
    data: Callable[[Condition], pd.DataFrame]  # a row for each x or name, a column for each seed
    along: str | None = None  # the x axis of its curves; without one, it has rows of dots
    as_bars: bool = False  # of the means alone
    close_up: bool = False  # its axis spans only its own dots, and seeds stand apart


def curves(title: str, unit: Unit, along: str, curve: Callable[[FinishedRun], pd.Series]) -> Panel:
    def seeds(condition: Condition) -> pd.DataFrame:
        found = [one for one in map(curve, condition.runs) if len(one)]
        return pd.concat(found, axis=1, sort=True) if found else _NOTHING

    return Panel(title, unit, seeds, along)


def logged(title: str, unit: Unit, key: str) -> Panel:
    """The curves of a key of metrics.jsonl."""
    return curves(title, unit, ROUNDS, lambda run: run.curve(key))


def stored(title: str, unit: Unit, along: str, key: str, ending: str = "") -> Panel:
    """The curves of a list in result.json."""
    return curves(title, unit, along, lambda run: run.series(key, ending))


def dots(title: str, unit: Unit, rows: Callable[[Condition], Mapping[str, Source]]) -> Panel:
    def seeds(condition: Condition) -> pd.DataFrame:
        sources = rows(condition)
        return pd.DataFrame(map(condition.values, sources.values()), list(sources), dtype=float)

    return Panel(title, unit, seeds)


def leading(conditions: list[Condition], needs: str = "") -> list[Condition]:
    """As many as a figure can hold: the paper's, then those with most seeds. Not the best."""
    order = sorted(conditions, key=lambda c: (not c.has(needs), not c.paper_name, -len(c.runs)))
    return [condition for condition in conditions if condition in order[: len(COLOURS)]]


def chart(
    name: str,
    title: str,
    caption: str,
    conditions: list[Condition],
    panels: Sequence[Panel],
    needs: str = "",  # a path in result.json, without which a condition has nothing to show
) -> Picture | None:
    """A panel or a condition with nothing to draw is left out."""
    if not (count := sum(condition.has(needs) for condition in conditions)):
        return None
    shown = leading(conditions, needs)
    data = {panel: [panel.data(c).dropna(how="all") for c in shown] for panel in panels}
    data = {panel: frames for panel, frames in data.items() if not all(f.empty for f in frames)}
    if not data:
        return None
    if any(len(condition.runs) > 1 for condition in shown):
        lines = " Thin lines are seeds, and thick lines their mean."
        marks = " Faint dots are seeds; a mark is their mean, and its line their 95% interval."
        caption += lines if panels[0].along else marks
    if count > len(shown):
        caption += f" It shows {len(shown)} of {count} conditions; choose others with --where."
    return Picture(name, title, caption, functools.partial(_draw, data, shown))


def _draw(data: dict[Panel, list[pd.DataFrame]], conditions: list[Condition]) -> Figure:
    n_columns = {4: 2, 8: 4, 12: 4, 16: 4}.get(len(data), min(3, len(data)))
    n_rows, is_alike = -(-len(data) // n_columns), len({p.unit for p in data}) == 1
    has_curves = any(panel.along for panel in data)
    figure = Figure(layout="constrained")
    sharex, sharey = (False, is_alike) if has_curves else (is_alike, True)
    grid = figure.subplots(n_rows, n_columns, sharex=sharex, sharey=sharey, squeeze=False).ravel()
    for unused in grid[len(data) :]:
        unused.remove()
    names, height = [], 1.9
    if not has_curves:
        names = list(dict.fromkeys(x for frames in data.values() for f in frames for x in f.index))
        labels = [wrap(name, 1.4) for name in names]
        grid[0].set_yticks(range(len(names)), labels)
        grid[0].set_ylim(len(names) - 0.5, -0.5)
        height = 0.6 + len(names) * (0.15 + max(0.1 * len(conditions), LINE * n_lines(*labels)))
    room = (WIDTH - (0 if has_curves else 1.4)) / n_columns - 0.5
    for place, (axes, (panel, frames)) in enumerate(zip(grid, data.items(), strict=False)):
        letter = f"({ascii_lowercase[place]}) " if 1 < len(data) <= 26 else ""
        axes.set_title(wrap(letter + panel.title, room))
        if has_curves:
            _draw_curves(axes, panel, frames)
        else:
            _draw_dots(axes, panel, frames, names)
    height += LINE * n_lines(*(axes.get_title() for axes in figure.axes))
    drawn = {n: c for n, c in enumerate(conditions) if not all(f[n].empty for f in data.values())}
    figure.set_size_inches(WIDTH, n_rows * height + _add_legend(figure, drawn, has_curves))
    return figure


def _draw_curves(axes: Axes, panel: Panel, frames: list[pd.DataFrame]) -> None:
    for colour, frame in zip(COLOURS, frames, strict=False):
        for _, seed in frame.items():
            axes.plot(seed.dropna(), color=colour, alpha=0.25, linewidth=0.5)
        marker = "o" if len(frame) == 1 else ""
        axes.plot(frame.mean(axis=1), color=colour, linewidth=1.4, marker=marker, zorder=3)
    axes.set_xlabel(str(panel.along))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.axhline(0, **_RULE)
    _scale(axes.yaxis, panel, axes.set_ylim)


def _draw_dots(axes: Axes, panel: Panel, frames: list[pd.DataFrame], names: list[str]) -> None:
    for series, frame in enumerate(frames):
        colour, shift = COLOURS[series], 0.7 * ((series + 0.5) / len(frames) - 0.5)
        for name, seeds in frame.iterrows():
            y, summary = names.index(name) + shift, interval(seeds, panel.unit)
            if panel.as_bars:
                axes.barh(y, seeds.mean(), 0.4 / len(frames), color=colour)
            elif summary and summary.n > 1:
                spread = np.linspace(-0.25, 0.25, len(seeds)) / len(frames) * panel.close_up
                axes.plot(seeds, y + spread, ".", color=colour, alpha=0.4, ms=6, mew=0)
                axes.plot(pd.Series([summary.low, summary.high]), [y, y], color=colour, lw=1.1)
            axes.plot(seeds.mean(), y, MARKERS[series], color=colour, mec="white", mew=0.4)
    for border in range(1, len(names)):
        axes.axhline(border - 0.5, **_RULE)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.tick_params(labelbottom=True)
    if not panel.close_up:
        axes.axvline(0, **_RULE)
    _scale(axes.xaxis, panel, axes.set_xlim)


def _scale(axis: Axis, panel: Panel, set_limits: Callable[[float, float], object]) -> None:
    axis.set_label_text(wrap(panel.unit.label, 1.6))
    if panel.unit.spec.endswith("%"):
        axis.set_major_formatter(PercentFormatter(1))
    if (panel.unit.low, panel.unit.high) == (0, 1):
        low, high = axis.get_view_interval() if panel.close_up else (-1, 2)
        set_limits(max(low, -0.04), min(high, 1.04))


def _add_legend(figure: Figure, conditions: dict[int, Condition], has_curves: bool) -> float:
    """Below the panels. Returns the inches that it takes."""
    # matplotlib would leave out a label that begins with _
    labels = [" " + wrap(condition.label, WIDTH - 0.9) for condition in conditions.values()]
    handles = [
        Line2D([], [], color=COLOURS[n], marker="" if has_curves else MARKERS[n])
        for n in conditions
    ]
    n_columns = max(1, min(4, int(WIDTH / (max(map(width_of, labels)) + 0.55))))
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns)
    return 0.1 + 0.17 * -(-sum(map(n_lines, labels)) // n_columns)
