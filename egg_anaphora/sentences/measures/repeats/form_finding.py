"""The n-grams that stand in a repeated word's place, for all words or for a class of them."""

from typing import NamedTuple

import numpy as np

from .halves import Halves

MIN_USES = 0.1  # of a form, per repeat
MAX_FORMS = 8


class FoundForm(NamedTuple):
    column: int  # among the features
    share: float  # of all repeats
    uses: np.ndarray  # (K,) per repeat of each referent; 0 for those that don't take it


class FormFinder:
    """`new` (K, S) is each referent's excess of each symbol, once its lost word is allowed for."""

    def __init__(self, halves: Halves, new: np.ndarray, share_missing: float) -> None:
        self._weights, self._sizes = halves.word_weights, halves.form_sizes[:-1]
        n_symbols, longest = new.shape[1], self._sizes.max()
        excess = halves.by_word(halves.excess)
        self._excess = np.c_[new, excess[:, n_symbols:-1]]
        self._new = np.c_[new, np.zeros(len(new))]  # the last is for symbols too rare to be counted
        place = {form[0]: at for at, form in enumerate(halves.forms[:n_symbols])}
        cycles = [(form, (form * longest)[:longest]) for form in halves.forms]
        self._parts = np.array([[place.get(symbol, -1) for symbol in cycle] for _, cycle in cycles])
        self._times = np.array([[*map(form.count, cycle)] for form, cycle in cycles])

        # The least uses that count: more than noise, and not only beside some words of other roles.
        mean = self._weights @ excess
        error = np.linalg.norm(halves.weights[..., None] * (halves.excess - mean), axis=(0, 1))
        word_error = np.sqrt(halves.row_variance / halves.n_effective[:, None])
        uses = np.r_[self._weights @ self._excess, 0]
        lack = np.where(uses < MIN_USES, 0, mean - halves.steady_excess - 0.4 * uses)
        self._least_of_all = np.where(lack > 0, np.inf, np.maximum(MIN_USES, 3 * error))[:-1]
        least = np.maximum(max(MIN_USES, share_missing / 4), 2 * word_error)
        self._least_of_one = np.where(lack > 0.1, np.inf, least)[:, :-1]

    def for_all_words(self) -> list[FoundForm]:
        excess, new = (np.tile(self._weights @ x, (len(x), 1)) for x in (self._excess, self._new))
        return self._find(excess, new, self._least_of_all)

    def by_class(self) -> list[FoundForm]:
        return self._find(self._excess, self._new.copy(), self._least_of_one)

    def share_with_own_form(self) -> float:
        """The words whose commonest form no other has, of those with a form or of half of all."""
        uses = self._uses(self._excess, self._new, self._least_of_one)
        best, weights = self._wholes(uses).argmax(axis=1), self._weights * uses.any(axis=1)
        return weights @ (np.count_nonzero(uses, axis=0)[best] == 1) / max(weights.sum(), 0.5)

    def _find(self, excess: np.ndarray, new: np.ndarray, least: np.ndarray) -> list[FoundForm]:
        found: list[FoundForm] = []
        while len(found) < MAX_FORMS:
            uses = self._uses(excess, new, least)
            uses = self._wholes(uses * (np.count_nonzero(uses, axis=0) > 1))
            best = int((self._weights @ uses).argmax())
            users, share = uses[:, best] > 0, float(self._weights @ uses[:, best])
            if share < 0.03:
                break
            if users.sum() > 1:
                found.append(FoundForm(best, share, self._excess[:, best].clip(0, 1) * users))
            new[np.ix_(users, self._parts[best])] = 0
        return found

    def _uses(self, excess: np.ndarray, new: np.ndarray, least: np.ndarray) -> np.ndarray:
        """(K, F). Every symbol of a form must be new, or it would take in its neighbours."""
        uses = np.minimum(excess, (new[:, self._parts] / (self._times - 1 / 3)).min(axis=2))
        return uses.clip(max=1) * (uses >= least)

    def _wholes(self, uses: np.ndarray) -> np.ndarray:
        """A part gives way to a longer form that is about as common."""
        for size in range(1, self._sizes.max()):
            whole = uses[:, self._sizes > size].max(axis=1, keepdims=True)
            uses = uses * ((self._sizes != size) | (whole < 0.75 * uses))
        return uses
