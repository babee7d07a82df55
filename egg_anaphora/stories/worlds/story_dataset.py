"""The stories that a pair of agents tell, be they made up or a table's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...language import Annotations
from ...roles import Roles
from .chains import BIASES, OBJECT, SUBJECT, Chains
from .memory import Cast, Memory, Rounds, blur, cards_of, forget, rounds_of, rule_out

_COLUMNS = [*(one.name for one in fields(Chains)), "name"]
# The meaning of a mention is its place in the chains, which is known, and the name to be told.
MENTION = Roles({column: column for column in _COLUMNS}, {}, n_known=len(_COLUMNS) - 1)


def meanings_of(chains: Chains, names: np.ndarray) -> np.ndarray:
    return np.column_stack([*vars(chains).values(), names])


@dataclass(frozen=True, eq=False, kw_only=True)
class Storybook(Dataset):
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
    annotations: Annotations = field(default_factory=dict)  # of a corpus

    @property
    def chains(self) -> Chains:
        return Chains(*self.meanings.T[:-1])

    @cached_property
    def rounds(self) -> Rounds:
        """A round for each row, with nothing forgotten."""
        return rounds_of(self.chains, self.meanings[:, -1], self.new_memory)

    @cached_property
    def tested_rounds(self) -> Rounds:
        """With lapses that are the same in every test, and for every pair of agents."""
        return self.with_lapses(self.rounds, np.random.default_rng(0))

    def new_memory(self) -> Memory:
        return Memory(self.memory, self.role_blind)

    def with_lapses(self, rounds: Rounds, rng: np.random.Generator) -> Rounds:
        """Forgetting, blur and the cue change the receiver's cards. The sender can't see how."""
        cards = blur(forget(rounds.receiver_input, self.forgetting, rng), self.blur, rng)
        return rounds._replace(receiver_input=rule_out(cards, rounds.labels, self.cue, rng))

    @cached_property
    def draws(self) -> np.ndarray:
        """For each row a number from 0 to 1, which picks the sender's way in every test."""
        return np.random.default_rng(1).random(len(self.meanings))

    def cards_after(self, story: str) -> np.ndarray:
        """The cards (memory, 6) after a story such as "Ada greets Omar. Vera sees".

        If its last clause is unfinished, that clause's object comes next, and else a new subject.
        """
        *finished, last = (clause.split() for clause in re.split(r"[.!?;]", story))
        clauses, memory = [*filter(None, [*finished, last])], self.new_memory()
        for number, words in enumerate(clauses):
            if len(words) not in (2, 3):
                raise InputError(
                    f"{' '.join(words)[:60]!r} is no clause; write a name, a verb and perhaps "
                    "another name, with a full stop between clauses"
                )
            bias = _place(words[1], self.verbs, "verb") % len(BIASES)
            for role, name in zip((SUBJECT, OBJECT), words[::2], strict=False):
                memory.note(self.number_of(name), number, role, bias)
        clause, role = (len(clauses) - 1, OBJECT) if len(last) == 2 else (len(clauses), SUBJECT)
        return cards_of(np.array([memory.recall()]), np.array([clause]), np.array([role]))[0]

    def number_of(self, name: str) -> int:
        return 1 + _place(name, self.words[1:], "name")


def _place(word: str, known: Sequence[str], kind: str) -> int:
    if word in known:
        return known.index(word)
    folded = [one.casefold() for one in known]
    if word.casefold() not in folded:
        raise InputError(f"{word[:40]!r} is no {kind} of this run; use one of {', '.join(known)}")
    return folded.index(word.casefold())
