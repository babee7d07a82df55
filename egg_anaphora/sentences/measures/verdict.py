"""Is there a true anaphor? The answer for each link of a language of sentences."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...display.wording import listed, spelt
from ...language import Language
from ...registry import Result
from ...roles import Link, Roles
from ...runs.answer import KINDS, TRUE_KINDS, Answer
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .anaphora import MIN_UNDERSTOOD, MISUNDERSTOOD, link_tests
from .link_names import link_in_words
from .repeats.decision import ANAPHORIC, LinkTest
from .repeats.evidence import is_distinctive
from .swap import Swap
from .wug import EDGE_SIGN, Wug, WugTest

MIN_FOLLOWS = 0.9  # of swapped antecedents
MAX_COPYING = 0.5  # a listener that follows more swaps with no repeat is just copying
MIN_USUAL = 0.9  # of repeats have the form, or else it is optional
MAX_STRAY = 0.1  # of other signals have a form that only the wug test found
MAX_NAMED = 3  # links without an anaphor, in one sentence

_MARKED = {
    "proven": "{have} {markings}.",
    "general": "{have} {markings}.",
    "untested": "{have} {markings}; whether that serves new words is untested.",
    "fails": "{have} no true anaphor: there is {markings}, but that fails for new words.",
    "unresolved": "{have} no true anaphor: there is {markings}, but the listener does not resolve "
    "it from the context.",
}
_UNMARKED = {
    "pointing": "The listener resolves {links} from the context, but no form or gap is kept for "
    "that.",
    "misunderstood": "{have} no anaphor: the signal changes for {links}, but the listener does not "
    "understand it.",
    "inconclusive": "The data can't say whether there is an anaphor for {links}.",
    "none": "No anaphor is found for {links}.",
}


class Mark(NamedTuple):
    """A pronoun. Its symbols may stand for a repeat only at one end of a signal."""

    symbols: list[str]
    is_first: bool = False
    is_last: bool = False

    def __str__(self) -> str:
        ends = " and ".join(["start"] * self.is_first + ["end"] * self.is_last)
        return spelt(self.symbols) + (f" at the {ends} of a signal" if ends else "")

    def spans(self, signal: list[str]) -> list[list[int]]:
        """Where each of its uses starts and stops."""
        size, last = len(self.symbols), len(signal) - len(self.symbols)
        starts = range(last if self.is_last else 0, 1 if self.is_first else last + 1)
        return [[at, at + size] for at in starts if signal[at : at + size] == self.symbols]


@dataclass(frozen=True)
class LinkAnswer:
    link: Link
    kind: str  # one of KINDS
    verdict: str  # of the anaphora test, which looks at the signals alone
    wug_verdict: str | None
    reason: str  # what each of the tests found
    marking: str | None = None  # "pronoun", "gap", or "mark" where it is neither one form nor a gap
    marks: tuple[Mark, ...] = ()  # of a pronoun
    share: float | None = None  # of repeats that have an optional pronoun
    sentence: str = ""

    @property
    def is_true(self) -> bool:
        return self.kind in TRUE_KINDS

    @property
    def is_anaphoric(self) -> bool:
        return self.is_true or (self.verdict in ANAPHORIC and self.kind != "misunderstood")

    @property
    def fails_wug(self) -> bool:
        return self.wug_verdict == "fails"

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(map(str, self.marks))

    def span_in(self, signal: list[str], changed: list[int] | None = None) -> list[int] | None:
        """The anaphor's place, if that is clear. A minimal pair tells where it `changed`."""
        uses = [mark.spans(signal) for mark in self.marks]
        is_gap = changed and self.marking == "gap" and changed[0] == changed[1]
        if is_gap or any(changed in spans for spans in uses):
            return changed
        return next((spans[0] for spans in uses if len(spans) == 1), None)


@dataclass(frozen=True)
class SentenceAnswer(Answer):
    """Its kind is the strongest of its links' kinds."""

    links: dict[Link, LinkAnswer]

    @property
    def is_anaphoric(self) -> bool:
        return any(one.is_anaphoric for one in self.links.values())

    @property
    def to_show(self) -> list[LinkAnswer]:
        """What needs an example: each anaphor that the sentence names, or else its first link."""
        strongest = [one for one in self.links.values() if one.kind == self.kind]
        return strongest if self.kind in _MARKED else strongest[:1]


@dataclass(frozen=True)
class Summary(MeasureResult):
    place = 0

    summary: str
    summary_kind: str


@measure("summary_kind", logged=False)
def summary(language: Language, result: Result) -> Summary:
    answer = judge(result, language.roles)
    return Summary(answer.sentence, answer.kind)


def judge(result: Result, roles: Roles | None = None) -> SentenceAnswer:
    """The answer for a run's result.json, of any release, or for an analysis.

    `roles` keeps it to a world's own links.
    """
    tests = link_tests(result)
    if roles is not None:
        tests = {link: tests[link] for link in roles.links.values()}
    if not tests:
        return SentenceAnswer("none", "No role repeats another, so there can be no anaphor.", {})
    have = "The agents have" if "predictive_ambiguity" in result else "The language has"
    answers = [_judge_link(result, link, test) for link, test in tests.items()]
    links = {one.link: replace(one, sentence=_sentence(have, [one])) for one in answers}
    kind = min((one.kind for one in answers), key=KINDS.index)
    strongest = [one for one in answers if one.kind == kind]
    return SentenceAnswer(kind, _sentence(have, strongest), links)


def _judge_link(result: Result, link: Link, test: LinkTest) -> LinkAnswer:
    wugs, swaps = Wug.read(result), Swap.read(result)
    wug, swap = wugs.wug.get(link) if wugs else None, swaps.swap.get(link) if swaps else None
    is_found, wug_verdict = test["verdict"] in ANAPHORIC, wug.verdict if wug else None
    follows, copies = (swap.follows, swap.without_repeat) if swap else (None, None)
    is_resolved = (follows or 0) >= MIN_FOLLOWS and (copies or 0) < MAX_COPYING

    # Earlier releases did not ask the listener, and listed forms that tell nothing.
    is_old, shares = "understood" not in test, result.get("accuracy", {}).values()
    accuracy = max((share for share in shares if share is not None), default=1)
    reason = MISUNDERSTOOD if is_old and is_found and accuracy < MIN_UNDERSTOOD else test["reason"]
    if reason == MISUNDERSTOOD:
        kind = "misunderstood"
    elif wug_verdict == "fails":
        kind = "fails"
    elif is_resolved and wug_verdict == "passes":
        kind = "proven"
    elif not is_found:
        kind = "pointing" if is_resolved else test["verdict"]
    elif follows is not None and not is_resolved:
        kind = "unresolved"
    else:
        kind = "general" if wug_verdict == "passes" else "untested"

    reason = f"Anaphora test: {reason}." + (f" Wug test: {wug.reason}." if wug else "")
    if follows is not None:
        reason += f" Swap test: the reading follows {follows:.0%} of changed antecedents"
        reason += f", and {copies or 0:.0%} where nothing repeats."
    answer = LinkAnswer(link, kind, test["verdict"], wug_verdict, reason)
    if kind not in _MARKED:
        return answer
    if test["verdict"] == "elided":
        return replace(answer, marking="gap")
    found = test.get("forms", [])
    if is_old:
        found = [form for form in found if is_distinctive(form["coverage"], form["elsewhere"])]
    marks = _marks([form["form"] for form in found], wug)
    coverage = sum(form["coverage"] for form in found)
    share = min(coverage, test["effect"] or 1) if 0 < coverage < MIN_USUAL else None
    return replace(answer, marking="pronoun" if marks else "mark", marks=marks, share=share)


def _marks(forms: list[list[str]], wug: WugTest | None) -> tuple[Mark, ...]:
    """The anaphora test's forms, in the place where the wug test found them. If there are none,
    the wug test's own marks, if nearly all repeats and hardly any other signals have them.
    """
    placed: dict[tuple[str, ...], Mark] = {}
    for gram in wug.forms if wug else ():
        symbols = [symbol for symbol in gram if symbol != EDGE_SIGN]
        placed.setdefault(
            tuple(symbols), Mark(symbols, gram[0] == EDGE_SIGN, gram[-1] == EDGE_SIGN)
        )
    if forms or not wug:
        return tuple(placed.get(tuple(form), Mark(form)) for form in forms)
    is_usual = (wug.repeats.form_share or 0) >= MIN_USUAL
    return tuple(placed.values()) if is_usual and (wug.others.form_share or 0) < MAX_STRAY else ()


def _sentence(have: str, answers: list[LinkAnswer]) -> str:
    """For links of one kind. Every anaphor is named."""
    kind, links = answers[0].kind, [link_in_words(one.link) for one in answers]
    if kind in _MARKED:
        markings = (f"{_in_words(one)} for {link_in_words(one.link)}" for one in answers)
        return _MARKED[kind].format(have=have, markings=", and ".join(markings))
    if len(links) > MAX_NAMED:
        links[MAX_NAMED:] = ["other repeats"]
    last = "or" if kind in ("none", "inconclusive") else "and"
    return _UNMARKED[kind].format(have=have, links=listed(links, last))


def _in_words(answer: LinkAnswer) -> str:
    if answer.marking == "gap":
        return "a gap"
    if answer.marking == "mark":
        return "an anaphor of no fixed form" if answer.is_true else "marking of no fixed form"
    noun = "pro-verb" if "verb" in answer.link.anaphor else "pronoun"
    forms = listed(answer.forms)
    if answer.share is not None:
        forms += f" (used {answer.share:.0%} of the time)"
    return f"{noun}s, {forms}," if len(answer.forms) > 1 else f"a {noun}, {forms},"
