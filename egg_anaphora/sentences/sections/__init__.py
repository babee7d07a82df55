"""The report's sections about sentences, and the values of a run that several of them show."""

from ...display.report.conditions import Columns
from ...display.report.finished_runs import FinishedRun
from ...display.statistics import LENGTH, SAVING, SHARE
from ...roles import UNSEEN, Link
from ..measures.verdict import LinkAnswer, SentenceAnswer


def link_answers(run: FinishedRun) -> dict[Link, LinkAnswer]:
    assert isinstance(run.answer, SentenceAnswer)
    return run.answer.links


def held_out(key: str, group: str, run: FinishedRun) -> float | None:
    """A group's value on the test split. A control keeps its true repeats in a split apart."""
    test, unseen = (run.numbers.get(f"{key}/{split}/{group}") for split in ("test", UNSEEN))
    return unseen if test is None else test


def shortening(run: FinishedRun) -> float | None:
    """Held-out symbols fewer when every role that can repeat does than when none does."""
    plain = held_out("signal_length_by_split", "non_redundant", run)
    redundant = held_out("signal_length_by_split", "fully_redundant", run)
    return None if plain is None or redundant is None else plain - redundant


MAIN_MEASURES: Columns = {
    "Test accuracy": ("accuracy/test", SHARE),
    "Signal length": ("signal_length/all", LENGTH),
    "Shortening of repeats": (shortening, SAVING),
    "Share of seeds with anaphora": (lambda run: run.answer.is_anaphoric, SHARE),
    "Share with a true anaphor": (lambda r: r.answer.is_true if "wug" in r.result else None, SHARE),
}
