"""Which rows of a table hold a signal. In an experiment's log, many don't."""

import json
import re
from collections.abc import Mapping

from ..errors import InputError
from . import NO_VALUE
from .reading import Reading
from .signals import split_tokens
from .spreadsheets import Sheet

EMPTY_SIGNALS = ("silence", "missing")
# A spreadsheet's other errors stand where a signal was given and then lost.
_MISSED = {mark for mark in NO_VALUE if not mark.startswith("#")} | {"#N/A"}


def responses(sheet: Sheet, name: str) -> list[str]:
    """A column of signals, without what jsPsych and PsychoPy wrap around them."""
    stem, _, part = name.rpartition(".")
    cells = sheet.column(name if sheet.has(name) else stem)
    question = None if sheet.has(name) else part  # as in response.Q0
    cells = [_answer(cell, question) if cell.startswith('{"') else cell for cell in cells]
    if part == "keys":
        cells = list(map(_typed, cells))
    elif part == "text":
        cells = [cell.removesuffix("\\n") for cell in cells]  # the key that submitted it
    # A trial that ended without a response has no response time.
    clock = f"{stem}.rt" if sheet.has(f"{stem}.rt") else "rt"
    if "" in cells and sheet.has(clock):
        timed = zip(cells, sheet.column(clock), strict=True)
        cells = ["null" if not cell and time in ("", *_MISSED) else cell for cell, time in timed]
    return cells


def _answer(cell: str, question: str | None) -> str:
    """From {"Q0": "kamo"}. Several answers stay as they are, unless one is asked for."""
    try:
        answers = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    if question is None and len(answers) > 1:
        return cell
    answer = answers.get(question or next(iter(answers)))
    return answer.strip() if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)


def _typed(cell: str) -> str:
    """The text that a list of key presses leaves, such as ['k', 'x', 'backspace', 'a']."""
    if not cell.startswith("["):
        return cell
    text = ""
    for key in re.findall(r"""['"]([^'"]+)['"](?=[,\]])""", cell):
        if key == "backspace":
            text = text[:-1]
        elif not re.fullmatch("return|num_enter|[lr]shift|capslock", key):
            text += {"space": " ", "minus": "-", "apostrophe": "'"}.get(key, key)
    return text.strip() or "None"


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
                    "purpose, or --empty_signal missing to leave such rows out. If it is another "
                    "kind of trial, choose the right kind with --where"
                )
    for row, signal in enumerate(signals):
        if answers := re.match(r'\{"([^"]*)"\s*:', signal):
            raise InputError(
                f"{reading.place(row)}: the response holds several answers, or is damaged; name "
                f"one after its column, as in --signal response.{answers[1][:40]}"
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
