"""Which rows of a table hold a signal. In an experiment's log, many don't."""

from collections.abc import Mapping

from ..errors import InputError
from ..files import NO_VALUE
from .reading import Reading
from .signals import split_tokens

EMPTY_SIGNALS = ("silence", "missing")
# A spreadsheet's other errors stand where a signal was given and then lost.
_MISSED = {mark for mark in NO_VALUE if not mark.startswith("#")} | {"#N/A"}


def missed_marks(cells: list[str], separator: str | None) -> set[str]:
    """The cells that stand for no response, such as null, unless longer signals hold them."""
    marks = _MISSED.intersection(cells)
    longer = [cell for cell in set(cells) - marks if any(mark in cell for mark in marks)]
    if separator == "none":
        return {mark for mark in marks if not any(mark in cell for cell in longer)}
    return marks.difference(*(split_tokens(cell, separator or None) for cell in longer))


def answered_rows(
    columns: Mapping[str, list[str]], reading: Reading
) -> tuple[list[int], list[str]]:
    """The rows that have a signal, which may be silence, and notes on those that don't."""
    if reading.empty_signal not in (None, *EMPTY_SIGNALS):
        raise InputError(
            f"--empty_signal {reading.empty_signal} is unknown; use silence or missing"
        )
    signals, guesses = columns["signal"], columns.get("guess")
    missed = missed_marks(signals, reading.symbol_separator)
    notes = [
        f"The signal {mark!r} was read as part of the language, since longer signals hold it."
        for mark in sorted(_MISSED.intersection(signals) - missed)
    ]
    if reading.empty_signal == "missing":
        missed.add("")
    elif reading.empty_signal is None:
        for row, signal in enumerate(signals):
            if not signal and (not guesses or guesses[row] in ("", *_MISSED)):
                raise InputError(
                    f"{reading.place(row)}: the signal is empty, and no guess shows that a "
                    "listener heard it; give --empty_signal silence if nothing was said on "
                    "purpose, or --empty_signal missing to leave such rows out"
                )
    rows = [row for row, signal in enumerate(signals) if signal not in missed]
    if not rows:
        raise InputError(f"{reading.place(0)}: this row and all the others have no signal")
    if len(rows) < len(signals):
        marks = " or ".join(
            mark or "an empty cell" for mark in sorted(missed.intersection(signals))
        )
        notes.append(
            f"{len(signals) - len(rows):,} of {len(signals):,} rows were left out, since they have "
            f"{marks} in place of a signal."
        )
    return rows, notes
