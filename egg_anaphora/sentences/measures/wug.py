"""The wug test: are words that were never repeated in training repeated as the others are?

An anaphor serves them at once. A code that was memorised for each frequent pair does not.
"""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...registry import Result, measure
from ...roles import UNSEEN, WUG, Link
from .accuracy import understood
from .length import mean
from .marking import EDGE, MIN_OPTIONAL, MarkFinder
from .ngrams import lengths
from .repeats.decision import ANAPHORIC, LinkTest
from .rows import canonical, count_links, rows_in
from .wording import as_sentence, link_in_words

EDGE_SIGN = "#"
MIN_MARKING = 0.5  # symbols saved, or a form's share of repeats less that of other signals
MIN_ACCURACY = 0.5
MAX_ACCURACY_LOSS = 0.05


class Sample(TypedDict):
    n: int
    length: float | None  # symbols before EOS
    accuracy: float | None  # all roles right
    form_share: float | None  # of signals that hold one of the link's forms


class WugTest(TypedDict):
    verdict: str  # passes, fails, unmarked or inconclusive
    reason: str
    saving: float | None  # symbols fewer for a repeated wug word than with no repeat
    forms: list[list[str]]  # their symbols, with # for either end of the signal
    wug: Sample
    repeats: Sample  # of other words, held out
    new: Sample  # held-out meanings with no repeat
    others: Sample  # all held-out meanings in which the link does not hold


_SAMPLES = dict(wug="Repeats of wug words", repeats="Other repeats", new="No repeat")


def _tables(result: Result) -> Iterator[Table]:
    terms = (
        " Wug words were never repeated in training. Marked signals hold the symbols that best "
        "told repeats there."
    )
    for link, test in result["wug"].items():
        rows = [
            {
                "Sentences": name,
                "Symbols": test[key]["length"],
                "Understood": test[key]["accuracy"],
                "Marked": test[key]["form_share"],
            }
            for key, name in _SAMPLES.items()
        ]
        title = f"Wug test of {link_in_words(Link(link))}: {test['verdict']}"
        formats = {"Symbols": ".2f", "Understood": ".1%", "Marked": ".1%"}
        yield Table(title, rows, as_sentence(test["reason"]) + terms, formats)
        terms = ""


def _logged(tests: Result) -> Result:
    return {
        link: {"saving": test["saving"]}
        | {rows: {key: test[rows][key] for key in ("length", "accuracy")} for rows in _SAMPLES}
        for link, test in tests.items()
    }


@measure("wug", show=_tables, place=10, logged=_logged)
def wug_test(
    language: Language, held_out: str = "test", links: dict[Link, LinkTest] | None = None
) -> dict[Link, WugTest] | None:
    """By link, on the held-out rows where only it holds. Marks are chosen on the training rows.

    Where the anaphora test (`links`) has found an anaphor, it may be an optional one.
    """
    if not rows_in(language, WUG).any():
        return None
    language = canonical(language)
    sizes, right, n_links = lengths(language.signals), understood(language), count_links(language)
    train, test = rows_in(language, "train"), rows_in(language, held_out, UNSEEN)
    finder = MarkFinder(language.signals) if train.any() else None

    def test_link(link: Link) -> WugTest:
        is_found = links is not None and links[link]["verdict"] in ANAPHORIC
        least = MIN_OPTIONAL if is_found else MIN_MARKING
        holds = language.roles.holds(link, language.meanings)
        marks = finder.find(train & holds, train & ~holds) if finder else None
        if marks and marks.gain < least:
            marks = None

        def sample(rows: np.ndarray) -> Sample:
            return Sample(
                n=int(rows.sum()),
                length=mean(sizes[rows]),
                accuracy=None if right is None else mean(right[rows]),
                form_share=mean(marks.held[rows]) if marks else None,
            )

        alone = holds & (n_links == 1)
        wug, repeats = sample(rows_in(language, WUG) & alone), sample(test & alone)
        new, others = sample(test & (n_links == 0)), sample(test & ~holds)
        verdict, reason = _judge(wug, repeats, new, others, least)
        return WugTest(
            verdict=verdict,
            reason=reason,
            saving=_gap(new["length"], wug["length"]) if new["n"] and wug["n"] else None,
            forms=[_spelt(language, gram) for gram in marks.grams] if marks else [],
            wug=wug,
            repeats=repeats,
            new=new,
            others=others,
        )

    return {link: test_link(link) for link in language.roles.links.values()}


def _spelt(language: Language, gram: list[int]) -> list[str]:
    return [EDGE_SIGN if symbol == EDGE else language.spell([symbol])[0] for symbol in gram]


def _judge(
    wug: Sample, repeats: Sample, new: Sample, others: Sample, least: float
) -> tuple[str, str]:
    if not (wug["n"] and repeats["n"] and new["n"]):
        return (
            "inconclusive",
            "it needs held-out repeats, of wug and of other words, and new mentions",
        )
    markings = {
        "shorter": [_gap(new["length"], one["length"]) for one in (repeats, wug)],
        "given the form": [_gap(one["form_share"], others["form_share"]) for one in (repeats, wug)],
    }
    markings = {name: pair for name, pair in markings.items() if pair[0] >= least}
    if not markings:
        return "unmarked", "repeats are not shorter and have no form of their own"
    for name, (usual, of_wugs) in markings.items():
        if of_wugs < usual / 2:
            return "fails", f"repeats are {name}, but those of wug words less than half as much"
    if repeats["accuracy"] is not None and repeats["accuracy"] < MIN_ACCURACY:
        return "inconclusive", "most repeats of other words are not understood either"
    if _gap(repeats["accuracy"], wug["accuracy"]) > MAX_ACCURACY_LOSS:
        return "fails", "repeats of wug words are understood less often than others"
    understood_too = "" if wug["accuracy"] is None else ", and understood"
    return "passes", f"repeats of wug words are {' and '.join(markings)} too{understood_too}"


def _gap(one: float | None, other: float | None) -> float:
    return (one or 0) - (other or 0)
