"""The stories that a pair of agents tell, be they made up or a table's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .cards import Cast, Rounds, forget, rounds_of
from .stories import BIASES, Chains


@dataclass(frozen=True, eq=False)
class Storybook:
    """A row is a mention. Whole texts share a split."""

    cast: Cast
    verbs: Sequence[str]  # which take the biases in turn
    chains: Chains
    names: np.ndarray  # (N,) what each referent is called, in tests and in mentions.csv
    splits: np.ndarray  # (N,) names
    memory: int  # cards
    forgetting: float
    new_weight: float = 1.0  # how many times as often training draws a mention without a card

    @cached_property
    def rounds(self) -> Rounds:
        return rounds_of(self.chains, self.names, self.memory)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Of the training rows."""
        weights = np.where(self.rounds.in_memory[self.rows("train")], 1, self.new_weight)
        return weights / weights.sum()

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def bias_of(self, verb: str) -> int:
        return self.verbs.index(verb) % len(BIASES)

    def with_lapses(self, rounds: Rounds, rng: np.random.Generator) -> Rounds:
        """As they are played: the receiver forgets some cards, and the sender can't see which."""
        return rounds._replace(receiver_input=forget(rounds.receiver_input, self.forgetting, rng))
