"""A map shows how the result changes with two settings."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ...charts import Picture
from ...figures import LINE, WIDTH, n_lines, width_of, wrap
from ...statistics import SAVING, SHARE
from ...tables import Cell, Number, Table, format_cell
from ..conditions import Columns, Condition, RunSet
from ..finished_runs import Setting
from ..map_layout import Map, build_map, default_map
from ..naming import short, spell
from ..parts import Part

PLACE, HEADING = 40, "Map"
OUTCOME: Columns = {
    "Test accuracy": ("accuracy/test", SHARE),
    "Shortening": (lambda run: run.shortening, SAVING),
}
_FAILING = "Anaphoric, but failing the wug test"
_PANELS = "Runs with anaphora", "Test accuracy (%)", "Shortening (symbols)"
_MARKS = {
    "†": "A † marks a place where an anaphor fails the wug test.",
    "?": "A ? marks a place with an inconclusive run.",
    "*": "A * marks a place that pools the runs of several conditions.",
}


def build(run_set: RunSet) -> Iterator[Part]:
    asked = [build_map(run_set.play, *axes) for axes in dict.fromkeys(map(tuple, run_set.maps))]
    for found in asked or filter(None, [default_map(run_set.play)]):
        rows, squares = [], []
        for title, x, y, conditions in found.places:
            pooled = Condition(title, [run for c in conditions for run in c.runs])
            counts = {"Conditions": len(conditions), **_counts(pooled)}
            place = {found.across: _cell(x), found.up: _cell(y), "With": title or None}
            rows.append({**place, **counts, **pooled.means(OUTCOME)})
            squares.append(dict(title=title, x=spell(x), y=spell(y), **_square(pooled, counts)))
        frame = pd.DataFrame(squares)
        caption = [
            "Left: the runs in which a form or a gap stands for a repeat, of all runs. Middle: "
            "mean test accuracy.",
            *dict.fromkeys(c.subject.shortening_means for *_, some in found.places for c in some),
            *(text for mark, text in _MARKS.items() if mark in "".join(frame["count"])),
            *found.notes,
        ]
        if len(frame) < len(found.xs) * len(found.ys) * frame["title"].nunique():
            caption.append("Places that are hatched and empty were not run.")
        name = f"map-{found.across}-{found.up}"
        title = f"Anaphora by {short(found.across)} and {short(found.up)}"
        yield Picture(name, title, " ".join(caption), partial(_draw, found, frame))
        yield Table("The values of the map", rows, name=f"{name}_values")


def _cell(value: Setting) -> Cell:
    is_text = value is None or isinstance(value, bool | str)
    return spell(value) if is_text else Number(float(value or 0), spell(value))


def _counts(c: Condition) -> dict[str, int]:
    return {
        "Runs": len(c.runs),
        "Anaphoric": sum(run.answer.is_anaphoric for run in c.runs),
        "Inconclusive": sum(run.answer.kind == "inconclusive" for run in c.runs),
        _FAILING: sum(run.answer.fails_wug for run in c.runs),
    }


def _square(c: Condition, counts: dict[str, int]) -> dict[str, str | float]:
    flagged = counts[_FAILING], counts["Inconclusive"], counts["Conditions"] > 1
    marks = "".join(mark for mark, applies in zip(_MARKS, flagged, strict=True) if applies)
    return {
        "count": f"{counts['Anaphoric']}/{counts['Runs']}{marks}",
        "share": counts["Anaphoric"] / counts["Runs"],
        "accuracy": (accuracy := c["accuracy/test"].mean()),
        "percent": format_cell(100 * accuracy, ".1f"),
        "saving": (saving := c[lambda run: run.shortening].mean()),
        "symbols": format_cell(saving, ".2f"),
    }


def _draw(found: Map, squares: pd.DataFrame) -> Figure:
    width = max(WIDTH, 1.3 + 3 * (0.5 * len(found.xs) + 0.2))
    xs = {spell(x): wrap(spell(x), (width - 1.5) / 3 / len(found.xs)) for x in found.xs}
    ys = {spell(y): wrap(spell(y), 1.0) for y in found.ys}
    layers = {wrap(t, width - 0.5): rows for t, rows in squares.groupby("title", sort=False)}
    height = max(len(ys) * max(0.36, LINE * n_lines(*ys.values())), width_of(found.up))
    height += 0.65 + LINE * (n_lines(*layers) + n_lines(*xs.values()))
    figure = Figure(figsize=(width, len(layers) * height), layout="constrained")
    most = 1.3 * max(1, squares["saving"].abs().max())
    parts = figure.subfigures(len(layers), squeeze=False).ravel()
    for part, (title, rows) in zip(parts, layers.items(), strict=True):
        part.suptitle(title, fontsize=8.5)
        places = pd.MultiIndex.from_product([ys, xs])
        grid = rows.set_index(["y", "x"]).reindex(places)
        left, middle, right = part.subplots(1, 3, sharey=True)
        for axes, name in zip(part.axes, _PANELS, strict=True):
            axes.set(title=name, xlabel=short(found.across))
            axes.set_xticks(range(len(xs)), xs.values())
        left.set_yticks(range(len(ys)), ys.values())
        left.set_ylabel(short(found.up))
        _paint(left, grid["share"], grid["count"], "Purples", Normalize(-0.1, 1.1))
        _paint(middle, grid["accuracy"], grid["percent"], "Greens", Normalize(0.45, 1.15))
        _paint(right, grid["saving"], grid["symbols"], "RdBu", Normalize(-most, most))
    return figure


def _paint(axes: Axes, values: pd.Series, texts: pd.Series, colours: str, scale: Normalize) -> None:
    """The values come row by row, and are undefined where the hatching is to show."""
    cells = values.to_numpy().reshape(-1, len(axes.get_xticks()))
    image = axes.imshow(cells, colours, scale, aspect="auto", origin="lower")
    for ((y, x), value), text in zip(np.ndenumerate(cells), texts, strict=True):
        if isinstance(text, str):  # the place was run, though the value may be undefined
            is_dark = np.dot(image.to_rgba(value)[:3], [0.299, 0.587, 0.114]) < 0.5
            ink = "white" if is_dark and not np.isnan(value) else "black"
            axes.text(x, y, text, ha="center", va="center", size=7.5, color=ink)
    axes.patch.set(hatch="////", edgecolor="0.85")
    axes.spines[:].set_visible(False)
