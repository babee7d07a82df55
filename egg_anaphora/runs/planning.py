"""From the values that a user gives to the run that they ask for, be it new or begun already."""

import os
from dataclasses import replace

import numpy as np

from ..errors import InputError, warn_once
from ..files import user_path
from ..flags import READING, Values, checked, flags_of
from .archives import are_same, weights_digest
from .config import paths_of
from .folder import RunFolder
from .migrations import FORMAT_VERSION
from .parents import WEIGHT_FLAGS, Start, agents_of, check_fit, checkpoint_of, language_of
from .plan import Plan, stored_plan
from .plugins import require_plugins
from .resolving import Inheritance, resolve, with_world
from .run_names import default_folder
from .settings import GAMES, Settings
from .world import FILE, WORLDS, language_names, world_class

LEAST_EPOCH = 14_000  # rounds, as in the paper's world: a small file is read several times over


def plan_run(game: str, given: Values) -> Plan:
    """Also check all that can be checked without building the agents."""
    given = with_world(given)
    world = world_class(given.get("world"))
    paths = paths_of(checked(GAMES[game], given) | checked(world, given), world)
    if set(WEIGHT_FLAGS) <= paths.keys():
        raise InputError("give only one of --start_from and --load_from_checkpoint")
    if paths.keys() & {"start_from", "language"}:  # these bring their own rows
        paths.pop(world.file_flag or "", None)
    if given.get("run_dir") and (named := RunFolder(user_path(given["run_dir"]))).has_begun:
        require_plugins(named.read_config(), named.path, with_measures=not named.finished)
    user_path(given.get("tensorboard_dir") or "")  # refuses a ~ that names no user

    try:
        start = _open_paths(game, given, paths)
    except InputError as error:
        return _resume_from_copy(game, given, paths, error)
    settings = resolve(game, given, start.inheritance)
    folder = _folder_of(settings, paths)
    if folder.has_begun:
        return _resume(folder, settings, given, start)
    folder.check_free()
    _check_reading_flags(settings, start.file_flag)
    plan = start.plan(settings, folder)
    plan.check()
    check_fit(plan, start)
    return plan


def _open_paths(game: str, given: Values, paths: dict[str, str]) -> Start:
    for flag, text in paths.items():
        if not user_path(text).exists():
            raise _bad_path(flag, text, "was not found")
    if text := paths.get("start_from", ""):
        if not user_path(text).is_dir():
            raise _bad_path("start_from", text, "won't do")
        return agents_of(RunFolder(user_path(text)))

    start, flag = Start(), next((name for name in paths if name not in WEIGHT_FLAGS), "")
    if text := paths.get("load_from_checkpoint", ""):
        start = checkpoint_of(game, user_path(text), reads_file=bool(flag))
    if not flag:
        return start
    path, (name, defaults, fixed) = user_path(paths[flag]), start.inheritance
    name = name or f"--{flag} {path}"
    if flag == "language" and RunFolder(path).looks_like_run:
        taught = language_of(RunFolder(path))
        start = taught._replace(weights=start.weights, parent=start.parent)
        fixed = {**fixed, **taught.inheritance.fixed}
    else:
        if flag == "world" and not path.is_file():
            raise _bad_path(flag, paths[flag], "won't do")
        fixed = {**fixed, **_world_of_language(given, paths)}
        reader = resolve(game, given, Inheritance(name, defaults, fixed))
        source = reader.world.read_file(path, reader, with_signals=flag == "language")
        start = start._replace(source=source, dataset=None, file_flag=flag)
    if game == "learn" and start.source:
        passes = round(LEAST_EPOCH / np.count_nonzero(start.source.splits == "train"))
        defaults = {**defaults, "passes_per_epoch": min(max(1, passes), 1000)}
    return start._replace(inheritance=Inheritance(name, defaults, fixed))


def _world_of_language(given: Values, paths: dict[str, str]) -> Values:
    """The file of a language is its world too, unless the named world reads files itself."""
    if "language" not in paths or world_class(given.get("world")).file_flag not in (None, "world"):
        return {}
    text = paths["language"]
    return {"world": os.path.join(".", text) if text in WORLDS.all() else text}


def _bad_path(flag: str, text: str, fault: str) -> InputError:
    worlds = [name for name in WORLDS.all() if name != FILE]
    wanted = {
        "start_from": "a finished run's folder, such as learn --speaker makes of a file",
        "language": f"a file, a run's folder, or one of {', '.join(language_names())}",
        "world": f"a file, one of {', '.join(worlds)}, or the --plugin that has it",
        "load_from_checkpoint": "a checkpoint or a run's folder",
    }
    return InputError(f"--{flag} {text} {fault}; give {wanted.get(flag, 'a file or a folder')}")


def _check_reading_flags(settings: Settings, file_flag: str | None) -> None:
    """Those of `learn` alone are about signals, which a table of meanings lacks."""
    for name in settings.values_where(lambda spec: spec.about == READING):
        if name not in flags_of(Settings) and file_flag != "language":
            settings.refuse(name, because="is for a --language that is a file")
        if file_flag is None:
            settings.refuse(name, because="is for reading a file, and none is given")


def _folder_of(settings: Settings, paths: dict[str, str]) -> RunFolder:
    if settings.run_dir:
        return RunFolder(user_path(settings.run_dir))
    return RunFolder(default_folder(settings, has_parent=bool(paths.keys() & WEIGHT_FLAGS)))


def _resume_from_copy(game: str, given: Values, paths: dict[str, str], error: InputError) -> Plan:
    """A run that has begun has its own copy of what it started from. So that may have moved, or
    be a file that only the release which began the run could read. Otherwise, raise the error.
    """
    if given.get("run_dir"):
        folder = RunFolder(user_path(given["run_dir"]))
    else:
        try:
            inheritance = Inheritance(fixed=_world_of_language(given, paths))
            folder = _folder_of(resolve(game, given, inheritance), paths)
        except InputError:  # perhaps only for lack of what would have been inherited
            raise error from None
    has_moved = not all(user_path(text).exists() for text in paths.values())
    if not folder.has_begun or not (has_moved or _is_older(folder)):
        raise error
    stored = folder.read_settings()
    inherited = {k: value for k, value in stored.identity().items() if k not in stored.chosen}
    plan = _resume(folder, resolve(game, given, Inheritance(defaults=inherited)), given, Start())
    if not has_moved:
        warn_once(f"{folder.path} keeps to its own copy; a new run would be refused: {error}")
    return plan


def _resume(folder: RunFolder, asked: Settings, given: Values, start: Start) -> Plan:
    """The run in the folder, if it is the one asked for. Where only a default has changed since
    it began, its own value holds.
    """
    require_plugins(folder.read_config(), folder.path, with_measures=not folder.finished)
    plan = stored_plan(folder)
    stored = plan.settings
    if stored.game != asked.game:
        raise InputError(f"{folder.path} holds a run of {stored.game}; choose another --run_dir")
    theirs, compared = stored.identity(), {*given, *stored.chosen}
    if asked.precision == "auto" and "precision" not in stored.chosen:
        compared.discard("precision")  # the folder has what auto chose
    if differences := [
        f"--{name} is {theirs[name]} there and {value} here"
        for name, value in asked.identity().items()
        if name in compared and theirs.get(name, value) != value
    ]:
        raise InputError(
            f"{folder.path} holds a run with other settings: {'; '.join(differences)}. "
            "Use its settings, or another --run_dir"
        )
    if _has_changed(start, plan):
        changed = f"{start.inheritance.name} has changed since {folder.path} began"
        if not (start.file_flag and _is_older(folder)):
            raise InputError(f"{changed}; use another --run_dir")
        warn_once(f"{changed}, or this release reads it otherwise; the run keeps to its own copy")
    threads = min(stored.n_threads or 0, os.cpu_count() or 1)  # rounding depends on them
    place = asked.values_where(lambda spec: spec.incidental)
    place["n_threads"] = asked.n_threads or threads or None
    return replace(plan, settings=replace(stored, **place), weights=plan.weights or start.weights)


def _is_older(folder: RunFolder) -> bool:
    return folder.read_config()["format_version"] < FORMAT_VERSION


def _has_changed(start: Start, plan: Plan) -> bool:
    kept = plan.settings.world.without_leaks
    if start.source and plan.source and not are_same(kept(start.source), kept(plan.source)):
        return True
    if start.weights and plan.weights:
        return weights_digest(start.weights) != weights_digest(plan.weights)
    return False
