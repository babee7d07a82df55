"""The answer in one sentence, from whatever the other measures found."""

from dataclasses import dataclass

from ...language import Language
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..verdict import judge


@dataclass(frozen=True)
class Summary(MeasureResult):
    place = 0

    summary: str
    summary_kind: str


@measure("summary_kind", logged=False)
def summary(language: Language, result: Result) -> Summary:
    answer = judge(result, language.roles)
    return Summary(answer.sentence, answer.kind)
