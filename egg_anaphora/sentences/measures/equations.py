"""The paper's three measures as functions of arrays: Table 3, Eq. 1 and Eq. 3."""

import numpy as np
from scipy.sparse import csr_array

from ...errors import InputError
from ...roles import PAPER, Roles
from .ngrams import lengths, ngram_counts

TOP = 100  # the commonest n-grams of a sample that the paper keeps
NGRAMS = {"unigram": 1, "bigram": 2, "trigram": 3}


def signal_length(
    meanings: np.ndarray, signals: np.ndarray, roles: Roles = PAPER
) -> dict[str, float | None]:
    """The mean symbols before EOS, for meanings (N, roles) and signals (N, L)."""
    sizes = lengths(signals)
    return {group: mean(sizes[rows]) for group, rows in roles.groups(meanings).items()}


def mean(values: np.ndarray | list[float]) -> float | None:
    """None if there are no values, or if one is not a number."""
    return float(np.mean(values)) if len(values) and np.isfinite(values).all() else None


def predictive_ambiguity(
    meanings: np.ndarray, logits: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    """PA(group, role) in nats, from meanings (N, roles) and logits (N, told, atoms)."""
    return mean_by_group(meanings, role_entropies(logits), roles)


def role_entropies(logits: np.ndarray) -> np.ndarray:
    """H(softmax) (N, told) of logits (N, told, atoms)."""
    with np.errstate(invalid="ignore"):
        shifted = logits.astype(np.float64) - logits.max(axis=2, keepdims=True)
    shifted = np.maximum(shifted, -1e4)  # a logit of -inf is a probability of 0
    weights = np.exp(shifted)
    total = weights.sum(axis=2)
    return np.log(total) - (weights * shifted).sum(axis=2) / total


def mean_by_group(
    meanings: np.ndarray, entropy: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    return {
        group: {role: mean(entropy[rows, at]) for at, role in enumerate(roles.told)}
        for group, rows in roles.groups(meanings).items()
    }


def signal_uniqueness(
    meanings: np.ndarray,
    signals: np.ndarray,
    rng: np.random.Generator,
    top: int | None = TOP,
    n_draws: int = 10,
    roles: Roles = PAPER,
) -> dict[str, float | None]:
    """SU = J(non-redundant, non-redundant') - J(redundant, non-redundant).

    J is the Jaccard similarity of two samples' `top` commonest n-grams (None keeps
    all; ties fall at random). The samples are disjoint, equal and as large as can be.
    """
    if top is not None and top < 1:
        raise InputError(f"top is {top}; use 1 or more n-grams, or None for all")
    rng = np.random.default_rng(rng)  # a seed will do too
    plain = roles.groups(meanings)["non_redundant"]
    rows = np.flatnonzero(~plain), np.flatnonzero(plain)
    size = min(len(rows[0]), len(rows[1]) // 2)
    counts = {name: ngram_counts(signals, n)[0] for name, n in NGRAMS.items()}
    draws = [draw(counts, rows, size, top, rng) for _ in range(n_draws)]
    return {name: mean([one[name] for one in draws if name in one]) for name in NGRAMS}


def draw(
    counts: dict[str, csr_array],
    rows: tuple[np.ndarray, np.ndarray],
    size: int,
    top: int | None,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Eq. 3, where it is defined, on samples of the redundant and the other rows."""

    def commonest(table: csr_array, sample: int) -> set[int]:
        part = slice(*table.indptr[[sample * size, (sample + 1) * size]])
        uses = np.bincount(table.indices[part], table.data[part])
        seen = np.flatnonzero(uses)
        if top is not None and len(seen) > top:
            seen = seen[np.argpartition(-uses[seen] - rng.random(len(seen)), top)[:top]]
        return set(seen.tolist())

    if not 0 < size <= len(rows[0]):
        return {}
    redundant, others = map(rng.permutation, rows)
    samples = np.concatenate([redundant[:size], others[: 2 * size]])
    scores = {}
    for name, table in counts.items():
        sampled = table[samples]
        r, n, n2 = (commonest(sampled, sample) for sample in range(3))
        if (n | n2) and (r | n):
            scores[name] = len(n & n2) / len(n | n2) - len(r & n) / len(r | n)
    return scores
