"""Dense numbers for words, symbols and n-grams, so that measures can count with arrays."""

import numpy as np


def by_first_use(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative integers renumbered 0, 1, ... in reading order, and each new number's old value.

    The result is the same however the values were numbered before.
    """
    flat = values.ravel()
    if flat.size == 0:
        return values.astype(np.int64), flat
    if flat.max() > 8 * flat.size:  # too sparse for a look-up table
        distinct, dense = np.unique(flat, return_inverse=True)
        numbers, order = by_first_use(dense)
        return numbers.reshape(values.shape), distinct[order]
    first = np.full(int(flat.max()) + 1, flat.size)
    np.minimum.at(first, flat, np.arange(flat.size))
    old = flat[np.sort(first[first < flat.size])]
    first[old] = np.arange(len(old))
    return first[values], old


def renumber(codes: np.ndarray) -> np.ndarray:
    """Codes renumbered 1, 2, ... in reading order. 0, which is EOS or padding, stays 0."""
    return by_first_use(np.append(0, codes))[0][1:].reshape(codes.shape)


def ngram_numbers(signals: np.ndarray, longest: int) -> list[np.ndarray]:
    """For n = 1 to `longest`, the number of the n-gram that starts at each place, (N, L - n + 1).

    `signals` (N, L) must be cut at EOS. An n-gram that would hold EOS gets 0.
    """
    symbols = renumber(signals)
    base = symbols.max(initial=0) + 1
    grams = [symbols]
    for n in range(1, longest):
        last = symbols[:, n:]
        grams.append(renumber((grams[-1][:, :-1] * base + last) * (last > 0)))
    return grams


def row_numbers(table: np.ndarray) -> np.ndarray:
    """A number (N,) for each distinct row of a table (N, C), from 0 up in reading order."""
    numbers = np.zeros(len(table), dtype=np.int64)
    for column in table.T:
        numbers = by_first_use(numbers * len(table) + by_first_use(column)[0])[0]
    return numbers


def rank_in_group(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place (N,), from 0, when its own group is sorted by key."""
    order = np.lexsort((keys, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def places_in(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The index of each value in a sorted array, or -1."""
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def derangement(size: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform random permutation of 0 ... size - 1 that moves every number; size > 1."""
    if size < 2:
        raise ValueError("only two or more words can be paired falsely")
    while True:
        order = rng.permutation(size)
        if (order != np.arange(size)).all():
            return order
