"""A Language from lists, arrays or tensors of any tokens."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...errors import InputError
from ...files.limits import check_limit
from ...files.reading import Reading
from ...files.responses import missed_marks
from ...files.signals import split_signals
from ...language import Language
from ...roles import PAPER
from .columns import in_order, is_role
from .language_table import from_tokens


def layouts(roles: Sequence[str] | None) -> dict[int, list[str]]:
    """The roles that a row of each width has: those named, or the paper's with or without conj."""
    if roles is None:
        return {5: PAPER.names, 4: [role for role in PAPER.names if role != "conj"]}
    names = list(roles)
    if not names or names != [role for role in in_order(names) if role in names and is_role(role)]:
        raise InputError(
            f"the roles are {names}; give each once, as a name and a clause number such as obj1, "
            "clause by clause"
        )
    return {len(names): names}


def language_from_arrays(
    meanings: object,
    signals: object,
    guesses: object,
    splits: object,
    roles: Sequence[str] | None,
    reading: Reading,
) -> Language:
    """Read lists, arrays, tensors or pandas tables by the rules for a file's cells."""
    reading = reading._replace(is_padded=getattr(signals, "ndim", 1) == 2)
    meanings, listed = _listed(meanings), _listed(signals)
    check_limit("rows", len(meanings))
    for name, values in {"signals": listed, "guesses": guesses, "splits": splits}.items():
        if values is not None and (count := len(_listed(values))) != len(meanings):
            raise InputError(
                f"there are {len(meanings)} meanings and {count} {name}; give one for each"
            )
    sentences = _rows("meanings", meanings)
    widths = {len(sentence) for sentence in sentences}
    if len(widths) != 1 or not (names := layouts(roles).get(widths.pop())):
        expected = ", ".join(roles or PAPER.names)
        raise InputError(f"give one or more meanings, each a row of {expected}, or name the roles")
    texts = [signal for signal in listed if isinstance(signal, str)]
    if marks := missed_marks(texts, None):
        raise InputError(f"the signal {min(marks)!r} marks a missing value; leave such rows out")
    return from_tokens(
        dict(zip(names, map(list, zip(*sentences, strict=True)), strict=True)),
        split_signals(texts, reading) if len(texts) == len(listed) else _rows("signals", listed),
        None if guesses is None else _rows("guesses", guesses),
        None if splits is None else [str(split) for split in _listed(splits)],
        reading,
    )


def _listed(values: object) -> list[object]:
    values = values.to_numpy() if hasattr(values, "to_numpy") else values  # pandas
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, Iterable):
        raise InputError(f"{values!r:.40} is not a list; give one row for each sentence")
    return list(values)


def _rows(name: str, table: object) -> list[list[str]]:
    """Each row's tokens as text. None and NaN become the empty text, which is a missing value."""
    rows = []
    for number, row in enumerate(_listed(table)):
        tokens = _listed(row) if np.iterable(row) and not isinstance(row, str) else None
        if tokens is None or (tokens and isinstance(tokens[0], list)):
            raise InputError(
                f"row {number} of the {name} is not a flat list of tokens; make it one"
            )
        rows.append(["" if token is None or token != token else str(token) for token in tokens])
    return rows
