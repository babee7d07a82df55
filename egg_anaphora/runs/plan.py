"""A run that is ready to train or to open: its settings, its folder and what it starts from."""

import functools
import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from ..files import write_atomically
from ..language import Language, numerals
from .archives import read_archive, read_source, write_archive, write_source
from .config import paths_of
from .folder import RunFolder
from .migrations import FORMAT_VERSION
from .plugins import plugin_facts
from .settings import LearnSettings, PlaySettings, Settings
from .world import World

# Numbers in a batch's largest tensors. Training holds several of each, at four bytes a number.
MAX_STATES, MAX_LOGITS = 150_000_000, 100_000_000


@dataclass(frozen=True)
class Plan:
    settings: Settings
    folder: RunFolder
    source: Language | None = None  # of the file or run that it starts from
    weights: Path | None = None  # the checkpoint that it starts from
    stored_dataset: Dataset | None = None  # its own, or its parent's
    is_new: bool = False  # its folder holds nothing yet
    format_version: int = FORMAT_VERSION

    @functools.cached_property
    def whole_dataset(self) -> Dataset:
        """The world makes it only for a new run without a parent, or one from before format 4."""
        world = self.settings.world
        if self.stored_dataset:
            return self.stored_dataset
        if self.source and (world.file_flag or isinstance(self.settings, LearnSettings)):
            return world.dataset_of(self.source)
        return _generate(world)

    @functools.cached_property
    def dataset(self) -> Dataset:
        """With --sample_size, training keeps to so many utterances, drawn as meanings come."""
        dataset, size = self.whole_dataset, self.settings.values().get("sample_size")
        if not size:
            return dataset
        rng = np.random.default_rng([self.settings.random_seed, size])
        drawn = rng.choice(count := len(dataset.rows("train")), size, p=dataset.frequencies)
        return replace(dataset, frequencies=np.bincount(drawn, minlength=count) / size)

    @functools.cached_property
    def taught(self) -> Language:
        """In a run of `learn`, the language, with a signal for each row of the dataset."""
        if self.settings.values()["language"] in self.settings.world.language_names:
            return self.settings.world.language_named(self)
        assert self.source
        return self.source

    @functools.cached_property
    def symbols(self) -> list[str]:
        """The text of each symbol that the agents know, EOS first."""
        if not isinstance(self.settings, PlaySettings):
            return list(self.taught.symbols or ())
        return list(self.source and self.source.symbols or numerals(self.settings.vocab_size))

    @property
    def spelling(self) -> list[str] | None:
        """The symbols, unless each is just its number."""
        return None if self.symbols == numerals(len(self.symbols)) else self.symbols

    @property
    def max_len(self) -> int:
        return self.settings.values().get("max_len") or self.taught.signals.shape[1]

    @property
    def epoch_rounds(self) -> int:
        passes = self.settings.passes_per_epoch * len(self.dataset.rows("train"))
        return self.settings.rounds_per_epoch or passes

    @property
    def n_batches(self) -> int:
        return -(-self.epoch_rounds // self.settings.batch_size)

    def check(self) -> None:
        """Refuse a new run with a flag that does nothing, or that would not fit or not learn."""
        settings = self.settings
        settings.check_effects()
        settings.world.check_run(self)
        steps = self.max_len + 1
        width = settings.hidden_size + settings.embed_dim + len(self.symbols)
        states = "(--max_len + 1) × (--hidden_size + --embed_dim + --vocab_size)"
        self.check_batch(states, steps * width, MAX_STATES)
        n_words = len(self.dataset.words)
        if settings.mode == "gs" or getattr(settings, "sums_endings", False):  # a guess each step
            self.check_batch(f"(--max_len + 1) × {n_words} words", steps * n_words, MAX_LOGITS)
        self.check_batch(f"{n_words} words", n_words, MAX_LOGITS)
        if settings.update_freq > self.n_batches:
            raise InputError(
                f"--update_freq {settings.update_freq} is more than the {self.n_batches} batches "
                f"of an epoch, so nothing would be learned; use {self.n_batches} or less"
            )

    def check_batch(self, formula: str, round_size: int, limit: int) -> None:
        if (n_agents := self.settings.values().get("n_agents", 1)) > 1:
            formula, round_size = f"--n_agents × {formula}", n_agents * round_size
        if (size := self.settings.batch_size * round_size) > limit:
            raise InputError(
                f"--batch_size × {formula} is {size:,}, and more than {limit:,} may not fit in "
                f"memory; use a --batch_size of {limit // round_size:,} or less"
            )

    def start_folder(self, versions: dict[str, str | None]) -> None:
        """Write what a new run's folder starts with. After that, it needs nothing outside."""
        folder, settings = self.folder, self.settings
        if not self.is_new:
            folder.relabel(settings.label)
            return
        if folder.has_begun:
            raise InputError(f"another run has just begun in {folder.path}; use another folder")
        write_archive(folder.dataset_path, settings.world.pack(self.whole_dataset))
        if self.source:
            write_source(folder.source_path, self.source)
        if self.weights:
            write_atomically(folder.origin_path, self.weights.read_bytes())
        facts = dict(
            n_rows=len(self.dataset.meanings),
            description=settings.world.describe(),
            roles=asdict(self.dataset.roles),
            versions=versions,
        )
        folder.write_config(settings, facts | plugin_facts(settings))


def stored_plan(folder: RunFolder) -> Plan:
    """The run that a folder holds, from that folder alone."""
    settings, config = folder.read_settings(), folder.read_config()
    version, world = config["format_version"], settings.world
    has_source = folder.source_path.exists() or needs_source(settings)
    plan = Plan(
        settings,
        folder,
        source=read_source(folder.source_path) if has_source else None,
        weights=folder.origin_path if folder.origin_path.exists() else None,
        stored_dataset=read_archive(folder.dataset_path, world.unpack) if version >= 4 else None,
        format_version=version,
    )
    if "fingerprint" in config:  # all that format 3 kept of a plugin's dataset
        parts = plan.dataset.words, plan.dataset.meanings.tolist(), plan.dataset.splits.tolist()
        if config["fingerprint"] != hashlib.sha256(json.dumps(parts).encode()).hexdigest():
            raise InputError(
                f"the world {world} has changed since {folder.path} began; restore its plugin, or "
                "use another --run_dir"
            )
    return plan


def needs_source(settings: Settings) -> bool:
    return bool(paths_of(settings.values(), type(settings.world)).keys() - {"load_from_checkpoint"})


@functools.lru_cache(4)  # a sweep asks for one world many times
def _generate(world: World) -> Dataset:
    return world.dataset()
