"""Chains of people and of agents in one figure, generation by generation."""

import re
from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..display.charts import COLOURS, MARKERS
from ..display.figures import WIDTH, wrap
from ..registry import Result
from .chain_analysis import Chain

_PANELS: dict[str, Callable[[Result], float | None]] = {
    "Structure (Mantel's r)": lambda result: result["compositionality"]["mantel"]["r"],
    "Transmission error": lambda result: result["transmission_error"],
    # A share, since agents have thousands of meanings and people a few dozen.
    "Different signals per meaning": lambda result: result["expressivity"] / result["n_meanings"],
}


def draw_chains(sets: Mapping[str, list[Chain]]) -> Figure:
    """A colour for each set of chains, with a thin line for each chain under their mean."""
    figure = Figure((WIDTH, 2.6), layout="constrained")
    for axes, (title, value) in zip(figure.subplots(1, 3), _PANELS.items(), strict=True):
        for (label, chains), colour, marker in zip(sets.items(), COLOURS, MARKERS, strict=False):
            curves = [pd.Series(map(value, c.values()), _numbers(c), float) for c in chains]
            for curve in curves:
                axes.plot(curve, color=colour, alpha=0.3, linewidth=0.6)
            name = label if len(chains) == 1 else f"{label} (mean of {len(chains)} chains)"
            mean = pd.concat(curves, axis=1, sort=True).mean(axis=1)
            # matplotlib would leave out a label that begins with _
            axes.plot(mean, color=colour, marker=marker, label=" " + wrap(name, 3))
        axes.set(title=title, xlabel="Generation")
        axes.set_ylim(min(-0.04, axes.get_ylim()[0]), max(1.04, axes.get_ylim()[1]))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for axes in figure.axes[1:]:
        axes.set_xlim(figure.axes[0].get_xlim())
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _numbers(chain: Chain) -> list[int]:
    """The numbers in the generations' names if those are distinct, or else their places."""
    found = [re.findall(r"[0-9]{1,9}", name) for name in chain]
    numbers = [int(digits[-1]) for digits in found if digits]
    is_numbered = len(set(numbers)) == len(found)
    return numbers if is_numbered else list(range(len(found)))
