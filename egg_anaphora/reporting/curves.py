"""Learning curves: a thin line for each seed, under the mean of its condition."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ..errors import InputError
from ..files import is_number
from .collect import FinishedRun, Remark, damage
from .conditions import Condition
from .drawing import COLOURS, Picture, finish, legend, panels

Curve = dict[float, float]
_LINES = "Thin lines are seeds, and thick lines their mean."
_LOGGED = ("acc", "length", "signal_uniqueness/bigram")


def learn_curves(learn: list[Condition]) -> Picture:
    figure, (accuracy, loss) = panels(2, 2.2)
    for axes, key in [(accuracy, "test_accuracy"), (loss, "train_loss")]:
        for series, condition in enumerate(learn):
            _draw(axes, [dict(enumerate(r.series(key), start=1)) for r in condition.runs], series)
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    _percent(accuracy, "(a) Test accuracy")
    loss.set(title="(b) Training loss", ylabel="Cross-entropy (nats)")
    legend(figure, [condition.label for condition in learn], lines=True)
    caption = f"A receiver learning each handcrafted language. {_LINES}"
    return finish(figure, "curves_learn", "Learning the handcrafted languages", caption)


def play_curves(play: list[Condition], remarks: list[Remark]) -> Picture:
    figure, row = panels(3, 2.2, sharex=True)
    sampled = False
    for series, condition in enumerate(play):
        logs = [_read_log(run, remarks) for run in condition.runs]
        mode = "test" if any(log["test", "acc"] for log in logs) else "train"
        sampled |= mode == "train"
        for axes, key in zip(row, _LOGGED, strict=True):
            _draw(axes, [log[mode, key] for log in logs], series)
    for axes in row:
        axes.set(xlabel="Rounds", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _percent(row[0], "(a) Accuracy")
    row[1].set(title="(b) Signal length", ylabel="Symbols before EOS")
    row[1].set_ylim(0, 1.04 * row[1].get_ylim()[1])
    row[2].set(title="(c) Bigram uniqueness", ylabel="Signal uniqueness")
    legend(figure, [condition.label for condition in play], lines=True)
    caption = f"The game on the validation split, during training. {_LINES}"
    if sampled:
        caption += " A condition that was never validated shows its sampled training rounds."
    return finish(figure, "curves_play", "Learning to communicate", caption)


def _read_log(run: FinishedRun, remarks: list[Remark]) -> dict[tuple[str, str], Curve]:
    """For each mode and measure, its value by the rounds played so far."""
    curves: dict[tuple[str, str], Curve] = defaultdict(dict)
    rounds = None
    try:
        for line in run.folder.read_metrics():
            rounds = line["rounds"] if is_number(line.get("rounds")) else rounds
            for key in _LOGGED:
                if rounds is not None and is_number(line.get(key)):
                    curves[str(line.get("mode")), key][rounds] = line[key]
    except (InputError, OSError) as error:
        remarks.append(damage(run.name, run.folder, error, "warning"))
        return defaultdict(dict)
    if not curves:
        remarks.append(Remark(run.name, "warning", "metrics.jsonl is missing or empty"))
    return curves


def _draw(axes: Axes, curves: list[Curve], series: int) -> None:
    at = defaultdict(list)
    for curve in curves:
        axes.plot(list(curve), list(curve.values()), color=COLOURS[series], alpha=0.25, lw=0.5)
        for x, y in curve.items():
            at[x].append(y)
    xs = sorted(at)
    means = [np.mean(at[x]) for x in xs]
    marker = "o" if len(xs) == 1 else ""
    axes.plot(xs, means, color=COLOURS[series], linewidth=1.4, marker=marker, zorder=3)


def _percent(axes: Axes, title: str) -> None:
    axes.set(title=title, ylabel="Exact match", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
