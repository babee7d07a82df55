"""A listener is taught a language that is fixed, and tested after each epoch of training."""

import itertools
from collections.abc import Iterator

from ...display.charts import chart, logged, stored
from ...display.report.comparisons import between, t_tests
from ...display.report.conditions import Columns, Condition, RunSet, differ_in
from ...display.report.finished_runs import FinishedRun
from ...display.report.naming import language_name
from ...display.report.parts import Part, naming, tabulate
from ...display.statistics import SHARE, Unit
from ...display.tables import Aside, Row, Table
from .. import published

PLACE, HEADING = 50, "Learnability"
GOOD_ENOUGH = 0.9  # an emergent language may have homonyms, and so never be learned to 100%
EPOCHS = Unit("Epochs", ".1f", low=1)
_PANELS = [
    stored("Held-out meanings right", SHARE, "Epoch", "test_accuracy"),
    stored("Training loss", Unit("Cross-entropy (nats)", ".3f"), "Epoch", "train_loss"),
    logged("The sender speaks the language", SHARE, "speaker_accuracy"),
    logged("The sender is understood", SHARE, "pair_accuracy"),
]


def build(run_set: RunSet) -> Iterator[Part]:
    learn = [condition for condition in run_set.learn if condition.has("test_accuracy/")]
    caption = "A listener learning each language. An epoch is one period of training."
    yield chart("curves_learn", "Learning each language", caption, learn, _PANELS)
    yield _table_1(learn)
    needs = [_needs(c) for c in learn if not _n_imperfect(c)]
    yield naming("To get every held-out meaning right, a listener needs {}.", needs)
    never = [f"{c.quoted} ({c.share(_n_imperfect(c))})" for c in learn if _n_imperfect(c)]
    yield naming("The listener never gets every held-out meaning right in {}.", never)

    speeds, areas = [], []
    for a, b in (pair for pair in itertools.combinations(learn, 2) if differ_in(*pair, "language")):
        n_imperfect = _n_imperfect(a) + _n_imperfect(b)
        bounds = f" (a lower bound in {n_imperfect} of the runs)" if n_imperfect else ""
        speed = between(a, b, f"epochs to 100%{bounds}", _epochs, EPOCHS)
        theirs = published.EPOCH_TESTS.get((a.paper_name, b.paper_name))
        speeds.append(speed._replace(published=theirs))
        if not n_imperfect:
            yield speed.sentence("the number of epochs needed")
        if a.settings["n_epochs"] == b.settings["n_epochs"]:
            areas.append(between(a, b, "mean accuracy over epochs", _area, SHARE))
            if n_imperfect:
                yield areas[-1].sentence("mean accuracy over all epochs")
    yield t_tests("learnability", "Do the languages differ in learnability?", speeds)
    if any("language" in c.runs[0].about.paths or c.has("pair_accuracy") for c in learn):
        yield _teaching_table(learn)
        yield t_tests("teaching", "Do the learning curves differ?", areas)


def _epochs(run: FinishedRun) -> float:
    """A run that never reached 100% needed at least one epoch more than it had."""
    return run.numbers.get("epochs_to_perfect", len(run.series("test_accuracy")) + 1)


def _epochs_to_good(run: FinishedRun) -> float | None:
    return run.series("test_accuracy").loc[lambda scores: scores >= GOOD_ENOUGH].first_valid_index()


def _area(run: FinishedRun) -> float:
    return run.series("test_accuracy").mean()


def _n_imperfect(condition: Condition) -> int:
    """The runs that never reached 100%."""
    return int(condition["epochs_to_perfect"].isna().sum())


def _needs(c: Condition) -> str:
    passes = c.settings.get("passes_per_epoch")
    unit = "epochs" if passes in (None, 0, 1) else f"epochs of {passes} passes"
    return f"{c[_epochs].mean():.1f} {unit} in {c.quoted}"


def _table_1(learn: list[Condition]) -> Table:
    rows: list[Row] = []
    for c in learn:
        label = f"{c.label} (at least)" if _n_imperfect(c) else c.label
        counts = {"Seeds": len(c.runs), "Reached 100%": len(c.runs) - _n_imperfect(c)}
        rows.append({"Language": label, **counts, **c.means({"Epochs": (_epochs, EPOCHS)})})
        if name := c.paper_name:
            theirs = EPOCHS.cell(published.TABLE_1[name])
            rows.append(Aside(Language=f"Published {name}", Seeds=published.N_SEEDS, Epochs=theirs))
    caption = "The first epoch, counted from 1, with every held-out meaning right."
    if any(map(_n_imperfect, learn)):
        caption += " A run that never got there counts as one epoch more than it had."
    if any(c.paper_name for c in learn):
        caption += " The authors count from 0, so their values may be one lower."
    return tabulate("table1", "Table 1: epochs to learn each language", rows, caption)


def _teaching_table(learn: list[Condition]) -> Table:
    figures: Columns = {
        f"Epochs to {GOOD_ENOUGH:.0%}": (_epochs_to_good, EPOCHS),
        "Mean over epochs": (_area, SHARE),
        "Listener right": ("accuracy/test", SHARE),
        "Speaker right": ("speaker_accuracy/test", SHARE),
        "Pair right": ("pair_accuracy/test", SHARE),
    }
    caption = "On held-out meanings. The faster a listener learns, the higher its mean over epochs."
    if any(c.has("pair_accuracy") for c in learn):
        caption += " A speaker is right if it says what the language does; a pair, if understood."
    rows = [c.row(figures, Language=language_name(c.runs[0])) for c in learn]
    return tabulate("teaching", "How well each language is learned", rows, caption)
