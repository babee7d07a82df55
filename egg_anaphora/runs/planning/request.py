"""From the values that a user gives to the run that they ask for, be it new or begun already."""

import os
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...files import user_path
from ...flags import READING, Values, checked, flags_of
from ...sentences.worlds.handcrafted import LANGUAGES
from ..config.resolving import Inheritance, resolve, with_world, world_class
from ..config.run_names import default_folder
from ..config.settings import GAMES, Settings
from ..config.stored import paths_of, require_plugins
from ..storage.folder import RunFolder
from ..storage.sources import are_same, weights_digest
from ..world import WORLDS
from .inheriting import Origin, agents_of, check_fit, checkpoint_of, language_of
from .own_files import read_corpus, read_table
from .plan import Plan, stored_plan

LEAST_EPOCH = 14_000  # rounds, as in the paper's world: a small file is read several times over


def plan_run(game: str, given: Values) -> Plan:
    """All that can be refused without building the agents is refused here."""
    given = with_world(given)
    world = world_class(given.get("world"))
    paths = paths_of(checked(GAMES[game], given) | checked(world, given), world)
    if {"start_from", "load_from_checkpoint"} <= paths.keys():
        raise InputError("give only one of --start_from and --load_from_checkpoint")
    if given.get("run_dir") and (named := RunFolder(user_path(given["run_dir"]))).has_begun:
        require_plugins(named.read_config(), named.path, with_measures=not named.finished)
    if gone := {flag: text for flag, text in _opened(paths).items() if not _exists(text)}:
        return _without_origin(game, given, paths, gone)

    origin = _open_origin(game, given, _opened(paths))
    settings = resolve(game, given, origin.inheritance)
    _check_reading_flags(settings, _opened(paths))
    user_path(settings.tensorboard_dir or "")
    folder = _folder_of(settings, paths)
    if folder.has_begun:
        return _begun(folder, settings, given, origin)
    folder.check_free()
    plan = Plan(settings, folder, origin.source, origin.weights, is_new=True)
    plan.check()
    check_fit(plan, origin)
    return plan


def placed_like(settings: Settings, other: Settings) -> Settings:
    """The same run, to be carried out where and how the other one is."""
    flags = flags_of(type(other))
    return replace(settings, **{k: getattr(other, k) for k in flags if flags[k].incidental})


def _opened(paths: dict[str, str]) -> dict[str, str]:
    """A world that comes with a run or a language is not read again from its own file."""
    if {"start_from", "language"}.isdisjoint(paths):
        return paths
    return {flag: text for flag, text in paths.items() if flag not in ("world", "corpus")}


def _exists(text: str) -> bool:
    return user_path(text).exists()


def _open_origin(game: str, given: Values, paths: dict[str, str]) -> Origin:
    flag = next(iter(paths), None)
    if flag is None:
        return Origin()
    path, origin = user_path(paths[flag]), Origin()
    if flag == "start_from":
        if not path.is_dir():
            raise _wanted(flag, paths[flag], "won't do")
        return agents_of(RunFolder(path))
    if checkpoint := paths.get("load_from_checkpoint"):
        origin = checkpoint_of(game, user_path(checkpoint), flag != "load_from_checkpoint")
    defaults, fixed = dict(origin.inheritance.defaults), dict(origin.inheritance.fixed)
    name, source = origin.inheritance.origin or f"--{flag} {path}", origin.source
    if flag == "language" and RunFolder(path).is_meant:
        taught = language_of(RunFolder(path))
        source, fixed = taught.source, fixed | dict(taught.inheritance.fixed)
    elif flag in ("language", "world"):
        if not (path.is_file() or flag == "language" and path.is_dir()):
            raise _wanted(flag, paths[flag], "won't do")
        if flag == "language" and not world_class(given.get("world")).tells_mentions:
            fixed["world"] = os.path.join(".", path) if paths[flag] in WORLDS.all() else paths[flag]
        reader = resolve(game, given, Inheritance(name, defaults, fixed))
        source = read_table(path, reader, with_signals=flag == "language")
    elif flag == "corpus":
        source = read_corpus(path, resolve(game, given, Inheritance(name, defaults, fixed)))
    if game == "learn" and source is not None:
        passes = round(LEAST_EPOCH / np.count_nonzero(source.splits == "train"))
        defaults["passes_per_epoch"] = min(max(1, passes), 1000)
    return origin._replace(inheritance=Inheritance(name, defaults, fixed), source=source)


def _without_origin(game: str, given: Values, paths: dict[str, str], gone: dict[str, str]) -> Plan:
    """A run that has begun has its own copy of what it started from, so that may have moved."""
    not_found = _wanted(*next(iter(gone.items())), "was not found")
    if given.get("run_dir"):
        folder = RunFolder(user_path(given["run_dir"]))
    else:
        table = {"world": paths["language"]} if "language" in paths else {}
        try:
            folder = _folder_of(resolve(game, given, Inheritance(fixed=table)), paths)
        except InputError:  # perhaps only for lack of what would have been inherited
            raise not_found from None
    if not folder.has_begun:
        raise not_found
    stored = folder.read_settings()
    inherited = {k: value for k, value in stored.identity().items() if k not in stored.chosen}
    return _begun(folder, resolve(game, given, Inheritance(defaults=inherited)), given, Origin())


def _wanted(flag: str, text: str, fault: str) -> InputError:
    wanted = {
        "start_from": "a finished run's folder, such as learn --speaker makes of a file",
        "language": f"a file, a run's folder, or one of {', '.join(LANGUAGES)}",
        "world": f"a file, one of {', '.join(WORLDS.all())}, or the --plugin that has it",
        "corpus": "a corpus's file or folder",
        "load_from_checkpoint": "a checkpoint or a run's folder",
    }
    return InputError(f"--{flag} {text} {fault}; give {wanted[flag]}")


def _check_reading_flags(settings: Settings, paths: dict[str, str]) -> None:
    """Those of `learn` alone are about signals, which a table of meanings lacks."""
    files = [flag for flag, text in paths.items() if not RunFolder(user_path(text)).is_meant]
    for name in settings.chosen:
        readers = ["language", "world"] if name in flags_of(Settings) else ["language"]
        if name == "encoding":
            readers.append("corpus")
        if settings.flags()[name].about == READING and not set(readers).intersection(files):
            raise InputError(
                f"--{name} is for a --{' or --'.join(readers)} that is a file; leave it out"
            )


def _folder_of(settings: Settings, paths: dict[str, str]) -> RunFolder:
    if settings.run_dir:
        return RunFolder(user_path(settings.run_dir))
    has_parent = not {"start_from", "load_from_checkpoint"}.isdisjoint(paths)
    return RunFolder(default_folder(settings, has_parent))


def _begun(folder: RunFolder, asked: Settings, given: Values, origin: Origin) -> Plan:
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
    if _has_changed(origin, plan):
        raise InputError(
            f"{origin.inheritance.origin} has changed since {folder.path} began; "
            "use another --run_dir"
        )
    threads = min(stored.n_threads or 0, os.cpu_count() or 1)  # rounding depends on them
    asked = replace(asked, n_threads=asked.n_threads or threads or None)
    return replace(
        plan, settings=placed_like(stored, asked), weights=plan.weights or origin.weights
    )


def _has_changed(origin: Origin, plan: Plan) -> bool:
    if origin.source and plan.source and not are_same(origin.source, plan.source):
        return True
    if origin.weights and plan.weights:
        return weights_digest(origin.weights) != weights_digest(plan.weights)
    return False
