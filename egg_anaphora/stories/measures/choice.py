"""Name, pronoun or zero? The shares of each form, for agents and for people alike."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from typing_extensions import Self

from ...display.tables import Table
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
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
CARD_DISTANCES = {"1": 1, "2": 2, "3-4": 3, "5-8": 5, "9+": 9}
_COUNTS = {"0": 0, "1": 1, "2+": 2}
LEVELS = ["0", "1", "2", "2+", "3-4", "5+", FIRST, *ROLES]  # of any factor, in their order
_CAPTION = (
    "Distance counts all mentions, and the rest those whose referent was in the last clause. A "
    "rival is anyone else who has come up in that clause or in this one. An agent's form is judged "
    "apart from being understood; “other” is neither a name nor a pronoun, such as a nickname."
)
Shares = dict[str, float | int]  # of each of FORMS, with their count `n`


@dataclass(frozen=True)
class FormShares:
    """All factors but distance are taken one clause back, so that it does not stand in for them."""

    all: Shares
    distance: dict[str, Shares]
    antecedent_role: dict[str, Shares]
    role: dict[str, Shares]
    rivals: dict[str, Shares]
    same_class_rivals: dict[str, Shares]

    def table(self, whose: str = "") -> Table:
        rows = [
            {"By": "" if place else heading, "Is": level}
            | {form.title(): row[form] for form in FORMS}
            | {"Mentions": row["n"]}
            for factor, heading in FACTORS.items()
            for place, (level, row) in enumerate(getattr(self, factor).items())
        ]
        return Table(f"Choice of form{whose and ': '}{whose}", rows, _CAPTION, ".0%")


@dataclass(frozen=True)
class Choice(FormShares, MeasureResult):
    key, place = "choice", 22

    by_language: dict[str, FormShares] = field(default_factory=dict)  # if there are several

    @classmethod
    def read(cls, result: Result) -> Self | None:
        """Agents speak alike in every language, so theirs are shown together."""
        found = super().read(result)
        return replace(found, by_language={}) if found and "reference" in result else found

    def tables(self) -> list[Table]:
        return [one.table(language) for language, one in (self.by_language or {"": self}).items()]

    def logged(self) -> Result:
        return {"choice": {form: self.all[form] for form in FORMS}}

    def to_json(self) -> Result:
        return {"choice": {k: v for k, v in asdict(self).items() if v or k in FACTORS}}


@measure("choice")
def choice(mentions: "pd.DataFrame", held_out: str = "test") -> Choice:
    mentions = held_out_rows(mentions, held_out)
    languages = mentions.groupby("language", sort=False)
    each = {str(name): form_shares(rows) for name, rows in languages if languages.ngroups > 1}
    return Choice(**vars(form_shares(mentions)), by_language=each)


def form_shares(mentions: "pd.DataFrame") -> FormShares:
    import pandas as pd

    distance = mentions["distance"].astype(float)
    last, roles = mentions[distance == 1], pd.CategoricalDtype(ROLES)

    def by(level: "pd.Series") -> dict[str, Shares]:
        return {name: _shares(one) for name, one in mentions["form"].groupby(level, observed=True)}

    return FormShares(
        all=_shares(mentions["form"]),
        distance=by(binned(distance, _DISTANCES).cat.add_categories(FIRST).fillna(FIRST)),
        antecedent_role=by(last["antecedent_role"].astype(roles)),
        role=by(last["role"].astype(roles)),
        rivals=by(binned(last["rivals"], _COUNTS)),
        same_class_rivals=by(binned(last["same_class_rivals"], _COUNTS)),
    )


def free_choices(mentions: "pd.DataFrame") -> "pd.DataFrame":
    """Agents' mentions, in a corpus only the third persons whose form the person chose. Where a
    table has no `p_reduced` the sender had one way to speak, so that is 0 or 1.
    """
    if "human_form" in mentions:
        mentions = mentions[(mentions["person"] == 3) & (mentions["human_form"] != "other")]
    chances = mentions.get("p_reduced", mentions["form"].isin(REDUCED))
    return mentions.assign(p_reduced=chances.astype(float))


def binned(values: "pd.Series", starts: dict[str, int]) -> "pd.Series":
    import pandas as pd

    edges = [*starts.values(), float("inf")]
    return pd.cut(values.astype(float), edges, right=False, labels=list(starts))


def _shares(forms: "pd.Series") -> Shares:
    return {form: float((forms == form).mean()) for form in FORMS} | {"n": len(forms)}
