"""Signal uniqueness (the paper's Eq. 3)."""

import numpy as np
from scipy.sparse import csr_array

from ...display.tables import Table
from ...errors import InputError
from ...language import Language
from ...registry import Result, measure
from ...roles import PAPER, Roles
from .length import mean
from .ngrams import ngram_counts
from .rows import rows_in

TOP = 100  # the commonest n-grams of a sample that the paper keeps
NGRAMS = {"unigram": 1, "bigram": 2, "trigram": 3}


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


# The rest is left out of the copy for EGG's zoo.


def _tables(result: Result) -> list[Table]:
    columns = {
        "Repeats": "signal_uniqueness",
        "Repeats, small samples": "uniqueness_at_control_size",
        "False pairings": "uniqueness_control",
        "Their sd": "uniqueness_control_sd",
    }
    rows = [
        {"n-grams": name} | {heading: result[key][name] for heading, key in columns.items()}
        for name in NGRAMS
    ]
    caption = (
        "Above 0, repeats favour other runs of symbols than other sentences do. So may false "
        "pairings, which pair each word with another; compare those with the small samples, which "
        "are of the same size."
    )
    return [Table("Signal uniqueness", rows, caption)]


@measure(
    "signal_uniqueness",
    show=_tables,
    place=60,
    why_null="there are too few sentences with or without a repeat, or no signal is that long",
)
def _uniqueness(language: Language, measured_on: str, seed: int, top: int | None) -> Result:
    rows, rng = rows_in(language, measured_on), np.random.default_rng(seed).spawn(1)[0]
    meanings, signals = language.meanings[rows], language.signals[rows]
    return signal_uniqueness(meanings, signals, rng, top, roles=language.roles)
