"""Each pronoun of a pair of agents with its use in plain words, and the answer in short."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from ...display.tables import Row, Table
from ...display.wording import as_sentence, spelt
from ...runs.answer import Answer
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from ..worlds.narrative import NAMES
from .mentions import REDUCED, held_out_rows
from .narration import SILENCE
from .reference import Reference

if TYPE_CHECKING:
    import pandas as pd

MIN_SHARE = 0.02  # of given mentions, for a signal to be listed
TYPICAL = 0.9  # of a pronoun's uses share whatever its description says
HARDLY_EVER = 0.02
MIN_USES = 20  # for a description to say more than where the antecedent is
MIN_UNDERSTOOD, MIN_WUG = 0.5, 0.9  # of the mentions by a pronoun or a zero
MAX_NAMED = 3  # pronouns in the summary
SEVERAL = ", of several classes"  # which the summary leaves unsaid
CAPTION = f"Signals whose reading follows a swap, one by one down to {MIN_SHARE:.0%} of given ones."
Pronoun = TypedDict(
    "Pronoun",
    {
        "signal": str,
        "form": str,
        "use": str,
        "class": int | str | None,  # if it serves only one
        "share": float,  # of given mentions
        "commonest_class": str,  # its name
        "class_share": float,  # of its uses, that go to that class
    },
)


@dataclass(frozen=True)
class Pronouns(MeasureResult):
    place = 21

    summary: str
    summary_kind: str
    pronouns: list[Pronoun]  # the commonest first
    rare_pronouns: float = 0.0  # the share of given mentions that all the others have

    def tables(self) -> list[Table]:
        rows: list[Row] = [
            {
                "Signal": one["signal"],
                "Used for": one["use"],
                "Of given mentions": one["share"],
                "Commonest class": one.get("commonest_class"),
                "Of its uses": one.get("class_share"),
            }
            for one in self.pronouns
        ]
        if self.rare_pronouns:
            rows.append({"Signal": "rarer ones", "Of given mentions": self.rare_pronouns})
        return [Table("Pronouns", rows, CAPTION, ".1%")]


@measure("pronouns", logged=False)
def pronouns(mentions: "pd.DataFrame", reference: Reference, held_out: str = "test") -> Pronouns:
    mentions = held_out_rows(mentions.assign(class_name=_class_names(mentions)), held_out)
    given = mentions[mentions["in_memory"] == 1]
    reduced = given[given["form"].isin(REDUCED)]
    shares = reduced["signal"].value_counts() / len(given)
    found = [
        _described(reduced[reduced["signal"] == signal], given)
        for signal in shares.index[shares >= MIN_SHARE]
    ]
    answer = _answer(found, reduced, reference)
    return Pronouns(answer.sentence, answer.kind, found, float(shares[shares < MIN_SHARE].sum()))


def _class_names(mentions: "pd.DataFrame") -> "pd.Series":
    """A corpus's own, or the genders of the built-in names, or else the numbers."""
    if "class_name" in mentions:
        return mentions["class_name"].astype(str)
    genders = mentions["name"].map({name: n % 2 for n, name in enumerate(NAMES.split())})
    if (genders == mentions["class"]).all():
        return mentions["class"].map({0: "female", 1: "male"})
    return mentions["class"].astype(str)


def _described(uses: "pd.DataFrame", given: "pd.DataFrame") -> Pronoun:
    """It is a class's own only if that class's rate of it is high too, as one may be commoner."""
    signal, number = uses["signal"].iloc[0], uses["class"].mode().tolist()[0]
    members = uses[uses["class"] == number]
    rates = uses["class"].value_counts() / given["class"].value_counts()
    name, share = members["class_name"].mode()[0], len(members) / len(uses)
    is_own = len(uses) >= MIN_USES and min(share, rates[number] / rates.sum()) >= TYPICAL
    use = _antecedent(uses)
    if len(uses) >= MIN_USES:
        if len(rates) > 1:
            use += f", of the class “{name}”" if is_own else SEVERAL
        use += _conditions(uses)
    return {
        "signal": spelt([]) if signal == SILENCE else signal,
        "form": uses["form"].iloc[0],
        "use": use,
        "class": number if is_own else None,
        "share": len(uses) / len(given),
        "commonest_class": name,
        "class_share": share,
    }


def _typical(values: "pd.Series") -> str | int | None:
    """The value that nearly all have, if there is one."""
    shares = values.value_counts(normalize=True)
    return shares.index.tolist()[0] if shares.iloc[0] >= TYPICAL else None


def _antecedent(uses: "pd.DataFrame") -> str:
    role, distance = _typical(uses["antecedent_role"]), _typical(uses["distance"])
    noun = role if role in ("subject", "object") else None
    if distance in (0, 1):
        clause = "the last clause" if distance else "this clause"
        return f"{clause}'s {noun}" if noun else f"someone in {clause}"
    margin = (1 - TYPICAL) / 2
    near = uses["distance"].quantile(margin, interpolation="lower")
    far = uses["distance"].quantile(1 - margin, interpolation="higher")
    clauses = "this clause or the last" if far == 1 else f"{near} to {far} clauses back"
    who = f"the {noun} of" if noun else "someone from"
    return f"{who} {distance} clauses back" if distance else f"{who} {clauses}"


def _conditions(uses: "pd.DataFrame") -> str:
    """Whatever else on a card tells two pronouns apart."""
    role, verbs, is_second = _typical(uses["role"]), uses["last_verb"], uses["times_mentioned"] == 1
    favoured, passed_over = ((verbs == one).mean() for one in ("favoured", "passed_over"))
    conditions = {
        f"when it comes as {role}": role in ("subject", "object"),
        "unless its verb favours another": passed_over <= HARDLY_EVER < favoured,
        "unless its verb favours it": favoured <= HARDLY_EVER < passed_over,
        "at its second mention": is_second.mean() >= TYPICAL,
        "from its third mention on": is_second.mean() <= HARDLY_EVER,
    }
    return "".join(f", {words}" for words, holds in conditions.items() if holds)


def _answer(found: list[Pronoun], reduced: "pd.DataFrame", reference: Reference) -> Answer:
    share, wug = reference.reference["given"].follows_swap, reference.reference["given"].wug
    if reference.failure:
        why = f"{reference.failure}, so the agents have no names yet to choose a pronoun against"
        return Answer("inconclusive", as_sentence(why))
    if share is None:
        return Answer("inconclusive", "No held-out referent is on a card, so none needs a pronoun.")
    if share < MIN_SHARE:
        have = f"hardly a pronoun: the readings of only {share:.2%} of given mentions follow"
        have = have if share else "no pronoun: no reading follows"
        return Answer("none", f"The agents have {have} a swap.")
    have, understood = _inventory(found, share), (reduced["guess"] == reduced["name"]).mean()
    if understood < MIN_UNDERSTOOD:
        return Answer("misunderstood", f"{have} But only {understood:.0%} of these are understood.")
    if wug is None:
        return Answer("untested", f"{have} No test shows whether that serves unfamiliar names.")
    if wug < MIN_WUG:
        but = f"But with unfamiliar names that works only {wug:.0%} of the time."
        return Answer("fails", f"{have} {but}")
    return Answer("proven", have)


def _inventory(found: list[Pronoun], share: float) -> str:
    """The commonest pronouns, and what is left of the `share` of given mentions that all have."""
    if not found:
        return (
            f"The agents use pronouns for {share:.0%} of given mentions, but so many different "
            f"ones that none has {MIN_SHARE:.0%}."
        )
    named = [
        ("a zero" if one["form"] == "zero" else f"a pronoun, {one['signal']},")
        + f" for {one['use'].replace(SEVERAL, '')}"
        for one in found[:MAX_NAMED]
    ]
    rest = share - sum(one["share"] for one in found[:MAX_NAMED])
    others = f" Other reduced forms serve {rest:.0%} of given mentions." if rest > 0.005 else ""
    return f"The agents have {'; and '.join(named)}.{others}"
