"""One link's two mentions, and what a signal should hold if each word simply added its own part."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..world.roles import Roles
from .ngrams import ngram_counts
from .numbering import by_first_use, places_in


@dataclass(frozen=True, eq=False)
class Mentions:
    """The rows of a language, seen from one link. Each array has a value for each row."""

    first: np.ndarray  # the antecedent's word, numbered from 0
    second: np.ndarray  # the word in the anaphor's role, in the same numbers
    context: list[np.ndarray]  # the other roles' words, and whether each other link holds

    @classmethod
    def of(cls, meanings: np.ndarray, roles: Roles, link: str) -> "Mentions":
        first, second = by_first_use(meanings[:, roles.columns(link)[::-1]])[0].T
        others = [by_first_use(words)[0] for words in np.delete(meanings, roles.columns(link), 1).T]
        held = [roles.holds(other, meanings) for other in roles.links.values() if other != link]
        return cls(first, second, others + [rows.astype(np.int64) for rows in held])

    @property
    def n_words(self) -> int:
        return int(max(self.first.max(initial=-1), self.second.max(initial=-1))) + 1

    @property
    def repeats(self) -> np.ndarray:
        return self.first == self.second

    @property
    def pairs(self) -> np.ndarray:
        """One number for each ordered pair of words."""
        return self.first * self.n_words + self.second


class AdditiveFit:
    """Weighted least squares of values (N, F) on a main effect of each word in each role.

    In a language that strings words together, this predicts every symbol's count exactly.
    """

    def __init__(self, mentions: Mentions, values: sparse.csr_array, weights: np.ndarray) -> None:
        terms = [mentions.first, mentions.second, *mentions.context]
        sizes = [mentions.n_words] * 2 + [int(term.max()) + 1 for term in mentions.context]
        starts = np.cumsum([0, *sizes])
        self._values = values
        self._design = count_matrix(np.stack(terms, axis=1) + starts[:-1] + 1, starts[-1])
        weighted = self._design.multiply(weights[:, None]).T.tocsr()
        gram, target = weighted @ self._design, (weighted @ values).toarray()
        mass = np.maximum(gram.diagonal(), 1e-12)[:, None]

        # Backfitting: unlike a direct solve, it stays cheap with thousands of words.
        self._effects = np.zeros_like(target)
        blocks = [slice(start, stop) for start, stop in zip(starts, starts[1:], strict=False)]
        equations = [(block, gram[block]) for block in blocks]
        for _ in range(25):
            largest = 0.0
            for block, coupling in equations:
                step = (target[block] - coupling @ self._effects) / mass[block]
                self._effects[block] += step
                largest = max(largest, np.abs(step).max(initial=0))
            if largest < 1e-5:
                break
        self.first_effects, self.second_effects = (self._effects[block] for block in blocks[:2])

    def mean_residuals(self, groups: np.ndarray, n_groups: int) -> np.ndarray:
        """Observed minus expected (n_groups, F) in each group of rows. Group -1 is left out."""
        members = count_matrix(groups[:, None] + 1, n_groups).T.tocsr()
        totals = (members @ self._values).toarray() - (members @ self._design) @ self._effects
        return totals / members.sum(axis=1)[:, None]


def excess_in_repeats(
    mentions: Mentions, values: sparse.csr_array, referents: np.ndarray
) -> tuple[np.ndarray, AdditiveFit]:
    """Each referent's repeats (referents, F) less what the rows with no repeat predict; the fit."""
    fit = AdditiveFit(mentions, values, equal_weights(mentions.pairs) * ~mentions.repeats)
    groups = np.where(mentions.repeats, places_in(referents, mentions.first), -1)
    return fit.mean_residuals(groups, len(referents)), fit


def commonest_ngrams(
    signals: np.ndarray, n: int, most: int, among: np.ndarray | slice = slice(None)
) -> tuple[sparse.csr_array, list[list[int]]]:
    """Each row's counts (N, F) of the n-grams commonest `among` some rows, and those n-grams."""
    counts, grams = ngram_counts(signals, n)
    uses = counts[among].sum(axis=0)
    kept = np.argsort(-uses, kind="stable")[: min(most, np.count_nonzero(uses))]
    return counts[:, kept], grams[kept].tolist()


def count_matrix(numbers: np.ndarray, n_columns: int) -> sparse.csr_array:
    """How often each row of `numbers` (N, L) holds 1, 2, ... n_columns. 0 is not counted."""
    rows, places = np.nonzero(numbers)
    entries = (np.ones(len(rows)), (rows, numbers[rows, places] - 1))
    return sparse.csr_array(entries, shape=(len(numbers), n_columns))


def equal_weights(groups: np.ndarray) -> np.ndarray:
    """Row weights (N,) that give every group the same total, however many rows it has."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return 1 / sizes[group]
