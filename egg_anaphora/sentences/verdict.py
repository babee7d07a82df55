"""Is there a true anaphor? The one answer that every command shows."""

from collections.abc import Iterable
from typing import NamedTuple

from ..registry import Result
from ..roles import Link, Roles
from .measures.anaphora import MIN_UNDERSTOOD, MISUNDERSTOOD, link_tests
from .measures.repeats.decision import ANAPHORIC, LinkTest
from .measures.repeats.evidence import is_telling
from .measures.wording import link_in_words, listed, spelt
from .measures.wug import EDGE_SIGN

__all__ = ["KINDS", "Answer", "LinkAnswer", "judge", "link_in_words", "spelt"]

MIN_FOLLOWS = 0.9  # of swapped antecedents
MAX_COPYING = 0.5  # a listener that follows more swaps with no repeat is just copying
MIN_USUAL = 0.9  # of repeats have the form, or else it is optional
MAX_STRAY = 0.1  # of other signals have a form that only the wug test found
MAX_NAMED = 3  # links in one sentence

KINDS = {  # from the strongest
    "proven": "A form or a gap serves words that were never repeated in training, and the "
    "listener resolves it from the context.",
    "general": "A form or a gap serves words that were never repeated in training. There is no "
    "swap test.",
    "untested": "A form or a gap stands for a repeat, but no wug test shows whether it serves "
    "words that were never repeated in training.",
    "pointing": "The listener resolves repeats from the context, but they have no form or gap of "
    "their own.",
    "fails": "Repeats are marked, but less well for words that were never repeated in training.",
    "unresolved": "Repeats are marked, but the listener does not resolve them from the context.",
    "misunderstood": "Repeats are said differently, but the listener does not understand them.",
    "inconclusive": "The data can't say whether there is an anaphor.",
    "none": "No anaphor is found.",
}
TRUE_KINDS = ("proven", "general")

_WITH_DEVICE = {
    "proven": "{have} {devices}.",
    "general": "{have} {devices}.",
    "untested": "{have} {devices}; whether that serves new words is untested.",
    "fails": "{have} no true anaphor: there is {devices}, but that fails for new words.",
    "unresolved": "{have} no true anaphor: there is {devices}, but the listener does not resolve "
    "it from the context.",
}
_WITHOUT_DEVICE = {
    "pointing": "The listener resolves {links} from the context, but no form or gap is kept for "
    "that.",
    "misunderstood": "{have} no anaphor: the signal changes for {links}, but the listener does not "
    "understand it.",
    "inconclusive": "The data can't say whether there is an anaphor for {links}.",
    "none": "No anaphor is found for {links}.",
}


class LinkAnswer(NamedTuple):
    link: Link
    kind: str  # one of KINDS
    device: str | None  # "pronoun", "gap", or "mark" where it is neither one form nor a gap
    forms: tuple[str, ...]  # of a pronoun, as they are spelt everywhere
    share: float | None  # of repeats that have an optional pronoun
    sentence: str = ""

    @property
    def is_true(self) -> bool:
        return self.kind in TRUE_KINDS


class Answer(NamedTuple):
    kind: str  # the strongest of its links' kinds
    sentence: str
    links: dict[Link, LinkAnswer]

    @property
    def is_true(self) -> bool:
        return self.kind in TRUE_KINDS


def judge(result: Result, roles: Roles | None = None) -> Answer:
    """The answer for a run's result.json, of any release, or for an analysis.

    `roles` keeps it to a world's own links. A result without links, such as that of a table of
    mentions, brings its own `summary` and `summary_kind`.
    """
    tests = link_tests(result)
    if roles is not None:
        tests = {link: test for link, test in tests.items() if link in roles.links.values()}
    if not tests:
        sentence = result.get("summary", "No role repeats another, so there can be no anaphor.")
        return Answer(result.get("summary_kind", "none"), sentence, {})
    have = "The agents have" if "predictive_ambiguity" in result else "The language has"
    answers = [_judge_link(result, link, test) for link, test in tests.items()]
    links = {one.link: one._replace(sentence=_sentence(have, [one])) for one in answers}
    kind = min((one.kind for one in answers), key=list(KINDS).index)
    return Answer(kind, _sentence(have, [one for one in answers if one.kind == kind]), links)


def _judge_link(result: Result, link: Link, test: LinkTest) -> LinkAnswer:
    wug, swap = result.get("wug", {}).get(link, {}), result.get("swap", {}).get(link, {})
    is_found, wug_verdict = test["verdict"] in ANAPHORIC, wug.get("verdict")
    follows = swap.get("follows")
    is_resolved = (follows or 0) >= MIN_FOLLOWS and (swap["without_repeat"] or 0) < MAX_COPYING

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

    if kind not in _WITH_DEVICE:
        return LinkAnswer(link, kind, None, (), None)
    if test["verdict"] == "elided":
        return LinkAnswer(link, kind, "gap", (), None)
    telling = test.get("forms", [])
    if _is_old(test):
        telling = [form for form in telling if is_telling(form["coverage"], form["elsewhere"])]
    forms = _spellings(form["form"] for form in telling) or _own_marks(wug)
    coverage = sum(form["coverage"] for form in telling)
    share = min(coverage, test["effect"] or 1) if 0 < coverage < MIN_USUAL else None
    return LinkAnswer(link, kind, "pronoun" if forms else "mark", forms, share)


def _is_old(test: LinkTest) -> bool:
    """Earlier releases did not ask the listener, and listed forms that tell nothing."""
    return "understood" not in test


def _was_misunderstood(result: Result, test: LinkTest) -> bool:
    shares = [share for share in result.get("accuracy", {}).values() if share is not None]
    return _is_old(test) and max(shares, default=1) < MIN_UNDERSTOOD


def _own_marks(wug: Result) -> tuple[str, ...]:
    """The wug test's marks, if nearly all repeats and hardly any other signals have them."""
    if not wug.get("forms"):
        return ()
    usual, stray = (wug[rows]["form_share"] or 0 for rows in ("repeats", "others"))
    if usual < MIN_USUAL or stray >= MAX_STRAY:
        return ()
    return _spellings([symbol for symbol in mark if symbol != EDGE_SIGN] for mark in wug["forms"])


def _spellings(forms: Iterable[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(spelt, forms)))


def _sentence(have: str, answers: list[LinkAnswer]) -> str:
    """For links of one kind."""
    kind, named = answers[0].kind, answers[:MAX_NAMED]
    links = [link_in_words(one.link) for one in named]
    devices = [f"{_device(one)} for {link}" for one, link in zip(named, links, strict=True)]
    if len(answers) > MAX_NAMED:
        links.append("other repeats")
        devices.append("more for other repeats")
    template = (_WITH_DEVICE | _WITHOUT_DEVICE)[kind]
    last = "or" if kind in ("none", "inconclusive") else "and"
    return template.format(have=have, links=listed(links, last), devices=", and ".join(devices))


def _device(answer: LinkAnswer) -> str:
    if answer.device == "gap":
        return "a gap"
    if answer.device == "mark":
        return "an anaphor of no fixed form" if answer.is_true else "marking of no fixed form"
    noun = "pro-verb" if "verb" in answer.link.anaphor else "pronoun"
    forms = listed(answer.forms)
    if answer.share is not None:
        forms += f" (used {answer.share:.0%} of the time)"
    return f"{noun}s, {forms}," if len(answer.forms) > 1 else f"a {noun}, {forms},"
