"""What the figures share: their style, their marks, and their files."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from string import ascii_lowercase
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .lettering import n_lines, width_of, wrap
from .statistics import interval

WIDTH = 7.0  # inches: the text width of a two-column paper
# Okabe and Ito's colours, which colour-blind readers can tell apart; markers serve in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "osD^vP<>"
LINE = 0.15  # inches from one line of text to the next
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,  # a $ in a name is a dollar
}


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    title: str
    caption: str
    png: bytes
    pdf: bytes


def panels(n: int, height: float, per_row: int = 3, **sharing: Any) -> tuple[Figure, Any]:
    n_rows = -(-n // per_row)
    figure = Figure(figsize=(WIDTH, n_rows * height), layout="constrained")
    grid = figure.subplots(n_rows, min(n, per_row), squeeze=False, **sharing).ravel()
    for unused in grid[n:]:
        unused.remove()
    return figure, grid[:n]


def finish(figure: Figure, name: str, title: str, caption: str) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=240)
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, title, caption, png.getvalue(), pdf.getvalue())


def entitle(figure: Figure, titles: list[str]) -> None:
    """Letter the panels, and make room for titles of several lines."""
    n_rows, n_columns = cast(Any, figure.axes[0].get_gridspec()).get_geometry()
    letters = [f"({letter}) " for letter in ascii_lowercase] * (len(titles) > 1)
    for axes, title, letter in zip(figure.axes, titles, chain(letters, repeat("")), strict=False):
        lines = (letter + title).split("\n")
        axes.set_title("\n".join(wrap(line, WIDTH / n_columns - 0.6) for line in lines))
    more = max(n_lines(axes.get_title()) for axes in figure.axes) - 1
    figure.set_figheight(figure.get_figheight() + n_rows * more * LINE)


def name_ticks(axes: Axes, names: list[str], inches: float) -> float:
    """Along an x axis of that width, on end if they would touch. Returns the height they take."""
    room, whole = inches / len(names), [wrap(name, 1.6) for name in names]
    broken = [name.replace(" ", "\n").replace("Non-", "Non-\n") for name in whole]
    if max(map(width_of, broken)) <= room:
        axes.set_xticks(range(len(names)), broken)
        return LINE * max(map(n_lines, broken))
    if LINE * max(map(n_lines, whole)) > room:
        whole = [name.replace("\n", " ") for name in whole]
    axes.set_xticks(range(len(names)), whole, rotation=90)
    return max(map(width_of, whole))


def line_style(series: int) -> dict[str, Any]:
    turn, place = divmod(series, len(COLOURS))
    return dict(color=COLOURS[place], linestyle=("-", "--", ":")[turn % 3])


def mark(
    axes: Axes, place: float, values: Iterable[float | None], series: int, sideways: bool = False
) -> None:
    """A faint dot for each seed, under their mean and its 95% interval."""
    seeds = [value for value in values if value is not None]
    if (summary := interval(seeds)) is None:
        return

    def plot(along: Any, **style: Any) -> None:
        across = np.full(len(along), place)
        axes.plot(*((along, across) if sideways else (across, along)), **style)

    colour = COLOURS[series]
    plot(seeds, linestyle="", marker=".", markersize=3.5, color=colour, alpha=0.3, mew=0)
    if summary.low is not None:
        plot([summary.low, summary.high], color=colour, linewidth=1.1)
    plot([summary.mean], marker=MARKERS[series], markersize=4, color=colour, mec="white", mew=0.4)


def legend(figure: Figure, series: Sequence[str | None], lines: bool = False) -> None:
    """Below the panels, which keep their height. A series with no label is left out."""
    # matplotlib may leave out a label that begins with _
    labels = [" " * label.startswith("_") + wrap(label, WIDTH - 0.8) for label in series if label]
    handles = [
        Line2D([], [], marker="" if lines else MARKERS[place], markersize=4, **line_style(place))
        for place, label in enumerate(series)
        if label
    ]
    n_columns = max(1, min(4, int(WIDTH / (max(map(width_of, labels)) + 0.55))))
    n_rows = -(-sum(map(n_lines, labels)) // n_columns)
    figure.set_figheight(figure.get_figheight() + 0.17 * n_rows)
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns)
