"""How people refer, in the tables that a narrative run gets."""

import pandas as pd

from ..errors import InputError
from ..files.reading import parse_conditions
from ..registry import Result
from ..runs.measuring import measure_all
from .measures.mentions import COLUMNS, REDUCED, TEXT
from .subject import SUBJECT


def analyse_corpus(mentions: pd.DataFrame, where: list[str], seed: int) -> Result:
    """Of third persons, unless `where` chooses persons: I and you are never names.

    Distances and rivals were worked out on whole texts, so choosing rows does not change them.
    """
    notes, chosen = list(mentions.attrs.get("notes", [])), mentions
    conditions = parse_conditions(where)
    for name, values in conditions:
        chosen = _where(chosen, name, values.split(","))
    counts, persons = chosen["form"] != "other", "mentions"
    if "person" not in dict(conditions):
        counts, persons = counts & (chosen["person"] == 3), "third-person mentions"
    notes.append(
        f"The shares are of the {counts.sum():,} {persons} by a name, a pronoun or a chosen "
        f"zero, out of {len(chosen):,} mentions. Any noun phrase counts as a name."
    )
    # The measures would take a user's own `split` or `signal` for that of a run.
    chosen = chosen[counts].filter([*COLUMNS, "words"])
    result = measure_all(seed=seed, **SUBJECT.measure_arguments(chosen) if len(chosen) else {})
    result["summary"] = _summary(chosen)
    result.pop("summary_kind", None)  # it ranks the evidence for an anaphor; people need none
    n_texts = len(mentions[TEXT].drop_duplicates())
    return result | {"n_rows": len(mentions), "n_texts": n_texts, "notes": notes}


def _where(mentions: pd.DataFrame, name: str, values: list[str]) -> pd.DataFrame:
    if name not in mentions:
        raise InputError(f"--where {name} names no column; use one of {', '.join(mentions)}")
    cells = mentions[name].astype(str)
    present = list(cells.dropna().unique())
    if absent := [value for value in values if value not in present]:
        some = ", ".join(present[:20])
        raise InputError(f"--where {name}={absent[0]} matches no mention; use any of {some}")
    return mentions[cells.isin(values)]


def _summary(mentions: pd.DataFrame) -> str:
    distance = mentions["distance"].astype(float)
    near, far = mentions["form"][distance == 1], mentions["form"][distance >= 5]
    if near.empty or far.empty:
        return "Too few referents return, soon and late, to show how forms are chosen."
    near_share, far_share = (forms.isin(REDUCED).mean() for forms in (near, far))
    return (
        f"A pronoun or a zero is used for {near_share:.0%} of referents from the last clause, "
        f"and for {far_share:.0%} of those from five or more clauses back."
    )
