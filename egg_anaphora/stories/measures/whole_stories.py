"""Whole stories, in which the receiver keeps its own cards, so that one mistake can breed more."""

from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.memory import cards_of
from .narration import Narration


@dataclass(frozen=True)
class WholeStories(MeasureResult):
    key, place = "whole_stories", 23

    understood: float  # the share of mentions
    flawless: float  # the share of stories with every mention understood
    n: int  # stories

    def tables(self) -> list[Table]:
        row = {"Mentions understood": self.understood, "Stories wholly right": self.flawless}
        caption = "The receiver writes its cards from its own guesses; they blur as in training."
        return [Table("Whole stories", [row | {"Stories": self.n}], caption, ".1%")]


@measure("whole_stories", logged=False)
def whole_stories(narration: Narration, held_out: str = "test") -> WholeStories:
    dataset, rng = narration.dataset, np.random.default_rng(0)
    rows = dataset.rows(held_out)
    chains, rounds = dataset.chains.take(rows), dataset.rounds.take(rows)
    signals, texts = narration.speak(rounds.sender_input, dataset.draws[rows]), chains.texts()
    memories, guesses = [dataset.new_memory() for _ in texts], np.zeros(len(rows), dtype=int)
    for place in range(max(map(len, texts))):  # the stories go on side by side
        going = [number for number, text in enumerate(texts) if place < len(text)]
        now = np.array([texts[number][place] for number in going])
        notes = np.array([memories[number].recall() for number in going])
        cards = cards_of(notes, chains.clause[now], chains.role[now])
        heard = dataset.as_received(rounds.take(now)._replace(receiver_input=cards), rng)
        guesses[now] = narration.listen(signals[now], heard.receiver_input)
        for number, row in zip(going, now, strict=True):
            clause, role, bias = chains.clause[row], chains.role[row], chains.bias[row]
            memories[number].note(guesses[row], clause, role, bias)
    right = guesses == rounds.labels[:, 0]
    flawless = np.mean([right[text].all() for text in texts])
    return WholeStories(float(right.mean()), float(flawless), len(texts))
