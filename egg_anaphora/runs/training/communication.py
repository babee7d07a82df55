"""The paper's second experiment: a sender and a receiver invent a language."""

import numpy as np
import torch

from ...archs import initialise_cell, initialise_ends
from ...data import Batch
from ...engine.agents import Receiver, Sender
from ...engine.fast_gru.pieces import GameInPieces, count_pieces
from ...engine.gumbel import GumbelGame
from ...engine.noise import NoisyChannel
from ...length_penalty import CostSchedule, LengthPenalisedSender
from ...losses import reconstruction_loss
from ...registry import Result
from ...roles import SPLITS
from ..plan import Plan
from ..settings import PlaySettings
from .task import Task


class Communication(Task):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, ["sender", "receiver"], plan.settings)
        assert isinstance(plan.settings, PlaySettings)
        self.settings = settings = plan.settings
        self.learners, self.samples = [*self.agents.values()], settings.samples_per_meaning
        sender, receiver = self.learners
        if not isinstance(sender, Sender):  # a user's own agent sets its own weights
            initialise_ends(sender, settings)
            initialise_cell(sender, settings)
        if not isinstance(receiver, Receiver):
            initialise_cell(receiver, settings)
        self.is_tuned = self.tune("sender", "receiver")

        steps = settings.n_epochs * plan.n_batches
        deadline, ramp = int(settings.cost_deadline * steps), int(settings.cost_ramp * steps)
        schedule = CostSchedule(settings.cost_start_accuracy, deadline, ramp)
        penalised = LengthPenalisedSender(sender, settings.length_cost, schedule)
        if self.is_tuned:
            self.pieces = count_pieces(plan.epoch_rounds, settings.batch_size, self.samples)
        parts = penalised, receiver, reconstruction_loss, settings.sender_entropy_coeff
        if settings.mode == "gs":
            self.game = GumbelGame(penalised, receiver)
        elif settings.sums_endings:
            game = self.pair.summed_game()
            self.game = game(*parts, samples=self.samples, floor=settings.prefix_floor)
        else:
            self.game = GameInPieces(*parts, samples=self.samples, pieces=self.pieces)
        if settings.channel_noise:
            self.game.channel = NoisyChannel(settings.channel_noise, settings.vocab_size)

    def training_batch(self, rows: np.ndarray) -> Batch:
        return self.pair.training_batch(rows, self.samples)

    def cautions(self) -> list[str]:
        settings, dataset, found = self.settings, self.dataset, super().cautions()
        n_signals = sum((settings.vocab_size - 1) ** n for n in range(settings.max_len + 1))
        n_told = len(np.unique(dataset.meanings[:, dataset.roles.n_known :], axis=0))
        if n_signals < n_told:
            found.append(
                f"there are only {n_signals} signals for {n_told} meanings; "
                "raise --vocab_size or --max_len"
            )
        return found

    def after_epoch(self, loss: float) -> Result:
        return {"length_cost": self.game.sender.alpha}

    def validation_numbers(self) -> Result:
        if not self.settings.start_from:
            return {}
        return {"still_spoken": self._still_spoken("validation")}

    def conclude(self, result: Result) -> Result:
        more = dict(steps_at_full_cost=self.game.sender.steps_at_full_cost)
        more["warnings"] = self._warnings(result)
        if self.settings.start_from:
            more["still_spoken"] = {split: self._still_spoken(split) for split in SPLITS}
        if self.settings.channel_noise:
            more["accuracy_with_noise"] = self.accuracy_with_noise("test")
        return more

    def accuracy_with_noise(self, split: str) -> float:
        torch.manual_seed(self.settings.random_seed)
        channel = NoisyChannel(self.settings.channel_noise, self.settings.vocab_size)
        rows = self.dataset.rows(split)
        return self.pair.accuracy(rows, channel(torch.tensor(self.pair.say_rows(rows))).numpy())

    def _still_spoken(self, split: str) -> float:
        start = self.plan.source
        assert start
        return self.pair.agreement(self.dataset.rows(split), start.meanings, start.signals)

    def _warnings(self, result: Result) -> list[str]:
        cost, warnings = self.settings.length_cost, []
        if result["signal_length"]["all"] < 0.5:
            warnings.append(
                "the sender ended silent. Lower --length_cost, or let the agents talk before it "
                "starts: raise --n_epochs, --cost_deadline or --cost_start_accuracy"
            )
        elif result["accuracy"]["train"] < 0.5:
            suspects = [name for name in ("length_cost", "lr") if name in self.settings.chosen]
            lower = f", or lower --{' or --'.join(suspects)}" if suspects else ""
            warnings.append(
                "the agents fail in most rounds, so the measures say little. Raise --n_epochs, "
                f"--hidden_size, --vocab_size or --max_len{lower}"
            )
        if cost and not self.game.sender.steps_at_full_cost:
            warnings.append(
                f"training never reached the full --length_cost {cost}. "
                "Lower --cost_deadline or --cost_ramp, so that they add up to less than 1"
            )
        return warnings
