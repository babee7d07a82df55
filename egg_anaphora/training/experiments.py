"""What `launch` needs to know of a game, be it `play`'s or `learn`'s."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..agents.building import hear, say
from ..data import Batch, encode
from ..game_callbacks import PredictiveAmbiguity, Scalars, SignalLength
from ..measures.ambiguity import role_entropies
from ..measures.numbering import row_numbers
from ..world.language import Language
from .planning import Plan

EVALUATION_BATCH = 1000


class Greedy(NamedTuple):
    signals: np.ndarray  # (N, T)
    guesses: np.ndarray  # (N, roles), with the context as it was given
    entropies: np.ndarray  # (N, told roles), of the receiver's choices


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(0, len(rows), EVALUATION_BATCH)[1:])


class Experiment:
    game: Any
    sender: Any  # None if nobody speaks
    receiver: Any
    agents: list[Any]  # what the optimiser takes
    is_tuned: bool
    says_anything = True  # `speak` takes meanings that the world does not hold
    samples = 1  # how many times in a row training plays each meaning
    pieces = 1  # of each training batch

    def __init__(self, plan: Plan) -> None:
        self.plan, self.settings, self.world = plan, plan.settings, plan.world
        self.history: list[dict[str, Any]] = []  # by epoch; kept in checkpoints
        roles = self.world.roles
        self.measures: list[Any] = [SignalLength(roles=roles), PredictiveAmbiguity(roles=roles)]

    @property
    def device(self) -> torch.device:
        return next(self.game.parameters()).device

    def batch_of(self, rows: np.ndarray) -> Batch:
        return encode(self.world.meanings[rows], self.world)

    def in_order(self, rows: np.ndarray) -> Iterator[Batch]:
        return map(self.batch_of, _batches(rows))

    @torch.no_grad()
    def greedy(self, rows: np.ndarray, noisy: bool = False) -> Greedy:
        """Logits are kept for one batch only: all of them would grow with meanings × words."""
        self.game.eval()
        if noisy:
            self.game.channel.train()
        device, parts = self.device, []
        for batch in self.in_order(rows):
            logs = self.game(
                *(part.to(device) if isinstance(part, Tensor) else part for part in batch[:3])
            )[1]
            logits = logs.receiver_output.view(*logs.labels.shape, -1).cpu().numpy()
            parts.append((logs.message.cpu().numpy(), logits.argmax(2), role_entropies(logits)))
        signals, guesses, entropies = map(np.concatenate, zip(*parts, strict=True))
        context = self.world.meanings[rows, : self.world.roles.n_known]
        return Greedy(signals, np.hstack([context, guesses]), entropies)

    def speak(self, meanings: np.ndarray) -> Tensor:
        """The signals (N, T) of any meanings, with EOS."""
        codes = (encode(part, self.world)[0] for part in _batches(meanings))
        return torch.cat([say(self.sender, part.to(self.device)) for part in codes])

    def signals_of(self, rows: np.ndarray) -> Tensor:
        return self.speak(self.world.meanings[rows])

    def listen(self, signals: Tensor, context: np.ndarray) -> np.ndarray:
        """The guesses (N, told roles)."""
        guesses = []
        for some, known in zip(signals.split(EVALUATION_BATCH), _batches(context), strict=True):
            logits = hear(self.receiver, some.to(self.device), torch.tensor(known).to(self.device))
            guesses.append(logits.view(len(some), -1, len(self.world.words)).argmax(dim=2))
        return torch.cat(guesses).cpu().numpy()

    def share_spoken(
        self, meanings: np.ndarray, signals: np.ndarray, language: np.ndarray
    ) -> float:
        """The share of signals that `language`, which has one for each row of the world, gives to
        the same meaning. A meaning may have several.
        """
        width = max(signals.shape[1], language.shape[1])
        known, said = (
            np.hstack([words, np.pad(symbols, [(0, 0), (0, width - symbols.shape[1])])])
            for words, symbols in [(self.world.meanings, language), (meanings, signals)]
        )
        numbers = row_numbers(np.vstack([known, said]))
        return float(np.isin(numbers[len(known) :], numbers[: len(known)]).mean())

    def accuracy(self, rows: np.ndarray, noisy: bool = False) -> float:
        guesses = self.greedy(rows, noisy).guesses
        return float((guesses == self.world.meanings[rows]).all(axis=1).mean())

    def cautions(self) -> list[str]:
        """What the settings alone show to be amiss; said before training, and kept after it."""
        notes = self.plan.source.notes if self.plan.source else ()  # on how its file was read
        opts, found = self.settings, [note.removesuffix(".") for note in notes]
        if opts.precision == "bfloat16" and not self.is_tuned:
            found.append("--precision bfloat16 changes nothing, since these agents are not tuned")
        if opts.optimizer != "adam" and {"adam_beta1", "adam_beta2"} & opts.given:
            found.append(f"Adam's betas change nothing with --optimizer {opts.optimizer}")
        return found + [
            f"with --{name} {rate:g}, some kinds of test sentence never come in training"
            for name in ("subject_repeat_rate", "verb_repeat_rate")
            if (rate := getattr(opts, name)) in (0, 1) and opts.world == "paper"
        ]

    def after_epoch(self, loss: float) -> Scalars:
        """Numbers to add to the epoch's training line."""
        return {}

    def at_validation(self) -> Scalars:
        """Numbers to add to the validation's line."""
        return {}

    def conclude(self, language: Language, result: dict[str, Any]) -> dict[str, Any]:
        """Keys to add to `result`, `warnings` among them."""
        raise NotImplementedError
