"""Figures over training, stories and generations: a thin line for each seed, under their mean."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ..errors import InputError
from ..files import is_number
from .collect import FinishedRun, Remark, damage
from .conditions import Condition
from .drawing import Picture, entitle, finish, legend, line_style, panels
from .groups import across, disjoint_groups, display_name

MAX_LINKS = 4  # in one figure
SHARE = "Share"  # the unit that is drawn from 0 to 100%
Curve = dict[float, float]

_LINES = "Thin lines are seeds, and thick lines their mean."
_SYMBOLS = "Symbols before EOS"
_LOGGED = re.compile(
    r"acc|length|signal_uniqueness/bigram|(signal_length|wug|swap|stories)/.*"
    r"|speaker_accuracy|pair_accuracy|still_spoken"
)


class Panel(NamedTuple):
    title: str
    unit: str
    curve: Callable[[FinishedRun], Curve]
    along: str = "Rounds"


class Logs:
    """The runs' metrics.jsonl, each read once. What is wrong with one goes to `remarks`."""

    def __init__(self, remarks: list[Remark]) -> None:
        self.read = functools.cache(functools.partial(_read_log, remarks=remarks))

    def of(self, key: str) -> Callable[[FinishedRun], Curve]:
        """On the validation split or, for a run that was never validated, in training."""
        return lambda run: self.read(run)["test" if self.is_validated(run) else "train", key]

    def is_validated(self, run: FinishedRun) -> bool:
        return bool(self.read(run)["test", "acc"])


def listed(key: str, ending: str = "") -> Callable[[FinishedRun], Curve]:
    """A list in result.json, counted from 1. An undefined item is skipped."""

    def curve(run: FinishedRun) -> Curve:
        pattern = re.compile(rf"{key}/(\d{{1,9}}){ending}")
        matches = filter(None, map(pattern.fullmatch, run.numbers))
        return {int(match[1]) + 1: run.numbers[match[0]] for match in matches}

    return curve


def learn_curves(learn: list[Condition], logs: Logs) -> Picture | None:
    shown = [
        Panel("Test accuracy", SHARE, listed("test_accuracy"), "Epoch"),
        Panel("Training loss", "Cross-entropy (nats)", listed("train_loss"), "Epoch"),
    ]
    caption = "A receiver learning each language."
    if any(condition.has("speaker_accuracy") for condition in learn):
        shown.append(Panel("The sender speaks the language", SHARE, logs.of("speaker_accuracy")))
        shown.append(Panel("The sender is understood", SHARE, logs.of("pair_accuracy")))
        caption += " A sender that is taught too is scored on the validation split."
    return draw_curves(learn, shown, "curves_learn", "Learning each language", caption)


def play_curves(play: list[Condition], logs: Logs) -> Picture | None:
    shown = [
        Panel("Accuracy", SHARE, logs.of("acc")),
        Panel("Signal length", _SYMBOLS, logs.of("length")),
        Panel("Bigram uniqueness", "Signal uniqueness", logs.of("signal_uniqueness/bigram")),
        Panel("The starting language, still spoken", SHARE, logs.of("still_spoken")),
    ]
    caption = "The game on the validation split, during training."
    if not all(logs.is_validated(run) for c in play for run in c.runs if any(logs.read(run))):
        caption += " A run that was never validated shows its sampled training rounds."
    return draw_curves(play, shown, "curves_play", "Learning to communicate", caption)


def anaphora_curves(play: list[Condition], logs: Logs) -> Picture | None:
    def saving(link: str, run: FinishedRun) -> Curve:
        name = next((name for name, one in run.roles.links.items() if one == link), None)
        groups = "non_redundant", f"redundant_{name}"
        new, repeats = (logs.of(f"signal_length/{group}")(run) for group in groups)
        return {x: new[x] - repeats[x] for x in new if x in repeats}

    links, shown = across(play, lambda roles: roles.links.values()), []
    for link in links[:MAX_LINKS]:
        shown += [
            Panel(f"{link}\nRepeat saves", "Symbols", functools.partial(saving, link)),
            Panel(f"{link}\nWug repeat saves", "Symbols", logs.of(f"wug/{link}/saving")),
            Panel(f"{link}\nWug accuracy", SHARE, logs.of(f"wug/{link}/wug/accuracy")),
            Panel(f"{link}\nFollows a swap", SHARE, logs.of(f"swap/{link}/follows")),
        ]
    caption = "Each link at each validation. Savings are against signals with no repeat."
    if len(links) > MAX_LINKS:
        caption += f" It shows {MAX_LINKS} of {len(links)} links."
    return draw_curves(play, shown, "curves_anaphora", "When anaphora appears", caption)


def story_curves(conditions: list[Condition], logs: Logs) -> Picture | None:
    shown = [
        Panel("Clauses right, after training", SHARE, listed("stories/by_clause"), "Clause"),
        Panel("Clauses right, during training", SHARE, logs.of("stories/accuracy")),
    ]
    caption = "Stories in which the listener's context is its own earlier guesses."
    return draw_curves(conditions, shown, "curves_stories", "Following a story", caption)


def length_curves(play: list[Condition], logs: Logs) -> Picture | None:
    """A panel for each condition, and a line for each redundancy group."""

    def curves(condition: Condition, group: str) -> list[Curve]:
        return [*filter(None, map(logs.of(f"signal_length/{group}"), condition.runs))]

    if not (play := [c for c in play if curves(c, "all")]):
        return None
    groups = [g for g in across(play, disjoint_groups) if any(curves(c, g) for c in play)]
    figure, grid = panels(len(play), 2.0, per_row=2 if len(play) == 4 else 3)
    for axes, condition in zip(grid, play, strict=True):
        for series, group in enumerate(groups):
            _draw(axes, curves(condition, group), series)
        _frame(axes, "Rounds", _SYMBOLS)
    entitle(figure, [condition.label for condition in play])
    legend(figure, [*map(display_name, groups)], lines=True)
    caption = f"Signal length on the validation split, by redundancy group. {_LINES}"
    return finish(figure, "curves_length", "Length by group, during training", caption)


def draw_curves(
    conditions: list[Condition], wanted: Sequence[Panel], name: str, title: str, caption: str
) -> Picture | None:
    """A line for each condition. A panel or a condition with nothing to draw is left out."""
    found = {p: {c: [*filter(None, map(p.curve, c.runs))] for c in conditions} for p in wanted}
    if not (shown := [panel for panel in wanted if any(found[panel].values())]):
        return None
    figure, grid = panels(len(shown), 2.1, per_row={4: 2, 8: 4, 12: 4, 16: 4}.get(len(shown), 3))
    for axes, panel in zip(grid, shown, strict=True):
        for series, condition in enumerate(conditions):
            _draw(axes, found[panel][condition], series)
        _frame(axes, panel.along, panel.unit)
    entitle(figure, [panel.title for panel in shown])
    labels = [c.label if any(found[panel][c] for panel in shown) else None for c in conditions]
    legend(figure, labels, lines=True)
    return finish(figure, name, title, f"{caption} {_LINES}")


def _read_log(run: FinishedRun, remarks: list[Remark]) -> dict[tuple[str, str], Curve]:
    """For each mode and measure, its value by the rounds played so far."""
    curves: dict[tuple[str, str], Curve] = defaultdict(dict)
    rounds = None
    try:
        for line in run.folder.read_metrics():
            rounds = line["rounds"] if is_number(line.get("rounds")) else rounds
            for key in filter(_LOGGED.fullmatch, line):
                if rounds is not None and is_number(line[key]):
                    curves[str(line.get("mode")), key][rounds] = line[key]
    except (InputError, OSError) as error:
        remarks.append(damage(run.name, run.folder, error, "warning"))
        return defaultdict(dict)
    if not curves:
        remarks.append(Remark(run.name, "warning", "metrics.jsonl is missing or empty"))
    return curves


def _draw(axes: Axes, curves: list[Curve], series: int) -> None:
    at, style = defaultdict(list), line_style(series)
    for curve in curves:
        axes.plot(list(curve), list(curve.values()), alpha=0.25, linewidth=0.5, **style)
        for x, y in curve.items():
            at[x].append(y)
    if xs := sorted(at):
        means, marker = [np.mean(at[x]) for x in xs], "o" if len(xs) == 1 else ""
        axes.plot(xs, means, linewidth=1.4, marker=marker, markersize=4, zorder=3, **style)


def _frame(axes: Axes, along: str, unit: str) -> None:
    axes.set(xlabel=along, ylabel=unit)
    if along == "Rounds":
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    if unit == SHARE:
        axes.set(ylabel="", ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    elif unit == _SYMBOLS:
        axes.set_ylim(0, 1.04 * axes.get_ylim()[1])
