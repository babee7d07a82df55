"""The t-tests behind the paper's claims, each as a row of a table."""

import itertools
from collections.abc import Iterator

from ..measures.uniqueness import NGRAMS
from . import paper
from .conditions import Condition, families
from .formats import Row, Table
from .learnability import epochs_needed, n_perfect
from .statistics import TTest, one_sample, paired, two_sample
from .tables import AGAINST_CONTROL, CONTENT_ROLES, group_name, number, p_value

_COLUMNS = ("Condition", "Comparison", "Test", "Difference", "t", "df", "p")
_REPEATED = (("redundant_subject", "subj2"), ("redundant_verb", "verb2"))


def learnability_tests(learn: list[Condition]) -> Table:
    rows = []
    for family in families(learn, "language"):
        for first, second in itertools.combinations(family, 2):
            short = sum(len(c.runs) - n_perfect(c) for c in (first, second))
            what = "epochs to 100%" + (f" (a lower bound in {short} of the runs)" if short else "")
            test = two_sample(epochs_needed(first), epochs_needed(second))
            published = paper.EPOCH_TESTS.get((first.paper_name, second.paper_name))
            rows.append(_row(_versus(first, second), what, "two-sample", test, published))
    return _table("learnability", "Do the languages differ in learnability?", rows, ".1f")


def uniqueness_tests(conditions: list[Condition]) -> Table:
    rows = []
    for condition, ngram in itertools.product(conditions, NGRAMS):
        test = one_sample(condition.values(f"signal_uniqueness/{ngram}"))
        rows.append(_row(condition.label, f"{ngram} uniqueness − 0", "one-sample", test))
    for (control, pressed), ngram in itertools.product(_pressure_pairs(conditions), NGRAMS):
        key = f"signal_uniqueness/{ngram}"
        test = two_sample(pressed.values(key), control.values(key))
        rows.append(_row(_versus(pressed, control), f"{ngram} uniqueness", "two-sample", test))
    return _table("uniqueness", "Is uniqueness above zero, and higher under pressure?", rows, ".3f")


def control_tests(conditions: list[Condition]) -> Table:
    rows = []
    for condition, ngram in itertools.product(conditions, NGRAMS):
        test = paired(*(condition.values(f"{key}/{ngram}") for key in AGAINST_CONTROL))
        rows.append(_row(condition.label, f"{ngram} uniqueness − its control", "paired", test))
    more = " Both are measured in samples of the control's size."
    return _table("control", "Is uniqueness above its control?", rows, ".3f", more)


def length_tests(play: list[Condition]) -> Table:
    rows = []
    for control, pressed in _pressure_pairs(play):
        test = two_sample(control.values("signal_length/all"), pressed.values("signal_length/all"))
        published = paper.PRESSURE_LENGTH_TEST if pressed.paper_name else None
        rows.append(_row(_versus(control, pressed), "all meanings", "two-sample", test, published))
    for condition in play:
        plain = condition.values("signal_length/non_redundant")
        for group in ("partially_redundant", "fully_redundant"):
            lengths = condition.values(f"signal_length/{group}")
            what = f"{group_name(group).lower()} − non-redundant"
            rows.append(_row(condition.label, what, "paired", paired(lengths, plain)))
            if condition.paper_name == "+Efficiency" and group == "partially_redundant":
                test = two_sample(lengths, plain)
                rows.append(
                    _row(condition.label, what, "two-sample", test, paper.REDUNDANT_LENGTH_TEST)
                )
    more = (
        " The paper's test of redundant meanings treats two measures of the same runs as "
        "independent, and names no group; partially redundant is the one that fits its Table 3."
    )
    title = "Are signals shorter under pressure, and for redundant meanings?"
    return _table("length", title, rows, ".2f", more if any(row.cells[-1] for row in rows) else "")


def ambiguity_tests(conditions: list[Condition], key: str, figure: int) -> Table:
    def mean(condition: Condition, *places: tuple[str, str]) -> list[float | None]:
        columns = [condition.values(f"{key}/{group}/{role}") for group, role in places]
        defined = ([v for v in values if v is not None] for values in zip(*columns, strict=True))
        return [
            sum(values) / len(places) if len(values) == len(places) else None for values in defined
        ]

    def roles_of(group: str) -> list[tuple[str, str]]:
        return [(group, role) for role in CONTENT_ROLES]

    rows = []
    for c in conditions:
        for group, role in _REPEATED:
            test = paired(mean(c, (group, role)), mean(c, ("non_redundant", role)))
            rows.append(_row(c.label, f"{role}: repeated − non-redundant", "paired", test))
        groups = ("partially_redundant", "non_redundant")
        test = paired(*(mean(c, *roles_of(group)) for group in groups))
        rows.append(_row(c.label, "four roles: partially − non-redundant", "paired", test))
    for control, pressed in _pressure_pairs(conditions):
        for what, places in [("repeated roles", _REPEATED), ("all meanings", roles_of("all"))]:
            test = two_sample(mean(pressed, *places), mean(control, *places))
            rows.append(_row(_versus(pressed, control), what, "two-sample", test))
    return _table(f"figure{figure}", "Are redundant roles more ambiguous?", rows, ".4f")


def _pressure_pairs(conditions: list[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """Each condition with α above 0, after the one that differs from it only in having α = 0."""
    for first, *others in families((c for c in conditions if c.game == "play"), "length_cost"):
        if first.settings["length_cost"] == 0:
            yield from ((first, other) for other in others)


def _versus(first: Condition, second: Condition) -> str:
    return f"{first.label} − {second.label}"


def _row(who: str, what: str, kind: str, test: TTest | None, published: str | None = None) -> Row:
    if test is None:
        return Row([who, what, kind, None, None, None, None, published])
    cells = [test.difference, number(test.t, ".2f"), test.df, p_value(test.p)]
    return Row([who, what, kind, *cells, published])


def _table(name: str, title: str, rows: list[Row], spec: str, more: str = "") -> Table:
    """The column of published tests is there only if it holds one."""
    columns = [*_COLUMNS, "Published"] if any(row.cells[-1] for row in rows) else _COLUMNS
    caption = f"{title} Two-sided t-tests over seeds, not corrected for their number.{more}"
    rows = [Row(row.cells[: len(columns)]) for row in rows]
    return Table(f"tests_{name}", title, caption, columns, rows, spec)
