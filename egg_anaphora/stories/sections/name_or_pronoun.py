"""These agents tell stories, one mention at a time. A signal is a pronoun if its reading follows
when another name takes the referent's place in the listener's memory, a name if its reading stays,
and a zero if it is an empty pronoun. Any other is misunderstood, or is a nickname that works only
while its bearer is remembered. The agents keep a card for each referent that they remember. A wug
name is one that training never had.
"""

from collections.abc import Iterator
from functools import partial

from ...display.charts import Panel, Picture, chart, dots, leading, logged
from ...display.report.answers import answers, typical_run
from ...display.report.comparisons import Comparison, t_tests, within
from ...display.report.conditions import Condition, RunSet, columns
from ...display.report.finished_runs import FinishedRun
from ...display.report.parts import OpeningExample, Part, naming, tabulate
from ...display.statistics import LENGTH, SHARE
from ...display.wording import listed
from ..choice_figure import CAPTION, draw_choice
from ..measures import matched_stories, reference
from ..measures.choice import FACTORS, LEVELS, reduced_share
from ..measures.matched_stories import EXPERIMENTS, OUTCOMES, TITLES
from ..measures.mentions import FORMS

PLACE, HEADING = 15, "Name or pronoun"
_SCORES = {
    "Understood": ("understood", SHARE),
    "Symbols": ("length", LENGTH),
    "Follows a swap": ("follows_swap", SHARE),
    "Wug test": ("wug", SHARE),
}
_STORIES = {
    f"{TITLES[name]}: {one}": f"{name}/{one}" for name in TITLES for one in EXPERIMENTS[name]
}
_MATCHED = {
    heading: {story: f"experiments/{path}/{outcome}" for story, path in _STORIES.items()}
    for outcome, heading in OUTCOMES.items()
}
_WHOLE = {"Understood": "whole_stories/understood", "Wholly right": "whole_stories/flawless"}
_BY_DISTANCE = "Someone from one, two, and five or more clauses back gets a pronoun or a zero {}."
_ALL_MENTIONS = "The agents' forms in all held-out mentions; in a corpus, I and you count too."


def build(run_set: RunSet) -> Iterator[Part]:
    told = [c for c in run_set.play + run_set.learn if c.has("reference/")]
    if not told:
        return
    findings = answers(told)
    yield from findings.values()
    yield naming(_BY_DISTANCE, [*filter(None, map(_by_distance, told))])
    run = typical_run(next(iter(findings)))
    yield OpeningExample("Its pronouns", _pronouns(run), name="pronouns_example")
    choices = {c.label: [run.result["choice"] for run in c.runs] for c in leading(told)}
    caption = f"{CAPTION} Bars are means over seeds."
    yield Picture("choice", "Name, pronoun or zero?", caption, partial(draw_choice, choices))

    panels = [*map(_matched_panel, _MATCHED)]
    yield chart("experiments", "Matched stories", matched_stories.CAPTION, told, panels)
    rows = [
        c.row({title: (keys[story], SHARE) for title, keys in _MATCHED.items()}, Story=story)
        for c in told
        for story in _STORIES
    ]
    yield tabulate("matched_stories", "Matched stories", rows, matched_stories.CAPTION)
    yield t_tests("stories", "Do matched stories differ?", (t for c in told for t in _tests(c)))

    rows = [
        c.row({t: (f"reference/{kind}/{k}", u) for t, (k, u) in _SCORES.items()}, Referent=words)
        for c in told
        for kind, words in reference.KINDS.items()
    ]
    yield tabulate("mentions", "Held-out mentions", rows, reference.CAPTION)
    rows = [
        c.row({f.title(): (f"choice/{factor}/{level}/{f}", SHARE) for f in FORMS}, By=by, Is=level)
        for c in told
        for factor, by in FACTORS.items()
        for level in LEVELS[factor]
    ]
    yield tabulate("choice_shares", "The shares of each form", rows, _ALL_MENTIONS)
    rows = [c.row(columns(_WHOLE, SHARE)) for c in told]
    yield tabulate("own_cards", "Whole stories", rows, "The listener keeps its own cards.")
    panels = [logged(form.title(), SHARE, f"choice/{form}") for form in FORMS]
    yield chart("curves_choice", "Forms during training", "Of all mentions.", told, panels)


def _by_distance(c: Condition) -> str | None:
    choices, levels = [run.result["choice"] for run in c.runs], ("1", "2", "5+")
    if not all(level in choice["distance"] for choice in choices for level in levels):
        return None
    shares = listed([f"{reduced_share(choices, level):.0%}" for level in levels])
    return f"{shares} of the time in {c.quoted}"


def _matched_panel(title: str) -> Panel:
    return dots(title, SHARE, lambda _: _MATCHED[title])


def _pronouns(run: FinishedRun) -> Iterator[dict[str, str]]:
    for number in range(len(run.series("pronouns", "/share"))):
        signal, use = (str(run.values.get(f"pronouns/{number}/{key}")) for key in ("signal", "use"))
        yield {"Signal": signal, "Used for": use}


def _tests(c: Condition) -> Iterator[Comparison]:
    """Each experiment's first story against its last."""
    for name, (first, *_, last) in EXPERIMENTS.items():
        for outcome in OUTCOMES:
            keys = (f"experiments/{name}/{story}/{outcome}" for story in (first, last))
            yield within(c, f"{TITLES[name]}, {outcome}: {first} − {last}", SHARE, *keys)
