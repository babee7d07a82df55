"""The choice of form as bars: a column for each factor, and a row for agents or for a language."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..display.figures import WIDTH, wrap
from .measures.choice import FACTORS, LEVELS, FormShares

CAPTION = (
    "How referents are mentioned. The left panels have all mentions, and the others those whose "
    "referent was in the last clause. A rival is anyone else in that clause or in this one. "
    "Under each bar is its number of mentions, in one seed."
)
_COLOURS = dict(zero="#009E73", pronoun="#0072B2", name="#E69F00", other="#BBBBBB")
_DRAWN = "distance", "antecedent_role", "same_class_rivals"


def draw_choice(rows: Mapping[str, Sequence[FormShares]]) -> Figure:
    """Each row has the mean of some shares, such as one for each seed."""
    figure = Figure((WIDTH, 0.75 + 1.2 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), 3, squeeze=False, sharey=True, width_ratios=[2, 1, 1])
    for column, factor in zip(grid.T, _DRAWN, strict=True):
        frames = [_mean_shares(choices, factor) for choices in rows.values()]
        levels = [one for one in LEVELS if any(one in frame.index for frame in frames)]
        for axes, frame in zip(column, frames, strict=True):
            shares = frame.reindex(levels)[list(_COLOURS)].fillna(0)
            bottoms = shares.cumsum(axis=1) - shares
            for form, colour in _COLOURS.items():
                axes.bar(levels, shares[form], bottom=bottoms[form], color=colour, label=form)
            counts = frame["n"].reindex(levels).fillna(0)
            axes.set_xticks(range(len(levels)), [f"{k}\n({n:,.0f})" for k, n in counts.items()])
        column[-1].set_xlabel(wrap(FACTORS[factor], WIDTH / 4.5 if len(levels) < 4 else WIDTH))
    for axes, label in zip(grid[:, 0], rows, strict=True):
        axes.set_title(wrap(label, WIDTH / 2), loc="left")
        axes.set_ylim(0, 1)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _mean_shares(choices: Sequence[FormShares], factor: str) -> pd.DataFrame:
    frames = [pd.DataFrame(getattr(one, factor), dtype=float).T for one in choices]
    return pd.concat(frames).groupby(level=0).mean()
