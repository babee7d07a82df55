"""Which signals are marked as repeats? An anaphor may be optional, so not every repeat has it.

This looks at signals alone, never at what a listener makes of them.
"""

from typing import NamedTuple

import numpy as np

from .ngrams import lengths

EDGE = -1  # stands before and after each signal, so that a mark can be tied to either end
LONGEST_MARK = 3
MAX_MARKS = 3
MIN_GAIN = 0.1  # that one mark must add
MIN_OPTIONAL = 0.2  # the least gain of an optional anaphor
MAX_COMPARED = 1000  # signals of each kind


class Marks(NamedTuple):
    grams: list[list[int]]  # each mark's symbols
    held: np.ndarray  # (N,) the signals that hold any of them
    gain: float  # their share of the repeats, less their share of the other signals


class MarkFinder:
    """Lists the n-grams of signals (N, L) once, for all their links."""

    def __init__(self, signals: np.ndarray) -> None:
        # Here 0 is nothing, 1 is an edge, and each symbol is one more than usual.
        sizes, self._n_rows = lengths(signals), len(signals)
        said = np.arange(signals.shape[1]) < sizes[:, None]
        edged = np.pad((signals.astype(np.int64) + 1) * said, [(0, 0), (1, LONGEST_MARK)])
        edged[:, 0] = edged[np.arange(len(edged)), sizes + 1] = 1
        self._base = int(edged.max(initial=1)) + 1
        rows, starts = np.nonzero(edged)
        windows = edged[rows[:, None], starts[:, None] + np.arange(LONGEST_MARK)]
        codes = np.cumsum(windows * self._base ** np.arange(LONGEST_MARK), axis=1)
        has_symbol = np.maximum.accumulate(windows, axis=1) > 1
        self._codes, numbers = np.unique(codes[has_symbol], return_inverse=True)
        uses = np.unique(numbers * self._n_rows + rows[np.nonzero(has_symbol)[0]])
        self._numbers, self._rows = np.divmod(uses, self._n_rows)

    def find(self, repeats: np.ndarray, others: np.ndarray) -> Marks:
        """The few n-grams that, one after another, best tell the two masks (N,) apart."""
        weights = repeats / max(repeats.sum(), 1) - others / max(others.sum(), 1)
        grams, held = [], np.zeros(self._n_rows, dtype=bool)
        for _ in range(MAX_MARKS):
            gains = np.bincount(self._numbers, (weights * ~held)[self._rows], minlength=1)
            if gains.max() < MIN_GAIN:
                break
            best = int(gains.argmax())  # the shortest of equals, since its code is the smallest
            digits = self._codes[best] // self._base ** np.arange(LONGEST_MARK) % self._base
            grams.append([EDGE if digit == 1 else int(digit) - 1 for digit in digits if digit])
            held[self._rows[self._numbers == best]] = True
        return Marks(grams, held, float(weights @ held))


def with_anaphor(signals: np.ndarray, repeats: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Those of the rows `repeats` whose signals hold a form, or show a gap by being short.

    If neither sets some apart from the rows `others`, it is all of them. Only the first
    MAX_COMPARED rows of each kind count.
    """
    repeats, others = repeats[:MAX_COMPARED], others[:MAX_COMPARED]
    if not len(repeats) or not len(others):
        return repeats
    compared = signals[np.r_[repeats, others]]
    is_repeat, sizes = np.arange(len(compared)) < len(repeats), lengths(compared)
    weights = np.where(is_repeat, 1 / len(repeats), -1 / len(others))
    gains = np.bincount(sizes, weights).cumsum()
    short = Marks([], sizes <= gains.argmax(), gains.max())
    best = max(short, MarkFinder(compared).find(is_repeat, ~is_repeat), key=lambda one: one.gain)
    return repeats[best.held[is_repeat]] if best.gain >= MIN_OPTIONAL else repeats
