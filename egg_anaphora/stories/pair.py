"""The batches of agents that tell stories, and the table of what they say."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ..data import Batch
from ..engine.agents import expected_length
from ..runs.training.pair import EVALUATION_BATCH, Pair
from .measures.narration import Narration
from .worlds.cards import Rounds
from .worlds.story_dataset import Storybook


class StoryPair(Pair):
    dataset: Storybook

    @property
    def narration(self) -> Narration:
        pair = self.speak, self._guesses, self._chances
        return Narration(self.dataset, *pair, self.plan.symbols, self._lengths)

    def inputs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rounds = self.dataset.tested_rounds.take(rows)
        return rounds.sender_input, rounds.receiver_input

    def encode(self, meanings: np.ndarray) -> Tensor:
        return torch.tensor(meanings, dtype=torch.long)

    def batch(self, rows: np.ndarray) -> Batch:
        return _batch(self.dataset.tested_rounds.take(rows))

    def training_batch(self, rows: np.ndarray, samples: int) -> Batch:
        """Names are dealt afresh, so that a name says nothing about a story. All samples of a
        mention give the receiver the same cards, since they are each other's baseline.
        """
        book = self.dataset
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # which each epoch seeds
        rounds = book.rounds.take(rows[::samples]).renamed(book.cast.shuffled(rng))
        return _batch(book.with_lapses(rounds, rng).take(np.arange(len(rows)) // samples))

    def observe(self, validation: Any = None) -> tuple[pd.DataFrame, dict[str, Any]]:
        every = np.arange(len(self.dataset.meanings))
        rows = every if validation is None else self.dataset.rows("validation")
        mentions = self.narration.mentions(rows)
        return mentions, dict(mentions=mentions, narration=self.narration)

    def _guesses(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return self.listen(signals, cards)[:, 0]

    def _chances(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return torch.cat([*self.logits(signals, cards)])[:, 0].softmax(dim=1).cpu().numpy()

    @torch.no_grad()
    def _lengths(self, cards: np.ndarray) -> np.ndarray:
        parts = self.encode(cards).to(self.device).split(EVALUATION_BATCH)
        lengths = [expected_length(self.agents["sender"].eval(), part) for part in parts]
        return torch.cat(lengths).cpu().numpy()


def _batch(rounds: Rounds) -> Batch:
    return tuple(torch.from_numpy(part).long() for part in rounds)
