"""A signal's length is its number of symbols, without the one that ends it."""

from collections.abc import Iterator
from functools import partial

from ...display.charts import chart, dots, logged
from ...display.report.comparisons import between, pressure_pairs, t_tests, within
from ...display.report.conditions import Condition, RunSet, Source, columns, with_false_pairs
from ...display.report.parts import Part, tabulate
from ...display.statistics import LENGTH, SHARE, two_sample
from ...display.tables import Row, Table
from .. import published
from ..redundancy import degrees, disjoint_groups, display_name, group_name
from . import held_out

PLACE, HEADING = 65, "Length"


def build(run_set: RunSet) -> Iterator[Part]:
    play, caption = run_set.play, "Held-out meanings, by what they repeat."
    length = partial(_by_group, "signal_length_by_split")
    accuracy = partial(_by_group, "accuracy_by_group")
    panels = [dots("Signal length", LENGTH, length), dots("Accuracy", SHARE, accuracy)]
    yield chart("groups", "Length and accuracy by group", caption, play, panels)
    yield _table_3(play)
    rows = [c.row(columns(length(c), LENGTH)) for c in with_false_pairs(play)]
    yield tabulate("held_out_length", "Held-out length", rows, caption)
    rows = [c.row(columns(accuracy(c), SHARE)) for c in with_false_pairs(play)]
    yield tabulate("accuracy_by_group", "Held-out accuracy", rows, caption)
    groups = dict.fromkeys(group for c in play for group in disjoint_groups(c.roles))
    panels = [logged(display_name(group), LENGTH, f"signal_length/{group}") for group in groups]
    yield chart("curves_length", "Length during training", "On the validation split.", play, panels)

    tests, note = [], ""
    for free, costly in pressure_pairs([c for c in play if c.paper_name]):
        test = between(free, costly, "all meanings", "signal_length/all", LENGTH)
        tests.append(test._replace(published=published.PRESSURE_TEST))
    for c in play:
        for group in degrees(c.roles):
            keys = f"signal_length/{group}", "signal_length/non_redundant"
            what = f"{group_name(group, c.roles).lower()} − non-redundant"
            tests.append(within(c, what, LENGTH, *keys))
            if c.paper_name == "+Efficiency" and group == "partially_redundant":
                unpaired = two_sample(*(c[key] for key in keys))
                tests.append(tests[-1]._replace(test=unpaired, published=published.REDUNDANCY_TEST))
                note = published.REDUNDANCY_NOTE
    yield t_tests("length", "Are signals shorter under pressure, and with a repeat?", tests, note)


def _by_group(key: str, c: Condition) -> dict[str, Source]:
    return {display_name(g): partial(held_out, key, g) for g in ["all", *disjoint_groups(c.roles)]}


def _table_3(play: list[Condition]) -> Table:
    rows: list[Row] = []
    for c in play:
        keys = {group_name(g, c.roles): f"signal_length/{g}" for g in published.TABLE_3_GROUPS}
        rows.append(c.row(columns(keys, LENGTH)))
        if c.paper_name:
            rows.append(published.row(c.paper_name, published.TABLE_3, keys, LENGTH.spec))
    caption = "Mean length on the training split."
    if any(c.paper_name for c in play):
        caption += (
            " The published values count the end of the signal and cut it at 9 symbols: both "
            "counts have a ceiling of 10, but below it the paper's is one higher."
        )
    return tabulate("table3", "Table 3: signal length", rows, caption)
