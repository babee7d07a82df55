"""Dense numbers for words and rows, so that measures can count with arrays."""

import numpy as np


def by_first_use(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers renumbered 0, 1, ... in reading order, and each new number's old value.

    The result is the same however the values were numbered before.
    """
    flat = values.ravel()
    if flat.dtype.kind == "i" and flat.size and np.ptp(flat) < 2**16:
        flat = flat.astype(np.uint16)  # keeps them distinct, and sorts far faster
    _, first, which = np.unique(flat, return_index=True, return_inverse=True)
    return first.argsort().argsort()[which].reshape(values.shape), values.ravel()[np.sort(first)]


def row_numbers(table: np.ndarray) -> np.ndarray:
    """A number (N,) for each distinct row of a table (N, C), from 0 up in reading order."""
    rows = np.ascontiguousarray(table)
    return by_first_use(rows.view(f"V{rows.itemsize * rows.shape[1]}"))[0][:, 0]


def rank_in_group(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place (N,), from 0, when its own group is sorted by key."""
    order = np.lexsort((keys, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def places_in(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The index of each value in a sorted array, or -1."""
    if len(ordered) == 0:
        return np.full_like(values, -1)
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)
