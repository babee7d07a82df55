"""Grids in the format of EGG's nest: a JSON object that maps each flag to a value or a list."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import user_path
from ...files.spreadsheets import read_text
from ..parsing import flag_types, nearest_flags


@dataclass(frozen=True)
class Grid:
    source: str  # as the user named it
    game: str
    values: dict[str, list[Any]]  # by the flag's full name

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    @property
    def name(self) -> str:
        return Path(self.source).name.removesuffix(".json") or "grid"

    @property
    def n_conditions(self) -> int:
        return self.size // len(self.values.get("random_seed", [0]))

    def commands(self) -> Iterator[list[str]]:
        """The flags of each combination, in nest's order. A switch that is false is left out."""
        for combination in itertools.product(*self.values.values()):
            yield [
                f"--{name}" if value is True else f"--{name}={value}"
                for name, value in zip(self.values, combination, strict=True)
                if value is not False
            ]


def shipped_grids() -> dict[str, Path]:
    """The package's own grids by name: inside it when installed, beside it in a checkout."""
    package = Path(__file__).parents[2]
    inside = package / "zoo_configs"
    folder = inside if inside.is_dir() else package.parent / "zoo_configs"
    return {path.stem: path for path in sorted(folder.glob("*.json"))}


def find_grid(source: str) -> Path:
    """The file of that name if there is one, or else the shipped grid."""
    path, shipped = user_path(source), shipped_grids()
    if source in shipped and not path.is_file():
        return shipped[source]
    if not path.exists() or path.is_dir():
        raise InputError(
            f"there is no grid {source}; give a JSON file, or one of {', '.join(shipped)}"
        )
    return path


def read_grid(source: str, game: str | None = None) -> Grid:
    """Without `game`, a grid that sets `language` is for learn, and any other for play."""
    pairs = _read_pairs(source)
    game = game or ("learn" if any(_abbreviates(key, "language") for key, _ in pairs) else "play")
    types = flag_types(game)
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        if key == "plugin":
            raise InputError(f"{source} names a plugin; remove it, and give sweep the --plugin")
        name = _full_name(key, list(types), f"{source}: {game}")
        if name in values:
            raise InputError(f"{source} sets {name} twice; put its values in one list")
        if name in ("run_dir", "checkpoint_dir"):
            raise InputError(f"{source} sets {name}; remove it, and give sweep a --run_dir")
        listed = value if isinstance(value, list) else [value]
        if not listed:
            raise InputError(f"{source}: {name} has an empty list; give it a value")
        values[name] = [_checked(one, types[name], f"{source}: {name}") for one in listed]
    return Grid(source, game, values)


def _read_pairs(source: str) -> tuple[tuple[str, Any], ...]:
    """The keys and values in order, so that a repeated key shows."""
    example = '{"length_cost": [0, 0.15], "random_seed": [0, 1, 2]}'
    text = read_text(find_grid(source))[0]
    try:
        pairs = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {error.lineno}, column {error.colno}, is not JSON ({error.msg}); "
            f"write it like {example}, with true and false in lower case, no comment and no "
            "comma before a closing bracket"
        ) from None
    except (ValueError, RecursionError):  # a number or a nesting too large for Python
        pairs = None
    if not isinstance(pairs, tuple):
        raise InputError(f"{source} is not a grid; write one JSON object, like {example}")
    return pairs


def _abbreviates(key: str, name: str) -> bool:
    return len(key) > 1 and name.startswith(key)


def _full_name(key: str, names: list[str], where: str) -> str:
    """The flag that `key` names or, as argparse allows, abbreviates."""
    matches = [key] if key in names else [name for name in names if _abbreviates(key, name)]
    if len(matches) == 1:
        return matches[0]
    near = matches or nearest_flags(key, names)
    advice = f"did you mean {' or '.join(near)}?" if near else "its --help lists the flags"
    raise InputError(f"{where} has no flag {key[:60]!r}; {advice}")


def _checked(value: Any, kind: type, where: str) -> Any:
    if type(value) not in ((bool,) if kind is bool else (int, float, str)):
        wanted = "true or false, without quotes" if kind is bool else "a number or a string"
        raise InputError(
            f"{where} can't be {json.dumps(value)[:60]}; give {wanted}, or a list of them, "
            "or leave the flag out for its default"
        )
    is_whole = isinstance(value, float) and value.is_integer()  # as NumPy and R write 16
    return int(value) if is_whole and kind is int else value
