"""Short names for the files and runs that runs began from: a page must hold no machine's paths.

Parent runs that differ only in their seed get one name, so that their children are one condition.
"""

import re
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..config.settings import WORLD_NAMES
from ..errors import InputError
from ..storage.folder import RunFolder
from ..world.handcrafted import LANGUAGES

_BUILT_IN = dict(start_from=(), language=LANGUAGES, world=WORLD_NAMES, load_from_checkpoint=())
_SEED = re.compile(r"[-_]seed(\d{1,10})\b")
_MAX_ANCESTORS = 8
_MAX_MARKS = 2


class Origin(NamedTuple):
    key: Hashable  # the same for all seeds
    seeds: tuple[int, ...]  # its own, and then those of its ancestors
    name: str
    marks: tuple[str, ...]  # what may tell it from another of that name


def paths_of(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that name a file or a run."""
    given = {flag: settings.get(flag) for flag in _BUILT_IN}
    return {flag: text for flag, text in given.items() if text and text not in _BUILT_IN[flag]}


def find_origin(text: str, child: Path, depth: int = 0) -> Origin:
    """A relative path was typed somewhere above the child, or else perhaps here."""
    path = Path("." + text) if "\0" in text else Path(text)
    for base in [*child.absolute().parents, Path()] if depth < _MAX_ANCESTORS else []:
        try:
            if (parent := RunFolder(base / path.expanduser())).config_path.exists():
                return _of_run(parent, depth)
        except (InputError, OSError, RuntimeError):  # then the path itself has to do
            break
    seeds, bare = _SEED.findall(str(path)), Path(_SEED.sub("", str(path)))
    return Origin(bare, tuple(map(int, seeds)), bare.name or "unnamed", (bare.parent.name,))


def name_origins(origins: Iterable[Origin]) -> dict[Hashable, str]:
    """For each key, a name that is no other's, nor a built-in language's or world's."""
    found = {origin.key: origin for origin in [*origins][::-1]}
    names = [*(built_in := (*LANGUAGES, *WORLD_NAMES))]
    for origin in found.values():
        namesakes = [other for other in found.values() if other.name == origin.name]
        marks = [m for m in origin.marks if m and any(m not in other.marks for other in namesakes)]
        names.append(origin.name + f" ({', '.join(marks[:_MAX_MARKS])})" * bool(marks))
    return dict(zip(found, numbered(names)[len(built_in) :], strict=True))


def numbered(names: Iterable[str]) -> list[str]:
    """With (2), (3) and so on after a name that has come before."""
    given: dict[str, None] = {}
    for name in names:
        unique, count = name, 1
        while unique in given:
            unique = f"{name} ({(count := count + 1)})"
        given[unique] = None
    return list(given)


def _of_run(parent: RunFolder, depth: int) -> Origin:
    settings = parent.read_settings()
    identity = settings.identity()
    older = {f: find_origin(text, parent.path, depth + 1) for f, text in paths_of(identity).items()}
    seeds = identity.pop("random_seed"), *(seed for one in older.values() for seed in one.seeds)
    key = settings.game, *(identity | {flag: one.key for flag, one in older.items()}).items()
    shown = settings.departures(identity) | {flag: one.name for flag, one in older.items()}
    name = _SEED.sub("", parent.path.resolve().name)
    if name.startswith(f"{settings.game}-"):  # named after its settings, or a digest of them
        name = f"α={settings.length_cost:g}" if settings.game == "play" else "taught"
    language = shown.get("language")
    words = [settings.label or name, None if Path(str(language)).stem == name else language, "run"]
    marks = tuple(flag if value is True else f"{flag}={value}" for flag, value in shown.items())
    return Origin(key, seeds, " ".join(dict.fromkeys(filter(None, words))), marks)
