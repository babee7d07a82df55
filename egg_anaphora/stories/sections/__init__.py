"""The report's sections about stories, and the measures by which it compares conditions."""

from ...display.report.conditions import Columns
from ...display.statistics import LENGTH, SHARE

MAIN_MEASURES: Columns = {
    "Share understood": ("accuracy/test", SHARE),
    "Share of pronouns": ("choice/all/pronoun", SHARE),
    "Share of zeros": ("choice/all/zero", SHARE),
    "Signal length": ("signal_length/all", LENGTH),
    "Share of seeds with anaphora": (lambda run: run.answer.is_anaphoric, SHARE),
}
