"""What a run will be. All that can be refused without PyTorch is refused here."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import user_path
from ..storage.folder import RunFolder
from ..world import World
from ..world.language import Language
from .origins import open_origin, symbols_of, world_of

MAX_BATCH_CELLS = 150_000_000  # batch_size × (max_len + 1) × (hidden_size + embed_dim + vocab_size)
MAX_WORLD_CELLS = 100_000_000  # max(n_meanings, batch_size) × words


@dataclass(frozen=True)
class Plan:
    settings: Any
    folder: RunFolder
    world: World
    source: Language | None  # of the file or run that it begins from; with no symbols, just a world
    symbols: list[str]  # the text of each, EOS first

    @property
    def spelling(self) -> list[str] | None:
        """The symbols, unless each is just its number."""
        are_numbers = all(text == str(number) for number, text in [*enumerate(self.symbols)][1:])
        return None if are_numbers else self.symbols

    @property
    def epoch_rounds(self) -> int:
        passes = self.settings.passes_per_epoch * len(self.world.rows("train"))
        return self.settings.rounds_per_epoch or passes

    @property
    def n_batches(self) -> int:
        return -(-self.epoch_rounds // self.settings.batch_size)


def default_folder(settings: Any) -> Path:
    if settings.run_dir:
        return user_path(settings.run_dir)
    return user_path(settings.checkpoint_dir or "runs") / settings.name()


def open_plan(settings: Any, folder: RunFolder, from_copy: bool = False) -> Plan:
    settings, source = open_origin(settings, folder, from_copy)
    world = world_of(settings, source)
    if size := vars(settings).get("sample_size"):
        world = _sampled(world, size, settings.random_seed)
    return Plan(settings, folder, world, source, symbols_of(settings, world, source))


def _sampled(world: World, size: int, seed: int) -> World:
    """Training keeps to `size` utterances, drawn as often as their meanings come."""
    count = len(world.rows("train"))
    drawn = np.random.default_rng([seed, size]).choice(count, size, p=world.frequencies)
    return replace(world, frequencies=np.bincount(drawn, minlength=count) / size)


def plan_run(settings: Any) -> Plan:
    """The run that these settings ask for, be it new or in its folder already. Writes nothing."""
    folder = RunFolder(default_folder(settings))
    settings = folder.adopt(settings)
    _check_sizes(settings, settings.n_subjects + settings.n_verbs + 2, vars(settings))
    plan = open_plan(settings, folder)
    settings = plan.settings
    longest = plan.source.signals.shape[1] if plan.source else 2 * len(plan.world.roles.told)
    channel = dict(vocab_size=len(plan.symbols), max_len=longest) | vars(settings)
    _check_sizes(settings, len(plan.world.words), channel)
    if not plan.world.roles.n_known and "attending" in (
        settings.sender_agent,
        settings.receiver_agent,
    ):
        raise InputError("--sender_agent and --receiver_agent can attend only to a --context")
    if plan.world.roles.n_known and settings.shared_embeddings:
        raise InputError("--shared_embeddings is for worlds without a context; leave it out")
    if settings.update_freq > plan.n_batches:
        raise InputError(
            f"--update_freq {settings.update_freq} is more than the {plan.n_batches} batches of an "
            f"epoch, so nothing would be learned; use {plan.n_batches} or less"
        )
    user_path(settings.tensorboard_dir or "")
    start = settings.load_from_checkpoint
    if start and not folder.checkpoint_path.exists() and not user_path(start).exists():
        raise InputError(f"--load_from_checkpoint {start} does not exist; check the path")
    return plan


def _check_sizes(settings: Any, n_words: int, channel: dict[str, Any]) -> None:
    if max(settings.n_meanings, settings.batch_size) * n_words > MAX_WORLD_CELLS:
        raise InputError(
            f"--n_meanings and --batch_size, each times the {n_words} words, may be at most "
            f"{MAX_WORLD_CELLS}; lower them, --n_subjects or --n_verbs"
        )
    vocab_size, max_len = (channel.get(name, 0) for name in ("vocab_size", "max_len"))
    width = settings.hidden_size + settings.embed_dim + vocab_size
    if (cells := settings.batch_size * (max_len + 1) * width) > MAX_BATCH_CELLS:
        raise InputError(
            f"--batch_size × (--max_len + 1) × (--hidden_size + --embed_dim + --vocab_size) "
            f"is {cells}, and the limit is {MAX_BATCH_CELLS}; lower one of them"
        )
