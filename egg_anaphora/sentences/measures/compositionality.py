"""Topographic similarity and disentanglement, defined as in EGG, for whole languages."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy.special import entr, xlogy

from ...display.tables import Table
from ...language import Language
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .mantel import LONG, mantel
from .ngrams import lengths, ngram_counts, symbol_places
from .numbering import by_first_use

EXACT_ROWS = 2_000
SAMPLED_PAIRS = 1_000_000


@dataclass(frozen=True)
class Compositionality(MeasureResult):
    key, place = "compositionality", 80
    why_null = "the signals, or the distances between sentences, never vary"

    topsim: float | None
    topsim_unpadded: float | None
    posdis: float | None
    bosdis: float | None
    mantel: dict[str, float | None]  # the fields of a Mantel

    def tables(self) -> list[Table]:
        values = {
            "Topographic similarity: similar meanings have similar signals": self.topsim,
            "The same, without padding": self.topsim_unpadded,
            "Positional disentanglement: a position tells one role": self.posdis,
            "Bag-of-symbols disentanglement: a symbol tells one role": self.bosdis,
        }
        caption = "On all rows. Each is 1 at most."
        if (test := self.mantel)["r"] is not None:
            values["Mantel r: the same, by the share of symbols that differ"] = test["r"]
            caption += (
                f" The Mantel r is {test['z']:.1f} standard deviations (z) from what shuffled "
                f"signals would give, and p is {test['p']:.3f}."
            )
        rows = [{"Measure": title, "Value": value} for title, value in values.items()]
        return [Table("Compositionality", rows, caption)]


@measure("compositionality", slow=True)
def compositionality(language: Language, seed: int = 0) -> Compositionality:
    """Of the roles that the signal has to convey."""
    told = language.meanings[:, language.roles.n_known :], language.signals
    return Compositionality(
        *topographic_similarity(*told, np.random.default_rng(seed)),
        posdis=positional_disentanglement(*told),
        bosdis=bag_of_symbols_disentanglement(*told),
        mantel=mantel(language, seed),
    )


def topographic_similarity(
    meanings: np.ndarray, signals: np.ndarray, rng: np.random.Generator
) -> tuple[float | None, float | None]:
    """Spearman's ρ between the Hamming distance of two meanings and their signals' edit distance.

    First with signals padded to one length, as EGG has them, and then without the padding. Up to
    EXACT_ROWS rows every pair counts, and above that SAMPLED_PAIRS random pairs. Signals of
    over LONG symbols get fewer pairs, so that they take no longer. None if either distance never
    varies. Shapes: meanings (N, roles), signals (N, L).
    """
    from scipy.stats import spearmanr  # slow to import, and training has no use for it

    n_rows, sizes = len(meanings), lengths(signals)
    thinning = max(1, sizes.mean() / LONG)
    if n_rows <= EXACT_ROWS / thinning:
        left, right = np.triu_indices(n_rows, k=1)
    else:
        left = rng.integers(n_rows, size=int(SAMPLED_PAIRS / thinning**2))
        right = (left + rng.integers(1, n_rows, size=len(left))) % n_rows
    letters = "".join(map(chr, (by_first_use(signals[symbol_places(signals)])[0] + 1).tolist()))
    texts = [letters[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]

    def distances(width: int, pairs: np.ndarray | slice) -> np.ndarray:
        filled = np.array([text.ljust(width, "\0") for text in texts], dtype=object)
        sides = filled[left[pairs]], filled[right[pairs]]
        return cpdist(*sides, scorer=Levenshtein.distance, dtype=np.int16)

    # Padding that both signals have changes no distance, so a pair needs only its longer length.
    unpadded = distances(0, slice(None))
    padded, uneven = unpadded.copy(), np.flatnonzero(sizes[left] != sizes[right])
    powers = np.ceil(np.log2(np.maximum(sizes[left[uneven]], sizes[right[uneven]]).clip(16)))
    for power in np.unique(powers):
        padded[uneven[powers == power]] = distances(int(2**power), uneven[powers == power])
    in_meaning = sum((words[left] != words[right]).astype(np.int16) for words in meanings.T)

    def rho(in_signal: np.ndarray) -> float | None:
        varies = len(left) and np.ptp(in_signal) and np.ptp(in_meaning)
        return float(spearmanr(in_meaning, in_signal)[0]) if varies else None

    return rho(padded), rho(unpadded)


def positional_disentanglement(meanings: np.ndarray, signals: np.ndarray) -> float | None:
    """posdis: the mean information gap of the symbol at each position (Chaabouni et al. 2020)."""
    rows, places = symbol_places(signals)
    return _information_gap(meanings, rows, places, by_first_use(signals[rows, places])[0])


def bag_of_symbols_disentanglement(meanings: np.ndarray, signals: np.ndarray) -> float | None:
    """bosdis: the mean information gap of each symbol's count. EOS is not counted."""
    counts = ngram_counts(signals, 1)[0].tocoo()
    return _information_gap(meanings, counts.row, counts.col, counts.data.astype(np.int64))


def _information_gap(
    meanings: np.ndarray, rows: np.ndarray, features: np.ndarray, values: np.ndarray
) -> float | None:
    """The mean of (I(x; best role) - I(x; second best)) / H(x) over the features x that vary.

    Features come as their non-zero entries, so the cost does not grow with the alphabet.
    """
    if len(rows) == 0 or meanings.shape[1] < 2:
        return None
    n_rows = len(meanings)
    features = features.astype(np.int64)
    outcomes, codes = by_first_use(features * (values.max() + 1) + values)
    feature_of = codes // (values.max() + 1)  # for each (feature, value) outcome

    def joint_entropy(words: np.ndarray) -> np.ndarray:
        """H(x, word) for each feature x, from the counts of non-zero values and of zeros."""
        totals = np.bincount(words)
        cells, counts = np.unique(outcomes * len(totals) + words[rows], return_counts=True)
        non_zero = np.bincount(feature_of[cells // len(totals)], xlogy(counts, counts))
        cells, counts = np.unique(features * len(totals) + words[rows], return_counts=True)
        feature, word = np.divmod(cells, len(totals))
        rest, whole = totals[word] - counts, xlogy(totals, totals)
        zero = np.bincount(feature, xlogy(rest, rest) - whole[word])
        return np.log(n_rows) - (non_zero + zero + whole.sum()) / n_rows

    entropy = joint_entropy(np.zeros(n_rows, dtype=np.int64))
    information = []
    for column in meanings.T:
        words = by_first_use(column)[0]
        word_entropy = entr(np.bincount(words) / n_rows).sum()
        information.append(entropy + word_entropy - joint_entropy(words))
    *_, second, best = np.sort(information, axis=0)
    varies = entropy > 1e-9
    return float(((best - second)[varies] / entropy[varies]).mean()) if varies.any() else None
