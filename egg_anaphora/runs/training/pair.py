"""A sender and a receiver with their dataset: their batches, and speaking and listening in bulk."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...data import Batch
from ...engine.agents import hear, say, score
from ...engine.summed import SummedEndingGame
from ...registry import Result
from ..plan import Plan

EVALUATION_BATCH = 1000


class Pair(ABC):
    """Each subject has a subclass. `rows` are places in the dataset, and signals (N, T) are padded
    with EOS. A run of `learn` may have no sender.
    """

    def __init__(self, plan: Plan, agents: dict[str, nn.Module]) -> None:
        self.plan, self.dataset, self.agents = plan, plan.dataset, agents

    @abstractmethod
    def inputs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The meanings that `speak` takes for these rows, and the context that `listen` takes."""

    @abstractmethod
    def encode(self, meanings: np.ndarray) -> Tensor:
        """The sender's input."""

    @abstractmethod
    def batch(self, rows: np.ndarray) -> Batch:
        """EGG's batch, the same every time."""

    def training_batch(self, rows: np.ndarray, samples: int) -> Batch:
        """A batch for `play`, in which each row comes `samples` times in succession."""
        return self.batch(rows)

    @abstractmethod
    def observe(self, validation: Any = None) -> tuple[Any, dict[str, Any]]:
        """The table of all rows, and what measures may ask for. Given the Interaction of a
        validation, the same for its rows.
        """

    def further_tests(self, split: str, table: Any) -> Result:
        """What the world adds to the measures."""
        return {}

    def shared_pronouns(self, pairs: Sequence[Any], rows: np.ndarray) -> float | None:
        """Where two of these pairs would each use a pronoun, how often it is the same one."""
        return None

    def lesson_curves(self) -> Result:
        """What `learn` records after each epoch, besides loss and accuracy."""
        return {}

    def log_likelihood(self, sender_input: Tensor, signals: Tensor) -> Tensor:
        """Of the sender's saying each of these signals (B,). `learn` maximises it."""
        return score(self.agents["sender"], sender_input, signals)

    def summed_game(self) -> Callable[..., SummedEndingGame]:
        """What makes the game of --estimator summed."""
        return SummedEndingGame

    def ways(self, meanings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs (K, N, ...) that the sender chooses among, and their chances (K, N)."""
        return meanings[None], np.ones((1, len(meanings)))

    @property
    def device(self) -> torch.device:
        return next(self.agents["receiver"].parameters()).device

    @torch.no_grad()
    def speak(self, meanings: np.ndarray) -> np.ndarray:
        """The sender's likeliest symbol at each step."""
        sender = self.agents["sender"].eval()
        signals = [say(sender, self.encode(part).to(self.device)) for part in chunks(meanings)]
        return torch.cat(signals).cpu().numpy()

    def say_rows(self, rows: np.ndarray) -> np.ndarray:
        """The signals that these rows have in the run's table."""
        return self.speak(self.inputs(rows)[0])

    @torch.no_grad()
    def logits(self, signals: np.ndarray, context: np.ndarray) -> Iterator[Tensor]:
        """The receiver's logits (B, told roles, words). All at once could fill the memory."""
        receiver = self.agents["receiver"].eval()
        for some, known in zip(chunks(signals), chunks(context), strict=True):
            heard = F.pad(torch.tensor(some, dtype=torch.long, device=self.device), (0, 1))
            clauses = torch.tensor(known, dtype=torch.long, device=self.device)
            logits = hear(receiver, heard, clauses if known.size else None)
            yield logits.view(len(some), -1, len(self.dataset.words))

    def listen(self, signals: np.ndarray, context: np.ndarray) -> np.ndarray:
        """The guesses (N, told roles)."""
        return torch.cat([one.argmax(dim=2) for one in self.logits(signals, context)]).cpu().numpy()

    def accuracy(self, rows: np.ndarray, signals: np.ndarray) -> float:
        """The share of these rows that the receiver gets wholly right from these signals."""
        told = self.dataset.meanings[rows, self.dataset.roles.n_known :]
        return float((self.listen(signals, self.inputs(rows)[1]) == told).all(axis=1).mean())

    def agreement(self, rows: np.ndarray, meanings: np.ndarray, signals: np.ndarray) -> float:
        """The share of these rows that the sender says as a language does, in any of its ways."""

        def utterances(meanings: np.ndarray, signals: np.ndarray) -> list[tuple[int, ...]]:
            pairs = zip(meanings.tolist(), signals.tolist(), strict=True)
            return [(*meaning, *filter(None, signal)) for meaning, signal in pairs]

        known = set(utterances(meanings, signals))
        said = utterances(self.dataset.meanings[rows], self.say_rows(rows))
        return float(np.mean([one in known for one in said]))


def chunks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(0, len(rows), EVALUATION_BATCH)[1:])
