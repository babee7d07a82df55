"""The paper's second experiment: a sender and a receiver invent a language."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ..agents.building import build_receiver, build_sender, tune_agents
from ..agents.gumbel import GumbelGame
from ..agents.noise import NoisyChannel
from ..analysis.measurement import core_measures
from ..archs import initialise
from ..fast_gru.pieces import GameInPieces, count_pieces
from ..game_callbacks import Scalars, SignalUniqueness
from ..length_penalty import CostSchedule, LengthPenalisedSender
from ..losses import reconstruction_loss
from ..world.language import Language
from ..world.pairing import shift_anaphors, word_ranges
from ..world.roles import SPLITS
from .experiments import Experiment
from .planning import Plan


class Communication(Experiment):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        opts, world = self.settings, self.world
        self.sender, self.receiver = build_sender(opts, world), build_receiver(opts, world)
        initialise(self.sender, self.receiver, opts)
        self.agents, self.samples = [self.sender, self.receiver], opts.samples_per_meaning
        self.is_tuned = tune_agents(self.sender, self.receiver, opts, world)

        steps = opts.n_epochs * plan.n_batches
        deadline, ramp = int(opts.cost_deadline * steps), int(opts.cost_ramp * steps)
        schedule = CostSchedule(opts.cost_start_accuracy, deadline, ramp)
        sender = LengthPenalisedSender(self.sender, opts.length_cost, schedule)
        if self.is_tuned and opts.device != "cuda":
            self.pieces = count_pieces(plan.epoch_rounds, opts.batch_size, self.samples)
        if opts.mode == "gs":
            self.game = GumbelGame(sender, self.receiver)
        else:
            parts = sender, self.receiver, reconstruction_loss, opts.sender_entropy_coeff
            self.game = GameInPieces(*parts, samples=self.samples, pieces=self.pieces)
        if opts.channel_noise:
            self.game.channel = NoisyChannel(opts.channel_noise, opts.vocab_size)
        self.measures.append(SignalUniqueness(top=opts.uniqueness_top or None, roles=world.roles))

    def cautions(self) -> list[str]:
        opts, world, found = self.settings, self.world, super().cautions()
        n_signals = sum((opts.vocab_size - 1) ** n for n in range(opts.max_len + 1))
        n_told = len(np.unique(world.meanings[:, world.roles.n_known :], axis=0))
        if n_signals < n_told:
            found.append(
                f"there are only {n_signals} signals for {n_told} meanings; "
                "raise --vocab_size or --max_len"
            )
        is_complete = opts.world == "paper" and n_told == (opts.n_subjects * opts.n_verbs) ** 2
        if opts.false_pairing and is_complete and world.frequencies is None:
            found.append(
                "--false_pairing changes nothing in a world where all sentences are equally "
                "frequent; set --subject_repeat_rate and --verb_repeat_rate"
            )
        return found

    def after_epoch(self, loss: float) -> Scalars:
        return {"length_cost": self.game.sender.alpha}

    def at_validation(self) -> Scalars:
        return (
            {"still_spoken": self._still_spoken("validation")} if self.settings.start_from else {}
        )

    @torch.no_grad()
    def _still_spoken(self, split: str) -> float:
        assert self.plan.source
        meanings = self.world.meanings[self.world.rows(split)]
        signals = self.speak(meanings).cpu().numpy()
        return self.share_spoken(meanings, signals, self.plan.source.signals)

    def conclude(self, language: Language, result: dict[str, Any]) -> dict[str, Any]:
        more = dict(steps_at_full_cost=self.game.sender.steps_at_full_cost)
        more["warnings"] = self._warnings(result)
        if self.settings.start_from:
            more["still_spoken"] = {split: self._still_spoken(split) for split in SPLITS}
        if self.settings.channel_noise:
            torch.manual_seed(self.settings.random_seed)
            more["accuracy_with_noise"] = self.accuracy(self.world.rows("test"), noisy=True)
        if self.settings.false_pairing:
            words = word_ranges(language.roles, language.meanings)
            as_repeats = shift_anaphors(language.meanings, language.roles, words, by=-1)
            # Only the meanings' grouping may change, so a guess stays right or wrong as it was.
            guesses = np.where(language.guesses == language.meanings, as_repeats, 0)
            measures: Any = core_measures(replace(language, meanings=as_repeats, guesses=guesses))
            kept = "anaphora", "links", "signal_length_by_split", "accuracy_by_group"
            more["false_pairs"] = {key: measures[key] for key in kept if key in measures}
        return more

    def _warnings(self, result: dict[str, Any]) -> list[str]:
        cost, warnings = self.settings.length_cost, []
        if result["signal_length"]["all"] < 0.5:
            warnings.append(
                "the sender ended silent. Lower --length_cost, or let the agents talk before it "
                "starts: raise --n_epochs, --cost_deadline or --cost_start_accuracy"
            )
        elif result["accuracy"]["train"] < 0.5:
            suspects = ["--length_cost"] * bool(cost) + ["--lr"] * ("lr" in self.settings.given)
            lower = f", or lower {' or '.join(suspects)}" if suspects else ""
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
