"""The batches of agents that tell stories, and the table of what they say."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ..data import Batch
from ..engine.agents import score
from ..engine.summed import SummedEndingGame
from ..runs.plan import Plan
from ..runs.training.pair import Pair, chunks
from .measures.mentions import REDUCED
from .measures.narration import Narration
from .subject import SUBJECT
from .two_ways import Gate, TwoWayGame, both_ways
from .worlds.memory import Rounds
from .worlds.story_dataset import StoryDataset


class StoryPair(Pair):
    dataset: StoryDataset

    def __init__(self, plan: Plan, agents: dict[str, nn.Module]) -> None:
        super().__init__(plan, agents)
        self.gate = None
        if not plan.settings.values()["one_way"]:  # as part of the sender, it is trained and saved
            self.gate = agents["sender"].gate = Gate(self.dataset.cast, plan.settings.hidden_size)

    def training_batch(self, rows: np.ndarray, samples: int) -> Batch:
        """Names are dealt afresh, so that a name says nothing about a story. All samples of a
        mention give the receiver the same cards, since they are each other's baseline.
        """
        dataset = self.dataset
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # which each epoch seeds
        rounds = dataset.rounds.take(rows[::samples]).renamed(dataset.cast.shuffled(rng))
        return _batch(dataset.as_received(rounds, rng).take(np.arange(len(rows)) // samples))

    def batch(self, rows: np.ndarray) -> Batch:
        return _batch(self.dataset.tested_rounds.take(rows))

    def inputs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rounds = self.dataset.tested_rounds.take(rows)
        return rounds.sender_input, rounds.receiver_input

    def encode(self, meanings: np.ndarray) -> Tensor:
        return torch.tensor(meanings, dtype=torch.long)

    def summed_game(self) -> Callable[..., SummedEndingGame]:
        """A gate that begins with a language has no need to cool."""
        if not self.gate:
            return SummedEndingGame
        values = self.plan.settings.values()
        steps = 0 if values["start_from"] else values["n_epochs"] * self.plan.n_batches // 2
        return partial(TwoWayGame, temperature=values["choice_temperature"], cooling_steps=steps)

    def log_likelihood(self, sender_input: Tensor, signals: Tensor) -> Tensor:
        if not self.gate:
            return super().log_likelihood(sender_input, signals)
        by_way = [score(self.agents["sender"], way, signals) for way in both_ways(sender_input)]
        return (torch.stack(by_way) + self.gate(sender_input)).logsumexp(dim=0)

    @torch.no_grad()
    def ways(self, meanings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.gate:
            return super().ways(meanings)
        logs = [self.gate(self.encode(part).to(self.device)) for part in chunks(meanings)]
        chances = torch.cat(logs, dim=1).double().softmax(dim=0)
        return both_ways(torch.tensor(meanings)).numpy(), chances.cpu().numpy()

    def speak(self, meanings: np.ndarray) -> np.ndarray:
        return self.narration.speak(meanings)

    def say_rows(self, rows: np.ndarray) -> np.ndarray:
        return self.narration.speak(self.inputs(rows)[0], self.dataset.draws[rows])

    @property
    def narration(self) -> Narration:
        sender, receiver = (self.ways, super().speak), (self._guesses, self._chances)
        return Narration(self.dataset, *sender, *receiver, self.plan.symbols)

    def observe(self, validation: Any = None) -> tuple[pd.DataFrame, dict[str, Any]]:
        every = np.arange(len(self.dataset.meanings))
        rows = every if validation is None else self.dataset.rows("validation")
        mentions = self.narration.mentions(rows)
        return mentions, SUBJECT.measure_arguments(mentions) | {"narration": self.narration}

    def shared_pronouns(self, pairs: Sequence["StoryPair"], rows: np.ndarray) -> float | None:
        """Each mention counts by the chance that both senders reduce it."""
        options = [pair.narration.options(self.dataset.rounds.take(rows)) for pair in pairs]
        both = same = 0.0
        for one, other in itertools.combinations(options, 2):
            chances = one.chances_of(*REDUCED)[:, None] * other.chances_of(*REDUCED)
            both += chances.sum()
            same += chances[(one.signals[:, None] == other.signals).all(axis=3)].sum()
        return float(same / both) if both else None

    def _guesses(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return self.listen(signals, cards)[:, 0]

    def _chances(self, signals: np.ndarray, cards: np.ndarray) -> np.ndarray:
        return torch.cat([*self.logits(signals, cards)])[:, 0].softmax(dim=1).cpu().numpy()


def _batch(rounds: Rounds) -> Batch:
    return tuple(torch.from_numpy(part).long() for part in rounds)
