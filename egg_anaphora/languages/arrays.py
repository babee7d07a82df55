"""A Language from arrays, tensors or an EGG Interaction, none of which needs torch to be read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..world.roles import CONJ, ROLES, cut_at_eos
from .corpus import Language, check_size, check_variety, from_tokens, split_signals

_ROLES_BY_COUNT = {5: ROLES, 4: tuple(role for role in ROLES if role != "conj")}


def language_from_arrays(
    meanings: Any, signals: Any, guesses: Any, splits: Any, eos: str | int | None
) -> Language:
    """Read arrays by the rules for a file's cells, except that letter case is kept."""
    check_size(len(meanings), 0)
    for name, values in {"signals": signals, "guesses": guesses, "splits": splits}.items():
        if values is not None and len(values) != len(meanings):
            raise InputError(
                f"there are {len(meanings)} meanings and {len(values)} {name}; give one for each"
            )
    sentences = _rows("meanings", meanings)
    widths = {len(sentence) for sentence in sentences}
    if widths not in ({4}, {5}):
        raise InputError(
            f"give one or more meanings, each a row of {', '.join(ROLES)} (or no conj)"
        )
    columns = map(list, zip(*sentences, strict=True))
    signals = _listed(signals)

    def where(row: int) -> str:
        return f"row {row}"

    as_text = all(isinstance(signal, str) for signal in signals)
    return from_tokens(
        dict(zip(_ROLES_BY_COUNT[widths.pop()], columns, strict=True)),
        split_signals(signals, None, where) if as_text else _rows("signals", signals),
        None if guesses is None else _rows("guesses", guesses),
        None if splits is None else [str(split) for split in splits],
        eos=eos,
        keep_case=True,
        where=where,
    )


def unpack_interaction(
    interaction: Any, words: Sequence[str] | None
) -> tuple[Language, np.ndarray | None]:
    """The language in an Interaction, and the receiver's logits (N, 5, atoms) if it has them."""
    signals = _field(interaction, "message")
    if signals is not None and signals.ndim == 3:  # Gumbel-softmax: a distribution at each step
        signals = signals.argmax(axis=2)
    if signals is None or signals.ndim != 2 or not _are_counts(signals):
        raise InputError("the Interaction needs a message of symbols, shaped (rows, length)")
    meanings = _meanings(interaction)
    if len(meanings) != len(signals):
        raise InputError(
            f"the Interaction has {len(meanings)} meanings and {len(signals)} messages"
        )
    check_size(*signals.shape)
    n_rows, n_roles = meanings.shape

    logits = _field(interaction, "receiver_output")
    fits = logits is not None and logits.shape[:1] == (n_rows,) and logits[0].size % n_roles == 0
    logits = logits.reshape(n_rows, n_roles, -1) if logits is not None and fits else None
    if logits is not None and logits.shape[2] <= max(meanings.max(), 1):
        logits = None
    n_words = int(meanings.max()) + 1 if logits is None else logits.shape[2]
    check_variety(n_words, "words")
    check_variety(len(np.unique(signals)) - 1, "symbols")
    if words is not None and len(words) < n_words:
        raise InputError(f"words names {len(words)} word numbers; give all {n_words}")
    names = [str(number) for number in range(n_words)] if words is None else list(words)
    guesses = None if logits is None else logits.argmax(axis=2)
    if n_roles == 4:
        meanings = np.insert(meanings, CONJ, 0, axis=1)
        if logits is not None and guesses is not None:
            guesses = np.insert(guesses, CONJ, 0, axis=1)
            logits = np.insert(logits.astype(float), CONJ, np.nan, axis=1)
    signals = cut_at_eos(signals.astype(np.int64))
    return Language(meanings, signals, names, guesses, has_conj=n_roles == 5), logits


def _meanings(interaction: Any) -> np.ndarray:
    """Word numbers (N, 4 or 5) from the labels, or else from the sender's input."""
    for name in ("labels", "sender_input"):
        values = _field(interaction, name)
        if values is None or values.ndim < 2 or not _are_counts(values):
            continue
        values = values.reshape(len(values), -1)
        if values.shape[1] in _ROLES_BY_COUNT:
            return values.astype(np.int64)
        for n_roles in _ROLES_BY_COUNT:
            if values.shape[1] % n_roles == 0:
                one_hot = values.reshape(len(values), n_roles, -1)
                if (one_hot.sum(axis=2) == 1).all():
                    return one_hot.argmax(axis=2)
    raise InputError(
        "the Interaction needs labels or a sender_input with 4 or 5 roles a row, as word numbers "
        "or one-hot; for another layout, pass the meanings to analyse_arrays"
    )


def _field(interaction: Any, name: str) -> np.ndarray | None:
    value = getattr(interaction, name, None)
    if value is None:
        return None
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def _are_counts(values: np.ndarray) -> bool:
    numeric = values.size > 0 and values.dtype.kind in "biuf" and np.isfinite(values).all()
    return bool(numeric and ((values >= 0) & (values == values.astype(np.int64))).all())


def _listed(values: Any) -> list[Any]:
    values = values.to_numpy() if hasattr(values, "to_numpy") else values  # pandas
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _rows(name: str, table: Any) -> list[list[str]]:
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
