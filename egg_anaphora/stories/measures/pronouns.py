"""Each pronoun of a pair of storytellers with its use in plain words, and the answer in short."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...display.tables import Table
from ...display.wording import spelt
from ...registry import Result
from ...runs.measuring import measure
from .mentions import REDUCED, held_out_rows
from .narration import SILENCE

if TYPE_CHECKING:
    import pandas as pd

MIN_SHARE = 0.02  # of given mentions, for a signal to be listed
TYPICAL = 0.9  # of a pronoun's uses share whatever its description says
HARDLY_EVER = 0.02
MIN_USES = 20  # for a description to say more than where the antecedent is
MIN_UNDERSTOOD = 0.8  # of new mentions; a listener without names just picks the likeliest card
MIN_WUG = 0.9
MAX_NAMED = 2  # pronouns in the one sentence
EITHER, SEVERAL = ", either class", ", of several classes"  # which that sentence leaves unsaid


def _tables(result: Result) -> Iterator[Table]:
    rows = [
        {"Signal": one["signal"], "Used for": one["use"], "Of given mentions": one["share"]}
        for one in result["pronouns"]
    ]
    caption = f"Signals whose reading follows a swap, down to {MIN_SHARE:.0%} of given mentions."
    yield Table("Pronouns", rows, caption, ".0%")


@measure("pronouns", show=_tables, logged=False, place=21, merged=True)
def pronouns(mentions: "pd.DataFrame", reference: Result, held_out: str = "test") -> Result:
    """`pronouns`, commonest first, each with its `signal`, `form`, `use`, `class` and `share`."""
    mentions = held_out_rows(mentions, held_out)
    reduced = mentions[mentions["form"].isin(REDUCED)]
    shares = reduced["signal"].value_counts() / reference["given"]["n"]
    found = []
    for signal, share in shares[shares >= MIN_SHARE].items():
        uses = reduced[reduced["signal"] == signal]
        own_class = _own_class(uses, reduced)
        found.append(
            {
                "signal": spelt([]) if signal == SILENCE else signal,
                "form": uses["form"].iloc[0],
                "use": f"{_antecedent(uses)}{_whose(uses, own_class, mentions)}{_when(uses)}",
                "class": own_class,
                "share": share,
            }
        )
    kind, sentence = _answer(found, reference)
    return {"pronouns": found, "summary": sentence, "summary_kind": kind}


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
    who = f"the {noun} of" if noun else "someone from"
    if distance:
        return f"{who} {distance} clauses back"
    margin = (1 - TYPICAL) / 2
    near = uses["distance"].quantile(margin, interpolation="lower")
    far = uses["distance"].quantile(1 - margin, interpolation="higher")
    if far == 1:
        who = f"the {noun} of" if noun else "someone in"
        return f"{who} this clause or the last"
    return f"{who} {near} to {far} clauses back"


def _own_class(uses: "pd.DataFrame", reduced: "pd.DataFrame") -> str | int | None:
    """By each class's rate of the pronoun, since one class may have most of all mentions."""
    rates = (uses["class"].value_counts() / reduced["class"].value_counts()).fillna(0)
    rates = rates.sort_values(ascending=False)
    is_own = len(uses) >= MIN_USES and rates.iloc[0] >= TYPICAL * rates.sum()
    return rates.index.tolist()[0] if is_own else None


def _whose(uses: "pd.DataFrame", own: str | int | None, mentions: "pd.DataFrame") -> str:
    n_classes = mentions["class"].nunique()
    if n_classes == 1 or len(uses) < MIN_USES:
        return ""
    if own is None:
        return EITHER if n_classes == 2 else SEVERAL
    members = uses[uses["class"] == own]
    if "class_name" in members:  # a corpus's own
        return f", of the class “{members['class_name'].mode()[0]}”"
    return f", of class {own} (such as {members['name'].min()})"


def _when(uses: "pd.DataFrame") -> str:
    """Whatever else on a card tells two pronouns apart."""
    if len(uses) < MIN_USES:
        return ""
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


def _device(pronoun: Result) -> str:
    use = pronoun["use"].replace(EITHER, "").replace(SEVERAL, "")
    if pronoun["form"] == "zero":
        return f"a zero for {use}"
    return f"a pronoun, {pronoun['signal']}, for {use}"


def _answer(found: list[Result], reference: Result) -> tuple[str, str]:
    """One of the verdict's kinds, and its sentence."""
    understood, wug = reference["new"]["understood"], reference["given"]["wug"]
    if understood is not None and understood < MIN_UNDERSTOOD:
        return "inconclusive", (
            f"The listener understands only {understood:.0%} of new mentions, so the agents have "
            "no names yet to choose a pronoun against."
        )
    if not found:
        return "none", "The agents have no pronoun: no common signal's reading follows a swap."
    devices = [*map(_device, found[:MAX_NAMED])]
    if len(found) > MAX_NAMED:
        devices.append(f"{len(found) - MAX_NAMED} more")
    if len(devices) > 1:
        devices[-1] = f"and {devices[-1]}"
    have = f"The agents have {'; '.join(devices)}"
    if wug is None:
        return "untested", f"{have}. No test shows whether that serves unfamiliar names."
    if wug < MIN_WUG:
        return (
            "fails",
            f"{have}. But with unfamiliar names that works only {wug:.0%} of the time.",
        )
    return "proven", f"{have}."
