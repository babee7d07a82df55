"""How a setting is declared: one field gives its flag, its help, its check and its default."""

import dataclasses
import functools
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .errors import InputError

Values = Mapping[str, Any]  # settings, by their flags' names

GAME, WORLD, READING, TRAINING, PLACE = HEADINGS = (
    "the game",
    "the world",
    "reading a file",
    "optimisation",
    "where and how",
)
AND = "; "
MAX_SEED = 2**32 - 1  # NumPy's limit, which EGG's seeding inherits


@dataclasses.dataclass(frozen=True)
class Flag:
    help: str
    within: tuple[float, float] | None = None
    choices: Sequence[str] | None = None
    too_low: str = "is too low"  # why a value under the range can't work
    about: str = WORLD  # its heading in the help
    metavar: str = "TEXT"
    alias: str | None = None  # another name for it on the command line
    many: bool = False  # it takes several texts, which are kept as one, with AND between them
    off: float | None = None  # a value of a world's flag that the other worlds accept too
    before: object = None  # its value in folders from before it came, if that is not its default
    shapes: bool = False  # weights fit only a run that agrees on it
    inherited: bool = False  # by default, a run has that of the run whose weights it takes
    for_new_agents: bool = False  # it sets initial weights
    in_lesson: bool = False  # it also holds while a new generation is taught
    any_in_paper: bool = False  # whatever its value, a condition can be one of the paper's

    @property
    def incidental(self) -> bool:
        """It says where or how a run is trained, not which run it is."""
        return self.about == PLACE


class Preset(NamedTuple):
    """Defaults that follow from other settings."""

    name: str  # in the help
    applies: Callable[[Values], object]
    values: Values


def flag(default: Any, help: str, within: tuple[float, float] | None = None, **more: Any) -> Any:
    """A field of a world or of the settings, such as `flag(5, "colours", within=(2, 20))`."""
    return dataclasses.field(default=default, metadata={"flag": Flag(help, within, **more)})


def _flags_of(kind: type) -> dict[str, Flag]:
    fields = dataclasses.fields(kind)
    return {field.name: field.metadata["flag"] for field in fields if "flag" in field.metadata}


flags_of: Callable[[type], dict[str, Flag]] = functools.cache(_flags_of)


@functools.cache
def types_of(kind: type) -> dict[str, type]:
    """What each flag's value is on the command line: text, unless it is a number or a switch."""
    hints, types = typing.get_type_hints(kind), {}
    for name in flags_of(kind):
        first = (typing.get_args(hints[name]) or [hints[name]])[0]
        types[name] = first if first in (bool, int, float) else str
    return types


def declared_defaults(kind: type) -> dict[str, Any]:
    return {name: getattr(kind, name, None) for name in flags_of(kind)}


def checked(kind: type, values: Values) -> dict[str, Any]:
    """Those values that are for this kind's flags. Each must be of its type, range and choices."""
    found = {}
    for name, spec in flags_of(kind).items():
        if name in values:
            is_unset = values[name] is None and getattr(kind, name, "required") is None
            wanted = types_of(kind)[name]
            found[name] = None if is_unset else _checked(name, values[name], spec, wanted)
    return found


def _checked(name: str, value: Any, spec: Flag, wanted: type) -> Any:
    if spec.many and isinstance(value, list | tuple):
        value = AND.join(map(str, value))
    if type(value) is not wanted and (type(value), wanted) != (int, float):
        raise InputError(f"--{name} can't be {value!r:.40}; give a value of {wanted.__name__}")
    if spec.choices and value not in spec.choices:
        raise InputError(f"--{name} {value} is unknown; use one of {', '.join(spec.choices)}")
    if spec.within and not spec.within[0] <= value <= spec.within[1]:
        low, high = spec.within
        fault = spec.too_low if value < low else "is too high" if value > high else "is no number"
        raise InputError(f"--{name} {value} {fault}; use {low} to {high}")
    if value == "":
        raise InputError(f"--{name} is empty; give it a value or leave it out")
    return wanted(value)
