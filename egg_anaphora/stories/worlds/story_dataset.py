"""The stories that a pair of agents tell, be they made up or a table's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from ...dataset import Dataset
from ...language import Annotations
from ...roles import Roles
from .chains import Chains
from .memory import Cast, Memory, Rounds, blur, forget, rounds_of, rule_out

_COLUMNS = [*(one.name for one in fields(Chains)), "name"]
# The meaning of a mention is its place in the chains, which is known, and the name to be told.
MENTION = Roles({column: column for column in _COLUMNS}, {}, n_known=len(_COLUMNS) - 1)


def meanings_of(chains: Chains, names: np.ndarray) -> np.ndarray:
    return np.column_stack([*vars(chains).values(), names])


@dataclass(frozen=True, eq=False, kw_only=True)
class StoryDataset(Dataset):
    """A dataset whose rows are mentions, with the roles of MENTION. Whole texts share a split.

    Its names hold in tests and in mentions.csv. Training deals them afresh in every batch.
    """

    input_kind = "cards"

    cast: Cast
    verbs: Sequence[str]  # which take the biases in turn
    memory: int  # cards
    role_blind: bool
    forgetting: float
    blur: float
    cue: float
    annotations: Annotations = field(default_factory=dict)  # a corpus's, or just class_name

    @property
    def has_people(self) -> bool:
        """Whether it is a corpus, with the form that a person used for each mention."""
        return "human_form" in self.annotations

    @property
    def chains(self) -> Chains:
        return Chains(*self.meanings.T[:-1])

    @cached_property
    def class_names(self) -> list[str]:
        """A table's own, or the genders of the built-in names, or else the numbers."""
        names = {}
        if self.annotations:
            classes = self.chains.noun_class.tolist()
            names = dict(zip(classes, self.annotations["class_name"], strict=True))
        elif self.words[1:3] == ("Mary", "John") and len(self.cast.pools) == 2:
            names = {self.cast.classes[1]: "female", self.cast.classes[2]: "male"}
        return [str(names.get(number) or number) for number in range(len(self.cast.pools))]

    @cached_property
    def rounds(self) -> Rounds:
        """A round for each row, with nothing forgotten."""
        return self.rounds_of(np.arange(len(self.meanings)))

    def rounds_of(self, rows: np.ndarray) -> Rounds:
        """Those of some whole texts."""
        return rounds_of(self.chains.take(rows), self.meanings[rows, -1], self.new_memory)

    @cached_property
    def tested_rounds(self) -> Rounds:
        """As received, in the same way in every test and for every pair of agents."""
        return self.as_received(self.rounds, np.random.default_rng(0))

    def new_memory(self) -> Memory:
        return Memory(self.memory, self.role_blind)

    def as_received(self, rounds: Rounds, rng: np.random.Generator) -> Rounds:
        """Forgetting, blur and the cue change the receiver's cards. The sender can't see how."""
        cards = blur(forget(rounds.receiver_input, self.forgetting, rng), self.blur, rng)
        return rounds._replace(receiver_input=rule_out(cards, rounds.labels, self.cue, rng))

    @cached_property
    def draws(self) -> np.ndarray:
        """For each row a number from 0 to 1, which picks the sender's way in every test."""
        return np.random.default_rng(1).random(len(self.meanings))
