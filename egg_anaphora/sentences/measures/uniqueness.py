"""Signal uniqueness (the paper's Eq. 3), beside its control."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...roles import PAPER, Roles
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .equations import NGRAMS, TOP, draw, mean, signal_uniqueness
from .ngrams import ngram_counts
from .numbering import by_first_use
from .rows import measured_split, rows_in

N_PAIRINGS = 20

ByNgram = dict[str, float | None]


class Control(NamedTuple):
    mean: ByNgram  # over false pairings
    sd: ByNgram
    true_repeats: ByNgram  # in samples of the same size


@dataclass(frozen=True)
class Uniqueness(MeasureResult):
    place = 60
    why_null = (
        "too few sentences have a repeat, a false pairing or neither, or no signal is that long"
    )

    signal_uniqueness: ByNgram
    uniqueness_control: ByNgram | None = None  # a validation has no time for these three
    uniqueness_control_sd: ByNgram | None = None
    uniqueness_at_control_size: ByNgram | None = None

    def tables(self) -> list[Table]:
        columns = {
            "Repeats": self.signal_uniqueness,
            "Repeats, small samples": self.uniqueness_at_control_size,
            "False pairings": self.uniqueness_control,
            "Their sd": self.uniqueness_control_sd,
        }
        rows = [
            {"n-grams": name} | {heading: one[name] for heading, one in columns.items() if one}
            for name in NGRAMS
        ]
        caption = (
            "Above 0, repeats favour other runs of symbols than other sentences do. So may false "
            "pairings, which pair each word with another; compare those with the small samples, "
            "which are of the same size. On the same rows as signal length."
        )
        return [Table("Signal uniqueness", rows, caption)]


@measure("signal_uniqueness")
def uniqueness(
    language: Language, seed: int = 0, top: int | None = TOP, held_out: str = "test"
) -> Uniqueness:
    rows = rows_in(language, measured_split(language, held_out))
    meanings, signals = language.meanings[rows], language.signals[rows]
    rng, control_rng = np.random.default_rng(seed).spawn(2)
    values = signal_uniqueness(meanings, signals, rng, top, roles=language.roles)
    if held_out == "validation":
        return Uniqueness(values)
    control = uniqueness_control(meanings, signals, control_rng, top, language.roles)
    return Uniqueness(values, control.mean, control.sd, control.true_repeats)


def uniqueness_control(
    meanings: np.ndarray,
    signals: np.ndarray,
    rng: np.random.Generator,
    top: int | None = TOP,
    roles: Roles = PAPER,
) -> Control:
    """Uniqueness when false pairs are called redundant and the true repeats are left out.

    A false pairing takes anaphor = π(antecedent), with a random permutation π without a fixed
    point for each link. False pairs are often rarer than repeats, and Eq. 3 depends on the size
    of its samples, so the true repeats are measured again at the same size.
    """
    plain = roles.groups(meanings)["non_redundant"]
    redundant, others = np.flatnonzero(~plain), np.flatnonzero(plain)
    counts = {name: ngram_counts(signals, n)[0] for name, n in NGRAMS.items()}
    columns = map(roles.columns, roles.links.values())
    links = [by_first_use(meanings[others][:, pair[::-1]]) for pair in columns]
    false_draws, true_draws = [], []
    for _ in range(N_PAIRINGS if len(others) else 0):
        paired = np.zeros(len(others), dtype=bool)
        for words, lexicon in links:
            paired |= derangement(len(lexicon), rng)[words[:, 0]] == words[:, 1]
        size = min(int(paired.sum()), int((~paired).sum()) // 2, len(redundant) or len(others))
        false_draws.append(draw(counts, (others[paired], others[~paired]), size, top, rng))
        true_draws.append(draw(counts, (redundant, others), size, top, rng))
    false = {name: [one[name] for one in false_draws if name in one] for name in NGRAMS}
    true = {name: [one[name] for one in true_draws if name in one] for name in NGRAMS}
    return Control(
        mean={name: mean(false[name]) for name in NGRAMS},
        sd={name: float(np.std(false[name])) if false[name] else None for name in NGRAMS},
        true_repeats={name: mean(true[name]) if false[name] else None for name in NGRAMS},
    )


def derangement(size: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform random permutation of 0 ... size - 1 that moves every number; size > 1."""
    if size < 2:
        raise ValueError("only two or more words can be paired falsely")
    while True:
        order = rng.permutation(size)
        if (order != np.arange(size)).all():
            return order
