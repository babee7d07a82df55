"""What `launch` needs of a game, be it `play`'s or `learn`'s: batches, a validation, a result."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...data import Batch, encode
from ...engine.agents import hear, say
from ...engine.fast_gru.pieces import ShuffledInPieces
from ...engine.fast_gru.tuning import tune
from ...errors import InputError
from ...game_callbacks import Scalars
from ...language import Language
from ...registry import AGENTS, Result
from ...roles import UNSEEN, WUG
from ...sentences.measures.ambiguity import role_entropies
from ...sentences.measures.numbering import row_numbers
from ...sentences.readers.language_table import write_language
from ..measuring import measure_run, measure_validation, with_reasons
from ..planning.plan import Plan
from ..world import Pair
from .showcase import example_lines

EVALUATION_BATCH = 1000


class Greedy(NamedTuple):
    signals: np.ndarray  # (N, T)
    guesses: np.ndarray  # (N, told roles)
    entropies: np.ndarray  # (N, told roles), of the receiver's choices

    @classmethod
    def of(cls, logs: Any) -> "Greedy":
        """Of an Interaction."""
        logits = logs.receiver_output.view(*logs.labels.shape, -1).cpu().numpy()
        return cls(logs.message.cpu().numpy(), logits.argmax(axis=2), role_entropies(logits))

    @classmethod
    def joined(cls, parts: list["Greedy"]) -> "Greedy":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Experiment:
    game: Any  # in EGG's sense
    agents: dict[str, nn.Module]  # by role
    learners: list[nn.Module]  # what the optimiser takes
    is_tuned: bool
    samples = 1  # how many times in a row training plays each meaning
    pieces = 1  # of each training batch

    def __init__(self, plan: Plan) -> None:
        self.plan, self.dataset = plan, plan.dataset
        self.history: list[dict[str, Any]] = []  # by epoch; kept in checkpoints

    @property
    def device(self) -> torch.device:
        return next(self.game.parameters()).device

    def build(self, role: str, settings: object) -> nn.Module:
        name = self.plan.settings.agents()[role]
        if (builder := AGENTS[role].all().get(name)) is None:
            raise InputError(f"the agent {name} is no {role}; give another --{role}_agent")
        return builder(self.dataset, settings)

    def tune(self, *roles: str) -> bool:
        """Put each of these agents on the tuned path if it can take it. Tell whether one does."""
        if not self.plan.settings.may_be_tuned:
            return False
        shown, known = self.shown(np.array([0, 0, 1, -1]))
        codes, context = self.codes(shown), torch.tensor(known).long() if known.size else None
        signals = F.pad(torch.arange(12).view(4, 3) % len(self.plan.symbols), (0, 1))
        examples = dict(sender=(codes,), receiver=(signals, context))
        dtype = torch.bfloat16 if self.plan.settings.precision == "bfloat16" else None
        tuned = [tune(self.agents[role], *examples[role], dtype=dtype) for role in roles]
        return any(tuned)

    def batch_of(self, rows: np.ndarray) -> Batch:
        return encode(self.dataset.meanings[rows], self.dataset)

    def training_batch(self, rows: np.ndarray) -> Batch:
        return self.batch_of(rows)

    def shown(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What `speak` takes for these rows, and the context that `listen` takes."""
        meanings = self.dataset.meanings[rows]
        return meanings, meanings[:, : self.dataset.roles.n_known]

    def codes(self, meanings: np.ndarray) -> Tensor:
        """The sender's input."""
        return encode(meanings, self.dataset)[0]

    def training_batches(self) -> ShuffledInPieces:
        settings = self.plan.settings
        sizes = self.plan.epoch_rounds, settings.batch_size, self.samples
        batches = ShuffledInPieces(self.dataset, self.training_batch, *sizes, settings.random_seed)
        batches.pieces = self.pieces
        return batches

    def validation_batches(self) -> list[Batch]:
        return [*map(self.batch_of, _chunks(self.dataset.rows("validation")))]

    def after_epoch(self, loss: float) -> Scalars:
        """Numbers to add to the epoch's training line."""
        return {}

    def validate(self, logs: Any) -> tuple[Result, list[str]]:
        """From the validation's Interaction, the numbers to log and some sentences to show."""
        dataset, parts = self.dataset, [Greedy.of(logs)]
        probes = np.concatenate([dataset.rows(WUG), dataset.rows(UNSEEN)])
        if len(probes):
            parts.append(self.greedy(probes))
        rows = np.concatenate([dataset.rows("validation"), probes])
        given = self._observed(rows, Greedy.joined(parts))
        numbers = measure_validation(**given) | self.world_tests("validation")
        return numbers | self.own_numbers(), example_lines(given["language"])

    def own_numbers(self) -> Result:
        """What this game adds to a validation's line."""
        return {}

    def measure(self) -> tuple[Result, Any]:
        """The result, and the table of every meaning with its greedy signal and the guess."""
        rows = np.arange(len(self.dataset.meanings))
        given = self._observed(rows, self.greedy(rows))
        result = measure_run(**given) | self.world_tests("test")
        result = with_reasons(result | self.conclude(result))
        result["warnings"] += self.cautions()
        return result, given["language"]

    def save_table(self, table: Any) -> None:
        write_language(self.plan.folder.language_path, table)

    def conclude(self, result: Result) -> Result:
        """What this game adds to `result`, `warnings` among it."""
        raise NotImplementedError

    def cautions(self) -> list[str]:
        """What is known to be amiss before training. It is said then, and kept in the result."""
        notes = self.plan.source.notes if self.plan.source else ()  # on how its file was read
        return [note.removesuffix(".") for note in notes] + self.plan.settings.world.cautions()

    def world_tests(self, split: str) -> Result:
        return self.plan.settings.world.tests(Pair(self.speak, self.listen), split)

    @torch.no_grad()
    def greedy(self, rows: np.ndarray, noisy: bool = False) -> Greedy:
        """Logits are kept for one batch only: all of them would grow with meanings × words."""
        self.game.eval()
        if noisy:
            self.game.channel.train()
        parts = []
        for batch in map(self.batch_of, _chunks(rows)):
            inputs = [part if part is None else part.to(self.device) for part in batch[:3]]
            parts.append(Greedy.of(self.game(*inputs)[1]))
        return Greedy.joined(parts)

    def accuracy(self, split: str, noisy: bool = False) -> float:
        rows = self.dataset.rows(split)
        told = self.dataset.meanings[rows, self.dataset.roles.n_known :]
        return float((self.greedy(rows, noisy).guesses == told).all(axis=1).mean())

    @torch.no_grad()
    def speak(self, meanings: np.ndarray) -> np.ndarray:
        """The sender's greedy signals (N, T) for any meanings, with EOS."""
        self.game.eval()
        codes = (self.codes(part).to(self.device) for part in _chunks(meanings))
        return torch.cat([say(self.agents["sender"], part) for part in codes]).cpu().numpy()

    @torch.no_grad()
    def logits(self, signals: np.ndarray, context: np.ndarray) -> Iterator[Tensor]:
        """The receiver's logits (B, told roles, words), a batch at a time."""
        self.game.eval()
        for some, known in zip(_chunks(signals), _chunks(context), strict=True):
            heard = F.pad(torch.tensor(some, dtype=torch.long, device=self.device), (0, 1))
            clauses = torch.tensor(known, dtype=torch.long, device=self.device)
            logits = hear(self.agents["receiver"], heard, clauses if known.size else None)
            yield logits.view(len(some), -1, len(self.dataset.words))

    def listen(self, signals: np.ndarray, context: np.ndarray) -> np.ndarray:
        """The guesses (N, told roles)."""
        return torch.cat([one.argmax(dim=2) for one in self.logits(signals, context)]).cpu().numpy()

    def _observed(self, rows: np.ndarray, greedy: Greedy) -> dict[str, Any]:
        """What a measure may ask for."""
        dataset, meanings = self.dataset, self.dataset.meanings[rows]
        guesses = np.hstack([meanings[:, : dataset.roles.n_known], greedy.guesses])
        parts = meanings, greedy.signals, dataset.words, guesses, dataset.splits[rows]
        given = dict(
            language=Language(*parts, self.plan.spelling, roles=dataset.roles),
            entropies=greedy.entropies,
            listen=self.listen,
            classes=np.zeros(len(dataset.words), int)
            if dataset.classes is None
            else dataset.classes,
        )
        if "uniqueness_top" in (values := self.plan.settings.values()):
            given["top"] = values["uniqueness_top"] or None
        return given


def share_spoken(
    meanings: np.ndarray, signals: np.ndarray, language: tuple[np.ndarray, np.ndarray]
) -> float:
    """The share of these signals that a language, given as its meanings and its signals, has for
    the same meaning. A meaning may have several.
    """
    width = max(signals.shape[1], language[1].shape[1])
    known, said = (
        np.hstack([words, np.pad(symbols, [(0, 0), (0, width - symbols.shape[1])])])
        for words, symbols in [language, (meanings, signals)]
    )
    numbers = row_numbers(np.vstack([known, said]))
    return float(np.isin(numbers[len(known) :], numbers[: len(known)]).mean())


def _chunks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(0, len(rows), EVALUATION_BATCH)[1:])
