"""What a run takes over from another run: its language, its agents, or its checkpoint."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from ..flags import READING, WORLD
from ..language import Language
from .archives import weights_digest
from .config import from_config, paths_of
from .folder import RunFolder
from .plan import Plan, needs_source, stored_plan
from .plugins import require_plugins
from .resolving import NOTHING, Inheritance
from .settings import Settings

WEIGHT_FLAGS = "start_from", "load_from_checkpoint"


class Start(NamedTuple):
    """What a run starts from: nothing, a file, or other runs."""

    inheritance: Inheritance = NOTHING
    source: Language | None = None
    weights: Path | None = None
    dataset: Dataset | None = None  # unless the world is to make it
    parent: Plan | None = None  # whose weights those are
    teacher: Plan | None = None  # whose language it learns
    file_flag: str | None = None  # the flag whose file was read

    def plan(self, settings: Settings, folder: RunFolder) -> Plan:
        dataset = self.dataset
        if self.parent and settings.world != self.parent.settings.world:
            dataset = None
        return Plan(settings, folder, self.source, self.weights, dataset, is_new=True)


def language_of(folder: RunFolder) -> Start:
    """For `learn --language RUN`: its world and its signals, for new agents."""
    teacher = stored_plan(folder)
    fixed = teacher.settings.values_where(lambda spec: spec.about == WORLD)
    speech = teacher.settings.world.without_leaks(_speech(teacher))
    rows: dict[str, Any] = dict(meanings=speech.meanings, splits=speech.splits)
    inheritance = Inheritance(f"--language {folder.path}", fixed=fixed)
    return Start(inheritance, speech, None, replace(teacher.whole_dataset, **rows), teacher=teacher)


def agents_of(folder: RunFolder) -> Start:
    """For `play --start_from RUN`: its agents, with their world, channel and length cost."""
    parent = stored_plan(folder)
    settings, weights = parent.settings, folder.latest().checkpoint_path
    if "sender" not in settings.agents():
        raise InputError(f"--start_from {folder.path} has no sender; run learn with --speaker")
    inheritance = Inheritance(
        f"--start_from {folder.path}",
        settings.values_where(lambda spec: spec.inherited) | {"max_len": parent.max_len},
        settings.values_where(lambda spec: spec.shapes or spec.about == WORLD)
        | {"vocab_size": len(parent.symbols)},
    )
    dataset = settings.world.without_leaks(parent.whole_dataset)
    return Start(inheritance, _speech(parent), weights, dataset, parent)


def checkpoint_of(game: str, path: Path, reads_file: bool) -> Start:
    """For `--load_from_checkpoint`. A flag of its world may change, if the meanings then don't."""
    weights = _checkpoint_at(path)
    parent = _run_of(weights)
    settings, world = parent.settings, parent.settings.world
    if settings.game != game:
        raise InputError(f"{path} is a checkpoint of {settings.game}; give one of {game}")
    of_world = settings.values_where(lambda spec: spec.about in (WORLD, READING))
    fixed = settings.values_where(lambda spec: spec.shapes) | {"optimizer": settings.optimizer}
    if (language := settings.values().get("language")) in world.language_names:
        fixed |= dict(language=language, random_seed=settings.random_seed)  # it draws the lexicon
    if world.file_flag == "world" and not reads_file:
        fixed |= of_world
    defaults = settings.values_where(lambda spec: spec.inherited) | of_world
    inheritance = Inheritance(f"--load_from_checkpoint {path}", defaults, fixed)
    return Start(inheritance, parent.source, weights, parent.whole_dataset, parent)


def check_fit(plan: Plan, start: Start) -> None:
    """Weights fit only the same words and symbols, and test fairly only on the same splits."""
    if start.parent:
        _check_parent(plan, start, start.parent)
    for parent in filter(None, [start.parent, start.teacher]):
        for ancestor in _old_ancestors(parent):
            if not _trained_meanings(ancestor) <= _trained_meanings(plan):
                raise InputError(
                    f"{parent.folder.path} descends from {ancestor.folder.path}, which was trained "
                    "on other meanings, so the test split would not be held out; start from that "
                    "run, or from a new one"
                )


def _check_parent(plan: Plan, start: Start, parent: Plan) -> None:
    ours, theirs, name = plan.dataset, parent.dataset, start.inheritance.name
    world = plan.settings.values_where(lambda spec: spec.about == WORLD).items()
    changed = [f"--{flag}" for flag, value in world if value != parent.settings.values().get(flag)]
    advice = f"leave out {' and '.join(changed)}" if changed else "give the rows that it had"
    same_classes = np.array_equal(np.asarray(ours.classes), np.asarray(theirs.classes))
    if (ours.words, ours.roles) != (theirs.words, theirs.roles) or not same_classes:
        raise InputError(f"{name} has other words or roles, or another order of them; {advice}")
    if plan.symbols != parent.symbols:
        raise InputError(f"{name} has other symbols, or another order of them; {advice}")
    if _trained_meanings(plan) != _trained_meanings(parent):
        raise InputError(
            f"{name} was trained on other meanings, so the test split would not be held out; "
            f"{advice}"
        )
    longest = int(np.count_nonzero(start.source.signals, axis=1).max()) if start.source else 0
    if plan.max_len < longest:
        raise InputError(
            f"--max_len {plan.max_len} would cut signals of {longest} symbols; raise it"
        )


def _old_ancestors(run: Plan) -> Iterator[Plan]:
    """Before format 3, --load_from_checkpoint could change the splits, and format 3 checked only
    a run's parent. So such runs' ancestors are looked up, by the paths that they were given.
    """
    seen = set()
    while run.format_version < 4:
        seen.add(run.folder.path.resolve())
        paths = paths_of(run.settings.values(), type(run.settings.world))
        if not (flag := next((one for one in (*WEIGHT_FLAGS, "language") if one in paths), None)):
            return
        found = next((path for path in _places(paths[flag], run) if path not in seen), None)
        if flag == "language":
            if not (found and RunFolder(found).has_begun):
                return
            run = stored_plan(RunFolder(found))
        elif found and _may_have_started(run, found := _checkpoint_at(found)):
            seen.add(found)
            run = _run_of(found)
        elif run.weights and not any(map(_config_in(run.weights).get, WEIGHT_FLAGS)):
            return  # its own copy shows that the parent began with new agents
        else:
            raise InputError(
                f"{run.folder.path} is of an earlier release, and took its weights from "
                f"{paths[flag]}, which is no longer there. They may have been trained on the test "
                "split; put that run back, or start from a new one"
            )
        yield run


def _places(text: str, child: Plan) -> list[Path]:
    """A relative path was typed somewhere above the child, or here; or the two moved together."""
    path, above = Path(text), child.folder.path.resolve().parents
    places = [*(base / path for base in [*above, Path()]), above[0] / path.name]
    if text.startswith("~/"):
        places.insert(0, path.expanduser())
    return [place.resolve() for place in places if place.exists()]


def _may_have_started(run: Plan, checkpoint: Path) -> bool:
    return not run.weights or weights_digest(run.weights) == weights_digest(checkpoint)


def _checkpoint_at(path: Path) -> Path:
    return RunFolder(path).latest().checkpoint_path if path.is_dir() else path


def _config_in(checkpoint: Path) -> dict[str, Any]:
    from .checkpoints import read_checkpoint  # only this needs PyTorch

    return read_checkpoint(checkpoint, {})["settings"]


def _run_of(checkpoint: Path) -> Plan:
    """The run whose folder a checkpoint lies in, or else as much as the checkpoint tells."""
    config, home = _config_in(checkpoint), RunFolder(checkpoint.parent)
    require_plugins(config, checkpoint, with_measures=False)
    settings, stored = from_config(config), home.read_config() if home.has_begun else {}
    names = settings.identity().keys() - {"precision"}  # which an older folder has as auto
    if all(stored.get(name) == config[name] for name in names):
        return stored_plan(home)
    if needs_source(settings):
        raise InputError(f"{checkpoint} needs the rows that it was trained on; give its run folder")
    return Plan(settings, RunFolder(checkpoint), format_version=1)  # which can't be known


def _trained_meanings(plan: Plan) -> set[tuple[int, ...]]:
    return set(map(tuple, plan.dataset.meanings[plan.dataset.rows("train")].tolist()))


def _speech(parent: Plan) -> Language:
    """Its signals are as wide as its channel, so that the new agents get the same one."""
    parent.folder.read_result()
    language = parent.settings.world.subject.spoken_language(parent)
    signals = language.signals[:, : parent.max_len]
    signals = np.pad(signals, [(0, 0), (0, parent.max_len - signals.shape[1])])
    return replace(language, signals=signals, guesses=None, notes=())
