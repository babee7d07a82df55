"""Does the true pairing, each word with itself, stand out among all the ways to pair words?"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..numbering import places_in, rank_in_group
from .halves import Halves
from .pairs import AdditiveFit, Features, LinkData, group_sizes, indicators


class Scores(NamedTuple):
    """Each pairing's two scores, the true one's first, and two figures for the true one."""

    sharing: np.ndarray  # how far different referents have the same n-grams in excess
    shortening: np.ndarray  # how much shorter its pairs are, or how consistently
    gain: float  # the share of an effect in the repeats that the fit does not absorb
    saved: float  # symbols fewer per repeat


def score_pairings(
    data: LinkData, features: Features, halves: Halves, count: int, rng: np.random.Generator
) -> Scores:
    """Score `count` pairings, or all if there are fewer, by a fit that treats every pair alike."""
    # Beside the features goes a perfect marker of repeats. What is left of it is the gain.
    marker = sparse.csr_array(data.repeats[:, None].astype(float))
    values = sparse.hstack([features.values, marker], format="csr")
    pairs = np.where(_matched_rows(data, rng), data.pairs, -1)
    fit = AdditiveFit(data, values, (pairs >= 0) / group_sizes(pairs, data.counts))
    seen = np.unique(pairs[pairs >= 0])
    pairings = _pairings(data.referents, seen, len(data.words), count, rng)
    used = np.unique(pairings)
    residuals, sizes = fit.mean_residuals(places_in(used, pairs), len(used))
    pairings = np.searchsorted(used, pairings)

    # A pair with more sentences has a steadier mean, but only down to the noise of the pair itself.
    pair, whole = halves.pair_variance, halves.pair_variance + halves.row_variance
    shares = [(pair[at].sum() + 1e-9) / (whole[at].sum() + 1e-9) for at in (slice(-1), -1)]
    share = np.clip(max(shares), 0.1, 1)
    scale = 1 / np.sqrt(share + (1 - share) / sizes)
    residuals *= scale[:, None]
    left = residuals[pairings[0], -1].mean()
    saved = -residuals[pairings, -2] / max(left, 1e-9)
    sharing, gain = _sharing(residuals[:, :-2], pairings), left / scale[pairings[0]].mean()
    return Scores(sharing, _shortening(saved), gain, saved[0].mean())


def _matched_rows(data: LinkData, rng: np.random.Generator) -> np.ndarray:
    """Rows (N,) such that no false pair has more sentences than the repeat of its first word.

    Otherwise rare repeats would stand out from false pairs just by being noisier.
    """
    rank = rank_in_group(data.pairs, rng.random(len(data.rows)))
    quota = np.bincount(data.first, data.repeats)[data.first]
    return (rank < quota) | (quota == 0)


def _pairings(
    referents: np.ndarray, seen: np.ndarray, n_words: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The pair that each pairing gives each referent, (pairings, referents). Row 0 is the true one.

    A pairing permutes the second words. Where that gives a pair that is not among the sorted
    `seen`, the referent gets a random one of the pairs that it is seen in.
    """
    if math.factorial(len(referents)) <= count:
        partners = np.array(list(itertools.permutations(referents)))
    else:
        partners = rng.permuted(np.tile(referents, (count, 1)), axis=1)
        partners[0] = referents
    pairs = referents * n_words + partners
    low, high = np.searchsorted(seen, np.array([referents, referents + 1]) * n_words)
    return np.where(places_in(seen, pairs) >= 0, pairs, seen[rng.integers(low, high, pairs.shape)])


def _shortening(saved: np.ndarray) -> np.ndarray:
    """Of (pairings, referents). Where pairs differ in length anyway, a steady saving tells more."""
    mean = saved.mean(axis=1)
    return _best_of([mean, mean / (saved.std(axis=1) + 0.01)])


def _sharing(residuals: np.ndarray, pairings: np.ndarray) -> np.ndarray:
    variance = np.square(residuals).mean(axis=0)
    z = (residuals / np.sqrt(variance + variance.mean() + 1e-6)).astype(np.float32)
    members = indicators(pairings, len(residuals)).astype(np.float32)
    # Large excesses are also scored alone, since what one class of words has, the others may lack.
    scores = []
    for excess in (z, z.clip(min=1) - z.clip(min=1).mean(axis=0)):
        # The square of a sum, less its squares, leaves the products between different referents.
        products = np.square((members @ excess).clip(min=0)) - members @ np.square(excess)
        scores.append(products.max(axis=1, initial=0))
    return _best_of(scores)


def _best_of(scores: list[np.ndarray]) -> np.ndarray:
    """Each pairing's highest score, in standard deviations among the pairings."""
    return np.max([(x - x.mean()) / max(x.std(), 1e-3) for x in scores], axis=0)
