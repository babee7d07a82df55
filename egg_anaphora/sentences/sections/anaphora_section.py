"""An anaphor stands for a word that was said before, as “she” does. The anaphora test compares
signals that repeat a word with signals that mention it anew. Its verdict is overt if one form
stands in for any repeated word, and elided if the repeat is left out.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from ...display.charts import ROUNDS, Panel, Picture, chart, curves, dots, logged
from ...display.report.answers import answers, typical_run
from ...display.report.conditions import Condition, RunSet, with_false_pairs
from ...display.report.finished_runs import FinishedRun, leaves
from ...display.report.parts import Appendix, Part, naming, tabulate, tally
from ...display.statistics import SAVING, SHARE, Unit
from ...display.tables import Cell, Row, Table, p_value
from ...errors import InputError
from ...roles import Link
from ..measures.anaphora import link_tests
from ..measures.link_names import link_in_words
from ..redundancy import display_name
from . import link_answers, shortening
from .examples import minimal_pairs

PLACE, HEADING = 20, "Anaphora"
_FAILS_WUG = "(fails the wug test)"
MAX_LINKS = 4  # in one figure of curves


def build(run_set: RunSet) -> Iterator[Part]:
    findings = answers(run_set.play)
    yield from findings.values()
    yield from (minimal_pairs(typical_run(c)) for c in list(findings)[:1])
    controls = [c for c in run_set.play if c.has("false_pairs/")]
    counts = {c: sum(run.false_pairs.answer.is_anaphoric for run in c.runs) for c in controls}
    alike = "In {}, words that are predictable but no repeats are left out or replaced too."
    yield naming(alike, [f"{c.quoted} ({c.share(n)})" for c, n in counts.items() if n])

    yield _answer_figure(run_set.play)
    tested = list(with_false_pairs(c for c in run_set.conditions if c.links))
    caption = (
        "Counts are of seeds. Anaphoric is a true anaphor, or a verdict of overt or elided that "
        "is understood, for any link. Shortening is how many symbols fewer a held-out meaning "
        "takes when every role that can repeat does; a small world has few such meanings."
    )
    yield tabulate("anaphora", "The anaphora test", map(_condition_row, tested), caption)
    rows: list[Row] = [
        {"Condition": c.label, "Seed": run.seed, "Verdict": one.sentence, "Why": one.reason}
        for c in tested
        for run in c.runs
        for one in link_answers(run).values()
    ]
    yield Table("Each verdict and its reason", rows, name="reasons")
    rows = [row for c in run_set.play for row in _generation_rows(c)]
    yield Table("The anaphora test in each generation", rows, name="anaphora_by_generation")
    yield _curves(run_set.play)
    rows = [_seed_row(c, run) for c in tested for run in c.runs]
    caption = "An effect is in forms or symbols a repeat; p is corrected for one language's tests."
    yield Appendix("The verdict of each seed", rows, caption, name="verdicts")


def _answer_figure(play: list[Condition]) -> Picture | None:
    def panel(title: str, unit: Unit, value: Callable[[Link, FinishedRun], float | None]) -> Panel:
        return dots(title, unit, lambda c: {link_in_words(k): partial(value, k) for k in c.links})

    def saving(link: Link, run: FinishedRun) -> float | None:
        statistic = link_tests(run.result)[link]["shortening"]
        return statistic["effect"] if statistic else None

    def follows(link: Link, run: FinishedRun) -> float | None:
        return run.numbers.get(f"swap/{link}/follows")

    marked = panel(
        "Seeds that mark the repeat", SHARE, lambda link, run: link_answers(run)[link].is_anaphoric
    )
    panels = [
        marked._replace(as_bars=True),
        panel("Seeds with a true anaphor", SHARE, _is_true)._replace(as_bars=True),
        panel("How much shorter a repeat is", SAVING, saving),
        panel("The listener follows a swap", SHARE, follows),
    ]
    caption = "A repeat is marked if it is left out, or if one form stands for any repeated word."
    if any(c.has("wug/") for c in play):
        caption += " A true anaphor also serves words that were never repeated in training."
    if any(c.has("swap/") for c in play):
        caption += " A swap changes the earlier word: the reading of an anaphor changes with it."
    return chart("answer", "Is there an anaphor?", caption, play, panels)


def _is_true(link: Link, run: FinishedRun) -> bool | None:
    """Undefined without a wug test."""
    answer = link_answers(run)[link]
    return answer.is_true if answer.wug_verdict else None


def _shown_verdict(run: FinishedRun, link: Link) -> str:
    answer = link_answers(run)[link]
    if answer.kind == "misunderstood":
        return f"{answer.verdict} (not understood)"
    return f"{answer.verdict} {_FAILS_WUG}" if answer.fails_wug else answer.verdict


def _condition_row(c: Condition) -> Row:
    row = c.row({}, Anaphoric=sum(run.answer.is_anaphoric for run in c.runs))
    row["True anaphor"] = sum(run.answer.is_true for run in c.runs) if c.has("wug/") else None
    for name, link in c.roles.links.items():
        row[display_name(name)] = tally(_shown_verdict(run, link) for run in c.runs)
    return row | c.means(
        {"Test accuracy": ("accuracy/test", SHARE), "Shortening": (shortening, SAVING)}
    )


def _seed_row(c: Condition, run: FinishedRun) -> Row:
    row: dict[str, Cell] = {"Condition": c.label, "Seed": run.seed}
    row["Test accuracy"] = SHARE.cell(run.numbers.get("accuracy/test"))
    tests = link_tests(run.result)
    for name, link in c.roles.links.items():
        row[display_name(name)] = _shown_verdict(run, link)
        row[f"{display_name(name)} effect"] = SAVING.cell(tests[link]["effect"])
        row[f"{display_name(name)} p"] = p_value(tests[link]["p_value"])
    return row


def _generation_rows(c: Condition) -> Iterator[Row]:
    def verdict(run: FinishedRun, n: int, link: Link) -> str | None:
        found = run.values.get(f"generations/{n}/links/{link}")
        with contextlib.suppress(InputError):  # the subfolders may have been cleared away
            result = run.folder.generation(n + 1).read_result()
            if (f"wug/{link}/verdict", "fails") in leaves(result):
                return f"{found} {_FAILS_WUG}"
        return found

    count = max(len(run.series("generations", "/generation")) for run in c.runs)
    for n in range(count if c.links else 0):
        row = c.row({}, Generation=n + 1)
        for name, link in c.roles.links.items():
            row[display_name(name)] = tally(verdict(run, n, link) for run in c.runs)
        yield row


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
