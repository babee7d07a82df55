"""The classic experiments on reference: short stories that differ in one thing.

They are a table of items, run as a user's own are. Production asks how the sender refers to the
referent that comes next. Interpretation asks whom the receiver understands by a given pronoun.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...display.tables import Table
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..readers.items import class_numbers, item_rounds, read_items, read_words
from ..worlds.memory import Rounds
from .item_responses import respond
from .mentions import SPEECH_PARTICIPANT, mean_of
from .narration import Narration

ITEMS = Path(__file__).parents[1] / "matched_items.csv"
WORDS = ITEMS.with_name("matched_words.csv")
N_CASTINGS = 200  # of each story
TITLES = {
    "distance": "Distance",
    "antecedent_role": "Former role",
    "rival_of_subject": "Subject's rival",
    "rival_of_object": "Object's rival",
    "verb_and_subject": "Subject's verb",
    "verb_and_object": "Object's verb",
}
OUTCOMES = "production", "interpretation", "expectation"
_CAPTION = (
    "Short stories that differ in one thing, after which their last subject or object comes again, "
    "as subject. Production is the sender's chance of a pronoun or a zero for it. Interpretation "
    "is the receiver's probability for it on hearing its class's commonest pronoun, or else zero. "
    "Expectation is the same on hearing nothing, which is no neutral prompt where there is a zero. "
    "The referent takes each class of third persons in turn. There is no blur, cue or forgetting."
)


@dataclass(frozen=True)
class StoryOutcomes:
    production: float
    interpretation: float | None
    expectation: float
    length: float


@dataclass(frozen=True)
class MatchedStories(MeasureResult):
    place = 24

    experiments: dict[str, dict[str, StoryOutcomes]]  # by experiment and condition

    def tables(self) -> list[Table]:
        rows = [
            {"Experiment": "" if place else TITLES[name], "Story": condition}
            | {outcome.title(): getattr(scores, outcome) for outcome in OUTCOMES}
            for name, conditions in self.experiments.items()
            for place, (condition, scores) in enumerate(conditions.items())
        ]
        return [Table("Matched stories", rows, _CAPTION, ".0%")]


def matched_conditions() -> dict[str, dict[str, int]]:
    """Each experiment's conditions, with their rows in the table of items."""
    items, found = read_items(ITEMS), dict[str, dict[str, int]]()
    for row, condition in enumerate(items.column("condition")):
        found.setdefault(items.column("experiment")[row], {})[condition] = row
    return found


@measure("experiments", logged=False)
def experiments(narration: Narration) -> MatchedStories:
    dataset, rng = narration.dataset, np.random.default_rng(0)
    items, words = read_items(ITEMS), read_words(WORDS)
    excluded = class_numbers(dataset).get(SPEECH_PARTICIPANT)  # I and you are never named
    classes = [number for number in range(len(dataset.cast.pools)) if number != excluded] or [0]
    by_class = [
        item_rounds(items, words, dataset, dict(female=own, male=other))
        for own, other in zip(classes, np.roll(classes, -1), strict=True)
    ]
    castings = [
        by_class[n % len(classes)].renamed(dataset.cast.shuffled(rng)) for n in range(N_CASTINGS)
    ]
    table = respond(narration, Rounds(*map(np.concatenate, zip(*castings, strict=True))), rng)

    def outcomes(row: int) -> StoryOutcomes:
        own = table[row :: len(items.rows)]
        return StoryOutcomes(
            production=float((own["p_pronoun"] + own["p_zero"]).mean()),
            interpretation=mean_of(own["interpretation"]),
            expectation=float(own["expectation"].mean()),
            length=float(own["length"].mean()),
        )

    found = {}
    for experiment, rows in matched_conditions().items():
        lacks_classes = "other class" in rows and len(classes) == 1
        lacks_biases = "no bias" in rows and not dataset.chains.bias.any()
        if not (lacks_classes or lacks_biases):
            found[experiment] = {condition: outcomes(row) for condition, row in rows.items()}
    return MatchedStories(found)
