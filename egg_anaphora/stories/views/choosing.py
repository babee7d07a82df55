"""What the speaker might say for each mention, and what the listener would make of it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from ...engine.agents import symbol_logits
from ...roles import EOS
from ...sentences.measures.wording import spelt
from ..measures.mentions import FORMS
from ..run import StoryRun
from ..worlds.cards import Rounds, blanked

LEAST_CHANCE = 0.005  # of a signal that is looked at

Signal = tuple[int, ...]


class Option(NamedTuple):
    signal: str
    chance: float  # that the speaker says it
    form: str  # one of FORMS
    heard: str  # whom the listener understands
    sureness: float  # its probability for them
    stand_in: str  # who takes the referent's place in the swap test
    swapped: str  # whom the listener understands then
    forgotten: str  # or if it has forgotten the referent


class Choice(NamedTuple):
    said: Option  # as in every test, the likeliest symbol at each step
    options: list[Option]  # the likeliest first
    in_memory: bool

    @property
    def shares(self) -> dict[str, float]:
        """The chance of each form. Signals below LEAST_CHANCE make up the rest."""
        return {form: sum(o.chance for o in self.options if o.form == form) for form in FORMS}


def choices(run: StoryRun, rounds: Rounds) -> list[Choice]:
    """All signals of all rounds are heard in one batch."""
    pair, names = run.narration, np.array(run.words)
    said = [tuple(row[row != EOS].tolist()) for row in pair.speak(rounds.sender_input)]
    assert run.sender  # stories are never taught to a listener alone
    likely = _likely_signals(run.sender, rounds.sender_input)
    chances = dict.fromkeys(enumerate(said), 0.0) | likely
    each = rounds.take(np.array([owner for owner, _ in chances]))
    signals = np.array([[*s, *[EOS] * (1 + run.plan.max_len - len(s))] for _, s in chances])

    beliefs = pair.chances(signals, each.receiver_input)
    stand_ins = pair.book.cast.stand_ins(each, np.random.default_rng(0))
    columns = (
        pair.forms(signals, each, np.random.default_rng(0)),  # which draws those same stand-ins
        names[beliefs.argmax(axis=1)],
        beliefs.max(axis=1),
        names[stand_ins],
        names[pair.listen(signals, each.recast(stand_ins).receiver_input)],
        names[pair.listen(signals, blanked(each.receiver_input, each.own_card))],
    )
    options: list[list[Option]] = [[] for _ in said]  # the first of each is what was said
    outcomes = zip(*(column.tolist() for column in columns), strict=True)
    for ((owner, signal), chance), outcome in zip(chances.items(), outcomes, strict=True):
        options[owner].append(Option(spelt(pair.symbols[n] for n in signal), chance, *outcome))
    return [
        Choice(own[0], sorted(own, key=lambda one: -one.chance), bool(in_memory))
        for own, in_memory in zip(options, rounds.in_memory, strict=True)
    ]


@torch.no_grad()
def _likely_signals(sender: nn.Module, cards: np.ndarray) -> dict[tuple[int, Signal], float]:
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
