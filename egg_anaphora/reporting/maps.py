"""A map of two settings: where anaphora emerges, beside accuracy and shortening."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..errors import InputError
from .collect import Setting
from .conditions import Condition, families, rank, varying
from .drawing import LINE, WIDTH, Picture, finish, name_ticks
from .formats import Row, Table, signed
from .lettering import n_lines, width_of, wrap
from .naming import describe, short, spell
from .statistics import Interval, interval
from .tables import readings

MAX_VALUES = 20  # along one side
MAX_LAYERS = 3
_N_TRIED = 5  # settings, as the axes of a map that nobody asked for


class Square(NamedTuple):
    """The runs at one place of the map."""

    n_conditions: int
    n_runs: int
    n_anaphoric: int
    n_inconclusive: int  # not anaphoric, and inconclusive for a link
    accuracy: Interval | None
    shortening: Interval | None
    n_memorised: int  # anaphoric, but failing the wug test


@dataclass(frozen=True)
class Map:
    across: str
    up: str
    xs: list[Setting]
    ys: list[Setting]
    layers: list[tuple[str, dict[tuple[Setting, Setting], Square]]]  # a title, and its squares
    notes: list[str]  # on the other settings


def swept(play: list[Condition]) -> list[str]:
    """The settings that were varied in their own right, those with most values first."""
    own = set(varying({flag: c.settings[flag] for flag in c.chosen} for c in play))
    names = [name for name in varying(c.settings for c in play) if name in own]
    return sorted(names, key=lambda name: -len(_values(play, name)))


def default_map(play: list[Condition]) -> Map | None:
    """Of the two settings with most values that were crossed, and the conditions that cross them.

    Crossed means that over half of their pairs of values were run, with all else the same.
    """

    def kin(*axes: str) -> list[list[Condition]]:
        return families(play, *axes, *(name for axis in axes for name in _tied(play, axis)))

    names = [n for n in swept(play) if n.isidentifier() and len(_values(play, n)) <= MAX_VALUES]
    names = [name for name in names if name != "false_pairing"]  # that gets rows of its own
    names = [name for name in names if any(len(_values(f, name)) > 1 for f in kin(name))]
    for axes in itertools.combinations(names[:_N_TRIED], 2):
        if axes[1] not in _tied(play, axes[0]) and (crossed := _crossed(kin(*axes), *axes)):
            found = build_map([c for c in play if c in crossed], *axes)
            if n_others := len(play) - len(crossed):
                found.notes.append(f"Conditions that are not on the map: {n_others}.")
            return found
    return None


def _crossed(kin: list[list[Condition]], across: str, up: str) -> list[Condition]:
    """The families that each fill most of the largest one's grid."""
    largest = max(kin, key=len)
    xs, ys = _values(largest, across), _values(largest, up)
    grid = set(itertools.product(xs, ys))
    crossed = []
    for family in kin if min(len(xs), len(ys)) > 1 else ():
        inside = [c for c in family if (c.settings.get(across), c.settings.get(up)) in grid]
        crossed += inside * (len(inside) > len(grid) / 2)
    return crossed


def build_map(play: list[Condition], across: str, up: str) -> Map:
    """A few combinations of the other settings get a layer each; more than that are pooled."""
    _check(play, across, up)
    tied = _tied(play, across), _tied(play, up)
    mapped = [across, up, *tied[0], *tied[1]]
    layers = families(play, *mapped)
    if len(layers) > MAX_LAYERS:  # the control world is never pooled with the true one
        is_axis = "false_pairing" in (across, up)
        sides = [[c for c in play if (c.is_control_world and not is_axis) == one] for one in (0, 1)]
        layers = [side for side in sides if side]
    layers.sort(key=lambda layer: all(c.is_control_world for c in layer))
    others = [name for name in swept(play) if name not in mapped]
    pooled = [name for name in others if any(name in swept(layer) for layer in layers)]
    titled = []
    for layer in layers:
        places = defaultdict(list)
        for condition in layer:
            places[condition.settings.get(across), condition.settings.get(up)].append(condition)
        title = describe(layer[0].settings, [name for name in others if name not in pooled])
        is_control = all(c.is_control_world for c in layer)
        for label, prefix in readings(title or "false_pairing" * is_control, is_control):
            titled.append((label, {at: _square(found, prefix) for at, found in places.items()}))
    notes = [f"The runs also differ in {', '.join(pooled)}."] if pooled else []
    if "false_pairing" in (across, up):
        notes.append("Every place is measured on true repeats, also in the control world.")
    for axis, names in zip((across, up), tied, strict=True):
        notes += [f"Throughout, {n} equals {axis}." for n in names if n not in (across, up)]
    return Map(across, up, _values(play, across), _values(play, up), titled, notes)


def map_table(found: Map) -> Table:
    figures = ["Conditions", "Runs", "Anaphoric", "Inconclusive", "Test accuracy", "Shortening"]
    if any(square.n_memorised for _, squares in found.layers for square in squares.values()):
        figures.append("Anaphoric, but failing the wug test")
    rows = [
        Row([spell(x), spell(y), title or None, *squares[x, y][: len(figures)]])
        for title, squares in found.layers
        for x in found.xs
        for y in found.ys
        if (x, y) in squares
    ]
    return Table(
        f"map-{found.across}-{found.up}_values",
        "The values of the map",
        "Where a place pools several conditions, its intervals are over all their runs.",
        [found.across, found.up, "With", *figures],
        rows,
        {"Test accuracy": ".1%", "Shortening": ".2f"},
    )


def map_figure(found: Map) -> Picture:
    width = max(WIDTH, 1.3 + 3 * (0.5 * len(found.xs) + 0.2))
    figure = Figure(figsize=(width, 1), layout="constrained")
    titles = [wrap(title, width - 0.5) for title, _ in found.layers]
    ys = [wrap(spell(y), 1.0) for y in found.ys]
    squares = [square for _, layer in found.layers for square in layer.values()]
    most = max([1.0, *(abs(s.shortening.mean) for s in squares if s.shortening)])
    views = [  # in the order of _cells
        ("Runs with anaphora", "Purples", Normalize(-0.08, 1.1)),
        ("Test accuracy (%)", "Greens", Normalize(0.45, 1.15, clip=True)),
        ("Shortening (symbols)", "RdBu", Normalize(-1.2 * most, 1.2 * most)),
    ]
    parts: Any = figure.subfigures(len(found.layers), 1, squeeze=False)
    for part, title, (_, layer) in zip(parts[:, 0], titles, found.layers, strict=True):
        if title:
            part.suptitle(title, fontsize=8.5)
        row = part.subplots(1, len(views), sharey=True)
        for view, (name, colours, norm) in enumerate(views):
            _frame(axes := row[view], found, name)
            below = name_ticks(axes, [*map(spell, found.xs)], (width - 1.5) / 3)
            for (x, y), square in layer.items():
                value, text = _cells(square)[view] or (None, "–")
                colour = (1, 1, 1, 1) if value is None else colormaps[colours](norm(value))
                _fill(axes, found.xs.index(x), found.ys.index(y), colour, text)
        row[0].set_yticks(range(len(ys)), ys)
        row[0].set_ylabel(short(found.up))
    rows = max(len(ys) * max(0.36, LINE * max(map(n_lines, ys))), width_of(short(found.up)))
    figure.set_figheight(len(titles) * (0.65 + LINE * max(map(n_lines, titles)) + rows + below))
    caption = (
        "Left: the runs whose verdict is overt or elided for a link, of all runs. Middle: mean "
        "test accuracy. Right: how many symbols shorter fully redundant test meanings are than "
        "non-redundant ones; a small world has few of them. Hatched places were not run."
    )
    if any(square.n_memorised for square in squares):
        caption += " A † marks a place where such a verdict fails the wug test."
    if any(square.n_inconclusive for square in squares):
        caption += " A ? marks a place with an inconclusive run."
    if any(square.n_conditions > 1 for square in squares):
        caption += " A * marks a place that pools several conditions."
    caption = " ".join([caption, *found.notes])
    title = f"Anaphora by {short(found.across)} and {short(found.up)}"
    return finish(figure, f"map-{found.across}-{found.up}", title, caption)


def _check(play: list[Condition], across: str, up: str) -> None:
    if not play:
        raise InputError("--map needs finished runs of play, and there are none; leave it out")
    if across == up:
        raise InputError(f"--map names {across} twice; give two different settings")
    for name in (across, up):
        if not (name.isidentifier() and any(name in c.settings for c in play)):
            choice = ", ".join(swept(play)) or "nothing but the seed"
            raise InputError(f"--map can't use {name!r}; these runs differ in {choice}")
        if (n_values := len(_values(play, name))) > MAX_VALUES:
            raise InputError(
                f"--map {name} has {n_values} values, and the limit is {MAX_VALUES}; "
                "choose some with --where"
            )


def _values(play: list[Condition], name: str) -> list[Setting]:
    return sorted({condition.settings.get(name) for condition in play}, key=rank)


def _tied(play: list[Condition], axis: str) -> list[str]:
    """The settings that move with this one, as the two repeat rates often do."""
    others = (name for name in swept(play) if name != axis)
    return [n for n in others if all(c.settings.get(n) == c.settings.get(axis) for c in play)]


def _square(conditions: list[Condition], prefix: str) -> Square:
    runs = [run for condition in conditions for run in condition.runs]
    outcomes = [run.outcome(prefix) for run in runs]
    return Square(
        len(conditions),
        len(runs),
        outcomes.count("anaphoric"),
        outcomes.count("inconclusive"),
        interval(run.numbers.get("accuracy/test") for run in runs),
        interval(run.shortening(prefix) for run in runs),
        sum(run.is_memorised(prefix) for run in runs),
    )


def _cells(square: Square) -> list[tuple[float, str] | None]:
    """The value that colours the square in each panel, and its text."""
    n_conditions, n_runs, n_anaphoric, n_inconclusive, accuracy, shortening, n_memorised = square
    marks = "†" * bool(n_memorised) + "?" * bool(n_inconclusive) + "*" * (n_conditions > 1)
    return [
        (n_anaphoric / n_runs, f"{n_anaphoric}/{n_runs}{marks}"),
        accuracy and (accuracy.mean, f"{100 * accuracy.mean:.1f}"),
        shortening and (shortening.mean, signed(shortening.mean, ".2f")),
    ]


def _frame(axes: Axes, found: Map, title: str) -> None:
    size = len(found.xs), len(found.ys)
    axes.add_patch(Rectangle((-0.5, -0.5), *size, fc="white", ec="0.85", hatch="////", lw=0))
    axes.set(xlim=(-0.5, size[0] - 0.5), ylim=(-0.5, size[1] - 0.5))
    axes.set(title=title, xlabel=short(found.across))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _fill(axes: Axes, x: int, y: int, colour: Any, text: str) -> None:
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=colour, ec="white", lw=1))
    is_dark = np.dot(colour[:3], [0.299, 0.587, 0.114]) < 0.5
    ink = "white" if is_dark else "black"
    axes.text(x, y, text, ha="center", va="center", fontsize=7.5, color=ink)
