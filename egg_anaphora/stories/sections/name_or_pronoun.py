"""These agents tell stories, one mention at a time, and keep a card for each referent that they
remember. A signal is a pronoun if, with the referent's card alone, its reading follows when other
names are put on that card; a name if its reading stays; and a zero if it is an empty pronoun. Any
other is noise or a nickname. Whether it is understood among rivals is counted apart. A wug name is
one that training never had.
"""

from collections.abc import Iterator
from functools import partial

from ...display.charts import Panel, Picture, chart, dots, leading, logged
from ...display.report.answers import answers
from ...display.report.comparisons import Comparison, t_tests, within
from ...display.report.conditions import Condition, RunSet
from ...display.report.parts import Part, mean_table
from ...display.statistics import SHARE
from ...display.tables import Table
from ..choice_figure import CAPTION, draw_choice
from ..measures import pronouns
from ..measures.choice import Choice
from ..measures.matched_stories import OUTCOMES, TITLES, MatchedStories, matched_conditions
from ..measures.mentions import FORMS
from ..measures.reference import Reference
from ..measures.whole_stories import WholeStories

PLACE, HEADING = 15, "Name or pronoun"


def build(run_set: RunSet) -> Iterator[Part]:
    told = [c for c in run_set.play + run_set.learn if c.has("reference/")]
    yield from answers(told).values()
    if told:
        choices = {
            c.label: [*filter(None, (Choice.read(run.result) for run in c.runs))]
            for c in leading(told)
        }
        caption = f"{CAPTION} Bars are means over seeds. In a corpus, I and you count too."
        yield Picture("choice", "Name, pronoun or zero?", caption, partial(draw_choice, choices))
    rows = [
        {"Condition": c.label, "Seed": run.seed, **row}
        for c in told
        for run in c.runs
        if (found := pronouns.Pronouns.read(run.result))
        for row in found.tables()[0].rows
    ]
    yield Table("The pronouns of each seed", rows, pronouns.CAPTION, ".1%", "pronouns")
    matched = mean_table("matched_stories", told, MatchedStories)
    yield chart("experiments", matched.title, matched.caption, told, [*map(_panel, OUTCOMES)])
    yield matched
    yield t_tests("stories", "Do matched stories differ?", (t for c in told for t in _tests(c)))
    yield mean_table("mentions", told, Reference)
    yield mean_table("choice_shares", told, Choice)
    yield mean_table("own_cards", told, WholeStories)
    panels = [logged(form.title(), SHARE, f"choice/{form}") for form in FORMS]
    yield chart("curves_choice", "Forms during training", "Of all mentions.", told, panels)


def _panel(outcome: str) -> Panel:
    paths = {
        f"{TITLES[name]}: {story}": f"experiments/{name}/{story}/{outcome}"
        for name, stories in matched_conditions().items()
        for story in stories
    }
    return dots(outcome.title(), SHARE, lambda _: paths)


def _tests(c: Condition) -> Iterator[Comparison]:
    """Each experiment's first story against its last."""
    for name, (first, *_, last) in matched_conditions().items():
        for outcome in OUTCOMES:
            keys = (f"experiments/{name}/{story}/{outcome}" for story in (first, last))
            yield within(c, f"{TITLES[name]}, {outcome}: {first} − {last}", SHARE, *keys)
