"""How well each kind of mention is understood, how long its signal is, and the wug test."""

from dataclasses import asdict, astuple, dataclass
from typing import TYPE_CHECKING

from ...display.tables import Table
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .mentions import REDUCED, held_out_rows, mean_of

if TYPE_CHECKING:
    import pandas as pd

AGENTS_COLUMNS = {"name", "signal", "guess", "split", "length", "in_memory", "wug_understood"}
AGENTS_COLUMNS |= {"last_verb", "times_mentioned"}
MIN_UNDERSTOOD = 0.8  # of new mentions; a receiver without names just picks the likeliest card
FAR = 5  # clauses
KINDS = {
    "new": "New: not on a card",
    "given": "Given: on a card",
    "same_subject": "The last clause's subject, as subject again",
    "far": f"Last mentioned {FAR} or more clauses ago",
    "far_given": "Those of them that are still on a card",
}
_FORMATS = {"Understood": ".1%", "Symbols": ".2f", "Follows a swap": ".1%", "Wug test": ".1%"}
_CAPTION = (
    "The agents keep a card for each referent that they remember. A mention is understood among "
    "all cards, with blur, cue and forgetting as in training. Its reading follows a swap if, with "
    "the referent's card alone, it moves to most other names that are put on that card. The wug "
    "test takes those that follow a swap and are understood with their own name, and counts how "
    "many still are with a name that training never had."
)


@dataclass(frozen=True)
class MentionScores:
    understood: float | None
    length: float | None
    follows_swap: float | None
    wug: float | None
    n: int


@dataclass(frozen=True)
class Reference(MeasureResult):
    place, why_null, explains_nulls = 21, "there are no such mentions", True

    reference: dict[str, MentionScores]  # of held-out mentions, for each of KINDS
    accuracy: dict[str, float]  # by split
    signal_length: dict[str, float | None]

    @property
    def failure(self) -> str | None:
        """Why these agents' forms mean nothing, if they don't."""
        understood = self.reference["new"].understood
        if understood is None or understood >= MIN_UNDERSTOOD:
            return None
        return f"the receiver understands only {understood:.0%} of new mentions"

    def tables(self) -> list[Table]:
        headings = "Referent", *_FORMATS, "Mentions"
        cells = [(KINDS[kind], *astuple(scores)) for kind, scores in self.reference.items()]
        rows = [dict(zip(headings, row, strict=True)) for row in cells]
        return [Table("Held-out mentions", rows, _CAPTION, _FORMATS)]

    def logged(self) -> Result:
        kinds = asdict(self)["reference"]
        for scores in kinds.values():
            del scores["n"]
        return {"reference": kinds}


@measure("reference")
def reference(mentions: "pd.DataFrame", held_out: str = "test") -> Reference | None:
    if not AGENTS_COLUMNS.issubset(mentions):
        return None
    by_split = (mentions["guess"] == mentions["name"]).groupby(mentions["split"]).mean()
    mentions = held_out_rows(mentions, held_out)
    given, distance = mentions["in_memory"] == 1, mentions["distance"].astype(float)
    subjects = (mentions["role"] == "subject") & (mentions["antecedent_role"] == "subject")
    rows = {
        "new": ~given,
        "given": given,
        "same_subject": subjects & (distance == 1),
        "far": distance >= FAR,
        "far_given": given & (distance >= FAR),
    }
    scores = {kind: _scores(mentions[rows[kind]]) for kind in KINDS}
    return Reference(scores, by_split.to_dict(), {"all": mean_of(mentions["length"])})


def _scores(mentions: "pd.DataFrame") -> MentionScores:
    follows = mentions["form"].isin(REDUCED)
    return MentionScores(
        understood=mean_of(mentions["guess"] == mentions["name"]),
        length=mean_of(mentions["length"]),
        follows_swap=mean_of(follows),
        wug=mean_of(mentions["wug_understood"][follows]),
        n=len(mentions),
    )
