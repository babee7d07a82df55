"""Short names for the files and runs that runs began from: a page must hold no machine's paths.

Parent runs that differ only in their seed get one name, so that their children are one condition.
"""

import re
from collections import Counter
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


class Origin(NamedTuple):
    key: Hashable  # the same for all seeds
    seeds: tuple[int, ...]  # its own, and then those of its ancestors
    names: tuple[str, str]  # a short one, and one for when another origin has that too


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
    names = bare.name or "unnamed", "/".join(bare.parts[bool(bare.anchor) :][-2:])
    return Origin(bare, tuple(map(int, seeds)), names)


def name_origins(origins: Iterable[Origin]) -> dict[Hashable, str]:
    """For each key, a name that is no other's, nor a built-in language's or world's."""
    found: dict[Hashable, tuple[str, str]] = {}
    for origin in origins:
        found.setdefault(origin.key, origin.names)
    built_in = [*LANGUAGES, *WORLD_NAMES]
    uses = Counter([*built_in, *(short for short, _ in found.values())])
    names = [short if uses[short] == 1 else longer for short, longer in found.values()]
    return dict(zip(found, numbered(built_in + names)[len(built_in) :], strict=True))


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
    identity |= {flag: origin.key for flag, origin in older.items()} | {"random_seed": None}
    name = folder = _SEED.sub("", parent.path.resolve().name)
    if folder.startswith(f"{settings.game}-"):  # named after its settings, or a digest of them
        title = older["language"].names[0] if "language" in older else identity[settings.title_flag]
        name = f"α={title:g}" if settings.game == "play" else f"taught {title}"
    name = settings.label or name
    seeds = settings.random_seed, *(seed for origin in older.values() for seed in origin.seeds)
    longer = f"{name} run" if name == folder else f"{name} run, {folder}"
    key = settings.game, *identity.items()
    return Origin(key, seeds, (f"{name} run", longer))
