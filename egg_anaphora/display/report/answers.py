"""A condition's answer to "is there a true anaphor?", which is that of a typical seed."""

from collections import Counter

from ...runs.answer import KINDS
from .conditions import Condition
from .finished_runs import FinishedRun


def answers(conditions: list[Condition]) -> dict[Condition, str]:
    """Each condition's finding, the strongest first."""
    strongest = sorted(conditions, key=lambda c: KINDS.index(typical_run(c).answer.kind))
    return {c: _finding(c, typical_run(c)) for c in strongest}


def typical_run(condition: Condition) -> FinishedRun:
    """The lowest seed with the commonest kind of answer; of equally common kinds, the weakest."""
    counts = Counter(run.answer.kind for run in condition.runs)
    kind = max(reversed(KINDS), key=counts.__getitem__)
    return next(run for run in condition.runs if run.answer.kind == kind)


def _finding(c: Condition, run: FinishedRun) -> str:
    if len(c.runs) == 1:
        return f"{run.answer.sentence} That is the one seed of {c.quoted}."
    n_alike = sum(other.answer.kind == run.answer.kind for other in c.runs)
    text = f"{run.answer.sentence} That is seed {run.seed.text} of {c.quoted}."
    if not run.answer.is_true:
        text += f" The verdict is of this kind in {c.share(n_alike)}."
    if n_true := sum(other.answer.is_true for other in c.runs):
        text += f" There is a true anaphor in {c.share(n_true)}."
    return text
