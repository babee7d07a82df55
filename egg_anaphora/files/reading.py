"""The choices in reading a table, which `analyse` and `learn` offer as flags."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError

Conditions = str | Sequence[str] | Mapping[str, object]  # "phase=test", or {"phase": "test"}


class Reading(NamedTuple):
    eos: str | int | None = None
    keep_case: bool = True
    context: int = 0
    symbol_separator: str | None = None
    empty_signal: str | None = None
    verbatim: bool = False  # a run wrote the file, so its cells are taken as they stand
    is_padded: bool = False  # the signals came as one array, so its zeros are EOS
    place: Callable[[int], str] = "row {}".format  # names a row in an error message


def as_names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


def parse_conditions(where: Conditions) -> list[tuple[str, str]]:
    """Each column of --where, with the values that it may have between commas."""
    if isinstance(where, Mapping):
        lists = {k: v if isinstance(v, list | tuple) else [v] for k, v in where.items()}
        return [(name, ",".join(map(str, values))) for name, values in lists.items()]
    conditions = []
    for text in as_names(where):
        name, equals, values = text.partition("=")
        if not (name and equals):
            raise InputError(f"--where {text} is no condition; write it like phase=test")
        conditions.append((name.strip(), values))
    return conditions
