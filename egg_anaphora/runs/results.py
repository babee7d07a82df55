"""What a built-in measure returns: a dataclass that says how it is stored and how it is shown."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Iterable, Iterator
from types import NoneType, UnionType
from typing import Any, ClassVar

from typing_extensions import Self

from ..display.tables import Table
from ..files import is_number
from ..registry import Result

_field_types = functools.cache(typing.get_type_hints)


@dataclasses.dataclass(frozen=True)
class MeasureResult:
    """Its fields are the keys of `result[key]` in result.json. Without a `key` they are keys of
    the result itself, and one that is None is left out. A field that older releases lack needs a
    default.
    """

    key: ClassVar[str | None] = None
    place: ClassVar[int] = 50  # results are shown in this order
    why_null: ClassVar[str] = ""  # why a number may be None
    explains_nulls: ClassVar[bool] = False  # its tables skip them, or give the reason

    def tables(self) -> Iterable[Table]:
        return []

    def logged(self) -> Result:
        """The numbers to log at a validation, under the keys that the log has."""
        return self.to_json()

    def reasons(self) -> dict[str, str]:
        """Why each None is so, by its dotted path."""
        return dict.fromkeys(null_paths(self.to_json()), self.why_null) if self.why_null else {}

    def to_json(self) -> Result:
        fields = dataclasses.asdict(self)
        if self.key:
            return {self.key: fields}
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def read(cls, result: Result) -> Self | None:
        """From a result.json or an analysis. None if that lacks it; TypeError if it is damaged."""
        if cls.key:
            return from_json(cls, result[cls.key], cls.key) if cls.key in result else None
        parameters = inspect.signature(cls).parameters.values()
        required = (one.name for one in parameters if one.default is one.empty)
        return from_json(cls, result) if all(name in result for name in required) else None


@dataclasses.dataclass(frozen=True)
class CommunityScores(MeasureResult):
    """Shares of the test split, as means over all such pairs. Any world's community has them."""

    key, place = "community", 19

    partners: float  # understood by a receiver that the sender has trained with
    strangers: float  # and by one that it has never met
    same_signal: float  # that two senders say alike
    same_pronoun: float | None  # in stories, where both use a pronoun or a zero

    def tables(self) -> Iterator[Table]:
        row = {
            "Partners understand": self.partners,
            "Strangers understand": self.strangers,
            "Same signal": self.same_signal,
            "Same pronoun": self.same_pronoun,
        }
        caption = (
            "On the test split. Strangers are a sender and a receiver that never met. The last "
            "columns say how often two senders speak alike, in all and where both use a pronoun."
        )
        yield Table("Community", [row], caption, ".1%")


def from_json(kind: Any, value: Any, path: str = "") -> Any:
    """JSON as a value of the type `kind`, which may nest dataclasses, TypedDicts, dicts, lists,
    unions, numbers and text. Keys that a class has no field for are skipped.
    """
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (UnionType, typing.Union):
        plain = [one for one in arguments if one in (NoneType, int, str) and isinstance(value, one)]
        return value if plain else from_json(arguments[0], value, path)
    is_record = dataclasses.is_dataclass(kind) or typing.is_typeddict(kind)
    if is_record and isinstance(value, dict):
        types = _field_types(kind)
        names = [n for n in value if n in types and typing.get_origin(types[n]) is not ClassVar]
        return kind(**{n: from_json(types[n], value[n], f"{path}/{n}") for n in names})
    if origin is dict and isinstance(value, dict):
        key, item = arguments
        return {key(name): from_json(item, value[name], f"{path}/{name}") for name in value}
    if origin is list and isinstance(value, list):
        return [from_json(arguments[0], item, path) for item in value]
    if kind is float and is_number(value):
        return float(value)
    if kind is Any or (kind is not float and not is_record and isinstance(value, origin)):
        return value
    expected = "a number" if kind in (int, float) else f"a {origin.__name__}"
    raise TypeError(f"{path.lstrip('/')} should be {expected}, and is {str(value)[:40]!r}")


def flat(values: Result, separator: str) -> Result:
    """Nested dicts as one, whose keys are paths such as signal_length/all."""
    found: Result = {}
    for key, value in values.items():
        if isinstance(value, dict):
            found |= {f"{key}{separator}{path}": x for path, x in flat(value, separator).items()}
        else:
            found[str(key)] = value
    return found


def null_paths(values: Result) -> list[str]:
    return [path for path, value in flat(values, ".").items() if value is None]
