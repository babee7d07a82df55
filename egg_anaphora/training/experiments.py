"""The paper's two experiments: the game of each, how it learns, and what it adds to the result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ..analysis.measurement import core_measures
from ..archs import build_agents, build_receiver
from ..config.settings import LearnSettings, PlaySettings, Settings
from ..data import Examples, one_hot
from ..engine import core
from ..game_callbacks import PredictiveAmbiguity, Scalars, SignalLength, SignalUniqueness
from ..games import AnaphoraGame, ListeningGame
from ..languages.corpus import Language
from ..length_penalty import CostSchedule, LengthPenalisedSender
from ..measures.ambiguity import mean_by_group
from ..world import handcrafted
from ..world.paper import World, shift_second_clause
from .evaluation import greedy
from .optimisation import Group

History = list[dict[str, Any]]
Log = Callable[[Scalars], None]

CPU_PIECE = 1700  # rounds played at once on a CPU; see docs/speed.md


class Experiment:
    """What `launch` needs to know of either."""

    settings: Settings
    world: World
    game: Any
    examples: Examples
    samples = 1  # how many times in a row training plays each meaning
    # A checkpoint fits any run that agrees with it on these.
    shaping_flags: tuple[str, ...] = (
        "game",
        "n_subjects",
        "n_verbs",
        "hidden_size",
        "embed_dim",
        "optimizer",
    )

    def groups(self) -> list[Group]:
        return [Group(self.game, self.settings.lr, self.settings.weight_decay)]

    def cautions(self) -> list[str]:
        """What the settings alone show to be amiss; said before training, and kept after it."""
        return [
            f"with --{name} {rate:g}, some kinds of test sentence never come in training"
            for name in ("subject_repeat_rate", "verb_repeat_rate")
            if (rate := getattr(self.settings, name)) in (0, 1)
        ]

    def prepare_step(self, done: float) -> None:
        """Called before each training batch, with the share of the run that is done."""

    def extra_scalars(self) -> Scalars:
        return {}

    def callbacks(self, log: Log, history: History) -> list[Any]:
        return [SignalLength(log), PredictiveAmbiguity(log)]

    def conclude(self, language: Language, result: dict[str, Any], history: History) -> dict:
        """Keys to add to `result`, `warnings` among them."""
        raise NotImplementedError


class Communication(Experiment):
    """A sender and a receiver invent a language."""

    settings: PlaySettings
    shaping_flags = (*Experiment.shaping_flags, "vocab_size", "shared_embeddings")

    def __init__(self, settings: PlaySettings, world: World) -> None:
        self.settings, self.world, self.samples = settings, world, settings.samples_per_meaning
        steps = settings.n_epochs * settings.batches_per_epoch(world)
        schedule = CostSchedule(
            accuracy=settings.cost_start_accuracy,
            deadline=int(settings.cost_deadline * steps),
            ramp=int(settings.cost_ramp * steps),
        )
        sender, receiver = build_agents(settings)
        on_cpu = settings.no_cuda or not torch.cuda.is_available()
        self.game = AnaphoraGame(
            LengthPenalisedSender(sender, settings.length_cost, schedule),
            receiver,
            self.samples,
            piece=CPU_PIECE if on_cpu and not settings.plain_step else None,
        )
        self.prepare_step(0.0)
        meanings = torch.from_numpy(world.meanings)
        self.examples = Examples(meanings, lambda rows: one_hot(meanings[rows], settings.n_words))

    def groups(self) -> list[Group]:
        settings, decay = self.settings, self.settings.weight_decay
        return [
            Group(self.game.sender, settings.lr, decay),
            Group(self.game.receiver, settings.receiver_lr, decay * settings.receiver_decay_factor),
        ]

    def cautions(self) -> list[str]:
        settings, found = self.settings, super().cautions()
        n_signals = sum((settings.vocab_size - 1) ** n for n in range(settings.max_len + 1))
        if n_signals < settings.n_meanings:
            found.append(
                f"there are only {n_signals} signals for {settings.n_meanings} meanings; "
                "raise --vocab_size or --max_len"
            )
        is_complete = settings.n_meanings == (settings.n_subjects * settings.n_verbs) ** 2
        if settings.false_pairing and is_complete and self.world.frequencies is None:
            found.append(
                "--false_pairing changes nothing in a world where all sentences are equally "
                "frequent; set --subject_repeat_rate and --verb_repeat_rate"
            )
        return found

    def prepare_step(self, done: float) -> None:
        growth = 1 + (self.settings.entropy_growth - 1) * done
        self.game.sender_entropy_coeff = self.settings.sender_entropy_coeff * growth

    def extra_scalars(self) -> Scalars:
        return {"length_cost": self.game.sender.alpha}

    def callbacks(self, log: Log, history: History) -> list[Any]:
        uniqueness = SignalUniqueness(log, top=self.settings.uniqueness_top or None)
        return [*super().callbacks(log, history), uniqueness]

    def conclude(self, language: Language, result: dict[str, Any], history: History) -> dict:
        settings, sender = self.settings, self.game.sender
        warnings = []
        if result["signal_length"]["all"] < 0.5:
            warnings.append(
                "the sender ended silent. Lower --length_cost, or let the agents talk before it "
                "starts: raise --n_epochs, --cost_deadline or --cost_start_accuracy"
            )
        elif result["accuracy"]["train"] < 0.5:
            warnings.append(
                "the agents fail in most rounds, so the measures say little. Raise --n_epochs, "
                "--hidden_size, --vocab_size or --max_len"
                + ", or lower --length_cost"
                * bool(settings.length_cost)
            )
        if settings.length_cost and not sender.steps_at_full_cost:
            warnings.append(
                f"training never reached the full --length_cost {settings.length_cost}. "
                "Lower --cost_deadline or --cost_ramp, so that they add up to less than 1"
            )
        more = {"steps_at_full_cost": sender.steps_at_full_cost, "warnings": warnings}
        if settings.false_pairing:
            as_repeats = shift_second_clause(
                language.meanings, settings.n_subjects, settings.n_verbs, by=-1
            )
            # Only the meanings' grouping may change, so a guess stays right or wrong as it was.
            guesses = np.where(language.guesses == language.meanings, as_repeats, 0)
            measures = core_measures(replace(language, meanings=as_repeats, guesses=guesses))
            kept = "anaphora", "signal_length_by_split", "accuracy_by_group"
            more["false_pairs"] = {key: value for key, value in measures.items() if key in kept}
        return more


class Learning(Experiment):
    """A receiver is taught a handcrafted language, whose lexicon the run's seed draws."""

    settings: LearnSettings
    shaping_flags = (*Experiment.shaping_flags, "language", "random_seed")

    def __init__(self, settings: LearnSettings, world: World) -> None:
        self.settings, self.world = settings, world
        rng = np.random.default_rng(settings.random_seed)
        lexicon = handcrafted.draw_lexicon(settings.n_words, rng)
        signals = handcrafted.speak(settings.language, world.meanings, lexicon)
        with_eos = torch.from_numpy(np.pad(signals, [(0, 0), (0, 1)]))
        self.examples = Examples(torch.from_numpy(world.meanings), with_eos.__getitem__)
        vocab_size = handcrafted.alphabet_size(settings.language)
        self.game = ListeningGame(build_receiver(settings, vocab_size))

    def callbacks(self, log: Log, history: History) -> list[Any]:
        return [*super().callbacks(log, history), _LearningCurve(self, history)]

    def conclude(self, language: Language, result: dict[str, Any], history: History) -> dict:
        curves = {key: [epoch[key] for epoch in history] for key in history[0]}
        scores = curves["test_accuracy"]
        perfect = scores.index(1.0) + 1 if 1.0 in scores else None
        never = "the receiver never reached 100% on the test split; raise --n_epochs"
        return {"epochs_to_perfect": perfect, **curves, "warnings": [] if perfect else [never]}


class _LearningCurve(core.Callback):
    """After every epoch, whatever the validation frequency: Table 1's and Figure 4's data."""

    def __init__(self, experiment: Learning, history: History) -> None:
        self.experiment, self.history = experiment, history

    def on_epoch_end(self, loss: float, logs: Any, epoch: int) -> None:
        world, game, examples = (
            self.experiment.world,
            self.experiment.game,
            self.experiment.examples,
        )
        guesses = greedy(game, examples, world.rows("test")).guesses
        entropies = greedy(game, examples, world.rows("train")).entropies
        self.history.append(
            {
                "train_loss": loss * self.experiment.settings.update_freq,
                "test_accuracy": float((guesses == world.split("test")).all(axis=1).mean()),
                "ambiguity_by_epoch": mean_by_group(world.split("train"), entropies),
            }
        )
