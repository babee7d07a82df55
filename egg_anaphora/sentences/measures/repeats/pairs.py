"""One link's two mentions, and what a signal should hold if each word simply added its own part."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....roles import Link, Roles
from ..ngrams import lengths, ngram_counts
from ..numbering import by_first_use, places_in, row_numbers

N_FORMS = (200, 200, 100, 50)  # the commonest n-grams of each size describe a signal
MAX_WORDS = 400  # in a role, with an effect of their own; rarer words share one
MAX_REFERENTS = 100
MIN_PARTNERS = 3


@dataclass(frozen=True, eq=False)
class LinkData:
    """The sentences that bear on one link. Each array has a value for each."""

    rows: np.ndarray  # the sentence's first row in the language
    counts: np.ndarray  # how many rows it has
    of_row: np.ndarray  # for each row of the language, its sentence here, or -1
    first: np.ndarray  # the antecedent's word, numbered from 0, commonest first
    second: np.ndarray  # the word in the anaphor's role, in the same numbers
    context: list[np.ndarray]  # the other roles' words, and whether each other link holds
    words: np.ndarray  # the language's own number for each of those numbers
    is_told: bool  # the antecedent is in the signal too

    @classmethod
    def of(cls, meanings: np.ndarray, roles: Roles, link: Link) -> "LinkData":
        """Each sentence once, except where another link could replace one of the mentions."""
        columns = roles.columns(link)
        others = [other for other in roles.links.values() if other != link]
        sentences = row_numbers(meanings)
        rows = np.unique(sentences, return_index=True)[1]
        # A link that points to one of the mentions may hide a third use of that word. This is
        # fitted word by word, which can't be done where all three are the same.
        pointing = [other for other in others if roles.columns(other)[1] in columns]
        for rival in (other for other in others if roles.columns(other)[0] in columns):
            rows = rows[~roles.holds(rival, meanings[rows])]
        for other in pointing:
            rows = rows[~(roles.holds(other, meanings[rows]) & roles.holds(link, meanings[rows]))]
        meanings = meanings[rows]
        mentions, words = _by_frequency(meanings[:, columns])
        context = [_by_frequency(column)[0] for column in np.delete(meanings, columns, axis=1).T]
        for other in others:
            word = mentions[:, columns.index(roles.columns(other)[1])] if other in pointing else 0
            context.append(roles.holds(other, meanings) * (1 + word))
        counts, is_told = np.bincount(sentences)[sentences[rows]], columns[1] >= roles.n_known
        of_row = places_in(sentences[rows], sentences)
        return cls(rows, counts, of_row, mentions[:, 1], mentions[:, 0], context, words, is_told)

    @property
    def repeats(self) -> np.ndarray:
        return self.first == self.second

    @property
    def pairs(self) -> np.ndarray:
        """One number for each ordered pair of words."""
        return self.first * len(self.words) + self.second

    @cached_property
    def referents(self) -> np.ndarray:
        """The words that are repeated, and are also seen beside enough others in each role."""
        n_words = len(self.words)
        sides = np.divmod(np.unique(self.pairs[~self.repeats]), max(n_words, 1))
        partners = np.minimum(*(np.bincount(side, minlength=n_words) for side in sides))
        repeats = np.bincount(self.first[self.repeats], minlength=n_words)
        usable = np.flatnonzero(((repeats > 0) & (partners >= MIN_PARTNERS))[:MAX_WORDS])
        return np.sort(usable[np.argsort(-repeats[usable], kind="stable")[:MAX_REFERENTS]])

    @property
    def n_repeats(self) -> int:
        return int(np.isin(self.first[self.repeats], self.referents).sum())


class Features(NamedTuple):
    values: sparse.csr_array  # (sentences, F + 1): each n-gram's mean count, and then the length
    forms: list[list[int]]  # the F n-grams, shortest first


class NgramFeatures:
    """Counts a language's n-grams once, for all its links."""

    def __init__(self, signals: np.ndarray) -> None:
        self._counts = [ngram_counts(signals, n + 1) for n in range(len(N_FORMS))]
        self._lengths = sparse.csr_array(lengths(signals)[:, None].astype(float))

    def __call__(self, data: LinkData) -> Features:
        """The n-grams that are commonest when repeats and other sentences weigh the same."""
        kind = data.repeats.astype(int)
        weights, parts, forms = 1 / np.bincount(kind)[kind], [], []
        members = indicators(data.of_row[:, None], len(data.rows))
        averaging = members.multiply(1 / data.counts).T.tocsr()  # over a sentence's signals
        for (counts, grams), most in zip(self._counts, N_FORMS, strict=True):
            counts = averaging @ counts
            uses = weights @ counts
            kept = np.argsort(-uses, kind="stable")[: min(most, np.count_nonzero(uses))]
            parts.append(counts[:, kept])
            forms += grams[kept].tolist()
        return Features(sparse.hstack([*parts, averaging @ self._lengths], format="csr"), forms)


class AdditiveFit:
    """Weighted least squares of values (N, F) on a main effect of each word in each role.

    In a language that strings words together, this predicts every symbol's count exactly.
    """

    def __init__(self, data: LinkData, values: sparse.csr_array, weights: np.ndarray) -> None:
        terms = np.stack([data.first, data.second, *data.context], axis=1)
        terms = np.minimum(terms, MAX_WORDS)
        starts = np.cumsum([0, *terms.max(axis=0) + 1])
        self._values, self._counts = values, data.counts
        self._design = indicators(terms + starts[:-1], starts[-1])
        weighted = self._design.multiply((weights * self._counts)[:, None]).T.tocsr()
        # The effects are fixed only up to constants, and a slight ridge picks the smallest.
        gram = (weighted @ self._design).toarray() + 1e-7 * np.eye(starts[-1])
        self._effects = np.linalg.solve(gram, (weighted @ values).toarray())
        self.first_effects, self.second_effects = np.split(self._effects, starts[1:3])[:2]

    def mean_residuals(self, groups: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
        """Observed minus expected (n_groups, F) in each group, and its effective size.

        Group -1 is left out. A sentence weighs as much as its rows, but is one observation.
        """
        members = indicators(groups[:, None], n_groups).multiply(self._counts[:, None]).T.tocsr()
        totals = (members @ self._values).toarray() - (members @ self._design) @ self._effects
        n_rows = members.sum(axis=1)
        sizes = np.square(n_rows) / np.maximum(members @ self._counts, 1)
        return totals / np.maximum(n_rows, 1)[:, None], sizes


def indicators(numbers: np.ndarray, n_columns: int) -> sparse.csr_array:
    """How often each row of `numbers` (N, L) holds 0, 1, ... n_columns - 1. -1 is not counted."""
    rows, places = np.nonzero(numbers >= 0)
    entries = (np.ones(len(rows)), (rows, numbers[rows, places]))
    return sparse.csr_array(entries, shape=(len(numbers), n_columns))


def group_sizes(groups: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each sentence, the number of rows in its group."""
    group = np.unique(groups, return_inverse=True)[1]
    return np.bincount(group, counts)[group]


def _by_frequency(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Words renumbered from 0, commonest first, and each new number's old value."""
    numbers, old = by_first_use(words)
    order = np.argsort(-np.bincount(numbers.ravel()), kind="stable")
    return order.argsort()[numbers], old[order]
