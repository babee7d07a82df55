"""The wug test: are words that were never repeated in training repeated as the others are?

An anaphor serves them at once. A code that was memorised for each frequent pair does not.
"""

from dataclasses import dataclass

import numpy as np

from ...display.tables import Table
from ...display.wording import as_sentence
from ...language import Language
from ...registry import Result
from ...roles import UNSEEN, WUG, Link
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .accuracy import understood
from .anaphora import Anaphora
from .equations import mean
from .link_names import link_in_words
from .marking import EDGE, MIN_OPTIONAL, MarkFinder
from .ngrams import lengths
from .repeats.decision import ANAPHORIC
from .rows import canonical, count_links, rows_in

EDGE_SIGN = "#"
MIN_MARKING = 0.5  # symbols saved, or a form's share of repeats less that of other signals
MIN_ACCURACY = 0.5
MAX_ACCURACY_LOSS = 0.05


@dataclass(frozen=True)
class Sample:
    n: int
    length: float | None  # symbols before EOS
    accuracy: float | None  # all roles right
    form_share: float | None  # of signals that hold one of the link's forms


@dataclass(frozen=True)
class WugTest:
    verdict: str  # passes, fails, unmarked or inconclusive
    reason: str
    saving: float | None  # symbols fewer for a repeated wug word than with no repeat
    forms: list[list[str]]  # their symbols, with # for either end of the signal
    wug: Sample
    repeats: Sample  # of other words, held out
    new: Sample  # held-out meanings with no repeat
    others: Sample  # all held-out meanings in which the link does not hold


@dataclass(frozen=True)
class Wug(MeasureResult):
    place = 10

    wug: dict[Link, WugTest]

    def tables(self) -> list[Table]:
        rows, verdicts = [], []
        for link, test in self.wug.items():
            repeat = {"Link": link_in_words(link)}
            verdicts.append(repeat | {"Verdict": test.verdict, "Why": as_sentence(test.reason)})
            samples = {"wug words": test.wug, "other words": test.repeats, "nothing": test.new}
            for name, one in samples.items():
                scores = dict(Symbols=one.length, Understood=one.accuracy, Marked=one.form_share)
                rows.append({**repeat, "Repeated": name, **scores})
        caption = (
            "On held-out sentences. Wug words were never repeated in training. Marked signals hold "
            "the symbols that best told repeats there."
        )
        formats = {"Symbols": ".2f", "Understood": ".1%", "Marked": ".1%"}
        return [
            Table("Wug test of each link", rows, caption, formats),
            Table("Verdict of the wug test", verdicts),
        ]

    def logged(self) -> Result:
        log: Result = {}
        for link, test in self.wug.items():
            log[link] = {"saving": test.saving}
            for name, one in dict(wug=test.wug, repeats=test.repeats, new=test.new).items():
                log[link][name] = {"length": one.length, "accuracy": one.accuracy}
        return {"wug": log}


@measure("wug")
def wug_test(
    language: Language, held_out: str = "test", anaphora: Anaphora | None = None
) -> Wug | None:
    """By link, on the held-out rows where only it holds. Marks are chosen on the training rows.

    Where the anaphora test has found an anaphor, it may be an optional one.
    """
    if not rows_in(language, WUG).any():
        return None
    language = canonical(language)
    sizes, right, n_links = lengths(language.signals), understood(language), count_links(language)
    train, test = rows_in(language, "train"), rows_in(language, held_out, UNSEEN)
    finder = MarkFinder(language.signals)

    def test_link(link: Link) -> WugTest:
        is_found = anaphora is not None and anaphora.links[link]["verdict"] in ANAPHORIC
        least = MIN_OPTIONAL if is_found else MIN_MARKING
        holds = language.roles.holds(link, language.meanings)
        marks = finder.find(train & holds, train & ~holds)
        has_marks = marks.gain >= least

        def sample(rows: np.ndarray) -> Sample:
            return Sample(
                n=int(rows.sum()),
                length=mean(sizes[rows]),
                accuracy=None if right is None else mean(right[rows]),
                form_share=mean(marks.held[rows]) if has_marks else None,
            )

        alone = holds & (n_links == 1)
        wug, repeats = sample(rows_in(language, WUG) & alone), sample(test & alone)
        new, others = sample(test & (n_links == 0)), sample(test & ~holds)
        verdict, reason = _judge(wug, repeats, new, others, least)
        return WugTest(
            verdict=verdict,
            reason=reason,
            saving=_gap(new.length, wug.length) if new.n and wug.n else None,
            forms=[_spelt(language, gram) for gram in marks.grams] if has_marks else [],
            wug=wug,
            repeats=repeats,
            new=new,
            others=others,
        )

    return Wug({link: test_link(link) for link in language.roles.links.values()})


def _spelt(language: Language, gram: list[int]) -> list[str]:
    return [EDGE_SIGN if symbol == EDGE else language.spell([symbol])[0] for symbol in gram]


def _judge(
    wug: Sample, repeats: Sample, new: Sample, others: Sample, least: float
) -> tuple[str, str]:
    if not (wug.n and repeats.n and new.n):
        return (
            "inconclusive",
            "it needs held-out repeats, of wug and of other words, and new mentions",
        )
    markings = {
        "shorter": [_gap(new.length, one.length) for one in (repeats, wug)],
        "given the form": [_gap(one.form_share, others.form_share) for one in (repeats, wug)],
    }
    markings = {name: pair for name, pair in markings.items() if pair[0] >= least}
    if not markings:
        return "unmarked", "repeats are not shorter and have no form of their own"
    for name, (usual, of_wugs) in markings.items():
        if of_wugs < usual / 2:
            return "fails", f"repeats are {name}, but those of wug words less than half as much"
    if repeats.accuracy is not None and repeats.accuracy < MIN_ACCURACY:
        return "inconclusive", "most repeats of other words are not understood either"
    if _gap(repeats.accuracy, wug.accuracy) > MAX_ACCURACY_LOSS:
        return "fails", "repeats of wug words are understood less often than others"
    understood_too = "" if wug.accuracy is None else ", and understood"
    return "passes", f"repeats of wug words are {' and '.join(markings)} too{understood_too}"


def _gap(one: float | None, other: float | None) -> float:
    return (one or 0) - (other or 0)
