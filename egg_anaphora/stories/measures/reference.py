"""How well each kind of mention is understood, how long its signal is, and the wug test."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...display.tables import Table
from ...registry import Result
from ...runs.measuring import measure
from .mentions import REDUCED, held_out_rows, mean_of

if TYPE_CHECKING:
    import pandas as pd

AGENTS_COLUMNS = {"name", "signal", "guess", "split", "length", "in_memory", "wug_understood"}
AGENTS_COLUMNS |= {"last_verb", "times_mentioned"}
FAR = 5  # clauses
KINDS = {
    "new": "New: not on a card",
    "given": "Given: on a card",
    "same_subject": "The last clause's subject, as subject again",
    "far": f"Last mentioned {FAR} or more clauses ago",
    "far_given": "Those of them that are still on a card",
}
CAPTION = (
    "The agents keep a card for each referent that they remember. A reading follows a swap if it "
    "moves to another name that is put on the referent's card. "
    "The wug test tells those mentions again with a name that training never had, and counts "
    "how many are understood."
)
_WHY_NULL = "there are no such mentions"


def _tables(result: Result) -> Iterator[Table]:
    rows = [
        {
            "Referent": KINDS[kind],
            "Understood": row["understood"],
            "Symbols": row["length"],
            "Follows a swap": row["follows_swap"],
            "Wug test": row["wug"],
            "Mentions": row["n"],
        }
        for kind, row in result["reference"].items()
    ]
    formats = dict.fromkeys(["Understood", "Follows a swap", "Wug test"], ".1%")
    yield Table("Mentions", rows, CAPTION, formats | {"Symbols": ".2f"})


def _to_log(value: Result) -> Result:
    return {kind: {key: row[key] for key in row if key != "n"} for kind, row in value.items()}


@measure("reference", show=_tables, logged=_to_log, place=21, merged=True, why_null=_WHY_NULL)
def reference(mentions: "pd.DataFrame", held_out: str = "test") -> Result | None:
    """`reference` has, for each of KINDS, `understood`, `length`, `follows_swap`, `wug` and the
    count `n`. `accuracy` by split and `signal_length` are of all mentions.

    A listener forgets as it did in training, but not in the swap and wug tests.
    """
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
    return {
        "reference": {kind: _scores(mentions[rows[kind]]) for kind in KINDS},
        "accuracy": by_split.to_dict(),
        "signal_length": {"all": mean_of(mentions["length"])},
    }


def _scores(mentions: "pd.DataFrame") -> Result:
    follows = mentions["form"].isin(REDUCED)
    return {
        "understood": mean_of(mentions["guess"] == mentions["name"]),
        "length": mean_of(mentions["length"]),
        "follows_swap": mean_of(follows),
        "wug": mean_of(mentions["wug_understood"][follows]),
        "n": len(mentions),
    }
