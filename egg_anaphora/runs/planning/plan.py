"""A run that is ready to train or to open: its settings, its folder and what it starts from."""

import functools
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...language import Language
from ...sentences.worlds import handcrafted
from ...sentences.worlds.table import Table
from ...stories.measures.narration import SILENCE
from ..config.settings import LearnSettings, PlaySettings, Settings
from ..config.stored import paths_of
from ..storage.folder import RunFolder, blaming
from ..storage.sources import read_source
from ..world import World

MAX_BATCH_CELLS = 150_000_000  # batch_size × (max_len + 1) × (hidden_size + embed_dim + vocab_size)
MAX_WORLD_CELLS = 100_000_000  # max(meanings, batch_size) × words


@dataclass(frozen=True)
class Plan:
    settings: Settings
    folder: RunFolder
    source: Language | None = None  # of the file or run that it starts from
    weights: Path | None = None  # the checkpoint that it starts from
    is_new: bool = False  # its folder holds nothing yet

    @functools.cached_property
    def dataset(self) -> Dataset:
        world, settings = self.settings.world, self.settings
        has_own_rows = isinstance(world, Table) or world.tells_mentions
        if self.source and (has_own_rows or isinstance(settings, LearnSettings)):
            dataset = world.dataset_of(self.source)
        else:
            dataset = _dataset_of(world)
        if isinstance(settings, LearnSettings) and settings.sample_size:
            return _sampled(dataset, settings.sample_size, settings.random_seed)
        return dataset

    @functools.cached_property
    def symbols(self) -> list[str]:
        """The text of each symbol that the agents know, EOS first."""
        if self.source and self.source.symbols:
            return list(self.source.symbols)
        if isinstance(self.settings, PlaySettings):
            return numerals(self.settings.vocab_size)
        highest = int(self.taught_signals.max())
        return numerals(max(handcrafted.WORD_SYMBOLS.stop, highest + 1))

    @property
    def spelling(self) -> list[str] | None:
        """The symbols, unless each is just its number."""
        return None if self.symbols == numerals(len(self.symbols)) else self.symbols

    @property
    def max_len(self) -> int:
        if isinstance(self.settings, PlaySettings):
            return self.settings.max_len
        return self.taught_signals.shape[1]

    @property
    def is_handcrafted(self) -> bool:
        """Whether it teaches one of the paper's languages, which have a signal for any meaning."""
        return self.settings.values().get("language") in handcrafted.LANGUAGES

    @functools.cached_property
    def taught_signals(self) -> np.ndarray:
        """In a run of `learn`, the signal of each row of the dataset."""
        if self.source and not self.is_handcrafted:
            return self.source.signals
        return self.handcrafted_signals(self.dataset.meanings)

    def handcrafted_signals(self, meanings: np.ndarray) -> np.ndarray:
        """The run's seed draws the lexicon."""
        assert isinstance(self.settings, LearnSettings)
        rng = np.random.default_rng(self.settings.random_seed)
        lexicon = handcrafted.draw_lexicon(len(self.dataset.words), rng)
        return handcrafted.speak(self.settings.language, meanings, lexicon, self.dataset.roles)

    @property
    def epoch_rounds(self) -> int:
        passes = self.settings.passes_per_epoch * len(self.dataset.rows("train"))
        return self.settings.rounds_per_epoch or passes

    @property
    def n_batches(self) -> int:
        return -(-self.epoch_rounds // self.settings.batch_size)

    def fingerprint(self) -> str:
        """It changes if the world's words, meanings or splits do."""
        dataset = self.dataset
        parts = [dataset.words, dataset.meanings.tolist(), dataset.splits.tolist()]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def check(self) -> None:
        """Refuse a run that would not fit in memory, or could not learn."""
        settings, dataset = self.settings, self.dataset
        n_coded = 0 if settings.world.tells_mentions else len(dataset.meanings)
        if max(n_coded, settings.batch_size) * len(dataset.words) > MAX_WORLD_CELLS:
            raise InputError(
                f"--n_meanings and --batch_size, each times the {len(dataset.words)} words, may be "
                f"at most {MAX_WORLD_CELLS}; lower them, --n_subjects or --n_verbs"
            )
        width = settings.hidden_size + settings.embed_dim + len(self.symbols)
        if (cells := settings.batch_size * (self.max_len + 1) * width) > MAX_BATCH_CELLS:
            raise InputError(
                f"--batch_size × (--max_len + 1) × (--hidden_size + --embed_dim + --vocab_size) "
                f"is {cells}, and the limit is {MAX_BATCH_CELLS}; lower one of them"
            )
        if not dataset.roles.n_known and "attending" in settings.agents().values():
            raise InputError("an attending agent can attend only to a --context; use a generic one")
        if dataset.roles.n_known and "shared_embeddings" in settings.chosen:
            raise InputError("--shared_embeddings is for worlds without a context; leave it out")
        if settings.update_freq > self.n_batches:
            raise InputError(
                f"--update_freq {settings.update_freq} is more than the {self.n_batches} batches "
                f"of an epoch, so nothing would be learned; use {self.n_batches} or less"
            )


def stored_plan(folder: RunFolder) -> Plan:
    """The run that a folder holds, from that folder alone."""
    settings = folder.read_settings()
    has_source = folder.source_path.exists() or needs_source(settings)
    source = read_source(folder.source_path) if has_source else None
    weights = folder.origin_path if folder.origin_path.exists() else None
    plan, stored = Plan(settings, folder, source, weights), folder.read_config().get("fingerprint")
    if stored and stored != plan.fingerprint():
        raise InputError(
            f"the world {settings.world} has changed since {folder.path} began; restore its "
            "plugin, or use another --run_dir"
        )
    return plan


def needs_source(settings: Settings) -> bool:
    return bool(paths_of(settings.values(), type(settings.world)).keys() - {"load_from_checkpoint"})


def spoken_language(plan: Plan) -> Language:
    """A finished run's language.csv, with words and symbols numbered as its agents have them."""
    plan.folder.read_result()
    if plan.settings.world.tells_mentions:
        return _spoken_mentions(plan)
    read, known = plan.folder.read_language(), plan.dataset.words
    spelt = read.symbols or numerals(int(read.signals.max()) + 1)
    if read.guesses is None or set(read.words) - set(known) or set(spelt) - set(plan.symbols):
        raise InputError(f"{plan.folder.language_path} is not this run's; restore it")
    words, numbers = _places(read.words, known), _places(spelt, plan.symbols)
    return replace(
        read,
        meanings=words[read.meanings],
        guesses=words[read.guesses],
        words=known,
        signals=numbers[read.signals],
        symbols=plan.symbols,
    )


def _spoken_mentions(plan: Plan) -> Language:
    dataset, cells = plan.dataset, plan.folder.read_mentions()["signal"]
    signals = np.zeros((len(cells), plan.max_len), dtype=int)
    with blaming(plan.folder.mentions_path):
        for cell, rows in cells.groupby(cells).indices.items():
            symbols = [] if cell == SILENCE else cell.split()
            signals[rows, : len(symbols)] = [*map(plan.symbols.index, symbols)]
    parts = dataset.meanings, signals, dataset.words, None, dataset.splits
    annotations = plan.source.annotations if plan.source else {}
    return Language(*parts, plan.symbols, roles=dataset.roles, annotations=annotations)


def numerals(vocab_size: int) -> list[str]:
    return ["", *map(str, range(1, vocab_size))]


@functools.lru_cache(4)  # a sweep asks for one world many times
def _dataset_of(world: World) -> Dataset:
    return world.dataset()


def _sampled(dataset: Dataset, size: int, seed: int) -> Dataset:
    """Training keeps to `size` utterances, drawn as often as their meanings come."""
    count = len(dataset.rows("train"))
    drawn = np.random.default_rng([seed, size]).choice(count, size, p=dataset.frequencies)
    return replace(dataset, frequencies=np.bincount(drawn, minlength=count) / size)


def _places(texts: Sequence[str], among: Sequence[str]) -> np.ndarray:
    place = {text: number for number, text in enumerate(among)}
    return np.array([place[text] for text in texts])
