"""Short names for conditions: their label, and only what tells them apart."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ...runs.sweeping.grids import shipped_grids
from ..tables import printable
from .finished_runs import FinishedRun, Setting

TITLE_FLAGS = dict(learn="language", play="length_cost")  # what the paper varies in each game
PAPER_NAMES: dict[Setting, str] = {  # of the values that it gives them
    "no_elision": "No Elision",
    "pronoun": "Pronoun",
    "pro_drop": "Pro-drop",
    0: "Control",
    0.15: "+Efficiency",
}
MAX_PARTS = 3  # up to this many differences are all named; of more, only as many as are needed
MAX_LABEL = 100  # characters
_PHRASES = dict(
    sender_agent="{} sender",
    receiver_agent="{} receiver",
    sender_cell="{} sender",
    receiver_cell="{} receiver",
    world="{} world",
    start_from="from {}",
)
_ALWAYS_NAMED = {*_PHRASES, "false_pairing"}


def name_conditions(groups: list[list[FinishedRun]]) -> list[str]:
    """A different name for each of one game's conditions, which are given as their runs."""
    labels = {group[0]: _label(group) for group in groups}
    names = []
    for run, label in labels.items():
        rivals = [other for other, its in labels.items() if other != run and label in (None, its)]
        flags = _distinguishing_flags(run, rivals, is_labelled=bool(label))
        names.append(", ".join(filter(None, [label, *(_part(run, flag) for flag in flags)])))
    return numbered(map(printable, names))


def paper_name(run: FinishedRun) -> str | None:
    """The paper's name for the run's condition, if it is one of the paper's."""
    return PAPER_NAMES.get(run.settings[TITLE_FLAGS[run.game]]) if run.about.in_paper else None


def language_name(run: FinishedRun) -> str:
    return PAPER_NAMES.get(run.settings["language"], str(run.settings["language"]))


def spell_settings(settings: Mapping[str, Setting], flags: Iterable[str]) -> str:
    """Such as "α=0.15, shared_embeddings"."""
    return ", ".join(
        flag if settings.get(flag) is True else f"{short(flag)}={spell(settings.get(flag))}"
        for flag in flags
    )


def short(flag: str) -> str:
    return "α" if flag == "length_cost" else flag


def spell(value: Setting) -> str:
    if value is None or isinstance(value, bool):
        return {None: "unset", True: "true", False: "false"}[value]
    return printable(value) if isinstance(value, str) else str(value).removesuffix(".0")


def numbered(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """With (2), (3) and so on after a name that has come before."""
    given: list[str] = []
    for name in names:
        unique, count = name, 1
        while unique in given or unique in taken:
            count += 1
            unique = f"{name} ({count})"
        given.append(unique)
    return given


def _label(runs: list[FinishedRun]) -> str | None:
    """The runs' commonest. The paper's conditions keep its names rather than their grids'."""
    labels = Counter(run.config["label"] for run in runs if run.config["label"])
    label = max(labels, key=labels.__getitem__, default=None)
    if label is None or (paper_name(runs[0]) and label in shipped_grids()):
        return None
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "…"


def _distinguishing_flags(
    run: FinishedRun, rivals: list[FinishedRun], is_labelled: bool
) -> list[str]:
    """The settings that a name needs. One at its default is left to the rival to name."""

    def unlike(flag: str) -> set[FinishedRun]:
        return {other for other in rivals if other.settings.get(flag) != run.settings.get(flag)}

    title = TITLE_FLAGS[run.game]
    flags = [title] if unlike(title) or not is_labelled else []
    own = [flag for flag in run.about.chosen if flag != title and unlike(flag)]
    if len(own) > MAX_PARTS:
        needed = [flag for flag in own if flag in _ALWAYS_NAMED]
        left = set(rivals).difference(*map(unlike, flags + needed))
        while unlike(best := max(own, key=lambda flag: len(unlike(flag) & left))) & left:
            needed.append(best)
            left -= unlike(best)
        own = [flag for flag in own if flag in needed]
    if flags or own:
        return flags + own
    theirs = {flag for other in rivals for flag in other.about.chosen}
    defaults = [flag for flag in run.settings if flag in theirs and unlike(flag)]
    return [flag for flag in defaults if run.settings[flag]][: MAX_PARTS - 1]


def _part(run: FinishedRun, flag: str) -> str:
    if flag == "language":
        return language_name(run)
    if flag in _PHRASES:
        return _PHRASES[flag].format(run.settings[flag])
    text = spell_settings(run.settings, [flag])
    return f"{text} ({paper_name(run)})" if flag == "length_cost" and paper_name(run) else text
