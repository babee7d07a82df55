"""The known effects on people's choice and reading of pronouns, and whether the agents show them.

benchmarks/people_figures.py works out the figures that are marked as recomputed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from ...display.tables import Table
from ...display.wording import listed
from ...registry import Result
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.chains import ROLES
from .choice import CARD_DISTANCES, binned, free_choices
from .matched_stories import MatchedStories
from .mentions import REDUCED, TEXT, held_out_rows
from .pronouns import MIN_SHARE
from .reference import Reference

if TYPE_CHECKING:
    import pandas as pd

MIN_STEP, MIN_AT_TWO, MIN_MENTIONS = 0.05, 0.1, 20
CAPTION = (
    f"The agents agree if each figure is {100 * MIN_STEP:.0f} points or more above the next, "
    "whatever people's sizes are. For distance, the first must be that far above the last, no step "
    f"may rise by more, and {MIN_AT_TWO:.0%} must be left at two clauses. The first five effects "
    "are from matched stories; those of rivals and verbs are means over a former subject and "
    "object. With no prompt is how often the subject, and not an object of its class, comes next "
    f"in the run's stories. The rest are of held-out third persons in memory, {MIN_MENTIONS} or "
    "more to a figure. A pronoun may be a zero, except in the effect that tells them apart, which "
    "is taken in the classes that have both. The receiver hears an overt one where there is one."
)
Figures = dict[str, float]  # by case, the one that people have highest first


class KnownEffect(NamedTuple):
    title: str
    statement: str
    source: str
    people: Figures = {}  # none if only the direction is known
    is_disputed: bool = False


KNOWN = {
    "former_role": KnownEffect(
        "former role",
        "More pronouns for a former subject than for a former object",
        "GitHub's xixianliao/pronoun, recomputed; 62% and 24% in Kehler & Rohde 2013, second-hand",
        {"subject": 0.927, "object": 0.264},
    ),
    "pronoun_reading": KnownEffect(
        "a pronoun's pull",
        "The subject is likelier to be meant after a pronoun than with no prompt",
        "GitHub's xixianliao/pronoun, recomputed",
        {"pronoun": 0.852, "no prompt": 0.592},
    ),
    "rival": KnownEffect(
        "a rival's class",
        "More pronouns beside a rival of another class, such as a gender, than of the same",
        "Arnold & Griffin 2007, second-hand",
    ),
    "verb_reading": KnownEffect(
        "the verb in reading",
        "A pronoun is taken for someone more if the verb favours them than their rival",
        "Kehler & Rohde 2013, second-hand",
    ),
    "verb_choice": KnownEffect(
        "the verb in speaking",
        "More pronouns for someone if the verb favours them than their rival",
        "Goals and sources in Rosa & Arnold 2017; none in Kehler & Rohde 2013; both second-hand",
        {"favours it": 0.64, "favours rival": 0.37},
        is_disputed=True,
    ),
    "zero": KnownEffect(
        "zeros for subjects",
        "More of the reduced forms are zeros for a former subject than for a former object",
        "Carminati 2002, second-hand",
    ),
    "distance": KnownEffect(
        "distance",
        "Pronouns decline over 1, 2, 3-4, 5-8 and more clauses, and some are left at two",
        "Multi-CAST, recomputed",
        {"1": 0.836, "2": 0.664, "3-4": 0.543, "5-8": 0.412, "9+": 0.271},
    ),
    "role_now": KnownEffect(
        "present role",
        "One clause on, subjects get more pronouns than objects, and those more than the rest",
        "Multi-CAST, recomputed",
        {"subject": 0.918, "object": 0.791, "other": 0.529},
    ),
}


@dataclass(frozen=True)
class Effect:
    statement: str
    people: Figures
    source: str
    agents: Figures
    verdict: str  # agrees, misses, disputed or untested
    reason: str  # why it is untested


@dataclass(frozen=True)
class Effects(MeasureResult):
    place = 19

    effects: dict[str, Effect]  # as in KNOWN

    @property
    def summary(self) -> str:
        return sentence({name: one.verdict for name, one in self.effects.items()})

    def tables(self) -> list[Table]:
        rows = [
            {"Effect": f"{one.statement} ({KNOWN[name].title})", "Verdict": one.verdict}
            | {"Agents": _percents(one.agents) or one.reason}
            | {"People, in the sources": _percents(one.people) or "direction only"}
            for name, one in self.effects.items()
        ]
        sources = [f"For {KNOWN[name].title}: {one.source}." for name, one in self.effects.items()]
        has_figures = any(one.agents for one in self.effects.values())
        return [Table("Known effects", rows if has_figures else [], " ".join([CAPTION, *sources]))]


@measure("effects", logged=False)
def effects(mentions: "pd.DataFrame", reference: Reference, result: Result) -> Effects:
    found: dict[str, Figures | str] = dict.fromkeys(KNOWN, reference.failure or "")
    if not reference.failure:
        has_pronoun = (reference.reference["given"].follows_swap or 0) >= MIN_SHARE
        found |= _in_matched_stories(MatchedStories.read(result), mentions, has_pronoun)
        found |= _in_mentions(free_choices(held_out_rows(mentions, "test")))
    return Effects({name: judged(name, figures) for name, figures in found.items()})


def judged(name: str, agents: Figures | str) -> Effect:
    """By the rule of CAPTION. Text is the reason why the agents have no figures."""
    known = KNOWN[name]
    stated = known.statement, known.people, known.source
    if isinstance(agents, str):
        return Effect(*stated, {}, "untested", agents)
    falls = [first - second for first, second in pairwise(agents.values())]
    least = MIN_STEP - 1e-9  # a step of exactly that size counts
    agrees = min(falls) >= least
    if name == "distance":
        agrees = sum(falls) >= least and min(falls) >= -MIN_STEP and agents["2"] >= MIN_AT_TWO
    verdict = "disputed" if known.is_disputed else "agrees" if agrees else "misses"
    return Effect(*stated, agents, verdict, "")


def sentence(verdicts: Mapping[str, str]) -> str:
    hits, misses = (
        [KNOWN[name].title for name in verdicts if verdicts[name] == verdict]
        for verdict in ("agrees", "misses")
    )
    if not (n := len(hits + misses)):
        return "None of the known effects in people can be tested here."
    shown = f"{len(hits)}: {listed(hits)}" if hits else "none"
    missed = f" They miss {len(misses)}: {listed(misses)}." if misses else ""
    return f"Of {n} known effects in people that can be tested, the agents show {shown}.{missed}"


def _percents(figures: Figures) -> str:
    return ", ".join(f"{value:.0%}" for value in figures.values())


def _in_matched_stories(
    stories: MatchedStories | None, mentions: "pd.DataFrame", has_pronoun: bool
) -> dict[str, Figures | str]:
    def means(outcome: str, prefix: str, cases: tuple[str, str], lack: str = "") -> Figures | str:
        if stories is None:
            return "there are no matched stories"
        chosen = [one for name, one in stories.experiments.items() if name.startswith(prefix)]
        values = {case: [getattr(one[case], outcome) for one in chosen] for case in cases}
        if not chosen:
            return lack
        if outcome == "interpretation" and (not has_pronoun or None in values[cases[0]]):
            return "the agents have no pronoun"
        return {case: fmean(values[case]) for case in cases}

    roles, verbs = ("subject", "object"), ("favours it", "favours rival")
    beliefs = means("interpretation", "antecedent_role", roles)
    return {
        "former_role": means("production", "antecedent_role", roles),
        "pronoun_reading": beliefs if isinstance(beliefs, str) else _pull(beliefs, mentions),
        "rival": means("production", "rival", ("other class", "same class"), "there is one class"),
        "verb_reading": means("interpretation", "verb", verbs, "no verb has a bias"),
        "verb_choice": means("production", "verb", verbs, "no verb has a bias"),
    }


def _pull(beliefs: Figures, mentions: "pd.DataFrame") -> Figures | str:
    """The subject's share against an object of its class, after a verb without a bias."""
    rows, clause = mentions[[*TEXT, "clause", "class", "referent"]], [*TEXT, "clause"]
    is_neutral = mentions["verb_bias"] == "none" if "verb_bias" in mentions else True
    subjects = rows[mentions["role"] == "subject"].drop_duplicates(clause)
    pairs = subjects.merge(rows[(mentions["role"] == "object") & is_neutral], on=[*clause, "class"])
    pairs = pairs.merge(subjects.assign(clause=subjects["clause"] - 1), on=clause)
    is_subject, is_object = (pairs["referent"] == pairs[f"referent_{side}"] for side in "xy")
    if len(is_subject := is_subject[is_subject != is_object]) < MIN_MENTIONS:
        return "too few clauses have a subject and an object of one class"
    if not (either := sum(beliefs.values())):
        return "the pronoun is taken for neither"
    return {"pronoun": beliefs["subject"] / either, "no prompt": float(is_subject.mean())}


def _in_mentions(mentions: "pd.DataFrame") -> dict[str, Figures | str]:
    given = mentions[mentions["in_memory"] == 1]
    last = given[given["distance"].astype(float) == 1]
    is_zero = last["form"][last["form"].isin(REDUCED)] == "zero"
    # A zero that is simply one class's pronoun would show only which class is oftener the subject.
    has_both = is_zero.groupby(last["class"]).transform("mean").between(MIN_SHARE, 1 - MIN_SHARE)
    zeros = _means(is_zero[has_both], last["antecedent_role"], [*ROLES[:2]])
    distances = binned(given["distance"], CARD_DISTANCES)
    return {
        "zero": zeros if has_both.any() else "one clause on, no class has both forms",
        "distance": _means(given["p_reduced"], distances, [*CARD_DISTANCES]),
        "role_now": _means(last["p_reduced"], last["role"], [*ROLES]),
    }


def _means(values: "pd.Series", by: "pd.Series", cases: list[str]) -> Figures | str:
    """Of each case that has enough mentions. The first two are needed."""
    groups = dict(iter(values.groupby(by, observed=True)))
    enough = [case for case in cases if len(groups.get(case, ())) >= MIN_MENTIONS]
    if enough[:2] != cases[:2]:
        return "there are too few such mentions"
    return {case: float(groups[case].mean()) for case in enough}
