"""The classic experiments on reference: short stories that differ in one thing.

After each story the same referent comes as the next subject. Production asks how the speaker
refers to it. Interpretation asks whom the listener understands by a given pronoun.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...display.tables import Table
from ...roles import EOS
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.chains import NO_BIAS, TO_OBJECT, TO_SUBJECT, chains_of
from ..worlds.memory import Cast, Rounds, rounds_of
from .mentions import REDUCED
from .narration import SILENCE, Narration

if TYPE_CHECKING:
    import pandas as pd

N_ITEMS = 200  # castings of each story
# Each name stands for a part. The referent is Ada; Vera is of her class, and the men of another.
PARTS = {"Ada": 0, "Vera": 0, "Omar": 1, "Ivan": 1, "Hugo": 1}
VERBS = {"greets": NO_BIAS, "amazes": TO_SUBJECT, "admires": TO_OBJECT}
_FILLER = "Ivan greets Hugo. "
EXPERIMENTS = {
    "distance": {
        f"{n} back": f"{_FILLER * (5 - n)}Ada greets Vera. {_FILLER * (n - 1)}"
        for n in (1, 2, 3, 5)
    },
    "antecedent_role": {
        "subject": f"{_FILLER}Ada greets Vera.",
        "object": f"{_FILLER}Vera greets Ada.",
    },
    "rival_of_subject": {
        "other class": f"{_FILLER}Ada greets Omar.",
        "same class": f"{_FILLER}Ada greets Vera.",
    },
    "rival_of_object": {
        "other class": f"{_FILLER}Omar greets Ada.",
        "same class": f"{_FILLER}Vera greets Ada.",
    },
    "verb_and_subject": {
        "favours it": f"{_FILLER}Ada amazes Vera.",
        "no bias": f"{_FILLER}Ada greets Vera.",
        "favours rival": f"{_FILLER}Ada admires Vera.",
    },
    "verb_and_object": {
        "favours it": f"{_FILLER}Vera admires Ada.",
        "no bias": f"{_FILLER}Vera greets Ada.",
        "favours rival": f"{_FILLER}Vera amazes Ada.",
    },
}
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
    "as subject. Production is the speaker's chance of a pronoun or a zero for it. Interpretation "
    "is the listener's probability for it on hearing the commonest such form of its class. "
    "Expectation is the same on hearing nothing, which is no neutral prompt where there is a zero. "
    "The referent takes each class in turn, and there is no blur, cue or forgetting."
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

    experiments: dict[str, dict[str, StoryOutcomes]]  # as in EXPERIMENTS

    def tables(self) -> list[Table]:
        rows = [
            {"Experiment": "" if place else TITLES[name], "Story": condition}
            | {outcome.title(): getattr(scores, outcome) for outcome in OUTCOMES}
            for name, conditions in self.experiments.items()
            for place, (condition, scores) in enumerate(conditions.items())
        ]
        return [Table("Matched stories", rows, _CAPTION, ".0%")]


@measure("experiments", logged=False)
def experiments(narration: Narration, mentions: "pd.DataFrame") -> MatchedStories:
    cast, rng = narration.book.cast, np.random.default_rng(0)
    names = _castings(cast, rng)
    heard = _commonest_pronouns(narration, mentions)
    found = {}
    for experiment, conditions in EXPERIMENTS.items():
        lacks_classes = "other class" in conditions and len(cast.pools) == 1
        lacks_biases = "no bias" in conditions and not narration.book.chains.bias.any()
        if not (lacks_classes or lacks_biases):
            found[experiment] = {
                condition: _outcomes(narration, _last_rounds(story, names, narration), heard)
                for condition, story in conditions.items()
            }
    return MatchedStories(found)


def _castings(cast: Cast, rng: np.random.Generator) -> np.ndarray:
    """Different names (items, parts). The referent takes each class in turn."""
    names = []
    for item in range(N_ITEMS):
        pools = [cast.pools[(item + shift) % len(cast.pools)] for shift in PARTS.values()]
        names.append(cast.shuffled(rng)[[pool[part] for part, pool in enumerate(pools)]])
    return np.array(names)


def _last_rounds(story: str, castings: np.ndarray, narration: Narration) -> Rounds:
    """For each casting, the round in which the referent comes after this story."""
    words = [*story.replace(".", "").split(), "Ada", "greets"]
    names = castings[:, [list(PARTS).index(word) for word in words if word in PARTS]]
    biases = np.tile([VERBS[word] for word in words if word in VERBS], (len(names), 1))
    chains = chains_of(names, narration.book.cast.classes[names], biases)
    rounds = rounds_of(chains, names.ravel(), narration.book.new_memory)
    return rounds.take(np.array([text[-1] for text in chains.texts()]))


def _commonest_pronouns(narration: Narration, mentions: "pd.DataFrame") -> dict[int, list[int]]:
    """For each class that has any, the pronoun or the zero that its subjects get most."""
    subjects = mentions[mentions["form"].isin(REDUCED) & (mentions["role"] == "subject")]
    signals = subjects["signal"].replace(SILENCE, "")
    return {
        number: [narration.symbols.index(symbol) for symbol in own.mode()[0].split()]
        for number, own in signals.groupby(subjects["class"])
    }


def _outcomes(narration: Narration, rounds: Rounds, heard: dict[int, list[int]]) -> StoryOutcomes:
    def belief(signal: list[int]) -> np.ndarray:
        chances = narration.chances(np.tile([*signal, EOS], (N_ITEMS, 1)), rounds.receiver_input)
        return np.take_along_axis(chances, rounds.labels, axis=1)

    options = narration.options(rounds)
    classes = narration.book.cast.classes[rounds.labels[:, 0]]
    beliefs = [belief(signal)[classes == one] for one, signal in heard.items()]
    return StoryOutcomes(
        production=float(options.chance_of(*REDUCED).mean()),
        interpretation=float(np.concatenate(beliefs).mean()) if beliefs else None,
        expectation=float(belief([]).mean()),
        length=float((options.chances * (options.signals != EOS).sum(axis=2)).sum(0).mean()),
    )
