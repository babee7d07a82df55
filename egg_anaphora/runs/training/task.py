"""What `play` and `learn` each give `train`: a game around a pair, its batches and its result."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from ...data import Batch
from ...engine.fast_gru.pieces import ShuffledInPieces
from ...engine.fast_gru.tuning import tune
from ...errors import InputError
from ...registry import AGENTS, Result
from ..measuring import measure_run, measure_validation, with_reasons
from ..plan import Plan
from .pair import chunks


class Task(ABC):
    game: Any  # in EGG's sense
    learners: list[nn.Module]  # what the optimiser takes
    is_tuned: bool
    samples = 1  # how many times in a row training plays each meaning
    pieces = 1  # of each training batch
    others: Sequence["Task"] = ()  # the further members of a community

    def __init__(self, plan: Plan, roles: list[str], agent_settings: object) -> None:
        """The agents draw their initial weights in the order of `roles`."""
        self.plan, self.dataset, self.agents = plan, plan.dataset, dict[str, nn.Module]()
        for role in roles:
            name = plan.settings.agents()[role]
            if (build := AGENTS[role].all().get(name)) is None:
                raise InputError(f"the agent {name} is no {role}; give another --{role}_agent")
            self.agents[role] = build(self.dataset, agent_settings)
        self.pair = plan.settings.world.subject.pair(plan, self.agents)
        self.history: list[dict[str, Any]] = []  # by epoch; kept in checkpoints

    def batch(self, rows: np.ndarray) -> Batch:
        """The game's input for these rows of the dataset, the same every time."""
        return self.pair.batch(rows)

    def training_batch(self, rows: np.ndarray) -> Batch:
        return self.batch(rows)

    @abstractmethod
    def after_epoch(self, loss: float) -> Result:
        """Numbers to add to the epoch's line in the log."""

    @abstractmethod
    def validation_numbers(self) -> Result:
        """Numbers to add to a validation's line."""

    @abstractmethod
    def conclude(self, result: Result) -> Result:
        """What to add to the measures' `result`, `warnings` among it."""

    def training_batches(self) -> ShuffledInPieces:
        settings = self.plan.settings
        sizes = self.plan.epoch_rounds, settings.batch_size, self.samples
        batches = ShuffledInPieces(self.dataset, self.training_batch, *sizes, settings.random_seed)
        batches.pieces = self.pieces
        return batches

    def validation_batches(self) -> list[Batch]:
        return [*map(self.batch, chunks(self.dataset.rows("validation")))]

    def validate(self, logs: Any) -> tuple[Result, Any]:
        """The numbers to log for a validation's Interaction, and its table."""
        table, observed = self.pair.observe(logs)
        numbers = measure_validation(**observed) | self.pair.further_tests("validation", table)
        return numbers | self.validation_numbers(), table

    def measure(self) -> tuple[Result, Any]:
        """The run's result and its table."""
        table, observed = self.pair.observe()
        result = measure_run(**observed) | self.pair.further_tests("test", table)
        result = with_reasons(result | self.conclude(result))
        result["warnings"] += self.cautions()
        return result, table

    def cautions(self) -> list[str]:
        """The warnings that are known before training. They are shown then, and kept too."""
        notes = self.plan.source.notes if self.plan.source else ()  # on how its file was read
        return [note.removesuffix(".") for note in notes] + self.plan.settings.world.cautions()

    def tune(self, *roles: str) -> bool:
        """Put each of these agents on the tuned path if it can take it. Tell whether one does."""
        if not self.plan.settings.may_be_tuned:
            return False
        meanings, known = self.pair.inputs(np.array([0, 0, 1, -1]))
        context = torch.tensor(known).long() if known.size else None
        signals = F.pad(torch.arange(12).view(4, 3) % len(self.plan.symbols), (0, 1))
        examples = dict(sender=(self.pair.encode(meanings),), receiver=(signals, context))
        dtype = torch.bfloat16 if self.plan.settings.precision == "bfloat16" else None
        tuned = [tune(self.agents[role], *examples[role], dtype=dtype) for role in roles]
        return any(tuned)
