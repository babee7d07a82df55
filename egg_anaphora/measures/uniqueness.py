"""Signal uniqueness (the paper's Eq. 3), and the false-pairing control that it needs."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..world.roles import PAPER, SUBJ1, SUBJ2, VERB1, VERB2, Roles, cut_at_eos, group_masks
from .numbering import by_first_use, derangement, ngram_numbers

TOP = 100  # the commonest n-grams of a sample that the paper keeps
NGRAMS = ("unigram", "bigram", "trigram")


class Control(NamedTuple):
    """Uniqueness under false pairings."""

    mean: float
    sd: float  # between pairings
    true_repeats: float | None  # uniqueness of the true repeats, in samples of the same size


def signal_uniqueness(
    meanings: np.ndarray,
    signals: np.ndarray,
    rng: np.random.Generator,
    top: int | None = TOP,
    n_draws: int = 10,
    roles: Roles = PAPER,
) -> dict[str, float | None]:
    """SU = J(non-redundant, non-redundant') - J(redundant, non-redundant), for each n-gram size.

    J is the Jaccard similarity of the `top` most frequent n-grams of two samples (all n-grams if
    `top` is None; ties at the cut fall at random). The three samples are as large as the data
    allows, equal in size and disjoint. The result is the mean of `n_draws` draws, or None where
    there are no samples or no n-grams. Shapes: meanings (N, 5), signals (N, L).
    """
    if top is not None and top < 1:
        raise InputError(f"top is {top}, which keeps no n-gram; use 1 or more, or None for all")
    rng = np.random.default_rng(rng)  # a seed will do too
    plain = roles.groups(meanings)["non_redundant"]
    redundant, others = np.flatnonzero(~plain), np.flatnonzero(plain)
    size = min(len(redundant), len(others) // 2)
    grams = ngram_numbers(cut_at_eos(signals), len(NGRAMS))
    draws = [_draw(grams, redundant, others, size, top, rng) for _ in range(n_draws)]
    return {name: _mean([draw[name] for draw in draws if name in draw]) for name in NGRAMS}


def uniqueness_control(
    meanings: np.ndarray,
    signals: np.ndarray,
    rng: np.random.Generator,
    top: int | None = 100,
    n_pairings: int = 20,
) -> dict[str, Control | None]:
    """Uniqueness when false pairs are called redundant and the true repeats are left out.

    A false pairing takes subj2 = π(subj1) or verb2 = π'(verb1), for random permutations with no
    fixed point. False pairs are often rarer than repeats, and Eq. 3 depends on the size of its
    samples, so the true repeats are measured again at the same size.
    """
    plain = group_masks(meanings)["non_redundant"]
    redundant, others = np.flatnonzero(~plain), np.flatnonzero(plain)
    if len(others) == 0:
        return dict.fromkeys(NGRAMS)
    grams = ngram_numbers(cut_at_eos(signals), len(NGRAMS))
    roles = [by_first_use(meanings[others][:, pair]) for pair in ([SUBJ1, SUBJ2], [VERB1, VERB2])]
    false_draws, true_draws = [], []
    for _ in range(n_pairings):
        paired = np.zeros(len(others), dtype=bool)
        for words, lexicon in roles:
            paired |= derangement(len(lexicon), rng)[words[:, 0]] == words[:, 1]
        size = min(int(paired.sum()), int((~paired).sum()) // 2, len(redundant) or len(others))
        false_draws.append(_draw(grams, others[paired], others[~paired], size, top, rng))
        true_draws.append(_draw(grams, redundant, others, size, top, rng))

    def summary(name: str) -> Control | None:
        false = [draw[name] for draw in false_draws if name in draw]
        true = [draw[name] for draw in true_draws if name in draw]
        return Control(float(np.mean(false)), float(np.std(false)), _mean(true)) if false else None

    return {name: summary(name) for name in NGRAMS}


def _draw(
    grams: list[np.ndarray],
    marked: np.ndarray,
    others: np.ndarray,
    size: int,
    top: int | None,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Eq. 3 on one draw of the three samples, for the n-gram sizes at which it is defined."""
    if not 0 < size <= len(marked):
        return {}
    samples = [rng.permutation(marked)[:size], *rng.permutation(others)[: 2 * size].reshape(2, -1)]
    scores = {}
    for name, numbers in zip(NGRAMS, grams, strict=True):
        redundant, plain, second = (_commonest(numbers[rows], top, rng) for rows in samples)
        if (plain or second) and (plain or redundant):
            scores[name] = _jaccard(plain, second) - _jaccard(redundant, plain)
    return scores


def _commonest(numbers: np.ndarray, top: int | None, rng: np.random.Generator) -> set[int]:
    counts = np.bincount(numbers.ravel())[1:]
    seen = np.flatnonzero(counts)
    if top is not None and len(seen) > top:
        seen = seen[np.argpartition(-counts[seen] - rng.random(len(seen)), top)[:top]]
    return set(seen.tolist())


def _jaccard(one: set[int], other: set[int]) -> float:
    return len(one & other) / len(one | other)


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None
