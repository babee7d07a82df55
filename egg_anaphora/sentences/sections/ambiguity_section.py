"""Predictive ambiguity, the paper's Equation 1, is how unsure the listener is of a role's word.
It is an entropy in nats: 0 is certainty, and 0.69 a toss between two words.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import nan
from statistics import fmean

import pandas as pd

from ...display.charts import chart, dots
from ...display.report.comparisons import Comparison, between, pressure_pairs, t_tests, within
from ...display.report.conditions import Condition, RunSet, Source, columns, differ_in
from ...display.report.finished_runs import FinishedRun
from ...display.report.parts import Part, tabulate
from ...display.statistics import Unit
from ..redundancy import content_roles, degrees, disjoint_groups, display_name, group_name, repeats

PLACE, HEADING = 75, "Ambiguity"
NATS = Unit("Ambiguity (nats)", ".4f", low=0)
KEY = "predictive_ambiguity"


def build(run_set: RunSet) -> Iterator[Part]:
    when = "at the first epoch at which all of a seed's languages are perfect, or else at the last"
    yield from _parts(4, when_learned(run_set.learn), "the taught languages", when)
    yield from _parts(5, run_set.play, "the emergent languages", "at the end")


def when_learned(learn: list[Condition]) -> list[Condition]:
    """The conditions, with each run's result at the `epoch` that Figure 4 shows."""

    def at_epoch(run: FinishedRun, family: list[Condition]) -> FinishedRun:
        runs = [one for c in family for one in c.runs if one.seeds[0] == run.seeds[0]]
        curves = pd.concat([one.series("test_accuracy") for one in runs], axis=1, join="inner")
        is_perfect = (curves == 1).all(axis=1)
        epoch = int(is_perfect.idxmax()) if is_perfect.any() else len(is_perfect)
        if not is_perfect.any():
            why = "the languages of its seed were never all perfect at once"
            if "epochs_to_perfect" not in run.numbers:
                why = "it never reached 100% on the test split"
            run.warnings.append(f"{why}, so Figure 4 takes its last epoch, {epoch}")
        prefix = f"ambiguity_by_epoch/{epoch - 1}/"
        then = {k.removeprefix(prefix): v for k, v in run.numbers.items() if k.startswith(prefix)}
        return replace(run, result={"epoch": epoch, KEY: then})

    tested = [c for c in learn if c.has("test_accuracy/")]
    family_of = {a: [b for b in tested if b is a or differ_in(a, b, "language")] for a in tested}
    return [Condition(c.label, [at_epoch(run, family_of[c]) for run in c.runs]) for c in tested]


def _parts(n: int, conditions: list[Condition], of: str, when: str) -> Iterator[Part]:
    def by_role(group: str, c: Condition) -> dict[str, str]:
        return {role: f"{KEY}/{group}/{role}" for role in content_roles(c.roles)}

    titles, rows = {"non_redundant": "Nothing is repeated"}, []
    for c in conditions:
        for name, link in c.roles.links.items():
            titles[f"redundant_{name}"] = f"{link.anaphor} repeats {link.antecedent}"
        for group in disjoint_groups(c.roles):
            cells = c.means(columns(by_role(group, c), NATS))
            rows.append({"Condition": c.label, "Meanings": display_name(group), **cells})
    panels = [dots(title, NATS, partial(by_role, group)) for group, title in titles.items()]
    caption = f"Predictive ambiguity on the training split, {when}."
    yield chart(f"figure{n}", f"Figure {n}: ambiguity in {of}", caption, conditions, panels)
    yield tabulate(f"figure{n}_values", f"The values of Figure {n}", rows, caption)
    yield t_tests(f"figure{n}", f"Are repeats more ambiguous in {of}?", _tests(conditions))


def _tests(conditions: list[Condition]) -> Iterator[Comparison]:
    def mean(places: Iterable[tuple[str, str]]) -> Source:
        """Over these groups and roles, in a run that has them all."""
        keys = [f"{KEY}/{group}/{role}" for group, role in places]
        return lambda run: fmean([run.numbers.get(one, nan) for one in keys] or [nan])

    def overall(c: Condition, group: str) -> Source:
        return mean((group, role) for role in content_roles(c.roles))

    for c in conditions:
        for group, role in repeats(c.roles).items():
            named = group.removeprefix("redundant_") if "=" in group else role
            keys = f"{KEY}/{group}/{role}", f"{KEY}/non_redundant/{role}"
            yield within(c, f"{named}: repeated − non-redundant", NATS, *keys)
        for group in degrees(c.roles)[:1]:
            what = f"all roles: {group_name(group, c.roles).lower()} − non-redundant"
            yield within(c, what, NATS, overall(c, group), overall(c, "non_redundant"))
    for free, costly in pressure_pairs(conditions):
        yield between(costly, free, "repeated roles", mean(repeats(free.roles).items()), NATS)
        yield between(costly, free, "all meanings", overall(free, "all"), NATS)
