"""The world that the flags ask for: a built-in one, or one from a table."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import user_path
from ..languages.corpus import Language, read_language
from ..storage.folder import RunFolder
from ..storage.sources import are_same, read_source
from ..world import World, draw_splits, handcrafted
from ..world.levers import build_world
from ..world.roles import SPLITS

# Each takes the settings that its parameters name. A sweep asks for one world many times.
WORLDS: dict[str, Callable[..., World]] = {"paper": functools.lru_cache(4)(build_world)}


def open_world(
    settings: Any, folder: RunFolder, from_copy: bool = False
) -> tuple[Any, RunFolder, World, Language | None]:
    """The parts of a `Plan`, with the settings that follow from the world filled in."""
    source = None
    if build := WORLDS.get(settings.world):
        world = build(
            **{name: vars(settings)[name] for name in inspect.signature(build).parameters}
        )
    else:
        source = read_source(folder.source_path) if from_copy else _table(settings, folder)
        world = World(source.roles, tuple(source.words), source.meanings, np.array(source.splits))
        settings = settings.but(n_meanings=len(source.meanings))
    if settings.game == "learn":
        lexicon = handcrafted.draw_lexicon(
            len(world.words), np.random.default_rng(settings.random_seed)
        )
        signals = handcrafted.speak(settings.language, world.meanings, lexicon, world.roles)
        source = Language(world.meanings, signals, world.words, roles=world.roles)
        vocab_size = max(handcrafted.WORD_SYMBOLS.stop, int(signals.max()) + 1)
        settings = settings.but(vocab_size=vocab_size, max_len=signals.shape[1])
    return settings, folder, world, source


def _table(settings: Any, folder: RunFolder) -> Language:
    """The user's table, which must be as it was when the run began; or the run's copy of it."""
    path = user_path(settings.world)
    kept = read_source(folder.source_path) if folder.config_path.exists() else None
    if kept and not path.exists():
        return kept
    if not path.is_file():
        raise InputError(f"--world {path} is no file; name one, or use {' or '.join(WORLDS)}")
    table = read_language(path, needs_signals=False)
    if table.splits is None:
        distinct, place = np.unique(table.meanings, axis=0, return_inverse=True)
        rng = np.random.default_rng(settings.data_seed)
        splits = draw_splits(np.zeros(len(distinct)), rng)[place.ravel()]
        table = dataclasses.replace(table, splits=splits)
    for split in (split for split in SPLITS if split not in np.asarray(table.splits)):
        raise InputError(f"{path} leaves the {split} split empty; give it some rows")
    if kept and not are_same(table, kept):
        raise InputError(f"{path} has changed since {folder.path} began; use another --run_dir")
    return table
