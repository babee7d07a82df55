"""How repeats depart from what other sentences predict, estimated on each half of the sentences.

The halves' errors are independent, so a product of one half's estimate with the other's is not
inflated by noise, as a square would be.
"""

import numpy as np
from scipy import sparse

from ..numbering import places_in, rank_in_group
from .pairs import AdditiveFit, Features, Mentions, group_sizes

MAX_PAIRS = 2000  # of different words, from which noise is estimated
MAX_CONTEXTS = 30  # words of another role, beside each of which a form should be in excess
MAX_REPEATS = 3000  # sentences on which that is checked


class Halves:
    """Shapes: 2 halves, K referents, and F features, of which the last is the length."""

    def __init__(self, mentions: Mentions, features: Features, rng: np.random.Generator) -> None:
        referents, repeats, n_words = mentions.referents, mentions.repeats, len(mentions.words)
        pairs, pair, sizes = np.unique(mentions.pairs, return_inverse=True, return_counts=True)
        turn = rank_in_group(pair, rng.random(len(pair))) + rng.integers(2, size=len(pairs))[pair]
        masks = [turn % 2 == 0, turn % 2 == 1]
        weights = ~repeats / np.sqrt(group_sizes(pair, mentions.counts))
        fits = [AdditiveFit(mentions, features.values, weights * mask) for mask in masks]

        def residuals(groups: np.ndarray, n_groups: int) -> list[np.ndarray]:
            """Each group's mean residuals (2, groups, F), and its size (2, groups)."""
            halves = zip(fits, masks, strict=True)
            parts = [
                fit.mean_residuals(np.where(mask, groups, -1), n_groups) for fit, mask in halves
            ]
            return list(map(np.array, zip(*parts, strict=True)))

        self.forms = features.forms
        self.form_sizes = np.array([*map(len, features.forms), 0])
        referent = np.where(repeats, places_in(referents, mentions.first), -1)
        self.excess, n_repeats = residuals(referent, len(referents))  # (2, K, F)

        # A word counts for more the more it is seen, in repeats and in other sentences.
        seen = [
            np.bincount(words[mask & ~repeats], minlength=n_words)[referents]
            for words in (mentions.first, mentions.second)
            for mask in masks
        ]
        variance = 1 / (n_repeats + 1e-9) + (0.5 / (np.array(seen) + 1e-9)).sum(axis=0)
        self.n_effective = (1 / variance).sum(axis=0)  # (K,) sentences
        self.weights = 1 / (0.1 + variance)  # (2, K)
        self.weights /= self.weights.sum()
        self.word_weights = self.weights.sum(axis=0)
        self.n_partners = np.maximum(np.bincount(pairs // n_words)[referents] - 2, 1)

        # What each word brings to each mention that is in the signal: (mentions, 2, K, F).
        effects = [(fit.second_effects[referents], fit.first_effects[referents]) for fit in fits]
        profiles = np.array(effects).swapaxes(0, 1)[: 2 if mentions.is_told else 1]
        self.profiles = profiles - (self.word_weights @ profiles)[:, :, None]

        # Pairs of different words show the noise (F,) of a pair as a whole, and that of a sentence.
        false = np.sort(rng.permutation(np.unique(pair[~repeats & (sizes[pair] > 1)]))[:MAX_PAIRS])
        (one, other), n_rows = residuals(places_in(false, pair), len(false))
        count, unfitted = max(len(false), 1), max(1 - 2 * n_words / len(pairs), 0.5)
        self.pair_variance = (one * other).sum(axis=0) / count / unfitted
        self.row_variance = 1 / (1 / n_rows).sum(axis=0) @ np.square(one - other) / count
        self.precision = 1 / (0.02 + (np.square(one) + np.square(other)).sum(axis=0) / (2 * count))

        # For each two words, how far (a, b) departs from the fit in the same symbols as (b, a).
        first, second = np.divmod(pairs, n_words)
        mirror = places_in(pairs, second * n_words + first)
        ordered = np.flatnonzero((mirror >= 0) & (first < second))[: MAX_PAIRS // 2]
        chosen = np.union1d(ordered, mirror[ordered])
        by_half, n_rows = residuals(places_in(chosen, pair), len(chosen))
        mean = np.einsum("hp,hpf->pf", n_rows / n_rows.sum(axis=0), by_half)
        one, other = (mean[places_in(chosen, side)] for side in (ordered, mirror[ordered]))
        self.mirror_products = one * other @ self.precision_of(1)

        # The excess (F,) beside a typical word, for the other role in which that is least.
        sampled = np.flatnonzero(referent >= 0)[:MAX_REPEATS]
        by_sentence = residuals(places_in(sampled, np.arange(len(referent))), len(sampled))[0]
        by_sentence, counts = by_sentence.sum(axis=0), mentions.counts[sampled]
        self.steady_excess = np.full(len(self.form_sizes), np.inf)
        for words in (words for words in mentions.context if words.max() > 1):
            groups = 2 * np.minimum(words[sampled], MAX_CONTEXTS) + masks[1][sampled]
            group = np.unique(groups, return_inverse=True)[1]
            shares = counts / np.bincount(group, counts)[group]
            averaging = sparse.csr_array((shares, (group, np.arange(len(sampled)))))
            typical = np.median(averaging @ by_sentence, axis=0)
            self.steady_excess = np.minimum(self.steady_excess, typical)

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean (K, ...) of the two halves' values (2, K, ...)."""
        return np.einsum("hk,hk...->k...", self.weights / self.word_weights, values)

    def precision_of(self, n: int) -> np.ndarray:
        """The weight (F,) of each n-gram of one size, and 0 for other features."""
        return self.precision * (self.form_sizes == n)
