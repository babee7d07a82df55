"""The paper's Figures 4 and 5, uniqueness beside its control, and measures by group."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..measures.uniqueness import NGRAMS
from ..world.handcrafted import LANGUAGES
from .conditions import Condition
from .drawing import LINE, WIDTH, Picture, entitle, finish, legend, mark, name_ticks, panels
from .groups import across, content_roles, disjoint_groups, display_name, repeats
from .learnability import FIGURE_4
from .lettering import n_lines, wrap
from .tables import AGAINST_CONTROL

_MARKS = "Means and 95% intervals; faint dots are seeds."


def figure_4(learn: list[Condition]) -> Picture:
    epochs = [int(epoch) for c in learn for epoch in c.values("figure4_epoch") if epoch]
    span = " to ".join(map(str, sorted({min(epochs), max(epochs)})))
    when = (
        "Each seed is taken at the first epoch at which all its languages are perfect on the "
        f"test split, or else at the last (here epoch {span})."
    )
    kind = "handcrafted" if all(c.settings["language"] in LANGUAGES for c in learn) else "taught"
    return _ambiguity(learn, FIGURE_4, 4, f"the {kind} languages", when)


def figure_5(play: list[Condition]) -> Picture:
    when = "It is taken after training."
    return _ambiguity(play, "predictive_ambiguity", 5, "the emergent languages", when)


def uniqueness_figure(conditions: list[Condition]) -> Picture:
    labels = [wrap(condition.label, 2.0) for condition in conditions]
    row_height = max(0.32, 0.1 + LINE * max(map(n_lines, labels)))
    figure, row = panels(3, 0.8 + row_height * len(conditions), sharex=True, sharey=True)
    for axes, ngram in zip(row, NGRAMS, strict=True):
        axes.axvline(0, color="0.8", linewidth=0.7)
        for place, condition in enumerate(conditions):
            for series, key in enumerate(AGAINST_CONTROL):
                values = condition.values(f"{key}/{ngram}")
                mark(axes, place + 0.3 * (series - 0.5), values, series, sideways=True)
        axes.set(title=f"{ngram.capitalize()}s", xlabel="Signal uniqueness")
        axes.xaxis.set_major_locator(MaxNLocator(3))
    row[0].set_yticks(range(len(labels)), labels)
    row[0].set_ylim(len(labels) - 0.5, -0.5)
    legend(figure, ["True repeats", "False pairings (the control)"])
    caption = f"Uniqueness of true repeats and of false pairings, in samples of one size. {_MARKS}"
    return finish(figure, "uniqueness", "Uniqueness and its control", caption)


def groups_figure(play: list[Condition]) -> Picture:
    groups = across(play, disjoint_groups)
    names = [display_name(group) for group in groups]
    per_row = 2 if len(groups) < 5 else 1
    figure, (length, accuracy) = panels(2, 2.0, per_row)
    for axes, key in [(length, "signal_length_by_split"), (accuracy, "accuracy_by_group")]:
        _dots(axes, play, [f"{key}/test/{group}" for group in groups])
        height = name_ticks(axes, names, WIDTH / per_row - 0.7)
    figure.set_figheight(figure.get_figheight() + height * 2 / per_row)
    length.set(title="(a) Signal length", ylabel="Symbols before EOS")
    length.set_ylim(bottom=max(length.get_ylim()[0], 0))
    accuracy.set(title="(b) Accuracy", ylabel="Exact match")
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    low, high = accuracy.get_ylim()
    margin = 0.04 * (min(high, 1) - max(low, 0))
    accuracy.set_ylim(max(low, -margin), min(high, 1 + margin))
    legend(figure, [condition.label for condition in play])
    caption = f"Signal length and accuracy on the test split, by redundancy group. {_MARKS}"
    return finish(figure, "groups", "Held-out meanings by group", caption)


def _ambiguity(conditions: list[Condition], key: str, number: int, of: str, when: str) -> Picture:
    groups = ["non_redundant", *across(conditions, repeats)]
    figure, row = panels(len(groups), 2.05, sharey=True)
    heights = []
    for axes, group in zip(row, groups, strict=True):
        concerned = [c for c in conditions if group in disjoint_groups(c.roles)]
        roles = across(concerned, content_roles)
        if (repeated := repeats(concerned[0].roles).get(group)) in roles:
            at = roles.index(repeated)
            axes.axvspan(at - 0.5, at + 0.5, color="0.94", linewidth=0)
        _dots(axes, conditions, [f"{key}/{group}/{role}" for role in roles])
        heights.append(name_ticks(axes, roles, (WIDTH - 0.7) / min(3, len(groups)) - 0.15))
    figure.set_figheight(figure.get_figheight() + max(heights) * len(row[::3]))
    entitle(figure, [*map(display_name, groups)])
    for axes in row[::3]:
        axes.set_ylabel("Predictive ambiguity (nats)")
    row[0].set_ylim(0, 1.04 * row[0].get_ylim()[1])
    legend(figure, [condition.label for condition in conditions])
    caption = (
        f"Predictive ambiguity in {of}, by role, on the training split. The repeated role is "
        f"shaded. {when} {_MARKS} The paper prints no numbers for this figure."
    )
    return finish(figure, f"figure{number}", f"Figure {number}: ambiguity in {of}", caption)


def _dots(axes: Axes, conditions: list[Condition], keys: list[str]) -> None:
    step = min(0.2, 0.8 / len(conditions))
    for series, condition in enumerate(conditions):
        shift = step * (series - (len(conditions) - 1) / 2)
        for place, key in enumerate(keys):
            mark(axes, place + shift, condition.values(key), series)
    axes.set_xlim(-0.5, len(keys) - 0.5)
