"""Signal uniqueness, the paper's Equation 3, is how far meanings with a repeat use runs of symbols
that other meanings don't: single symbols (unigrams), pairs (bigrams) or triples (trigrams). At 0
they use the same ones.
"""

import itertools
from collections.abc import Iterator
from functools import partial

from ...display.charts import chart, dots
from ...display.report.comparisons import between, pressure_pairs, t_tests, within
from ...display.report.conditions import Condition, RunSet, columns
from ...display.report.parts import Part, mean_table, tabulate
from ...display.statistics import PLAIN
from ...display.tables import Row, Table
from .. import published
from ..measures.equations import NGRAMS, TOP
from ..measures.uniqueness import Uniqueness

PLACE, HEADING = 70, "Uniqueness"
_CONTROL = (
    "The control calls a meaning redundant when a role that can repeat has a fixed other word "
    "than its antecedent: a false pairing. Such pairs are rarer than repeats, and uniqueness "
    "depends on the size of its samples, so the repeats are measured again at that size. Only "
    "what then exceeds the control speaks for anaphora."
)


def build(run_set: RunSet) -> Iterator[Part]:
    conditions = run_set.conditions
    yield _table_2(conditions)
    panels = [dots(f"{n.capitalize()}s", PLAIN, partial(_compared, n)) for n in NGRAMS]
    yield chart("uniqueness", "Uniqueness and its control", _CONTROL, conditions, panels)

    above_zero, above_control = [], []
    for c, ngram in itertools.product(conditions, NGRAMS):
        whole, (true, false) = f"signal_uniqueness/{ngram}", _compared(ngram, c).values()
        above_control.append(within(c, f"{ngram} uniqueness − its control", PLAIN, true, false))
        if c.game == "play":
            above_zero.append(within(c, f"{ngram} uniqueness − 0", PLAIN, whole))
        if c.game == "play" and c.paper_name and ngram == "bigram":  # the paper's claim
            test = above_control[-1]._replace(places=("for repeats", "for false pairings"))
            yield test.sentence(f"the bigram uniqueness of {c.quoted}")
    for (free, costly), n in itertools.product(pressure_pairs(conditions), NGRAMS):
        whole = f"signal_uniqueness/{n}"
        above_zero.append(between(costly, free, f"{n} uniqueness", whole, PLAIN))
    yield mean_table("uniqueness_control", conditions, Uniqueness, signed=True)
    yield t_tests("uniqueness", "Is uniqueness above 0, and higher under pressure?", above_zero)
    yield t_tests("control", "Is uniqueness above its control?", above_control)


def _compared(ngram: str, _condition: Condition) -> dict[str, str]:
    true, false = f"uniqueness_at_control_size/{ngram}", f"uniqueness_control/{ngram}"
    return {"True repeats": true, "False pairings": false}


def _table_2(conditions: list[Condition]) -> Table:
    keys = {ngram.capitalize(): f"signal_uniqueness/{ngram}" for ngram in NGRAMS}
    rows: list[Row] = []
    for c in conditions:
        rows.append(c.row(columns(keys, PLAIN)))
        if c.paper_name and c.settings.get("uniqueness_top", TOP) == TOP:
            rows.append(published.row(c.paper_name, published.TABLE_2, keys, PLAIN.spec))
    caption = "Signal uniqueness on the training split."
    if any(c.paper_name == "Pronoun" for c in conditions):
        caption += (
            " In the handcrafted languages each seed draws its own lexicon. Pronoun's two anaphors "
            "occur nowhere else, so its unigram value can't be the paper's 0."
        )
    return tabulate("table2", "Table 2: signal uniqueness", rows, caption)
