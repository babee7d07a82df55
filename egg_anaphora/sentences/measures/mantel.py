"""The Mantel test: do similar meanings have more similar signals than chance would give them?"""

import math
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.special import ndtr

from ...language import Language
from .ngrams import lengths
from .numbering import row_numbers
from .rows import canonical

MAX_MEANINGS = 1000
MAX_PERMUTED = 200  # above so many meanings, p comes from the normal distribution
N_PERMUTATIONS = 999
LONG = 64  # symbols, past which an edit distance costs more than their number


class Mantel(NamedTuple):
    r: float  # Pearson's, over all pairs of meanings
    z: float  # r in standard deviations of its values when the signals are shuffled
    p: float  # the chance of so high an r after a shuffle


def mantel(language: Language, seed: int = 0) -> dict[str, float | None]:
    """Meanings differ by the number of told roles that differ, and signals by their edit distance
    over the longer one's length. Phrases differ by their edit distance in words.

    Each meaning counts once, with the mean distance of its signals. Of more than MAX_MEANINGS rows,
    or fewer if the signals are long, a fixed sample counts. The seed bears on p alone.
    """
    language = canonical(language)
    meanings, sizes = language.meanings[:, language.roles.n_known :], lengths(language.signals)
    most = int(MAX_MEANINGS / max(1, sizes.mean() / LONG))
    numbers = row_numbers(meanings)
    firsts = np.unique(numbers, return_index=True)[1][:most]
    rows = np.r_[firsts, np.setdiff1d(np.arange(len(numbers)), firsts)][:most]
    if language.are_phrases:
        is_word = np.array([not word.startswith("(no ") for word in language.words])
        phrases = [meaning[is_word[meaning]].tolist() for meaning in meanings[firsts]]
        in_meaning = cdist(phrases, phrases, scorer=Levenshtein.distance)
    else:
        in_meaning = (meanings[firsts, None] != meanings[firsts]).sum(axis=2)
    signals = ["".join(map(chr, language.signals[row, : sizes[row]])) for row in rows]
    in_signal = cdist(signals, signals, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    if len(rows) > len(firsts):
        members = numbers[firsts, None] == numbers[rows]
        weights = members / members.sum(axis=1, keepdims=True)
        in_signal = weights @ in_signal @ weights.T
    test = mantel_test(in_meaning, in_signal, np.random.default_rng(seed))
    return test._asdict() if test else dict.fromkeys(Mantel._fields)


def mantel_test(one: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> Mantel | None:
    """For two symmetric distance matrices (N, N). None if N < 4 or if no shuffle changes r."""
    n, apart = len(one), ~np.eye(len(one), dtype=bool)
    if n < 4 or not np.ptp(one[apart]) or not np.ptp(other[apart]):
        return None
    a, b = ((x - x[apart].mean()) * apart for x in (one, other))
    a, b = a / np.linalg.norm(a), b / np.linalg.norm(b)
    r = float(np.vdot(a, b))

    # Over all shuffles r has mean 0 and this variance, from two pairs that share 2, 1 or 0 rows.
    rows_a, rows_b = (np.square(x.sum(axis=1)).sum() for x in (a, b))
    variance = (
        2 / math.perm(n, 2)
        + 4 * (rows_a - 1) * (rows_b - 1) / math.perm(n, 3)
        + (2 - 4 * rows_a) * (2 - 4 * rows_b) / math.perm(n, 4)
    )
    if variance < 1e-12:
        return None
    z = r / math.sqrt(variance)
    if n > MAX_PERMUTED:
        return Mantel(r, z, max(float(ndtr(-z)), 1 / (N_PERMUTATIONS + 1)))
    orders = (rng.permutation(n) for _ in range(N_PERMUTATIONS))
    as_high = sum(np.vdot(a, b[order][:, order]) >= r - 1e-12 for order in orders)
    return Mantel(r, z, float(as_high + 1) / (N_PERMUTATIONS + 1))
