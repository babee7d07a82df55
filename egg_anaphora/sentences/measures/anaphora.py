"""The anaphora test of each link, in the language's own words and symbols."""

from dataclasses import dataclass

import numpy as np
from typing_extensions import Self

from ...display.tables import Table, format_cell, p_value
from ...display.wording import as_sentence
from ...language import Language
from ...registry import Result
from ...roles import PAPER, WUG, Link
from ...runs.measuring import measure
from ...runs.results import MeasureResult
from .marking import with_anaphor
from .repeats.decision import ANAPHORIC, LEVEL, MIN_EFFECT, Finding, LinkTest, anaphora_test
from .repeats.evidence import Evidence, evidence_of, forms_of
from .rows import canonical, count_links, rows_in

MIN_UNDERSTOOD = 0.5
MISUNDERSTOOD = "repeats are said differently, but the listener does not understand them"
PAPER_NAMES = {link: name for name, link in PAPER.links.items()}
UNITS = {
    "shared_form": "of repeats have a shared form",
    "word_missing": "of repeats lack the word",
    "shortening": "symbols fewer per repeat",
}


@dataclass(frozen=True)
class Anaphora(MeasureResult):
    place, explains_nulls = 90, True

    links: dict[Link, LinkTest]
    anaphora: dict[str, LinkTest] | None = None  # the paper's two links again, by their names
    evidence: dict[str, Evidence] | None = None  # by link, or by name for those two

    @classmethod
    def read(cls, result: Result) -> Self | None:
        """The first release has only the paper's links, under their names."""
        if "anaphora" in result and "links" not in result:
            links = {PAPER.links[name]: test for name, test in result["anaphora"].items()}
            result = result | {"links": links}
        return super().read(result)

    def evidence_for(self, link: Link) -> Evidence:
        assert self.evidence, "only an analysis has evidence"
        return self.evidence[PAPER_NAMES.get(link, link)]

    def reasons(self) -> dict[str, str]:
        tests = {f"anaphora.{name}": test for name, test in (self.anaphora or {}).items()}
        tests |= {f"links.{link}": test for link, test in self.links.items()}
        return {path: test["reason"] for path, test in tests.items() if test["p_value"] is None}

    def tables(self) -> list[Table]:
        rows = []
        for link, test in self.links.items():
            why = as_sentence(test["reason"])
            if test["statistic"]:
                why += f" Effect: {format_cell(test['effect'], '.2f')} {UNITS[test['statistic']]}."
            p = p_value(test["p_value"])
            rows.append({"Link": link, "Verdict": test["verdict"], "Why": why, "p": p})
        caption = (
            "On all rows. A link is two roles that can hold the same word. The test compares its "
            "repeats with false pairings, in which each word is paired with another, and p is how "
            f"often those stand out as much. A form (overt) or a gap (elided) needs p ≤ {LEVEL}, "
            f"an effect of {MIN_EFFECT} or more, and a word that is not said again."
        )
        return [Table("Anaphora test", rows, caption)]


def link_tests(result: Result) -> dict[Link, LinkTest]:
    found = Anaphora.read(result)
    return found.links if found else {}


@measure("anaphora", logged=False)
def anaphora(language: Language, seed: int = 0, with_evidence: bool = False) -> Anaphora:
    language = canonical(language)
    rng = np.random.default_rng(seed)
    findings = anaphora_test(language.meanings, language.signals, rng, language.roles)
    links = {link: _with_listener(language, link, finding) for link, finding in findings.items()}
    named = {name: links[link] for link, name in PAPER_NAMES.items() if link in links}
    if not with_evidence:
        return Anaphora(links, named)
    evidence = {
        PAPER_NAMES.get(link, link): evidence_of(language, link, finding)
        for link, finding in findings.items()
    }
    return Anaphora(links, named, evidence)


def _with_listener(language: Language, link: Link, finding: Finding) -> LinkTest:
    """The test with its forms. Nothing that a listener misunderstands is an anaphor."""
    test = finding.test
    if test["verdict"] in ANAPHORIC and language.guesses is not None:
        understood = _understood(language, language.guesses, link)
        test = {**test, "understood": understood}
        if understood < MIN_UNDERSTOOD:
            test = {**test, "verdict": "none", "reason": MISUNDERSTOOD}
    return {**test, "forms": forms_of(language, finding) if test["verdict"] == "overt" else []}


def _understood(language: Language, guesses: np.ndarray, link: Link) -> float:
    """The share of the anaphor's uses in which the listener gets both roles and most of the
    sentence right, less the share of other sentences in which it copies one role into the other.

    An untrained listener may copy by chance, but gets nothing else right. Wug words are left to
    the wug test, unless there are no other repeats.
    """
    repeats, n_links = language.roles.holds(link, language.meanings), count_links(language)
    usual = repeats & ~rows_in(language, WUG)
    rows = np.flatnonzero(usual if usual.any() else repeats)
    uses = with_anaphor(language.signals, rows, np.flatnonzero(n_links == n_links.min()))
    right = guesses == language.meanings
    in_link = right[:, language.roles.columns(link)]
    heard = in_link.all(axis=1) & (right[:, language.roles.n_known :].mean(axis=1) > 0.5)
    copies = language.roles.holds(link, guesses) & in_link.any(axis=1)
    return round(float(heard[uses].mean() - copies[~repeats].mean()), 4)
