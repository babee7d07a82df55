"""Two tests tell an anaphor from a code that was memorised for each word. The wug test repeats
words that training never repeats: an anaphor serves them at once. The swap test keeps the signal
and changes the earlier word: the reading of an anaphor follows it.
"""

from collections.abc import Iterator

from ...display.charts import chart, logged, stored
from ...display.report.conditions import Condition, Study, columns
from ...display.report.parts import Appendix, Part, shares, tabulate, tally
from ...display.report.runs import FinishedRun
from ...display.statistics import LENGTH, SAVING, SHARE, Unit
from ...display.tables import Row
from ...roles import Link

PLACE, HEADING = 25, "Wug and swap"
_WUG = {  # each column's key in a link's wug test
    "Length of wug repeats": ("wug/length", LENGTH),
    "Length of other repeats": ("repeats/length", LENGTH),
    "Length of new mentions": ("new/length", LENGTH),
    "Form in wug repeats": ("wug/form_share", SHARE),
    "Form in other repeats": ("repeats/form_share", SHARE),
    "Form in other signals": ("others/form_share", SHARE),
}
_STORIES = {
    "Clauses right": "stories/accuracy",
    "Flawless stories": "stories/flawless",
    "First clause": "stories/by_clause/0",
    "Last clause": "stories/by_clause/9",
}


def build(study: Study) -> Iterator[Part]:
    both, wugs, by_seed = [], [], []
    for c in study.conditions:
        for name, link in c.roles.links.items():
            if c.has(f"wug/{link}/") or c.has(f"swap/{link}/"):
                figures = _columns(c, name, link)
                count = sum(_has_pronoun(run, link) for run in c.runs) if c.has("wug/") else None
                both.append(c.row(figures, Link=link) | {"Seeds with an overt pronoun": count})
                by_seed += [_seed_row(c, run, link, figures) for run in c.runs]
                verdicts = tally(run.values.get(f"wug/{link}/verdict") for run in c.runs)
                sizes = {title: (f"wug/{link}/{key}", unit) for title, (key, unit) in _WUG.items()}
                wugs.append(c.row(sizes, **{"Link": link, "Wug test": verdicts}))
    caption = (
        "On held-out meanings. Symbols saved is how much shorter a signal that repeats a wug word "
        "is than one with no repeat. An overt pronoun is a true anaphor that has a form."
    )
    yield tabulate("proofs", "The wug test and the swap test", both, caption)
    caption = (
        "Lengths are in symbols, and a form is one of the few runs of symbols that best mark the "
        "link. A seed passes if wug words are marked at least half as much as other repeats, and "
        "understood about as often."
    )
    yield tabulate("wug", "How wug words are repeated", wugs, caption)
    yield Appendix("Wug and swap in each seed", by_seed, name="proofs_by_seed")

    caption = "Stories of ten clauses, in which the listener's context is its own earlier guesses."
    rows = [c.row(columns(_STORIES, SHARE)) for c in study.conditions]
    yield tabulate("stories", "Whole stories", rows, caption)
    panels = [
        stored("Clauses right, after training", SHARE, "Clause", "stories/by_clause"),
        logged("Clauses right, during training", SHARE, "stories/accuracy"),
    ]
    yield chart("curves_stories", "Whole stories", caption, study.conditions, panels, "stories/")
    yield shares("In whole stories, accuracy is {}.", study.play, "stories/accuracy")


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
    answer = run.answer.links.get(link)
    return answer is not None and answer.is_true and answer.device == "pronoun"


def _seed_row(c: Condition, run: FinishedRun, link: Link, keys: dict[str, tuple[str, Unit]]) -> Row:
    return {
        "Condition": c.label,
        "Link": link,
        "Seed": run.seed,
        "Wug test": run.values.get(f"wug/{link}/verdict"),
        **{column: unit.cell(run.numbers.get(key)) for column, (key, unit) in keys.items()},
        "Forms": run.forms(link),
        "In repeats": SHARE.cell(run.numbers.get(f"wug/{link}/repeats/form_share")),
        "In other signals": SHARE.cell(run.numbers.get(f"wug/{link}/others/form_share")),
        "Overt pronoun": "yes" if _has_pronoun(run, link) else "no",
    }
