"""When receivers became perfect, and how ambiguous each language was at that point."""

from collections import defaultdict

from .collect import FinishedRun, Remark
from .conditions import Condition, families

FIGURE_4 = "figure4_ambiguity"


def epochs_needed(condition: Condition) -> list[float]:
    """A run that never reached 100% needed at least one epoch more than it had."""
    return [
        run.numbers.get("epochs_to_perfect", len(run.series("test_accuracy")) + 1)
        for run in condition.runs
    ]


def n_perfect(condition: Condition) -> int:
    return sum("epochs_to_perfect" in run.numbers for run in condition.runs)


def add_figure_4(conditions: list[Condition]) -> list[Remark]:
    """Add figure4_epoch and figure4_ambiguity/GROUP/ROLE to each run's numbers.

    The epoch is the first at which all the languages are perfect with that run's seed, or the
    last if there is none.
    """
    remarks = []
    for family in families(conditions, "language"):
        by_seed: dict[int, list[FinishedRun]] = defaultdict(list)
        for condition in family:
            for run in condition.runs:
                by_seed[run.seed].append(run)
        for runs in by_seed.values():
            worst = list(map(min, zip(*(r.series("test_accuracy") for r in runs), strict=False)))
            index = worst.index(1) if 1 in worst else len(worst) - 1
            source = f"ambiguity_by_epoch/{index}/"
            for run in runs:
                run.numbers["figure4_epoch"] = index + 1
                for key in [key for key in run.numbers if key.startswith(source)]:
                    run.numbers[f"{FIGURE_4}/{key.removeprefix(source)}"] = run.numbers[key]
                if "epochs_to_perfect" not in run.numbers:
                    text = "it never reached 100% on the test split"
                elif 1 not in worst:
                    text = "the languages of its seed were never all perfect at once"
                else:
                    continue
                text += f", so Figure 4 takes its last epoch, {index + 1}"
                remarks.append(Remark(run.name, "warning", text))
    return remarks
