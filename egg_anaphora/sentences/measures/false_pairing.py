"""False pairings: the control for whatever repeats seem to show."""

from typing import NamedTuple

import numpy as np

from ...roles import PAPER, Roles
from .equations import NGRAMS, TOP, draw, mean
from .ngrams import ngram_counts
from .numbering import by_first_use


def derangement(size: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform random permutation of 0 ... size - 1 that moves every number; size > 1."""
    if size < 2:
        raise ValueError("only two or more words can be paired falsely")
    while True:
        order = rng.permutation(size)
        if (order != np.arange(size)).all():
            return order


class Control(NamedTuple):
    """Uniqueness under false pairings."""

    mean: float
    sd: float  # between pairings
    true_repeats: float | None  # uniqueness of the true repeats, in samples of the same size


def uniqueness_control(
    meanings: np.ndarray,
    signals: np.ndarray,
    rng: np.random.Generator,
    top: int | None = TOP,
    n_pairings: int = 20,
    roles: Roles = PAPER,
) -> dict[str, Control | None]:
    """Uniqueness when false pairs are called redundant and the true repeats are left out.

    A false pairing takes anaphor = π(antecedent), with a random permutation π without a fixed
    point for each link. False pairs are often rarer than repeats, and Eq. 3 depends on the size
    of its samples, so the true repeats are measured again at the same size.
    """
    plain = roles.groups(meanings)["non_redundant"]
    redundant, others = np.flatnonzero(~plain), np.flatnonzero(plain)
    if len(others) == 0:
        return dict.fromkeys(NGRAMS)
    counts = {name: ngram_counts(signals, n)[0] for name, n in NGRAMS.items()}
    links = [
        by_first_use(meanings[others][:, roles.columns(link)[::-1]])
        for link in roles.links.values()
    ]
    false_draws, true_draws = [], []
    for _ in range(n_pairings):
        paired = np.zeros(len(others), dtype=bool)
        for words, lexicon in links:
            paired |= derangement(len(lexicon), rng)[words[:, 0]] == words[:, 1]
        size = min(int(paired.sum()), int((~paired).sum()) // 2, len(redundant) or len(others))
        false_draws.append(draw(counts, (others[paired], others[~paired]), size, top, rng))
        true_draws.append(draw(counts, (redundant, others), size, top, rng))

    def summary(name: str) -> Control | None:
        false = [one[name] for one in false_draws if name in one]
        true = [one[name] for one in true_draws if name in one]
        return Control(float(np.mean(false)), float(np.std(false)), mean(true)) if false else None

    return {name: summary(name) for name in NGRAMS}
