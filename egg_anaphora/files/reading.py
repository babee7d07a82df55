"""The choices in reading a language, which `analyse` and `learn` offer as flags."""

from collections.abc import Callable
from typing import NamedTuple

from ..roles import Roles


class Reading(NamedTuple):
    eos: str | int | None = None
    keep_case: bool = True
    context: int = 0
    symbol_separator: str | None = None
    empty_signal: str | None = None
    roles: Roles | None = None  # known only for a file that we wrote, which is read as it stands
    is_padded: bool = False  # the signals came as one array, so its zeros are EOS
    place: Callable[[int], str] = "row {}".format  # names a row in an error message
