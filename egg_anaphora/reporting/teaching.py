"""Languages that were taught, taken into use, or handed down over generations."""

import itertools
from statistics import fmean

from ..world.handcrafted import LANGUAGES
from .collect import FinishedRun
from .comparisons import test_row, test_table, versus
from .conditions import Condition, families
from .curves import SHARE, Panel, draw_curves, listed
from .drawing import Picture
from .formats import Row, Table
from .groups import across, display_name
from .naming import language_name
from .proofs import tally
from .statistics import interval, two_sample

GOOD_ENOUGH = 0.9  # an emergent language may have homonyms, and so never be learned to 100%

_GENERATIONS = {  # each column's key in result.json, its unit, and how it reads
    "Test accuracy": ("accuracy", SHARE, ".1%"),
    "Signal length": ("length", "Symbols", ".2f"),
    "Topographic similarity": ("topsim_unpadded", "Correlation", ".3f"),
    "Predicted by a grammar": ("coverage", SHARE, ".1%"),
    "Said as the parents did": ("inherited", SHARE, ".1%"),
}
_REGULARITY = (
    "Two measures of regularity: topographic similarity is how far alike meanings have alike "
    "signals, and the grammar is a sketch induced from that generation's speech."
)


def goes_beyond_the_paper(learn: list[Condition]) -> bool:
    return any(c.settings["language"] not in LANGUAGES or c.settings["speaker"] for c in learn)


def mean_accuracies(condition: Condition) -> list[float]:
    """For each run, the area under its learning curve."""
    return [fmean(run.series("test_accuracy")) for run in condition.runs]


def comparable(learn: list[Condition]) -> list[list[Condition]]:
    """Sets that differ in their language alone, and were trained for as many epochs."""
    found: dict[object, list[Condition]] = {}
    for place, family in enumerate(families(learn, "language")):
        for c in family:
            found.setdefault((place, c.settings["n_epochs"]), []).append(c)
    return [family for family in found.values() if len(family) > 1]


def teaching_table(learn: list[Condition]) -> Table:
    rows = []
    for c in learn:
        speed = interval(map(_epochs_to_good, c.runs)), interval(mean_accuracies(c))
        keys = "accuracy/test", "speaker_accuracy/test", "pair_accuracy/test"
        rows.append(
            Row([c.label, language_name(c.runs[0]), len(c.runs), *speed, *map(c.interval, keys)])
        )
    shares = ["Mean over epochs", "Listener right", "Speaker right", "Pair right"]
    specs = {f"Epochs to {GOOD_ENOUGH:.0%}": ".1f"} | dict.fromkeys(shares, ".1%")
    caption = (
        f"On the test split. Epochs are of the seeds whose listener reached {GOOD_ENOUGH:.0%}; its "
        "mean accuracy over all epochs is higher the faster it learns. A taught speaker is right "
        "if it says what the language does, and the pair if the listener understands that speaker."
    )
    columns = ["Condition", "Language", "Seeds", *specs]
    return Table("teaching", "How well each language is learned", caption, columns, rows, specs)


def teaching_tests(learn: list[Condition]) -> Table:
    rows = [
        test_row(
            versus(*pair), "mean accuracy over epochs", two_sample(*map(mean_accuracies, pair))
        )
        for family in comparable(learn)
        for pair in itertools.combinations(family, 2)
    ]
    return test_table("teaching", "Do the learning curves differ?", rows, ".2%")


def survival_table(play: list[Condition]) -> Table:
    specs = {"Still spoken": ".1%", "Test accuracy": ".1%", "Signal length": ".2f"}
    keys = "still_spoken/test", "accuracy/test", "signal_length_by_split/test/all"
    rows = [
        Row([c.label, _parent(c), len(c.runs), *map(c.interval, keys)])
        for c in play
        if c.has("still_spoken/")
    ]
    caption = (
        "Still spoken is the share of test meanings that have, after play, a signal that the "
        "starting language gave them. With generations, it is of the last one."
    )
    columns = ["Condition", "Began as", "Seeds", *specs]
    return Table("survival", "What is left of the starting language", caption, columns, rows, specs)


def n_generations(condition: Condition) -> int:
    return max(len(run.series("generations", "/generation")) for run in condition.runs)


def generations_table(play: list[Condition]) -> Table:
    links, rows = across(filter(n_generations, play), lambda roles: roles.links), []
    for c in play:
        for place in range(n_generations(c)):
            prefix = f"generations/{place}/"
            figures = [c.interval(prefix + key) for key, _, _ in _GENERATIONS.values()]
            verdicts = [tally(r.shown_verdict(link, prefix) for r in c.runs) for link in links]
            cells = [c.label, len(c.runs), place + 1, *figures, *verdicts]
            rows.append(Row(cells, world=repr(c.roles)))
    return Table(
        "generations",
        "Each generation",
        f"{_REGULARITY} The last columns have the verdicts of the anaphora test.",
        ["Condition", "Seeds", "Generation", *_GENERATIONS, *map(display_name, links)],
        rows,
        {column: spec for column, (_, _, spec) in _GENERATIONS.items()},
    )


def generation_curves(play: list[Condition]) -> Picture | None:
    def anaphoric(run: FinishedRun) -> dict[float, float]:
        prefixes = {n: f"generations/{n - 1}/" for n in listed("generations", "/generation")(run)}
        return {
            n: float(run.outcome(prefix) == "anaphoric" and not run.is_memorised(prefix))
            for n, prefix in prefixes.items()
        }

    shown = [
        Panel(title, unit, listed("generations", f"/{key}"), "Generation")
        for title, (key, unit, _) in _GENERATIONS.items()
    ]
    shown.append(Panel("Seeds with anaphora", SHARE, anaphoric, "Generation"))
    caption = f"{_REGULARITY} A verdict that fails the wug test is not counted as anaphora."
    return draw_curves(play, shown, "curves_generations", "Over the generations", caption)


def _epochs_to_good(run: FinishedRun) -> int | None:
    scores = enumerate(run.series("test_accuracy"), start=1)
    return next((epoch for epoch, score in scores if score >= GOOD_ENOUGH), None)


def _parent(condition: Condition) -> str:
    return (
        "the generation before"
        if n_generations(condition)
        else str(condition.settings["start_from"])
    )
