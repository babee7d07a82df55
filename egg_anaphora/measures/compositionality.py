"""Topographic similarity and disentanglement, defined as in EGG, for whole languages."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from ..world.roles import cut_at_eos
from .mentions import count_matrix
from .numbering import by_first_use, renumber

EXACT_ROWS = 2_000
SAMPLED_PAIRS = 1_000_000


def topographic_similarity(
    meanings: np.ndarray, signals: np.ndarray, rng: np.random.Generator
) -> float | None:
    """Spearman's ρ between the Hamming distance of two meanings and their signals' edit distance.

    Signals are padded with EOS to one length, as EGG has them. Up to EXACT_ROWS rows every pair
    counts, and above that SAMPLED_PAIRS random pairs. None if either distance never varies.
    Shapes: meanings (N, roles), signals (N, L).
    """
    n_rows = len(meanings)
    if n_rows <= EXACT_ROWS:
        left, right = np.triu_indices(n_rows, k=1)
    else:
        left = rng.integers(n_rows, size=SAMPLED_PAIRS)
        right = (left + rng.integers(1, n_rows, size=SAMPLED_PAIRS)) % n_rows
    symbols = renumber(cut_at_eos(signals))
    texts = np.array(["".join(map(chr, row)) for row in symbols.tolist()], dtype=object)
    in_signal = cpdist(texts[left], texts[right], scorer=Levenshtein.distance)
    in_meaning = np.zeros(len(left), dtype=np.int64)
    for words in meanings.T:
        in_meaning += words[left] != words[right]
    if len(left) == 0 or np.ptp(in_signal) == 0 or np.ptp(in_meaning) == 0:
        return None
    return float(np.corrcoef(_ranks(in_meaning), _ranks(in_signal))[0, 1])


def positional_disentanglement(meanings: np.ndarray, signals: np.ndarray) -> float | None:
    """posdis: the mean information gap of the symbol at each position (Chaabouni et al. 2020)."""
    symbols = renumber(cut_at_eos(signals))
    rows, positions = np.nonzero(symbols)
    return _information_gap(meanings, rows, positions, symbols[rows, positions])


def bag_of_symbols_disentanglement(meanings: np.ndarray, signals: np.ndarray) -> float | None:
    """bosdis: the mean information gap of each symbol's count. EOS is not counted."""
    symbols = renumber(cut_at_eos(signals))
    counts = count_matrix(symbols, symbols.max(initial=0)).tocoo()
    return _information_gap(meanings, counts.row, counts.col, counts.data.astype(np.int64))


def _ranks(distances: np.ndarray) -> np.ndarray:
    """The ranks of small integers, ties sharing their mean rank."""
    ties = np.bincount(distances)
    return (np.cumsum(ties) - (ties - 1) / 2)[distances]


def _information_gap(
    meanings: np.ndarray, rows: np.ndarray, features: np.ndarray, values: np.ndarray
) -> float | None:
    """The mean of (I(x; best role) - I(x; second best)) / H(x) over the features x that vary.

    Features come as their non-zero entries, so the cost does not grow with the alphabet.
    """
    if len(rows) == 0:
        return None
    n_rows = len(meanings)
    features = features.astype(np.int64)
    outcomes, codes = by_first_use(features * (values.max() + 1) + values)
    feature_of = codes // (values.max() + 1)  # for each (feature, value) outcome

    def joint_entropy(words: np.ndarray) -> np.ndarray:
        """H(x, word) for each feature x, from the counts of non-zero values and of zeros."""
        totals = np.bincount(words)
        cells, counts = np.unique(outcomes * len(totals) + words[rows], return_counts=True)
        non_zero = np.bincount(feature_of[cells // len(totals)], _xlogx(counts))
        cells, counts = np.unique(features * len(totals) + words[rows], return_counts=True)
        feature, word = np.divmod(cells, len(totals))
        zero = np.bincount(feature, _xlogx(totals[word] - counts) - _xlogx(totals[word]))
        return np.log(n_rows) - (non_zero + zero + _xlogx(totals).sum()) / n_rows

    entropy = joint_entropy(np.zeros(n_rows, dtype=np.int64))
    information = []
    for column in meanings.T:
        words = by_first_use(column)[0]
        word_entropy = np.log(n_rows) - _xlogx(np.bincount(words)).sum() / n_rows
        information.append(entropy + word_entropy - joint_entropy(words))
    *_, second, best = np.sort(information, axis=0)
    varies = entropy > 1e-9
    return float(((best - second)[varies] / entropy[varies]).mean()) if varies.any() else None


def _xlogx(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))
