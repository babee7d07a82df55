"""What the figures share: their style, their marks, and their files."""

import io
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .statistics import interval

WIDTH = 7.0  # inches: the text width of a two-column paper
# Okabe and Ito's colours, which colour-blind readers can tell apart; markers serve in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "osD^vP<>"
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


def wrap(label: str, width: int) -> str:
    return textwrap.fill(label, width, max_lines=4, placeholder=" …", break_on_hyphens=False)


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


def legend(figure: Figure, labels: list[str], lines: bool = False) -> None:
    """Below the panels, which keep their height."""
    labels = [wrap(label, 110) for label in labels]
    handles = [
        Line2D([], [], color=colour, marker="" if lines else marker, markersize=4)
        for colour, marker, _ in zip(COLOURS, MARKERS, labels, strict=False)
    ]
    n_columns = max(1, min(4, 115 // (max(map(len, labels)) + 8)))
    n_lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.17 * -(-n_lines // n_columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns)
