"""Short names for conditions: a label or a shipped grid's name, and only what tells them apart."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..config.settings import GAMES
from ..files import is_number
from ..sweeping.grids import read_grid, shipped_grids
from . import paper
from .collect import FinishedRun, Setting
from .origins import numbered

MAX_PARTS = 3  # up to this many differences are all named; of more, only as many as are needed
MAX_LABEL = 100  # characters
_PHRASES = dict(
    sender_agent="{} sender",
    receiver_agent="{} receiver",
    sender_cell="{} sender",
    receiver_cell="{} receiver",
    world="{} world",
    start_from="from {}",
    generations="{} generations",
)


def name_conditions(groups: list[list[FinishedRun]]) -> list[str]:
    """A different name for each of one game's conditions, which are given as their runs."""
    firsts, labels = [group[0] for group in groups], [_label(group) for group in groups]
    names = []
    for run, label in zip(firsts, labels, strict=True):
        pairs = zip(firsts, labels, strict=True)
        rivals = [other for other, its in pairs if other is not run and label in (None, its)]
        parts = [_part(run, flag) for flag in _telling(run, rivals, is_labelled=bool(label))]
        names.append(", ".join(filter(None, [label, *parts])))
    return numbered(names)


def describe(settings: dict[str, Setting], names: Iterable[str]) -> str:
    """Such as "α=0.15, shared_embeddings"."""
    return ", ".join(
        name if settings.get(name) is True else f"{short(name)}={spell(settings.get(name))}"
        for name in names
    )


def short(name: str) -> str:
    return "α" if name == "length_cost" else name


def spell(value: Setting) -> str:
    if value is None or isinstance(value, bool):
        return {None: "unset", True: "true", False: "false"}[value]
    return str(value).removesuffix(".0") if is_number(value) else str(value)


def language_name(run: FinishedRun) -> str:
    return paper.NAMES.get(run.settings["language"], str(run.settings["language"]))


def _label(runs: list[FinishedRun]) -> str | None:
    """The runs' commonest. The paper's conditions keep its names rather than their grids'."""
    first = runs[0]
    grids = [name for name, settings in _shipped(first.game) if settings == first.settings]
    labels = Counter(run.label for run in runs if run.label).most_common(1)
    label = labels[0][0] if labels else next(iter(grids), None)
    if label and len(label) > MAX_LABEL:
        label = label[: MAX_LABEL - 1] + "…"
    return None if paper.condition_name(first) and label in grids else label


@functools.cache
def _shipped(game: str) -> list[tuple[str, dict[str, Any]]]:
    """The shipped grids' conditions, for runs with no label. A grid with fewer comes first."""
    found = []
    grids = (read_grid(str(path)) for path in shipped_grids().values())
    for grid in sorted((g for g in grids if g.game == game), key=lambda g: g.n_conditions):
        values = {name: listed for name, listed in grid.values.items() if name != "random_seed"}
        for combination in itertools.product(*values.values()):
            settings = GAMES[game](**dict(zip(values, combination, strict=True)))
            identity = {k: v for k, v in settings.identity().items() if k != "random_seed"}
            found.append((settings.label or grid.name, identity))
    return found


def _telling(run: FinishedRun, rivals: list[FinishedRun], is_labelled: bool) -> list[str]:
    """The settings that a name needs. One at its default is left to the rival to name."""
    title = GAMES[run.game].title_flag

    def unlike(flag: str, others: list[FinishedRun]) -> list[FinishedRun]:
        return [other for other in others if other.settings.get(flag) != run.settings.get(flag)]

    is_due = not is_labelled and (run.game == "learn" or paper.condition_name(run))
    chosen = [title] if is_due or unlike(title, rivals) else []
    own = [flag for flag in run.chosen if flag != title and unlike(flag, rivals)]
    if len(own) > MAX_PARTS:
        needed = [flag for flag in own if flag in ("world", "start_from", "false_pairing")]
        left = set(rivals).difference(*(unlike(flag, rivals) for flag in chosen + needed))
        while told := unlike(best := max(own, key=lambda f: len(unlike(f, [*left]))), [*left]):
            needed.append(best)
            left.difference_update(told)
        own = [flag for flag in own if flag in needed]
    if not chosen + own:  # it has the defaults of whatever the others set
        theirs = {flag for other in rivals for flag in other.chosen}
        own = [
            f for f, value in run.settings.items() if value and f in theirs and unlike(f, rivals)
        ]
        own *= len(own) < MAX_PARTS
    return chosen + own or [title] * (not is_labelled)


def _part(run: FinishedRun, flag: str) -> str:
    if flag == "language":
        return language_name(run)
    if flag in _PHRASES and run.settings[flag] != 1:
        return _PHRASES[flag].format(run.settings[flag])
    in_paper = flag == "length_cost" and paper.condition_name(run)
    return describe(run.settings, [flag]) + (f" ({in_paper})" if in_paper else "")
