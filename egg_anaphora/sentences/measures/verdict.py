"""Is there a true anaphor? The answer for each link of a language of sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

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
MAX_NAMED = 3  # links in one sentence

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


@dataclass(frozen=True)
class LinkAnswer:
    link: Link
    kind: str  # one of KINDS
    verdict: str  # of the anaphora test, which looks at the signals alone
    wug_verdict: str | None
    marking: str | None = None  # "pronoun", "gap", or "mark" where it is neither one form nor a gap
    forms: tuple[str, ...] = ()  # of a pronoun, as they are spelt everywhere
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


@dataclass(frozen=True)
class SentenceAnswer(Answer):
    """Its kind is the strongest of its links' kinds."""

    links: dict[Link, LinkAnswer]

    @property
    def is_anaphoric(self) -> bool:
        return any(one.is_anaphoric for one in self.links.values())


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

    if test.get("reason") == MISUNDERSTOOD or (is_found and _was_misunderstood(result, test)):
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

    answer = LinkAnswer(link, kind, test["verdict"], wug_verdict)
    if kind not in _MARKED:
        return answer
    if test["verdict"] == "elided":
        return replace(answer, marking="gap")
    found = test.get("forms", [])
    if _is_old(test):
        found = [form for form in found if is_distinctive(form["coverage"], form["elsewhere"])]
    forms = _spellings(form["form"] for form in found) or _own_marks(wug)
    coverage = sum(form["coverage"] for form in found)
    share = min(coverage, test["effect"] or 1) if 0 < coverage < MIN_USUAL else None
    return replace(answer, marking="pronoun" if forms else "mark", forms=forms, share=share)


def _is_old(test: LinkTest) -> bool:
    """Earlier releases did not ask the listener, and listed forms that tell nothing."""
    return "understood" not in test


def _was_misunderstood(result: Result, test: LinkTest) -> bool:
    shares = [share for share in result.get("accuracy", {}).values() if share is not None]
    return _is_old(test) and max(shares, default=1) < MIN_UNDERSTOOD


def _own_marks(wug: WugTest | None) -> tuple[str, ...]:
    """The wug test's marks, if nearly all repeats and hardly any other signals have them."""
    if not wug or (wug.repeats.form_share or 0) < MIN_USUAL:
        return ()
    if (wug.others.form_share or 0) >= MAX_STRAY:
        return ()
    return _spellings([symbol for symbol in mark if symbol != EDGE_SIGN] for mark in wug.forms)


def _spellings(forms: Iterable[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(spelt, forms)))


def _sentence(have: str, answers: list[LinkAnswer]) -> str:
    """For links of one kind."""
    kind, named = answers[0].kind, answers[:MAX_NAMED]
    links = [link_in_words(one.link) for one in named]
    markings = [f"{_in_words(one)} for {link}" for one, link in zip(named, links, strict=True)]
    if len(answers) > MAX_NAMED:
        links.append("other repeats")
        markings.append("more for other repeats")
    template = (_MARKED | _UNMARKED)[kind]
    last = "or" if kind in ("none", "inconclusive") else "and"
    return template.format(have=have, links=listed(links, last), markings=", and ".join(markings))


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
