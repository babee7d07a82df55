"""The sizes past which a language would take too long or too much memory to analyse."""

from ..errors import InputError

LIMITS = {
    "bytes": 200_000_000,
    "rows": 1_000_000,
    "symbols in a signal": 1_000,
    "rows times the longest signal": 30_000_000,
    "rows of a corpus": 2_000_000,
    "languages": 2_000,
    "roles": 50,
    "links": 100,
    "different words": 20_000,
    "different symbols": 20_000,
}


def check_limit(what: str, count: int, where: object = "the language") -> None:
    if count > LIMITS[what]:
        raise InputError(f"{where} is over the limit of {LIMITS[what]:,} {what}; use a part of it")
