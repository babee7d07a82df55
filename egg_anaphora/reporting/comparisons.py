"""The t-tests behind the paper's claims, each as a row of a table."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from ..measures.uniqueness import NGRAMS
from . import paper
from .conditions import Condition, families
from .formats import Row, Table, number
from .groups import content_roles, degrees, display_name, repeats
from .learnability import epochs_needed, n_perfect
from .statistics import TTest, one_sample, paired, two_sample
from .tables import AGAINST_CONTROL, p_value

_COLUMNS = ("Condition", "Comparison", "Test", "Difference", "t", "df", "p")


def learnability_tests(learn: list[Condition]) -> Table:
    rows = []
    for family in families(learn, "language"):
        for first, second in itertools.combinations(family, 2):
            short = sum(len(c.runs) - n_perfect(c) for c in (first, second))
            what = "epochs to 100%" + (f" (a lower bound in {short} of the runs)" if short else "")
            test = two_sample(epochs_needed(first), epochs_needed(second))
            published = paper.EPOCH_TESTS.get((first.paper_name, second.paper_name))
            rows.append(test_row(versus(first, second), what, test, published))
    return test_table("learnability", "Do the languages differ in learnability?", rows, ".1f")


def uniqueness_tests(conditions: list[Condition]) -> Table:
    rows = []
    for condition, ngram in itertools.product(conditions, NGRAMS):
        test = one_sample(condition.values(f"signal_uniqueness/{ngram}"))
        rows.append(test_row(condition.label, f"{ngram} uniqueness − 0", test))
    for (control, pressed), ngram in itertools.product(pressure_pairs(conditions), NGRAMS):
        key = f"signal_uniqueness/{ngram}"
        test = two_sample(pressed.values(key), control.values(key))
        rows.append(test_row(versus(pressed, control), f"{ngram} uniqueness", test))
    return test_table(
        "uniqueness", "Is uniqueness above zero, and higher under pressure?", rows, ".3f"
    )


def control_tests(conditions: list[Condition]) -> Table:
    rows = []
    for condition, ngram in itertools.product(conditions, NGRAMS):
        test = paired(*(condition.values(f"{key}/{ngram}") for key in AGAINST_CONTROL))
        rows.append(test_row(condition.label, f"{ngram} uniqueness − its control", test))
    more = " Both are measured in samples of the control's size."
    return test_table("control", "Is uniqueness above its control?", rows, ".3f", more)


def length_tests(play: list[Condition]) -> Table:
    rows = []
    for control, pressed in pressure_pairs(play):
        test = two_sample(control.values("signal_length/all"), pressed.values("signal_length/all"))
        published = paper.PRESSURE_LENGTH_TEST if pressed.paper_name else None
        rows.append(test_row(versus(control, pressed), "all meanings", test, published))
    for condition in play:
        plain = condition.values("signal_length/non_redundant")
        for group in degrees(condition.roles):
            lengths = condition.values(f"signal_length/{group}")
            what = f"{display_name(group).lower()} − non-redundant"
            rows.append(test_row(condition.label, what, paired(lengths, plain)))
            if condition.paper_name == "+Efficiency" and group == "partially_redundant":
                test = two_sample(lengths, plain)
                rows.append(test_row(condition.label, what, test, paper.REDUNDANT_LENGTH_TEST))
    more = (
        " The paper's test of redundant meanings treats two measures of the same runs as "
        "independent, and names no group; partially redundant is the one that fits its Table 3."
    )
    title = "Are signals shorter under pressure, and for redundant meanings?"
    return test_table(
        "length", title, rows, ".2f", more if any(row.cells[-1] for row in rows) else ""
    )


def ambiguity_tests(conditions: list[Condition], key: str, figure: int) -> Table:
    def mean(c: Condition, places: Iterable[tuple[str, str]]) -> list[float | None]:
        """For each run, over these groups and roles; None unless it has them all."""
        columns = [c.values(f"{key}/{group}/{role}") for group, role in places]
        by_run: Iterable[Any] = zip(*columns, strict=True)
        return [None if None in values else sum(values) / len(values) for values in by_run]

    def overall(c: Condition, group: str) -> list[float | None]:
        return mean(c, [(group, role) for role in content_roles(c.roles)])

    rows = []
    for c in conditions:
        for group, role in repeats(c.roles).items():
            test = paired(*(mean(c, [(one, role)]) for one in (group, "non_redundant")))
            named = group.removeprefix("redundant_") if "=" in group else role
            rows.append(test_row(c.label, f"{named}: repeated − non-redundant", test))
        for group in degrees(c.roles)[:1]:
            test = paired(overall(c, group), overall(c, "non_redundant"))
            rows.append(
                test_row(c.label, f"all roles: {group.split('_')[0]} − non-redundant", test)
            )
    for control, pressed in pressure_pairs(conditions):
        who, places = versus(pressed, control), repeats(control.roles).items()
        test = two_sample(mean(pressed, places), mean(control, places))
        rows.append(test_row(who, "repeated roles", test))
        test = two_sample(overall(pressed, "all"), overall(control, "all"))
        rows.append(test_row(who, "all meanings", test))
    return test_table(f"figure{figure}", "Are redundant roles more ambiguous?", rows, ".4f")


def pressure_pairs(conditions: list[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """Each condition with α above 0, after the one that differs from it only in having α = 0."""
    for first, *others in families((c for c in conditions if c.game == "play"), "length_cost"):
        if first.settings["length_cost"] == 0:
            yield from ((first, other) for other in others)


def versus(first: Condition, second: Condition) -> str:
    return f"{first.label} − {second.label}"


def test_row(who: str, what: str, test: TTest, published: str | None = None) -> Row:
    t, p = number(test.t, ".2f"), p_value(test.p)
    return Row(
        [who, what, test.kind, test.difference, t, test.df, p, published], is_idle=not test.df
    )


def test_table(name: str, title: str, rows: list[Row], spec: str, more: str = "") -> Table:
    """The column of published tests is there only if it holds one."""
    columns = [*_COLUMNS, "Published"] if any(row.cells[-1] for row in rows) else _COLUMNS
    caption = f"{title} Two-sided t-tests over seeds, not corrected for their number.{more}"
    rows = [row._replace(cells=row.cells[: len(columns)]) for row in rows]
    return Table(f"tests_{name}", title, caption, columns, rows, spec)
