"""How signals, lists and clauses read, wherever they are shown."""

from collections.abc import Iterable, Sequence


def spelt(symbols: Iterable[str]) -> str:
    """The one spelling of a form or a signal, such as "22 24"."""
    return " ".join(symbols) or "∅"


def listed(items: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
