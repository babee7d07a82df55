"""Share out each signal's symbols among the roles, wherever in the signal they stand.

Agents often say a word as a few symbols in no fixed place. A signal's counts of each symbol are
then a sum over its words, which least squares takes apart.
"""

import numpy as np
from scipy import sparse

from ...roles import EOS
from ..measures.numbering import by_first_use, rank_in_group, row_numbers
from .segmentation import Column

MIN_EXPECTED = 0.3  # uses of a symbol for each use of a word
_STEPS = 20


def share_out(signals: np.ndarray, columns: list[Column]) -> np.ndarray:
    """Each symbol's owner (N, L): one of R columns, R if nearly all signals have it, or else -1."""
    keys = [row_numbers(np.column_stack([column.words, column.links])) for column in columns]
    plain = [column.links == column.links.min() for column in columns]
    symbols = by_first_use(signals)[0]
    rows, base = np.indices(symbols.shape)[0], symbols.max() + 1
    cells = (rows * base + symbols).ravel()
    rest = np.bincount(cells, signals.ravel() != EOS, len(rows) * base).reshape(-1, base)
    tables = [np.zeros((key.max() + 1, base)) for key in keys]
    for _ in range(_STEPS):  # fit each role in turn to what the others leave
        for key, table in zip(keys, tables, strict=True):
            mean = sparse.csr_array((1 / np.bincount(key)[key], (key, rows[:, 0]))) @ rest
            table += mean
            rest -= mean[key]

    # A sum is the same if a symbol moves from all words of one role to another's. Take it that
    # some word of each role lacks it; what is left over then belongs to no word.
    floors = [
        table[key[ok]].min(axis=0) for table, key, ok in zip(tables, keys, plain, strict=True)
    ]
    expected = np.array(
        [
            (t - floor)[key[:, None], symbols]
            for t, key, floor in zip(tables, keys, floors, strict=True)
        ]
        + [np.floor(sum(floors) + 0.1)[symbols]]
    )
    owners = np.full(symbols.shape, -1)
    turns = rank_in_group(cells, np.arange(len(cells))).reshape(symbols.shape)
    turns[signals == EOS] = -1
    for turn in range(turns.max() + 1):  # a symbol's next use goes to whoever still expects most
        row, place = np.nonzero((turns == turn) & (expected.max(axis=0) >= MIN_EXPECTED))
        owners[row, place] = owner = expected[:, row, place].argmax(axis=0)
        np.subtract.at(expected, (owner, row), symbols[row] == symbols[row, place][:, None])
    return owners
