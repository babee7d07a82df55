"""The limits within which agents can be trained on a user's table."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..language import Language, numerals

MIN_ROWS, MAX_ROWS, MAX_SYMBOLS, MAX_LENGTH = 12, 500_000, 4096, 100  # as for a world's flags


def teachable(table: Language, path: Path, with_signals: bool) -> Language:
    """The table, with no more padding than it needs and a text for each symbol."""
    signals = table.signals[:, : max(1, np.count_nonzero(table.signals, axis=1).max())]
    n_symbols = len(table.symbols) if table.symbols else int(signals.max()) + 1
    for size, limit, things in [
        (len(signals), MAX_ROWS, "rows"),
        (signals.shape[1], MAX_LENGTH, "symbols in a signal"),
        (n_symbols, MAX_SYMBOLS, "symbols, counting up to the highest number"),
    ]:
        if size > limit:
            raise InputError(f"{path} has {size:,} {things}, and agents take at most {limit:,}")
    if len(signals) < MIN_ROWS:
        raise InputError(f"{path} has {len(signals)} rows, and agents need {MIN_ROWS} or more")
    if with_signals and not signals.any():
        raise InputError(f"every signal in {path} is empty; fill in its signal column")
    # A run's files have spaces between symbols.
    symbols = ["_".join(text.split()) for text in table.symbols or numerals(max(2, n_symbols))]
    return replace(table, signals=signals, symbols=symbols if with_signals else None, guesses=None)
