"""Which rows of a table hold a signal. In an experiment's log, many don't."""

import re
from collections.abc import Callable, Mapping

from ..errors import InputError
from . import NO_VALUE
from .reading import Reading
from .signals import literal, split_tokens
from .spreadsheets import as_cell

EMPTY_SIGNALS = ("silence", "missing")
# A spreadsheet's other errors stand where a signal was given and then lost.
_MISSED = {mark for mark in NO_VALUE if not mark.startswith("#")} | {"#N/A"}
# The named keys whose effect on a typed text is certain, besides backspace.
_KEYS = {"space": " ", "minus": "-", "apostrophe": "'"}
_KEYS |= dict.fromkeys(["return", "num_enter", "lshift", "rshift", "capslock"], "")


def unwrap(cells: list[str], columns: list[str], place: Callable[[int], str]) -> list[str]:
    """Signals without what jsPsych and PsychoPy wrap around them, given each one's --signal.

    A cell must hold a signal, one answer in JSON, or the keys that typed a signal.
    """
    # ["kamo"] is an answer, unless other cells show that such lists hold symbols.
    are_answers = all(len(split_tokens(cell)) < 2 for cell in cells if cell.startswith("["))
    signals = []
    for row, (cell, column) in enumerate(zip(cells, columns, strict=True)):
        part = column.rpartition(".")[2] if "." in column else ""  # as in response.Q0
        if part == "keys" and cell.startswith("["):
            cell = _typed(cell, place(row))
        elif re.match(r"""[{[]['"]""", cell) and (cell[0] == "{" or are_answers or part.isdigit()):
            cell = _answer(cell, part, place(row))
        signals.append(cell.removesuffix("\\n") if part == "text" else cell)  # the Enter key
    return signals


def _answer(cell: str, question: str, place: str) -> str:
    """From {"Q0": "kamo"} or ["kamo"]. A list's answers are numbered from 1."""
    answers = literal(cell)
    if isinstance(answers, list):
        answers = {str(number): answer for number, answer in enumerate(answers, start=1)}
    if not isinstance(answers, dict) or (len(answers) > 1 and not question):
        example = next(iter(answers)) if isinstance(answers, dict) else "Q0"
        raise InputError(
            f"{place}: the response holds several answers, or is damaged; name one after its "
            f"column, as in --signal response.{example}"
        )
    return as_cell(answers.get(question or next(iter(answers)))).strip()


def _typed(cell: str, place: str) -> str:
    """The text that a list of key presses leaves, such as ['k', 'x', 'backspace', 'a']."""
    keys, text = literal(cell), ""
    for key in map(str, keys if isinstance(keys, list) else [cell]):
        if len(key) > 1 and key not in ("backspace", *_KEYS):
            raise InputError(
                f"{place}: can't tell what the key {key[:40]!r} did to the typed text; give "
                "--signal the column that holds the text itself, or take that key out"
            )
        text = text[:-1] if key == "backspace" else text + _KEYS.get(key, key)
    return text.strip()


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
                    "receiver heard it; give --empty_signal silence if nothing was said on "
                    "purpose, or --empty_signal missing to leave such rows out. If it is another "
                    "kind of trial, choose the right kind with --where"
                )
    rows = [row for row, signal in enumerate(signals) if signal not in missed]
    if not rows:
        raise InputError(f"{reading.place(0)}: this row and all the others have no signal")
    if marks := " or ".join(mark or "an empty cell" for mark in sorted(missed & {*signals})):
        notes.append(
            f"{len(signals) - len(rows):,} of {len(signals):,} rows were left out, since they have "
            f"{marks} in place of a signal."
        )
    return rows, notes
