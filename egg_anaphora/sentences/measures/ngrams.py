"""The symbols and n-grams of signals, at a cost that padding hardly adds to."""

import numpy as np
from scipy import sparse

from ...errors import InputError
from ...roles import EOS


def lengths(signals: np.ndarray) -> np.ndarray:
    """The number of symbols (N,) before the first EOS of signals (N, L)."""
    if not isinstance(signals, np.ndarray) or signals.ndim != 2:
        raise InputError("signals must be a NumPy array of rows, padded with 0")
    return np.c_[signals == EOS, np.ones(len(signals), dtype=bool)].argmax(axis=1)


def symbol_places(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the place of every symbol before EOS, in reading order."""
    sizes = lengths(signals)
    rows = np.repeat(np.arange(len(signals)), sizes)
    return rows, np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]


def ngram_counts(signals: np.ndarray, n: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Each row's counts (N, G), and the n-grams (G, n) in order of first use."""
    rows, places = symbol_places(signals)
    alphabet, symbols = np.unique(signals[rows, places], return_inverse=True)
    ends = np.flatnonzero(places >= n - 1)
    grams = symbols[ends[:, None] + np.arange(1 - n, 1)]
    codes = np.ravel_multi_index(grams.T, [len(alphabet) + 1] * n)
    codes = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # sorts faster
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    entries = np.ones(len(ends)), (rows[ends], first.argsort().argsort()[which])
    counts = sparse.csr_array(entries, shape=(len(signals), len(first)))
    return counts, alphabet[grams[np.sort(first)]]
