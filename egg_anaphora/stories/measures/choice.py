"""Name, pronoun or zero? The shares of each form, for agents and for people alike."""

from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING

from ...display.tables import Table
from ...registry import Result
from ...runs.measuring import measure
from ..worlds.chains import ROLES
from .mentions import FORMS, REDUCED, held_out_rows

if TYPE_CHECKING:
    import pandas as pd

FIRST = "first"
FACTORS = {  # each with its heading
    "distance": "Distance in clauses",
    "antecedent_role": "Role last time",
    "role": "Role now",
    "rivals": "Rivals",
    "same_class_rivals": "Rivals of its class",
}
_DISTANCES = {"0": 0, "1": 1, "2": 2, "3-4": 3, "5+": 5}  # where each level begins
_COUNTS = {"0": 0, "1": 1, "2+": 2}
LEVELS = {
    "distance": [*_DISTANCES, FIRST],
    "antecedent_role": [*ROLES],
    "role": [*ROLES],
    "rivals": [*_COUNTS],
    "same_class_rivals": [*_COUNTS],
}
_CAPTION = (
    "Distance counts all mentions, and the rest those whose referent was in the last clause. A "
    "rival is anyone else who has come up in that clause or in this one. The form “other” is a "
    "signal that is misunderstood, or a nickname that works only while its bearer is remembered."
)


def choice_tables(result: Result) -> Iterator[Table]:
    choice = result["choice"]
    parts = choice.get("by_language", {None: choice})
    if "people" in result:  # whose agents speak alike in every language
        parts = result["people"]["choice"]
    for language, shares in parts.items():
        rows = [
            {"By": "" if place else heading, "Is": level}
            | {form.title(): row[form] for form in FORMS}
            | {"Mentions": row["n"]}
            for factor, heading in FACTORS.items()
            for place, (level, row) in enumerate(shares[factor].items())
        ]
        title = f"Choice of form: {language}" if language else "Choice of form"
        yield Table(title, rows, _CAPTION, ".0%")


def _overall(value: Result) -> Result:
    return {form: value["all"][form] for form in FORMS}


@measure("choice", show=choice_tables, logged=_overall, place=22)
def choice(mentions: "pd.DataFrame", held_out: str = "test") -> Result:
    """The shares of each form with their count `n`: of `all` mentions, and by each of FACTORS.

    All factors but distance are taken on referents of the last clause, so that distance does not
    stand in for them. Several languages are also given one by one, under `by_language`.
    """
    mentions = held_out_rows(mentions, held_out)
    found = shares_by_factor(mentions)
    if mentions["language"].nunique() > 1:
        languages = mentions.groupby("language", sort=False)
        found["by_language"] = {str(name): shares_by_factor(rows) for name, rows in languages}
    return found


def shares_by_factor(mentions: "pd.DataFrame") -> Result:
    import pandas as pd

    distance = mentions["distance"].astype(float)
    last, roles = mentions[distance == 1], pd.CategoricalDtype(ROLES)
    levels = {
        "distance": _binned(distance, _DISTANCES).cat.add_categories(FIRST).fillna(FIRST),
        "antecedent_role": last["antecedent_role"].astype(roles),
        "role": last["role"].astype(roles),
        "rivals": _binned(last["rivals"], _COUNTS),
        "same_class_rivals": _binned(last["same_class_rivals"], _COUNTS),
    }
    found = {"all": _shares(mentions["form"])}
    for factor, level in levels.items():
        groups = mentions["form"].groupby(level, observed=True)
        found[factor] = {name: _shares(forms) for name, forms in groups}
    return found


def reduced_share(choices: list[Result], distance: str) -> float:
    """Of pronouns and zeros at one of the LEVELS of distance, as a mean over some choices."""
    return fmean(sum(one["distance"][distance][form] for form in REDUCED) for one in choices)


def _binned(values: "pd.Series", starts: dict[str, int]) -> "pd.Series":
    import pandas as pd

    edges = [*starts.values(), float("inf")]
    return pd.cut(values.astype(float), edges, right=False, labels=list(starts))


def _shares(forms: "pd.Series") -> Result:
    return {form: float((forms == form).mean()) for form in FORMS} | {"n": len(forms)}
