"""What a run will be. All that can be refused without PyTorch is refused here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import user_path
from ..languages.corpus import Language
from ..storage.folder import RunFolder
from ..world import World
from .worlds import open_world

MAX_BATCH_CELLS = 150_000_000  # batch_size × (max_len + 1) × (hidden_size + embed_dim + vocab_size)
MAX_WORLD_CELLS = 100_000_000  # max(n_meanings, batch_size) × words


@dataclass(frozen=True)
class Plan:
    settings: Any
    folder: RunFolder
    world: World
    source: Language | None  # the table that gives the world, or the language to learn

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


def plan_run(settings: Any) -> Plan:
    """The run that these settings ask for, be it new or in its folder already. Writes nothing."""
    folder = RunFolder(default_folder(settings))
    settings = folder.adopt(settings)
    _check_sizes(settings, settings.n_subjects + settings.n_verbs + 2)
    plan = Plan(*open_world(settings, folder))
    settings = plan.settings
    _check_sizes(settings, len(plan.world.words))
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


def _check_sizes(settings: Any, n_words: int) -> None:
    if max(settings.n_meanings, settings.batch_size) * n_words > MAX_WORLD_CELLS:
        raise InputError(
            f"--n_meanings and --batch_size, each times the {n_words} words, may be at most "
            f"{MAX_WORLD_CELLS}; lower them, --n_subjects or --n_verbs"
        )
    vocab_size, max_len = (getattr(settings, name, 0) for name in ("vocab_size", "max_len"))
    width = settings.hidden_size + settings.embed_dim + vocab_size
    if (cells := settings.batch_size * (max_len + 1) * width) > MAX_BATCH_CELLS:
        raise InputError(
            f"--batch_size × (--max_len + 1) × (--hidden_size + --embed_dim + --vocab_size) "
            f"is {cells}, and the limit is {MAX_BATCH_CELLS}; lower one of them"
        )
