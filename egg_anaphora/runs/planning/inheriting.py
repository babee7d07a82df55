"""What a run takes over from another run: its language, its agents, or its checkpoint."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...flags import READING, WORLD
from ...language import Language
from ...sentences.worlds.table import Table
from ..config.resolving import NOTHING, Inheritance
from ..config.settings import Settings
from ..config.stored import from_config, require_plugins
from ..storage.folder import RunFolder
from .plan import Plan, needs_source, spoken_language, stored_plan


class Origin(NamedTuple):
    """What a run starts from."""

    inheritance: Inheritance = NOTHING
    source: Language | None = None
    weights: Path | None = None
    parent: Plan | None = None  # whose weights those are


def language_of(folder: RunFolder) -> Origin:
    """For `learn --language RUN`: its world and its signals, for new agents."""
    parent = stored_plan(folder)
    inheritance = Inheritance(f"--language {folder.path}", fixed=_world_of(parent.settings))
    return Origin(inheritance, _speech(parent))


def agents_of(folder: RunFolder) -> Origin:
    """For `play --start_from RUN`: its agents, with their world, channel and length cost."""
    parent = stored_plan(folder)
    if "sender" not in parent.settings.agents():
        raise InputError(f"--start_from {folder.path} has no sender; run learn with --speaker")
    defaults, shapes = _game_of(parent.settings)
    fixed = _world_of(parent.settings) | shapes | {"vocab_size": len(parent.symbols)}
    inheritance = Inheritance(
        f"--start_from {folder.path}", defaults | {"max_len": parent.max_len}, fixed
    )
    return Origin(inheritance, _speech(parent), folder.latest().checkpoint_path, parent)


def checkpoint_of(game: str, path: Path, reads_file: bool) -> Origin:
    """For `--load_from_checkpoint`. A flag of its world may change, if the meanings then don't."""
    from ..storage.checkpoints import read_checkpoint  # only this needs PyTorch

    weights = RunFolder(path).latest().checkpoint_path if path.is_dir() else path
    config = read_checkpoint(weights, {"game": game})["settings"]
    require_plugins(config, weights, with_measures=False)
    home = RunFolder(weights.parent)
    parent = Plan(from_config(config), home)
    if needs_source(parent.settings):
        if not home.config_path.exists():
            raise InputError(f"{path} needs the table that it was trained on; give its run folder")
        parent = stored_plan(home)
        read_checkpoint(weights, parent.settings.identity())

    values, flags = parent.settings.identity(), parent.settings.flags()
    defaults, fixed = _game_of(parent.settings)
    fixed["optimizer"] = values["optimizer"]
    if parent.is_handcrafted:  # whose lexicon the seed draws
        fixed |= {name: values[name] for name in ("language", "random_seed")}
    world = {name: values[name] for name in values if flags[name].about in (WORLD, READING)}
    if isinstance(parent.settings.world, Table) and not reads_file:
        fixed |= world
    inheritance = Inheritance(f"--load_from_checkpoint {path}", defaults | world, fixed)
    return Origin(inheritance, parent.source, weights, parent)


def check_fit(plan: Plan, origin: Origin) -> None:
    """Weights fit only the same words and symbols, and test fairly only on the same splits."""
    if (parent := origin.parent) is None:
        return
    ours, theirs = plan.dataset, parent.dataset
    values, flags = parent.settings.values(), plan.settings.flags()
    changed = [
        f"--{name}"
        for name, value in plan.settings.values().items()
        if flags[name].about == WORLD and value != values.get(name)
    ]
    advice = f"leave out {' and '.join(changed)}" if changed else "give the file that it had"
    start = origin.inheritance.origin
    same_classes = np.array_equal(np.asarray(ours.classes), np.asarray(theirs.classes))
    if (ours.words, ours.roles) != (theirs.words, theirs.roles) or not same_classes:
        raise InputError(f"{start} has other words or roles, or another order of them; {advice}")
    if plan.symbols != parent.symbols:
        raise InputError(f"{start} has other symbols, or another order of them; {advice}")
    if _trained_meanings(plan) != _trained_meanings(parent):
        raise InputError(
            f"{start} was trained on other meanings, so the test split would not be held out; "
            f"{advice}"
        )
    longest = int(np.count_nonzero(origin.source.signals, axis=1).max()) if origin.source else 0
    if plan.max_len < longest:
        raise InputError(
            f"--max_len {plan.max_len} would cut signals of {longest} symbols; raise it"
        )


def _trained_meanings(plan: Plan) -> set[tuple[int, ...]]:
    return set(map(tuple, plan.dataset.meanings[plan.dataset.rows("train")].tolist()))


def _world_of(settings: Settings) -> dict[str, object]:
    flags = settings.flags()
    return {name: value for name, value in settings.values().items() if flags[name].about == WORLD}


def _game_of(settings: Settings) -> tuple[dict[str, object], dict[str, object]]:
    """The settings that go with a run's weights: those that may change, and those that can't."""
    values, flags = settings.values(), settings.flags()
    return (
        {name: values[name] for name in flags if flags[name].inherited},
        {name: values[name] for name in flags if flags[name].shapes},
    )


def _speech(parent: Plan) -> Language:
    """Its signals are as wide as its channel, so that pupils get the same one."""
    language = spoken_language(parent)
    signals = language.signals[:, : parent.max_len]
    signals = np.pad(signals, [(0, 0), (0, parent.max_len - signals.shape[1])])
    return replace(language, signals=signals, guesses=None, notes=())
