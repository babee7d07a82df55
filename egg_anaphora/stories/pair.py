"""`play` and `learn` in a world whose rounds are mentions, and whose table is mentions.csv."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ..data import Batch
from ..engine.agents import expected_length
from ..files import csv_text, write_atomically
from ..registry import Result
from ..runs.measuring import measure_run, measure_validation, with_reasons
from ..runs.training.communication import Communication
from ..runs.training.experiment import EVALUATION_BATCH, Experiment
from ..runs.training.lesson import Learning
from ..runs.training.showcase import story_lines
from .measures.narration import Narration
from .worlds.cards import Rounds
from .worlds.story_dataset import Storybook

if TYPE_CHECKING:
    import pandas as pd


class Storytelling(Experiment):
    dataset: Storybook

    @property
    def narration(self) -> Narration:
        pair = self.speak, self._guesses, self._chances
        return Narration(self.dataset, *pair, self.plan.symbols, self._lengths)

    def batch_of(self, rows: np.ndarray) -> Batch:
        return _batch(self.dataset.tested_rounds.take(rows))

    def shown(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rounds = self.dataset.tested_rounds.take(rows)
        return rounds.sender_input, rounds.receiver_input

    def codes(self, meanings: np.ndarray) -> Tensor:
        return torch.tensor(meanings, dtype=torch.long)

    def validate(self, logs: Any) -> tuple[Result, list[str]]:
        mentions = self.narration.mentions(self.dataset.rows("validation"))
        numbers = measure_validation(mentions=mentions, narration=self.narration)
        return numbers | self.own_numbers(), story_lines(mentions)

    def measure(self) -> tuple[Result, "pd.DataFrame"]:
        mentions = self.narration.mentions(np.arange(len(self.dataset.meanings)))
        result = measure_run(mentions=mentions, narration=self.narration)
        result = with_reasons(result | self.conclude(result))
        result["warnings"] += self.cautions()
        return result, mentions

    def save_table(self, table: "pd.DataFrame") -> None:
        write_atomically(self.plan.folder.mentions_path, csv_text(table))

    def _guesses(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return self.listen(signals, cards)[:, 0]

    def _chances(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return torch.cat([*self.logits(signals, cards)])[:, 0].softmax(dim=1).cpu().numpy()

    @torch.no_grad()
    def _lengths(self, cards: np.ndarray) -> np.ndarray:
        self.game.eval()
        parts = self.codes(cards).to(self.device).split(EVALUATION_BATCH)
        lengths = [expected_length(self.agents["sender"], part) for part in parts]
        return torch.cat(lengths).cpu().numpy()


class StoryCommunication(Storytelling, Communication):
    def training_batch(self, rows: np.ndarray) -> Batch:
        """Names are dealt afresh, so that a name says nothing about a story. A mention's rounds
        share their lapses, since they are each other's baseline.
        """
        book = self.dataset
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # which each epoch seeds
        rounds = book.rounds.take(rows[:: self.samples]).renamed(book.cast.shuffled(rng))
        return _batch(book.with_lapses(rounds, rng).take(np.arange(len(rows)) // self.samples))


class StoryLearning(Learning, Storytelling):
    """The table's names stay with their referents, since its signals spell them."""


def _batch(rounds: Rounds) -> Batch:
    return tuple(torch.from_numpy(part).long() for part in rounds)
