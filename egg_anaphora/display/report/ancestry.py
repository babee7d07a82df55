"""Short names for the files and runs that runs began from: a page must hold no machine's paths.

Parent runs that differ only in their seed get one name, so that their children are one condition.
"""

import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...runs.folder import RunFolder
from ..tables import printable
from .finished_runs import FinishedRun, settings_of
from .naming import numbered, spell_settings

_SEED = re.compile(r"[-_]seed(\d{1,10})\b")
_MAX_ANCESTORS = 8
_MAX_MARKS = 2


class Ancestor(NamedTuple):
    key: Hashable  # the same for all seeds
    seeds: tuple[int, ...]  # its own, and then those of its ancestors
    name: str
    marks: tuple[str, ...]  # what may tell it from another of that name


def name_ancestors(runs: list[FinishedRun]) -> None:
    """Put a short name in place of each path in the runs' settings, and note the parents' seeds."""
    found = [
        (run, flag, _find(path, run.folder.path))
        for run in runs
        for flag, path in run.about.paths.items()
    ]
    flags = {flag for _, flag, _ in found}
    built_in = {str(run.settings.get(f)) for run in runs for f in flags - set(run.about.paths)}
    names = _names((ancestor for *_, ancestor in found), built_in)
    for run, flag, ancestor in found:
        run.settings[flag] = printable(names[ancestor.key])
        run.seeds += ancestor.seeds


def _names(ancestors: Iterable[Ancestor], taken: set[str]) -> dict[Hashable, str]:
    found, names = {ancestor.key: ancestor for ancestor in ancestors}, []
    for one in found.values():
        namesakes = [other for other in found.values() if other.name == one.name]
        marks = [m for m in one.marks if m and any(m not in other.marks for other in namesakes)]
        names.append(f"{one.name} ({', '.join(marks[:_MAX_MARKS])})" if marks else one.name)
    return dict(zip(found, numbered(names, taken), strict=True))


def _find(text: str, child: Path, depth: int = 0) -> Ancestor:
    """A relative path was typed somewhere above the child, or else perhaps here."""
    path = Path(text)
    for base in [*child.absolute().parents, Path()] if depth < _MAX_ANCESTORS else []:
        try:
            if (parent := RunFolder(base / path.expanduser())).has_begun:
                return _of_run(parent, depth)
        except (InputError, OSError, RuntimeError):  # then the path itself has to do
            break
    seeds, bare = _SEED.findall(text), Path(_SEED.sub("", text))
    return Ancestor(bare, tuple(map(int, seeds)), bare.name or "unnamed", (bare.parent.name,))


def _of_run(parent: RunFolder, depth: int) -> Ancestor:
    config, about = parent.read_config(), parent.describe()
    older = {flag: _find(path, parent.path, depth + 1) for flag, path in about.paths.items()}
    seeds = config["random_seed"], *(seed for one in older.values() for seed in one.seeds)
    settings = settings_of(about)
    key = config["game"], *(settings | {flag: one.key for flag, one in older.items()}).items()
    settings |= {flag: one.name for flag, one in older.items()}
    name = _SEED.sub("", parent.path.resolve().name)
    if name.startswith(("play-", "learn-")):  # named after its settings, or a digest of them
        name = "taught" if config["game"] == "learn" else spell_settings(settings, ["length_cost"])
    language = str(settings.get("language", name))
    words = [config["label"] or name, None if Path(language).stem == name else language, "run"]
    marks = tuple(spell_settings(settings, [flag]) for flag in about.chosen if flag in settings)
    return Ancestor(key, seeds, " ".join(dict.fromkeys(filter(None, words))), marks)
