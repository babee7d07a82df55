"""The data are split in three. The agents train on one part, are watched on the validation split as
they do, and are tested on the rest, which is held out, at the end.
"""

from collections.abc import Iterator

from ....roles import SPLITS, UNSEEN
from ....runs.results import CommunityScores
from ...charts import chart, logged
from ...statistics import LENGTH, PLAIN, SHARE
from ...tables import Row
from ..conditions import Condition, RunSet, columns
from ..parts import Part, mean_table, shares, tabulate

PLACE, HEADING = 60, "Success"
ACCURACY = SHARE._replace(spec=".2%")
_PANELS = [
    logged("Accuracy", SHARE, "acc"),
    logged("Signal length", LENGTH, "length"),
    logged("Bigram uniqueness", PLAIN, "signal_uniqueness/bigram"),
    logged("The starting language, still spoken", SHARE, "still_spoken"),
]


def build(run_set: RunSet) -> Iterator[Part]:
    play = run_set.play
    yield shares("The receiver's held-out accuracy is {}.", play, "accuracy/test")
    yield shares("Strangers in a community understand {}.", play, "community/strangers")
    yield shares("With the channel's noise it is {}.", play, "accuracy_with_noise")
    caption = "The share of guesses that are wholly right, after training."
    if any(c.has(f"accuracy/{UNSEEN}") for c in play):
        caption += " A control never trains on true repeats, so they are tested apart, as unseen."
    yield tabulate("accuracy", "Accuracy", map(_accuracy, run_set.conditions), caption)
    yield mean_table("community", play, CommunityScores)
    caption = "The game on the validation split."
    if any(c.has("signal_uniqueness/") for c in play):
        caption += " Uniqueness is how far repeats use pairs of symbols that other meanings don't."
    if any(c.settings.get("validation_freq") == 0 for c in play):
        caption += " A run that was never validated shows its training rounds."
    yield chart("curves_play", "Learning to communicate", caption, play, _PANELS)


def _accuracy(c: Condition) -> Row:
    row = c.row({split.capitalize(): (f"accuracy/{split}", ACCURACY) for split in SPLITS})
    row["Test, worst seed"] = ACCURACY.cell(min(c["accuracy/test"].dropna(), default=None))
    others = {"Test, with noise": "accuracy_with_noise", "Unseen repeats": f"accuracy/{UNSEEN}"}
    return row | c.means(columns(others, ACCURACY))
