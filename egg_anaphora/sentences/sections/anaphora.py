"""An anaphor stands for a word that was said before, as “she” does. The anaphora test compares
signals that repeat a word with signals that mention it anew. Its verdict is overt if one form
stands in for any repeated word, and elided if the repeat is left out.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from ...display.charts import ROUNDS, Panel, Picture, chart, curves, dots, logged
from ...display.report.conditions import Condition, Study, readings
from ...display.report.parts import FAILS_WUG, Appendix, Part, naming, tabulate, tally
from ...display.report.runs import FinishedRun
from ...display.statistics import SAVING, SHARE, Unit
from ...display.tables import Cell, Row, p_value
from ...roles import Link
from ...runs.answer import KINDS
from ..measures.wording import link_in_words
from ..redundancy import OUTCOME, display_name
from .examples import minimal_pair

PLACE, HEADING = 20, "Anaphora"
MAX_LINKS = 4  # in one figure of curves


def build(study: Study) -> Iterator[Part]:
    judged = [c for c in study.play if c.links or "summary" in c.runs[0].values]
    findings = answers([c for c in judged if not c.has("reference/")])  # stories have a section
    yield from findings.values()
    yield from (minimal_pair(typical_run(c)) for c in list(findings)[:1])
    counts = {c: sum(bool(run.false_pairs.anaphoric_links) for run in c.runs) for c in judged}
    alike = "In {}, words that are predictable but no repeats are left out or replaced too."
    yield naming(alike, [f"{c.quoted} ({c.share(n)})" for c, n in counts.items() if n])

    yield _answer_figure(study.play)
    tested = list(readings(c for c in study.conditions if c.links))
    caption = (
        "Counts are of seeds. Anaphoric is a verdict of overt or elided for any link. Shortening "
        "is how many symbols fewer a held-out meaning takes when every role that can repeat does."
    )
    yield tabulate("anaphora", "The anaphora test", map(_condition_row, tested), caption)
    yield _curves(study.play)
    rows = [_seed_row(c, run) for c in tested for run in c.runs]
    caption = "An effect is in forms or symbols a repeat; p is corrected for one language's tests."
    yield Appendix("The verdict of each seed", rows, caption, name="verdicts")


def answers(conditions: list[Condition]) -> dict[Condition, str]:
    """Each condition's finding, the strongest first."""
    strongest = sorted(conditions, key=lambda c: list(KINDS).index(typical_run(c).answer.kind))
    return {c: _finding(c, typical_run(c)) for c in strongest}


def typical_run(condition: Condition) -> FinishedRun:
    """The lowest seed with the commonest kind of answer; of equally common kinds, the weakest."""
    counts = Counter(run.answer.kind for run in condition.runs)
    kind = max(reversed(KINDS), key=counts.__getitem__)
    return next(run for run in condition.runs if run.answer.kind == kind)


def _finding(c: Condition, run: FinishedRun) -> str:
    if len(c.runs) == 1:
        return f"{run.answer.sentence} That is the one seed of {c.quoted}."
    n_alike = sum(other.answer.kind == run.answer.kind for other in c.runs)
    text = f"{run.answer.sentence} That is seed {run.seed.text} of {c.quoted}."
    if not run.answer.is_true:
        text += f" The verdict is of this kind in {c.share(n_alike)}."
    if n_true := sum(other.answer.is_true for other in c.runs):
        text += f" There is a true anaphor in {c.share(n_true)}."
    return text


def _answer_figure(play: list[Condition]) -> Picture | None:
    def panel(title: str, unit: Unit, value: Callable[[Link, FinishedRun], float | None]) -> Panel:
        return dots(title, unit, lambda c: {link_in_words(k): partial(value, k) for k in c.links})

    def number(path: str) -> Callable[[Link, FinishedRun], float | None]:
        return lambda link, run: run.numbers.get(path.format(link))

    marked = panel("Seeds that mark the repeat", SHARE, lambda k, run: k in run.anaphoric_links)
    panels = [
        marked._replace(as_bars=True),
        panel("Seeds with a true anaphor", SHARE, _is_true)._replace(as_bars=True),
        panel("How much shorter a repeat is", SAVING, number("links/{}/shortening/effect")),
        panel("The listener follows a swap", SHARE, number("swap/{}/follows")),
    ]
    caption = "A repeat is marked if it is left out, or if one form stands for any repeated word."
    if any(c.has("wug/") for c in play):
        caption += " A true anaphor also serves words that were never repeated in training."
    if any(c.has("swap/") for c in play):
        caption += " A swap changes the earlier word: the reading of an anaphor changes with it."
    return chart("answer", "Is there an anaphor?", caption, play, panels)


def _is_true(link: Link, run: FinishedRun) -> bool | None:
    """Undefined without a wug test."""
    answer = run.answer.links.get(link)
    return answer.is_true if answer and f"wug/{link}/verdict" in run.values else None


def _shown_verdict(run: FinishedRun, link: Link) -> str | None:
    verdict = run.verdict(link)
    return f"{verdict} {FAILS_WUG}" if verdict and run.fails_wug(link) else verdict


def _condition_row(c: Condition) -> Row:
    row = c.row({}, Anaphoric=sum(bool(run.anaphoric_links) for run in c.runs))
    row["True anaphor"] = sum(run.answer.is_true for run in c.runs) if c.has("wug/") else None
    for name, link in c.roles.links.items():
        row[display_name(name)] = tally(_shown_verdict(run, link) for run in c.runs)
    return row | c.means(OUTCOME)


def _seed_row(c: Condition, run: FinishedRun) -> Row:
    row: dict[str, Cell] = {"Condition": c.label, "Seed": run.seed}
    row["Test accuracy"] = SHARE.cell(run.numbers.get("accuracy/test"))
    for name, link in c.roles.links.items():
        row[display_name(name)] = _shown_verdict(run, link)
        row[f"{display_name(name)} effect"] = SAVING.cell(run.numbers.get(f"links/{link}/effect"))
        row[f"{display_name(name)} p"] = p_value(run.numbers.get(f"links/{link}/p_value"))
    return row


def _curves(play: list[Condition]) -> Picture | None:
    def saving(link: Link, run: FinishedRun) -> pd.Series:
        name = next((name for name, own in run.roles.links.items() if own == link), None)
        plain = run.curve("signal_length/non_redundant")
        return plain - run.curve(f"signal_length/redundant_{name}")

    links, panels = list(dict.fromkeys(link for c in play for link in c.links)), []
    for link in links[:MAX_LINKS]:
        panels += [
            curves(f"{link}: a repeat", SAVING, ROUNDS, partial(saving, link)),
            logged(f"{link}: a wug word", SAVING, f"wug/{link}/saving"),
            logged(f"{link}: wug word understood", SHARE, f"wug/{link}/wug/accuracy"),
            logged(f"{link}: follows a swap", SHARE, f"swap/{link}/follows"),
        ]
    caption = "Savings are against signals with no repeat."
    if any(c.has("wug/") for c in play):
        caption += " A wug word is one that training never repeats."
    if len(links) > MAX_LINKS:
        caption += f" It shows {MAX_LINKS} of {len(links)} links."
    return chart("curves_anaphora", "Repeats during training", caption, play, panels)
