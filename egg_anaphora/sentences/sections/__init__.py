"""The report's sections about sentences, and the measures by which it compares conditions."""

from ...display.report.conditions import Columns
from ...display.report.finished_runs import FinishedRun
from ...display.statistics import LENGTH, SAVING, SHARE
from ..measures.length import Length


def shortening(run: FinishedRun) -> float | None:
    length = Length.read(run.result)
    return length.shortening if length else None


MAIN_MEASURES: Columns = {
    "Test accuracy": ("accuracy/test", SHARE),
    "Signal length": ("signal_length/all", LENGTH),
    "Shortening of repeats": (shortening, SAVING),
    "Share of seeds with anaphora": (lambda run: run.answer.is_anaphoric, SHARE),
    "Share with a true anaphor": (lambda r: r.answer.is_true if "wug" in r.result else None, SHARE),
}
