"""Do agents shorten a mention where the people of a corpus did? With two baselines.

Each predictor ranks mentions. Its AUC is the chance that it ranks one for which the person used a
pronoun or a zero above one for which they used a name, so 0.5 is chance and 1 is perfect.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...display.tables import Cell, Interval, Table
from ...registry import Result
from ...runs.measuring import measure
from ..worlds.cards import DISTANCE_STEPS
from .choice import reduced_share, shares_by_factor
from .mentions import REDUCED

if TYPE_CHECKING:
    import pandas as pd

PREDICTORS = {
    "auc": "Agents",
    "spoken_auc": "Agents, as spoken",
    "recency_auc": "Recency",
    "fitted_auc": "Regression",
}
CAPTION = (
    "AUC for whether a person used a pronoun or a zero, on held-out third-person mentions of "
    "referents in memory; 0.5 is chance. Agents rank mentions by the speaker's expected length or, "
    "as spoken, by that of its likeliest signal. Recency ranks them by distance in clauses. The "
    "regression is fitted to people's choices in the training texts."
)
MIN_TEXTS, MAX_BLOCKS = 3, 20  # for an interval over texts, of which many are left out in blocks
_WHY_NULL = "it takes both names and reduced forms, and for the regression in training texts too"


def parts_of(people: Result) -> dict[str, Result]:
    """All languages together, and then each one if there are several."""
    languages = people["by_language"]
    return {"All languages": people} | languages if len(languages) > 1 else languages


def _tables(result: Result) -> Iterator[Table]:
    rows = [
        {"Language": language}
        | {heading: _cell(part, key) for key, heading in PREDICTORS.items()}
        | {"Mentions": part["n"], "Texts": part["n_texts"]}
        for language, part in parts_of(result["people"]).items()
    ]
    yield Table("Agents and people", rows, f"{CAPTION} Intervals are over texts.", ".2f")


def _cell(part: Result, key: str) -> Cell:
    if (margin := part["margins"].get(key)) is None:
        return part[key]
    low, high = max(part[key] - margin, 0), min(part[key] + margin, 1)
    return Interval(part[key], low, high, part["n_texts"])


def _to_log(people: Result) -> Result:
    return {key: people[key] for key in ("auc", "recency_auc")}


@measure("people", show=_tables, logged=_to_log, place=20, why_null=_WHY_NULL)
def people(mentions: "pd.DataFrame", held_out: str = "test") -> Result | None:
    """Each of PREDICTORS, and the same under `by_language`, with a `summary`.

    `margins` has half the width of each 95% interval over texts, and as `gain` that of `auc` less
    `recency_auc`. `choice` has people's and agents' forms, for the same third-person mentions.
    """
    if not {"human_form", "expected_length"}.issubset(mentions):
        return None
    chosen = mentions[(mentions["person"] == 3) & (mentions["human_form"] != "other")]
    given = chosen[chosen["in_memory"] == 1]
    given = given.assign(is_reduced=given["human_form"].isin(REDUCED))
    tested, shown = given[given["split"] == held_out], chosen[chosen["split"] == held_out]
    tested = tested.assign(
        auc=-tested["expected_length"],
        spoken_auc=-tested["length"],
        recency_auc=-tested["distance"],
        fitted_auc=_fitted(given[given["split"] == "train"], tested),
    )
    found, languages = _compared(tested), tested.groupby("language", sort=False)
    theirs, ours = shares_by_factor(shown.assign(form=shown["human_form"])), shares_by_factor(shown)
    summary = contrast(theirs, [ours]) + sentence(found, found["margins"].get("gain"))
    return {"summary": summary, **found} | {
        "by_language": {str(language): _compared(rows) for language, rows in languages},
        "choice": {"people": theirs, "agents": ours},
    }


def contrast(people: Result, agents: list[Result]) -> str:
    """People's and agents' choices at two distances in words, if both occur, and then a space."""
    if not {"1", "2"} <= people["distance"].keys():
        return ""
    near, far = ([reduced_share(who, at) for who in ([people], agents)] for at in ("1", "2"))
    return (
        f"For someone from the last clause, people use a pronoun or a zero {near[0]:.0%} of the "
        f"time, and the agents {near[1]:.0%}. Two clauses back, people do so {far[0]:.0%} of the "
        f"time, and the agents {far[1]:.0%}. "
    )


def sentence(aucs: Result, margin: float | None) -> str:
    """The agents are called better or worse only if they differ from recency by over `margin`."""
    auc, recency, fitted = aucs["auc"], aucs["recency_auc"], aucs["fitted_auc"]
    if auc is None:
        return "The held-out texts lack names or reduced forms, so there is no choice to predict."
    claim = "agents' choice predicts where people use a pronoun or a zero"
    if margin is None:
        claim = f"Too few texts are held out to say whether the {claim} better than"
    elif abs(auc - recency) <= margin:
        claim = f"The {claim} not reliably better or worse than"
    else:
        claim = f"The {claim} {'better' if auc > recency else 'worse'} than"
    ceiling = f", and {fitted:.2f} for a regression fitted to people" if fitted is not None else ""
    return (
        f"{claim} recency alone does. On a scale from 0.5 for chance to 1 for perfect, the AUC, it "
        f"scores {auc:.2f}, against {recency:.2f} for recency{ceiling}."
    )


def _fitted(trained: "pd.DataFrame", tested: "pd.DataFrame") -> np.ndarray | float:
    """A logistic regression's scores. Like the agents, it is not told the language."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    if trained["is_reduced"].nunique() < 2 or tested.empty:
        return np.nan
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression(max_iter=1000))
    return model.fit(_features(trained), trained["is_reduced"]).decision_function(_features(tested))


def _features(mentions: "pd.DataFrame") -> "pd.DataFrame":
    """What the referent's card shows, the two roles together, and the rivals."""
    features = mentions[["role", "antecedent_role", "class", "times_mentioned"]].assign(
        distance=np.searchsorted(DISTANCE_STEPS, mentions["distance"].astype(int), side="right"),
        roles=mentions["antecedent_role"] + mentions["role"],
        rivals=mentions["rivals"].clip(upper=3),
        same_class_rivals=mentions["same_class_rivals"].clip(upper=3),
    )
    return features.astype(str)


def _compared(tested: "pd.DataFrame") -> Result:
    """The intervals are the jackknife's, which leaves out each text in turn."""
    from scipy.special import stdtrit

    texts = tested.groupby(["language", "text"], sort=False)
    n_blocks, margins = min(texts.ngroups, MAX_BLOCKS), {}
    if n_blocks >= MIN_TEXTS:
        blocks = texts.ngroup() % n_blocks
        without = [_aucs(tested[blocks != block]) for block in range(n_blocks)]
        values = {key: np.array([one[key] for one in without], dtype=float) for key in PREDICTORS}
        values["gain"] = values["auc"] - values["recency_auc"]
        factor = stdtrit(n_blocks - 1, 0.975) * np.sqrt(n_blocks - 1)
        margins = {
            key: float(factor * x.std()) for key, x in values.items() if not any(np.isnan(x))
        }
    return _aucs(tested) | {"n": len(tested), "n_texts": texts.ngroups, "margins": margins}


def _aucs(tested: "pd.DataFrame") -> Result:
    from sklearn.metrics import roc_auc_score

    is_reduced, found = tested["is_reduced"].to_numpy(), dict.fromkeys(PREDICTORS)
    for key in PREDICTORS:
        if len(set(is_reduced)) == 2 and tested[key].notna().all():
            found[key] = float(roc_auc_score(is_reduced, tested[key].to_numpy(dtype=float)))
    return found
