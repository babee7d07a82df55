"""What becomes of a repeated word: is it gone, and what stands in its place?

The thresholds were set on the synthetic languages of benchmarks/calibration.py, which measures the
error rates on others. Run it again after changing one.
"""

from typing import NamedTuple

import numpy as np

from .form_finding import FormFinder, FoundForm
from .halves import Halves

PRECISE = 0.12  # a standard error of `missing` at which symbols suffice, without bigrams


class Estimate(NamedTuple):
    value: float
    error: float  # standard

    def bound(self, z: float) -> float:
        return self.value + z * self.error


class Replacement:
    """Shapes: 2 halves, K referents, S symbols. Sizes of variation are in symbols squared."""

    def __init__(self, halves: Halves) -> None:
        self.halves = halves
        weights, symbols = halves.word_weights, halves.precision_of(1)

        # How much signals vary with a word, with a pair of words as a whole, and within a pair.
        by_mention = [weights @ (one * other) @ symbols for one, other in halves.profiles]
        by_word, chance = min(by_mention), weights @ (1 / halves.n_partners)
        by_pair, by_row = halves.pair_variance @ symbols, halves.row_variance @ symbols
        self.has_words = by_word > max(by_pair * (0.15 + chance), 1e-6)
        self.has_pair_codes = by_pair > max(by_word, 0.1 * by_row, 1e-6)
        # Such codes may show neither word, or be alike for (a, b) and (b, a).
        self.has_arbitrary_codes = self.has_pair_codes and max(by_mention) < 1.5 * chance * by_pair
        alike = halves.mirror_products - 0.03 * by_pair
        self.has_set_codes = self.has_pair_codes and alike.sum() > 1.5 * np.linalg.norm(alike)

        # A marker would break the bigrams at a word's edge, so longer repeats get none.
        slopes = {n: [_missing(halves, profile, n) for profile in halves.profiles] for n in (1, 2)}
        errors = {n: min(slope.error for slope in mentions) for n, mentions in slopes.items()}
        self.shortening = -halves.by_word(halves.excess[..., -1])  # (K,)
        is_vague = errors[1] > max(PRECISE, errors[2] / 0.7)
        self.gram_size = 2 if is_vague and weights @ self.shortening > -0.2 else 1
        mention = int(np.argmax([slope.bound(-2) for slope in slopes[self.gram_size]]))
        self.missing = slopes[self.gram_size][mention]
        self.share_missing = float(np.clip(self.missing.value, 0, 1)) if self.has_words else 0.0

        lost, word = self._losses(halves.profiles[mention])
        new = halves.excess[..., halves.form_sizes == 1] + lost[..., None] * word  # (2, K, S)
        self.missing_by_word = halves.by_word(lost)
        finder = FormFinder(halves, halves.by_word(new), self.share_missing)
        variety, apart = _variety(halves, new, word)
        size = self.share_missing**2
        self.has_classes = variety.value > max(2 * variety.error, 0.15 * size, 0.01)
        self.tells_word = self.has_classes and (
            apart > max(0.3 * variety.value, 0.2) or finder.share_with_own_form() > 0.5
        )
        self.may_tell_word = not self.has_classes and variety.bound(1) > 0.7

        # Only a word of several symbols can be clipped, and it loses more bigrams than symbols.
        of_symbols, of_bigrams = max(slopes[1]), max(slopes[2])
        kept = _end_kept(halves, new, word)
        self.is_clipped = (
            abs(kept.value) > max(2 * kept.error, 0.45 * of_symbols.value)
            and weights @ self.shortening > 1.4 * of_symbols.bound(-1)
            and of_bigrams.value > of_symbols.value
        )
        self.lacks_too_much = min(of_symbols.value, of_bigrams.value) > 1.15

        self.forms = finder.for_all_words()
        paradigm = finder.by_class() if self.has_classes else []
        if paradigm and _shares(paradigm).sum() >= 0.8 * _shares(self.forms).max():
            self.forms = paradigm
        # The share of repeats with a form. Forms may also go together, and so add up to too much.
        shares = _shares(self.forms)
        self.uses = min(shares.sum(), max(shares.max(), self.share_missing))

    def _losses(self, profile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share (2, K) of each word that its repeats lack, and the word's symbols (2, K, S)."""
        halves, missing = self.halves, self.share_missing
        weights, symbols = halves.word_weights, halves.form_sizes == 1
        profile, excess = profile[..., symbols], halves.excess[..., symbols]
        # The words that have least of a symbol in one half show where its zero lies in the other.
        low = (profile <= np.quantile(profile, 0.3, axis=1, keepdims=True))[::-1] * weights[:, None]
        word = profile - (low * profile).sum(axis=(0, 1)) / low.sum(axis=(0, 1))
        # A form that all words share may hold a word's own symbols, and would hide their loss.
        common = weights @ halves.by_word(excess + missing * word)
        lacking = (common * (common > missing / 2) - excess) * word @ halves.precision[symbols]
        size = np.square(word) @ halves.precision[symbols]
        prior = 0.1 * weights @ size.mean(axis=0) + 1e-9
        lost = np.clip((lacking + prior * missing) / (size + prior), 0, 1)
        return (lost if self.has_words else np.zeros_like(lost)), word


def _shares(forms: list[FoundForm]) -> np.ndarray:
    return np.array([0.0, *(form.share for form in forms)])


def _missing(halves: Halves, profile: np.ndarray, n: int) -> Estimate:
    """The slope of what repeats lack on the n-grams that tell their word in other sentences."""
    precision, weights = halves.precision_of(n), halves.weights
    lack = halves.word_weights @ halves.by_word(halves.excess) - halves.excess
    # Both halves hold the same pairs, so what is peculiar to a pair does inflate the products.
    inflation = max(halves.pair_variance @ precision, 0) / halves.n_partners
    lacking, usual = (
        weights * (x * profile[::-1] @ precision - inflation) for x in (lack, profile)
    )
    if usual.sum() < 1e-6:
        return Estimate(0.0, np.inf)
    slope = lacking.sum() / usual.sum()
    # The scatter between words and halves, and the product of the halves' errors, which both share.
    shared = np.square(np.square(profile[0] - profile[1]) / 2 * precision).sum(axis=1) / 3
    variance = np.square(lacking - slope * usual).sum() + np.square(halves.word_weights) @ shared
    return Estimate(slope, np.sqrt(variance) / usual.sum())


def _end_kept(halves: Halves, new: np.ndarray, word: np.ndarray) -> Estimate:
    """How much more of a word's beginning than of its end is left: 1 for an initial, 0 for a gap.

    A word's early symbols are those that begin its bigrams and trigrams, and don't end them.
    """
    symbols, grams = halves.form_sizes == 1, np.flatnonzero(np.isin(halves.form_sizes, (2, 3)))
    alphabet = np.ravel(halves.forms[: symbols.sum()])
    begins, ends = (np.c_[[halves.forms[at][end] for at in grams]] == alphabet for end in (0, -1))
    profile = halves.profiles[..., grams].mean(axis=0)[::-1]
    early = np.square(profile.clip(min=0)) @ (1.0 * begins - ends)
    early, new = (x - (halves.word_weights @ x)[:, None] for x in (early, new))
    kept, size = (
        (halves.weights * (x @ halves.precision[symbols])).sum(axis=0)
        for x in (new * early, word * abs(early) / 2)
    )
    if size.sum() < 1e-6:
        return Estimate(0.0, np.inf)
    slope = kept.sum() / size.sum()
    return Estimate(slope, np.hypot.reduce(kept - slope * size) / size.sum())


def _variety(halves: Halves, new: np.ndarray, word: np.ndarray) -> tuple[Estimate, float]:
    """How far a word's new symbols lie from those of all words, and from the most similar word's.

    Both are about 1 if each word has a symbol of its own. For a paradigm the second is 0.
    """
    weights = halves.weights.min(axis=0) / halves.weights.min(axis=0).sum()
    precision = halves.precision[halves.form_sizes == 1]
    unit = np.average(precision, weights=halves.word_weights @ np.square(word).mean(axis=0) + 1e-9)
    new = (new - (weights @ new)[:, None]) * np.sqrt(precision / unit)
    of_any_pair = 1.5 * max(halves.pair_variance @ halves.precision_of(1), 0) / unit
    spread = (new[0] * new[1]).sum(axis=1) - of_any_pair
    variety = Estimate(weights @ spread, np.hypot.reduce(weights * (spread - weights @ spread)))
    apart = -of_any_pair
    for one, other in (new, new[::-1]):
        barred = np.eye(len(weights), dtype=bool) | (weights < 1e-6)
        twin = np.where(barred, np.inf, np.square(one[:, None] - one).sum(axis=2)).argmin(axis=1)
        apart += weights @ ((one - one[twin]) * (other - other[twin])).sum(axis=1) / 4
    return variety, apart
