"""What sender and receiver remember of a story: a card for each referent mentioned lately.

A card is a row of integers, at the places named below. A round shows the sender (1 + memory)
cards: the referent's, and then the others. It shows the receiver (memory) cards, in an order that
says nothing of the referent. Cards are made from any `Chains`, be they made up or a corpus's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .chains import NO_BIAS, OBJECT, OTHER, ROLES, SUBJECT, TO_OBJECT, TO_SUBJECT, Chains

NAME, DISTANCE, LAST_ROLE, TIMES, FAVOUR, COMING_ROLE = range(6)
NOBODY = 0  # the name on a blank card
NEW = 0  # the distance of a referent that has no card
NEUTRAL, FAVOURED, PASSED_OVER = FAVOURS = range(3)  # by the verb of its last mention's clause
# A card tells only which step its distance in clauses, and its count of mentions, have reached.
DISTANCE_STEPS = (0, 1, 2, 3, 5, 9)
TIMES_STEPS = (2, 3, 6)
LAST_CLAUSE = 1 + DISTANCE_STEPS.index(1)
N_VALUES = (1 + len(DISTANCE_STEPS), len(ROLES), 1 + len(TIMES_STEPS), len(FAVOURS), len(ROLES))


class Rounds(NamedTuple):
    """EGG's batch, as integer arrays."""

    sender_input: np.ndarray  # (B, 1 + memory, 6)
    labels: np.ndarray  # (B, 1), the referent's name
    receiver_input: np.ndarray  # (B, memory, 6)

    def take(self, rows: np.ndarray) -> "Rounds":
        return Rounds(*(part[rows] for part in self))

    def renamed(self, names: np.ndarray) -> "Rounds":
        """The same rounds with each name n turned into names[n]."""
        shown, known = self.sender_input.copy(), self.receiver_input.copy()
        shown[..., NAME], known[..., NAME] = names[shown[..., NAME]], names[known[..., NAME]]
        return Rounds(shown, names[self.labels], known)

    def with_referents(self, names: np.ndarray) -> "Rounds":
        """The same rounds with each referent, on its card too, called by one of `names` (B,)."""
        shown, known = self.sender_input.copy(), self.receiver_input.copy()
        shown[:, 0, NAME] = names
        known[..., NAME] = np.where(self.own_card, names[:, None], known[..., NAME])
        return Rounds(shown, names[:, None], known)

    @property
    def own_card(self) -> np.ndarray:
        """Which of the receiver's cards (B, memory) is the referent's, if any is."""
        return self.receiver_input[..., NAME] == self.labels

    @property
    def in_memory(self) -> np.ndarray:
        return self.sender_input[:, 0, DISTANCE] != NEW


@dataclass(frozen=True, eq=False)
class Cast:
    """The names, by number. Number 0 is nobody's."""

    names: Sequence[str]
    classes: np.ndarray  # of each name
    is_trained: np.ndarray  # false for nobody and for the wug names

    @cached_property
    def pools(self) -> list[np.ndarray]:
        """The names of each class that training uses."""
        numbers = range(self.classes.max() + 1)
        return [np.flatnonzero(self.is_trained & (self.classes == number)) for number in numbers]

    @property
    def wugs(self) -> np.ndarray:
        return np.flatnonzero(~self.is_trained)[1:]

    def shuffled(self, rng: np.random.Generator) -> np.ndarray:
        """For each name another of its class, as `Rounds.renamed` takes them."""
        names = np.arange(len(self.names))
        for pool in self.pools:
            names[pool] = rng.permutation(pool)
        return names

    def deal(self, chains: Chains, rng: np.random.Generator) -> np.ndarray:
        """A name for each mention (N,). A referent keeps its name until its class has run out of
        them; a newcomer then takes the one that has gone unused for longest.
        """
        dealt = []
        for rows in chains.texts():
            unused = [rng.permutation(pool)[: len(rows)].tolist() for pool in self.pools]
            held: list[dict[int, int]] = [{} for _ in self.pools]  # by referent, stalest first
            mentions = chains.referent[rows].tolist(), chains.noun_class[rows].tolist()
            for referent, noun_class in zip(*mentions, strict=True):
                names, spare = held[noun_class], unused[noun_class]
                if referent in names:
                    name = names.pop(referent)
                else:
                    name = spare.pop() if spare else names.pop(next(iter(names)))
                names[referent] = name
                dealt.append(name)
        return np.array(dealt)


class Memory:
    """One agent's notes on one story, from which `cards_of` makes cards."""

    def __init__(self, size: int, role_blind: bool = False) -> None:
        self.size, self.role_blind = size, role_blind
        self._notes: dict[int, tuple[int, ...]] = {}  # by name, stalest first

    def note(self, name: int, clause: int, role: int, bias: int) -> None:
        times = self._notes.pop(name)[TIMES] if name in self._notes else 0
        is_favoured = (bias, role) in ((TO_SUBJECT, SUBJECT), (TO_OBJECT, OBJECT))
        favour = NEUTRAL if bias == NO_BIAS else FAVOURED if is_favoured else PASSED_OVER
        self._notes[name] = name, clause, OTHER if self.role_blind else role, times + 1, favour
        if len(self._notes) > self.size:
            del self._notes[next(iter(self._notes))]

    def recall(self) -> list[tuple[int, ...]]:
        blanks = [(NOBODY, 0, 0, 0, 0)] * (self.size - len(self._notes))
        return [*self._notes.values(), *blanks]


def cards_of(notes: np.ndarray, clauses: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """The cards (B, memory, 6) of recalled notes, for mentions in these clauses and roles."""
    cards = np.pad(notes, [(0, 0), (0, 0), (0, 1)])
    distances = clauses[:, None] - notes[..., DISTANCE]
    steps = np.searchsorted(DISTANCE_STEPS, distances, side="right")
    cards[..., DISTANCE] = np.where(notes[..., NAME] == NOBODY, NEW, steps)
    cards[..., TIMES] = np.searchsorted(TIMES_STEPS, notes[..., TIMES], side="right")
    cards[..., COMING_ROLE] = roles[:, None]
    return cards


def blanked(cards: np.ndarray, which: np.ndarray) -> np.ndarray:
    """Cards (B, memory, 6) without some (B, memory). A blank one still tells the coming role."""
    cards = cards.copy()
    cards[which, :COMING_ROLE] = 0
    return cards


def forget(cards: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Lose each card with the chance `rate` for every step of distance beyond the last clause."""
    chances = rate * (cards[..., DISTANCE] - LAST_CLAUSE)
    return blanked(cards, rng.random(chances.shape) < chances)


def blur(cards: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Replace each part of a status, with the chance `rate`, by that of a random card."""
    is_filled = cards[..., NAME] != NOBODY
    filled = cards[is_filled]
    for part in (DISTANCE, LAST_ROLE, TIMES, FAVOUR):
        others = rng.permutation(filled[:, part])
        filled[:, part] = np.where(rng.random(len(filled)) < rate, others, filled[:, part])
    cards = cards.copy()
    cards[is_filled] = filled
    return cards


def rule_out(
    cards: np.ndarray, names: np.ndarray, rate: float, rng: np.random.Generator
) -> np.ndarray:
    """The cue: lose each card with the chance `rate`, unless it is that of the referent (B, 1)."""
    return blanked(cards, (rng.random(cards.shape[:2]) < rate) & (cards[..., NAME] != names))


def rounds_of(chains: Chains, names: np.ndarray, new_memory: Callable[[], Memory]) -> Rounds:
    """A round for each mention, given its name (N,). The receiver has forgotten nothing yet."""
    notes = np.zeros((len(chains), new_memory().size, COMING_ROLE), dtype=np.int32)
    mentions = np.column_stack([names, chains.clause, chains.role, chains.bias])
    for rows in chains.texts():
        memory, recalled = new_memory(), []
        for mention in mentions[rows].tolist():
            recalled.append(memory.recall())
            memory.note(*mention)
        notes[rows] = recalled
    cards = cards_of(notes, chains.clause, chains.role)
    is_own = cards[..., NAME] == names[:, None]
    own = blanked(cards, ~is_own).max(axis=1, keepdims=True)
    own[:, 0, NAME] = names
    return Rounds(np.hstack([own, blanked(cards, is_own)]), names[:, None], cards)
