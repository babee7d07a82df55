"""Signal length by redundancy group (the paper's Table 3)."""

from dataclasses import dataclass

from ...display.tables import Table
from ...language import Language
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .equations import signal_length
from .link_names import group_names
from .rows import measured_split, rows_in, split_masks


@dataclass(frozen=True)
class Length(MeasureResult):
    place, why_null, explains_nulls = 25, "there are no such sentences", True

    signal_length_by_split: dict[str, dict[str, float | None]]  # and by group
    signal_length: dict[str, float | None]  # by group, on the split `measured_on`
    measured_on: str = "train"

    def tables(self) -> list[Table]:
        rows = [
            {"Sentences": name, "Symbols": self.signal_length[group]}
            for group, name in group_names(self.signal_length).items()
            if self.signal_length.get(group) is not None
        ]
        on_train = self.measured_on == "train"
        caption = "The mean, on the training split." if on_train else "The mean, on all rows."
        return [Table("Signal length", rows, caption, ".2f")]

    def logged(self) -> Result:
        return {"signal_length": self.signal_length}


@measure("signal_length")
def length(language: Language, held_out: str = "test") -> Length:
    def by_group(split: str) -> dict[str, float | None]:
        rows = rows_in(language, split)
        return signal_length(language.meanings[rows], language.signals[rows], language.roles)

    measured_on = measured_split(language, held_out)
    by_split = {split: by_group(split) for split in split_masks(language)}
    return Length(by_split, by_group(measured_on), measured_on)
