"""How repeats depart from what other sentences predict, estimated on each half of the sentences.

The halves' errors are independent, so a product of one half's estimate with the other's is not
inflated by noise, as a square would be.
"""

import numpy as np
from scipy import sparse

from ..numbering import places_in, rank_in_group
from .pairs import AdditiveFit, Features, LinkData, group_sizes

MAX_PAIRS = 2000  # of different words, from which noise is estimated
MAX_CONTEXTS = 30  # words of another role, beside each of which a form should be in excess
MAX_REPEATS = 3000  # sentences on which that is checked
WORD_VARIANCE = 0.1  # is added to each word's, so that none counts for more than ten sentences
MIN_VARIANCE = 0.02  # is added to each feature's, so that one without noise has a finite weight
MIN_FREEDOM = 0.5  # so that correcting for what the fit absorbs at most doubles a variance


class Halves:
    """Shapes: 2 halves, K referents, and F features, of which the last is the length."""

    def __init__(self, data: LinkData, features: Features, rng: np.random.Generator) -> None:
        self._data, self.forms = data, features.forms
        self.form_sizes = np.array([*map(len, features.forms), 0])
        self._pairs, self._pair = np.unique(data.pairs, return_inverse=True)
        self._masks = _halve(self._pair, rng)
        weights = ~data.repeats / np.sqrt(group_sizes(self._pair, data.counts))
        self._fits = [AdditiveFit(data, features.values, weights * mask) for mask in self._masks]

        referent = np.where(data.repeats, places_in(data.referents, data.first), -1)
        self.excess, n_repeats = self._residuals(referent, len(data.referents))  # (2, K, F)
        variance = self._excess_variance(n_repeats)
        self.n_effective = (1 / variance).sum(axis=0)  # (K,) sentences
        self.weights = 1 / (WORD_VARIANCE + variance)  # (2, K)
        self.weights /= self.weights.sum()
        self.word_weights = self.weights.sum(axis=0)
        # A word's pairs, less its repeat and the one degree of freedom that its effect takes.
        n_pairs = np.bincount(self._pairs // len(data.words))[data.referents]
        self.n_partners = np.maximum(n_pairs - 2, 1)

        self.profiles = self._word_effects()
        self.pair_variance, self.row_variance, self.precision = self._noise(rng)
        self.mirror_products = self._mirror_products()
        self.steady_excess = self._median_excess(np.flatnonzero(referent >= 0)[:MAX_REPEATS])

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean (K, ...) of the two halves' values (2, K, ...)."""
        return np.einsum("hk,hk...->k...", self.weights / self.word_weights, values)

    def precision_of(self, n: int) -> np.ndarray:
        """The weight (F,) of each n-gram of one size, and 0 for other features."""
        return self.precision * (self.form_sizes == n)

    def _residuals(self, groups: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
        """Each group's mean residuals (2, groups, F), and its size (2, groups)."""
        halves = zip(self._fits, self._masks, strict=True)
        parts = [fit.mean_residuals(np.where(mask, groups, -1), n_groups) for fit, mask in halves]
        return np.array([means for means, _ in parts]), np.array([sizes for _, sizes in parts])

    def _excess_variance(self, n_repeats: np.ndarray) -> np.ndarray:
        """(2, K), if a sentence's is 1: that of a word's repeats, plus that of its two effects."""
        data = self._data
        seen = [
            np.bincount(words[mask & ~data.repeats], minlength=len(data.words))[data.referents]
            for words in (data.first, data.second)
            for mask in self._masks
        ]
        return 1 / (n_repeats + 1e-9) + (1 / (np.array(seen) + 1e-9)).sum(axis=0) / 2

    def _word_effects(self) -> np.ndarray:
        """What each word adds to each mention in the signal, centred: (mentions, 2, K, F)."""
        referents, n_mentions = self._data.referents, 2 if self._data.is_told else 1
        effects = [(f.second_effects[referents], f.first_effects[referents]) for f in self._fits]
        profiles = np.array(effects).swapaxes(0, 1)[:n_mentions]
        return profiles - (self.word_weights @ profiles)[:, :, None]

    def _noise(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variance (F,) of a false pair, that of a sentence, and each feature's precision."""
        pair = self._pair
        in_both = np.unique(pair[~self._data.repeats & (np.bincount(pair)[pair] > 1)])
        chosen = np.sort(rng.permutation(in_both)[:MAX_PAIRS])
        (one, other), n_rows = self._residuals(places_in(chosen, pair), len(chosen))
        count = max(len(chosen), 1)
        freedom = max(1 - 2 * len(self._data.words) / len(self._pairs), MIN_FREEDOM)
        pair_variance = (one * other).sum(axis=0) / count / freedom
        row_variance = 1 / (1 / n_rows).sum(axis=0) @ np.square(one - other) / count
        mean_square = (np.square(one) + np.square(other)).sum(axis=0) / (2 * count)
        return pair_variance, row_variance, 1 / (MIN_VARIANCE + mean_square)

    def _mirror_products(self) -> np.ndarray:
        """For each two words, how far (a, b) departs from the fit in the same symbols as (b, a)."""
        n_words = len(self._data.words)
        first, second = np.divmod(self._pairs, n_words)
        mirror = places_in(self._pairs, second * n_words + first)
        ordered = np.flatnonzero((mirror >= 0) & (first < second))[: MAX_PAIRS // 2]
        chosen = np.union1d(ordered, mirror[ordered])
        by_half, n_rows = self._residuals(places_in(chosen, self._pair), len(chosen))
        mean = np.einsum("hp,hpf->pf", n_rows / n_rows.sum(axis=0), by_half)
        one, other = (mean[places_in(chosen, side)] for side in (ordered, mirror[ordered]))
        return one * other @ self.precision_of(1)

    def _median_excess(self, repeats: np.ndarray) -> np.ndarray:
        """The excess (F,) beside the median word of another role, for the role where it's least."""
        groups = places_in(repeats, np.arange(len(self._pair)))
        by_sentence = self._residuals(groups, len(repeats))[0].sum(axis=0)
        counts, least = self._data.counts[repeats], np.full(len(self.form_sizes), np.inf)
        for words in (words for words in self._data.context if words.max() > 1):
            word_and_half = 2 * np.minimum(words[repeats], MAX_CONTEXTS) + self._masks[1][repeats]
            group = np.unique(word_and_half, return_inverse=True)[1]
            shares = counts / np.bincount(group, counts)[group]
            averaging = sparse.csr_array((shares, (group, np.arange(len(repeats)))))
            least = np.minimum(least, np.median(averaging @ by_sentence, axis=0))
        return least


def _halve(pair: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Two masks (N,), between which the sentences of each pair are dealt in turn."""
    turn = rank_in_group(pair, rng.random(len(pair))) + rng.integers(2, size=pair.max() + 1)[pair]
    return [turn % 2 == 0, turn % 2 == 1]
