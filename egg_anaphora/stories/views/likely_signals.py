"""What the sender might say for each mention, and what the receiver would make of it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from ...display.wording import spelt
from ...engine.agents import symbol_logits
from ...roles import EOS
from ..measures.mentions import FORMS
from ..run import StoryRun
from ..worlds.cards import Rounds, blanked

LEAST_CHANCE = 0.005  # of a signal that is looked at

Signal = tuple[int, ...]


class LikelySignal(NamedTuple):
    signal: str
    chance: float  # that the sender says it
    form: str  # one of FORMS
    heard: str  # whom the receiver understands
    confidence: float  # its probability for them
    if_forgotten: str  # whom it understands if it has forgotten the referent


class MentionSignals(NamedTuple):
    said: LikelySignal  # as in every test, the likeliest symbol at each step
    likely: list[LikelySignal]  # the likeliest first
    in_memory: bool

    @property
    def shares(self) -> dict[str, float]:
        """The chance of each form. Signals below LEAST_CHANCE make up the rest."""
        return {form: sum(s.chance for s in self.likely if s.form == form) for form in FORMS}


def likely_signals(run: StoryRun, rounds: Rounds) -> list[MentionSignals]:
    """The receiver hears all signals of all rounds in one batch."""
    pair, names = run.narration, np.array(run.words)
    said = [tuple(row[row != EOS].tolist()) for row in pair.speak(rounds.sender_input)]
    assert run.sender  # stories are never taught to a receiver alone
    chances = dict.fromkeys(enumerate(said), 0.0) | _enumerate(run.sender, rounds.sender_input)
    each = rounds.take(np.array([owner for owner, _ in chances]))
    signals = np.array([[*s, *[EOS] * (1 + run.plan.max_len - len(s))] for _, s in chances])

    beliefs = pair.chances(signals, each.receiver_input)
    columns = (
        pair.forms(signals, each, np.random.default_rng(0)),
        names[beliefs.argmax(axis=1)],
        beliefs.max(axis=1),
        names[pair.listen(signals, blanked(each.receiver_input, each.own_card))],
    )
    found: list[list[LikelySignal]] = [[] for _ in said]  # the first of each is what was said
    outcomes = zip(*(column.tolist() for column in columns), strict=True)
    for ((owner, signal), chance), outcome in zip(chances.items(), outcomes, strict=True):
        text = spelt(pair.symbols[symbol] for symbol in signal)
        found[owner].append(LikelySignal(text, chance, *outcome))
    return [
        MentionSignals(own[0], sorted(own, key=lambda one: -one.chance), bool(in_memory))
        for own, in_memory in zip(found, rounds.in_memory, strict=True)
    ]


@torch.no_grad()
def _enumerate(sender: nn.Module, cards: np.ndarray) -> dict[tuple[int, Signal], float]:
    """The exact probability of every signal that reaches LEAST_CHANCE, by round and signal."""
    shown, found = torch.tensor(cards, dtype=torch.long), {}
    owners, chances = torch.arange(len(cards)), torch.ones(len(cards))
    said = shown.new_zeros(len(cards), 0)
    while len(owners):
        if said.shape[1] == sender.max_len:
            onward = chances[:, None]  # only EOS is left
        else:
            onward = chances[:, None] * symbol_logits(sender, shown[owners], said)[:, -1].softmax(1)
        rows, symbols = torch.nonzero(onward >= LEAST_CHANCE, as_tuple=True)
        for row in rows[symbols == EOS].tolist():
            found[int(owners[row]), tuple(said[row].tolist())] = float(onward[row, EOS])
        rows, symbols = rows[symbols != EOS], symbols[symbols != EOS]
        owners, chances = owners[rows], onward[rows, symbols]
        said = torch.column_stack([said[rows], symbols])
    return found
