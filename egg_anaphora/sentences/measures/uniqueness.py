"""Signal uniqueness (the paper's Eq. 3), beside its control."""

from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .equations import NGRAMS, TOP, signal_uniqueness
from .false_pairing import uniqueness_control
from .rows import measured_split, rows_in

ByNgram = dict[str, float | None]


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
    control = uniqueness_control(meanings, signals, control_rng, top, roles=language.roles).items()
    return Uniqueness(
        values,
        uniqueness_control={name: one.mean if one else None for name, one in control},
        uniqueness_control_sd={name: one.sd if one else None for name, one in control},
        uniqueness_at_control_size={n: one.true_repeats if one else None for n, one in control},
    )
