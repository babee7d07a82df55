"""Do agents reduce a mention where the people of a corpus did? With three baselines.

Each predictor ranks mentions. Its AUC is the chance that it ranks one for which the person used a
pronoun or a zero above one for which they used a name, so 0.5 is chance and 1 is perfect.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ...display.tables import Cell, Interval, Table
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.memory import DISTANCE_STEPS
from .choice import CARD_DISTANCES, FormShares, binned, form_shares, free_choices
from .mentions import REDUCED
from .reference import Reference

if TYPE_CHECKING:
    import pandas as pd

PREDICTORS = {
    "auc": "Agents",
    "spoken_auc": "As spoken",
    "rule_auc": "Rule",
    "recency_auc": "Recency",
    "fitted_auc": "Regression",
}
BASELINES = {"recency_auc": "recency alone", "rule_auc": "the rule “subjects first, then recency”"}
CAPTION = (
    "AUC for whether a person used a pronoun or a zero, on held-out third persons in memory; 0.5 "
    "is chance. Agents rank mentions by the sender's chance of such a form, or by the form as "
    "spoken. The rule puts subjects above the rest, and within each the more recent first. The "
    "regression is fitted to people's choices in the training texts. The gain is the agents' over "
    "the higher of the rule and recency. All mentions include first ones and forgotten referents."
)
MIN_TEXTS, MAX_BLOCKS = 3, 20  # for an interval over texts, of which many are left out in blocks
N_NEAR = 4  # of CARD_DISTANCES, over which people's and agents' rates are compared


@dataclass(frozen=True, kw_only=True)
class Aucs:
    auc: float | None
    spoken_auc: float | None
    rule_auc: float | None = None
    recency_auc: float | None
    fitted_auc: float | None
    n: int
    n_texts: int
    margins: dict[str, float]  # half the width of each 95% interval over texts, the gain's too

    @property
    def gain(self) -> float | None:
        return None if self.auc is None else self.auc - getattr(self, best_baseline(vars(self)))

    def cell(self, key: str) -> Cell:
        if (margin := self.margins.get(key)) is None or (value := getattr(self, key)) is None:
            return getattr(self, key)
        low = max(value - margin, -1 if key == "gain" else 0)
        return Interval(value, low, min(value + margin, 1), self.n_texts)


@dataclass(frozen=True, kw_only=True)
class People(Aucs, MeasureResult):
    key, place = "people", 20
    why_null = "it takes agents who are understood, and both names and reduced forms in the texts"

    summary: str
    by_language: dict[str, Aucs]
    choice: dict[str, FormShares]  # of "people" and "agents", for the same mentions
    all_mentions: Aucs | None = None
    by_distance: dict[str, dict[str, float]] = field(default_factory=dict)  # people, agents and n
    distance_gap: float | None = None  # the mean absolute difference of the nearest N_NEAR

    def parts(self) -> dict[str, Aucs]:
        """All languages together, then each one if there are several, and then all mentions."""
        together = {"All languages": self} if len(self.by_language) > 1 else {}
        whole = {"All mentions": self.all_mentions} if self.all_mentions else {}
        return {**together, **self.by_language, **whole}

    def tables(self) -> Iterator[Table]:
        if self.auc is None:
            return
        rows = [
            {"Distance": level, "People": one["people"], "Agents": one["agents"]}
            for level, one in self.by_distance.items()
        ]
        caption = "Pronouns and zeros for held-out third persons in memory, by clauses since."
        yield Table("Reduced forms by distance", rows, caption, ".0%")
        scores = [
            {"Of": name, "n": part.n}
            | {heading: part.cell(key) for key, heading in (PREDICTORS | {"gain": "Gain"}).items()}
            for name, part in self.parts().items()
        ]
        yield Table("Agents and people", scores, f"{CAPTION} Intervals are over texts.", ".2f")
        theirs, ours = (self.choice[who].table() for who in ("people", "agents"))
        beside = [
            {"By": one["By"], "Is": one["Is"]}
            | {"People's pronouns": one["Pronoun"], "Agents' pronouns": other["Pronoun"]}
            | {"People's zeros": one["Zero"], "Agents' zeros": other["Zero"]}
            | {"Mentions": one["Mentions"]}
            for one, other in zip(theirs.rows, ours.rows, strict=True)
        ]
        caption = "For the same held-out third persons, where people had a choice."
        yield Table("People's and agents' forms", beside, caption, ".0%")

    def logged(self) -> Result:
        return {"people": {key: getattr(self, key) for key in ("auc", *BASELINES)}}


@measure("people")
def people(mentions: "pd.DataFrame", reference: Reference, held_out: str = "test") -> People | None:
    if "human_form" not in mentions:
        return None
    chosen = free_choices(mentions)
    chosen = chosen.assign(is_reduced=chosen["human_form"].isin(REDUCED))
    shown, is_understood = chosen[chosen["split"] == held_out], not reference.failure
    given = _ranked(chosen[chosen["in_memory"] == 1], held_out, is_understood)
    found, rates, gap = _compared(given), _by_distance(given) if is_understood else {}, None
    summary = sentence(vars(found), found.margins.get("gain"))
    if all(near := [rates.get(level, {}) for level in [*CARD_DISTANCES][:N_NEAR]]):
        gap = float(np.mean([abs(one["people"] - one["agents"]) for one in near]))
        summary += f" Their rate of those forms is {100 * gap:.0f} points off people's, on average "
        summary += "over distances of 1, 2, 3-4 and 5-8 clauses."
    if not is_understood:
        summary = f"The agents are not compared with people, since {reference.failure}."
    languages, theirs = given.groupby("language", sort=False), shown["human_form"]
    return People(
        **vars(found),
        summary=summary,
        by_language={str(language): _compared(rows) for language, rows in languages},
        choice={"people": form_shares(shown.assign(form=theirs)), "agents": form_shares(shown)},
        all_mentions=_compared(_ranked(chosen, held_out, is_understood)),
        by_distance=rates,
        distance_gap=gap,
    )


def best_baseline(aucs: Result) -> str:
    return max(BASELINES, key=lambda key: aucs[key] or 0)


def sentence(aucs: Result, margin: float | None) -> str:
    """The agents are called better or worse only if their gain is beyond its `margin`."""
    if (auc := aucs["auc"]) is None:
        return "The held-out texts lack names or reduced forms, so there is no choice to predict."
    baseline, fitted = best_baseline(aucs), aucs["fitted_auc"]
    gain, claim = auc - aucs[baseline], "agents predict where people use a pronoun or a zero"
    if margin is None:
        claim = f"Too few texts are held out to say whether the {claim} better"
    elif abs(gain) <= margin:
        claim = f"The {claim} not reliably better or worse"
    else:
        claim = f"The {claim} {'better' if gain > 0 else 'worse'}"
    ends = "" if margin is None else f" (95% interval {gain - margin:+.3f} to {gain + margin:+.3f})"
    ceiling = "" if fitted is None else f" A regression fitted to people scores {fitted:.3f}."
    return (
        f"{claim} than the best simple baseline, {BASELINES[baseline]}. On a scale from 0.5 for "
        f"chance to 1 for perfect, the AUC, they score {auc:.3f} against {aucs[baseline]:.3f}, a "
        f"difference of {gain:+.3f}{ends}.{ceiling}"
    )


def _by_distance(given: "pd.DataFrame") -> dict[str, dict[str, float]]:
    levels = given.groupby(binned(given["distance"], CARD_DISTANCES), observed=True)
    rates = levels.agg(
        people=("is_reduced", "mean"), agents=("p_reduced", "mean"), n=("is_reduced", "size")
    )
    return rates.to_dict("index")


def _ranked(mentions: "pd.DataFrame", held_out: str, is_understood: bool) -> "pd.DataFrame":
    """The held-out mentions, with a column of scores for each of PREDICTORS."""
    tested = mentions[mentions["split"] == held_out]
    recency = 1 / (2 + tested["distance"].astype(float).fillna(np.inf))  # from 0, for a first one
    return tested.assign(
        auc=tested["p_reduced"] if is_understood else np.nan,
        spoken_auc=tested["form"].isin(REDUCED) if is_understood else np.nan,
        rule_auc=(tested["role"] == "subject") + recency,
        recency_auc=recency,
        fitted_auc=_fitted(mentions[mentions["split"] == "train"], tested),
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
    distance = mentions["distance"].astype(float).fillna(-1)  # for a first mention
    features = mentions[["role", "antecedent_role", "class", "times_mentioned"]].assign(
        distance=np.searchsorted(DISTANCE_STEPS, distance, side="right"),
        rivals=mentions["rivals"].clip(upper=3),
        same_class_rivals=mentions["same_class_rivals"].clip(upper=3),
    )
    features = features.astype("string").fillna("").astype(object)
    return features.assign(roles=features["antecedent_role"] + features["role"])


def _compared(tested: "pd.DataFrame") -> Aucs:
    """The intervals are the jackknife's, which leaves out each text in turn."""
    from scipy.special import stdtrit

    aucs, texts = _aucs(tested), tested.groupby(["language", "text"], sort=False)
    n_blocks, baseline, margins = min(texts.ngroups, MAX_BLOCKS), best_baseline(aucs), {}
    if n_blocks >= MIN_TEXTS:
        blocks = texts.ngroup() % n_blocks
        without = [_aucs(tested[blocks != block]) for block in range(n_blocks)]
        values = {key: np.array([one[key] for one in without], dtype=float) for key in PREDICTORS}
        values["gain"] = values["auc"] - values[baseline]
        factor = stdtrit(n_blocks - 1, 0.975) * np.sqrt(n_blocks - 1)
        margins = {
            key: float(factor * x.std()) for key, x in values.items() if not any(np.isnan(x))
        }
    return Aucs(**aucs, n=len(tested), n_texts=texts.ngroups, margins=margins)


def _aucs(tested: "pd.DataFrame") -> Result:
    from sklearn.metrics import roc_auc_score

    is_reduced, found = tested["is_reduced"].to_numpy(), dict.fromkeys(PREDICTORS)
    for key in PREDICTORS:
        if len(set(is_reduced)) == 2 and tested[key].notna().all():
            found[key] = float(roc_auc_score(is_reduced, tested[key].to_numpy(dtype=float)))
    return found
