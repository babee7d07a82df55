"""What the discourse world's own test finds when the agents tell whole stories."""

from dataclasses import dataclass

from ...display.tables import Table
from ...runs.results import MeasureResult


@dataclass(frozen=True)
class StoryTest(MeasureResult):
    key, place = "stories", 21

    accuracy: float  # of clauses
    flawless: float  # the share of stories with every clause right
    by_clause: list[float]

    def tables(self) -> list[Table]:
        row = {"Clauses right": self.accuracy, "Stories wholly right": self.flawless}
        row |= {"First clause": self.by_clause[0], "Last clause": self.by_clause[-1]}
        caption = "Stories of ten clauses, in which the listener goes by its own earlier guesses."
        return [Table("Whole stories", [row], caption, ".1%")]
