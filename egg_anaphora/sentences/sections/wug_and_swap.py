"""Two tests tell an anaphor from a code that was memorised for each word. The wug test repeats
words that training never repeats: an anaphor serves them at once. The swap test keeps the signal
and changes the earlier word: the reading of an anaphor follows it.
"""

from collections.abc import Iterator

from ...display.charts import chart, logged, stored
from ...display.report.conditions import Condition, RunSet
from ...display.report.finished_runs import FinishedRun
from ...display.report.parts import Appendix, Part, mean_table, shares, tabulate, tally
from ...display.statistics import SAVING, SHARE, Unit
from ...display.tables import Row
from ...roles import Link
from ..measures.story_test import StoryTest
from ..measures.wug import Wug
from . import link_answers

PLACE, HEADING = 25, "Wug and swap"


def build(run_set: RunSet) -> Iterator[Part]:
    conditions, both, by_seed = run_set.conditions, [], []
    for c in conditions:
        for name, link in c.roles.links.items():
            if c.has(f"wug/{link}/") or c.has(f"swap/{link}/"):
                figures = _columns(c, name, link)
                verdicts = tally(link_answers(run)[link].wug_verdict for run in c.runs)
                count = sum(_has_pronoun(run, link) for run in c.runs) if verdicts else None
                row = c.row(figures, **{"Link": link, "Wug test": verdicts})
                both.append(row | {"Seeds with an overt pronoun": count})
                by_seed += [_seed_row(c, run, link, figures) for run in c.runs]
    caption = (
        "On held-out meanings. Symbols saved is how much shorter a signal that repeats a wug word "
        "is than one with no repeat. A seed passes if wug words are marked at least half as much "
        "as other repeats, and understood about as often. An overt pronoun is a true anaphor that "
        "has a form."
    )
    yield tabulate("proofs", "The wug test and the swap test", both, caption)
    yield mean_table("wug", conditions, Wug)
    yield Appendix("Wug and swap in each seed", by_seed, name="proofs_by_seed")

    yield (table := mean_table("stories", conditions, StoryTest))
    panels = [
        stored("Clauses right, after training", SHARE, "Clause", "stories/by_clause"),
        logged("Clauses right, during training", SHARE, "stories/accuracy"),
    ]
    yield chart("curves_stories", table.title, table.caption, conditions, panels, "stories/")
    yield shares("In whole stories, accuracy is {}.", run_set.play, "stories/accuracy")


def _columns(c: Condition, name: str, link: Link) -> dict[str, tuple[str, Unit]]:
    new, repeats = f"wug/{link}/new/accuracy", f"wug/{link}/repeats/accuracy"
    if not c.has(f"wug/{link}/"):  # without wug words, the groups have these two
        new = "accuracy_by_group/test/non_redundant"
        repeats = f"accuracy_by_group/test/redundant_{name}"
    return {
        "New mentions right": (new, SHARE),
        "Repeats right": (repeats, SHARE),
        "Wug repeats right": (f"wug/{link}/wug/accuracy", SHARE),
        "Symbols saved": (f"wug/{link}/saving", SAVING),
        "Follows a swap": (f"swap/{link}/follows", SHARE),
        "Follows with no repeat": (f"swap/{link}/without_repeat", SHARE),
    }


def _has_pronoun(run: FinishedRun, link: Link) -> bool:
    answer = link_answers(run)[link]
    return answer.is_true and answer.marking == "pronoun"


def _seed_row(c: Condition, run: FinishedRun, link: Link, keys: dict[str, tuple[str, Unit]]) -> Row:
    return {
        "Condition": c.label,
        "Link": link,
        "Seed": run.seed,
        "Wug test": link_answers(run)[link].wug_verdict,
        **{column: unit.cell(run.numbers.get(key)) for column, (key, unit) in keys.items()},
        "Forms": ", ".join(link_answers(run)[link].forms) or None,
        "In repeats": SHARE.cell(run.numbers.get(f"wug/{link}/repeats/form_share")),
        "In other signals": SHARE.cell(run.numbers.get(f"wug/{link}/others/form_share")),
        "Overt pronoun": "yes" if _has_pronoun(run, link) else "no",
    }
