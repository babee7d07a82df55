"""The anaphora test of each link, in the language's own words and symbols."""

from collections.abc import Iterator

import numpy as np

from ...display.tables import Table, format_cell, p_value
from ...language import Language
from ...registry import Result, measure
from ...roles import PAPER, WUG, Link
from .marking import with_anaphor
from .repeats.decision import ANAPHORIC, LEVEL, MIN_EFFECT, Finding, LinkTest, anaphora_test
from .repeats.evidence import evidence_of, forms_of
from .rows import canonical, count_links, rows_in
from .wording import as_sentence

MIN_UNDERSTOOD = 0.5
MISUNDERSTOOD = "repeats are said differently, but the listener does not understand them"
PAPER_NAMES = {link: name for name, link in PAPER.links.items()}
UNITS = {
    "shared_form": "of repeats have a shared form",
    "word_missing": "of repeats lack the word",
    "shortening": "symbols fewer per repeat",
}


def link_tests(result: Result) -> dict[Link, LinkTest]:
    """Each link's test. The first release has only the paper's links, under their names."""
    if "links" in result:
        return {Link(link): test for link, test in result["links"].items()}
    return {PAPER.links[name]: test for name, test in result.get("anaphora", {}).items()}


def _tables(result: Result) -> Iterator[Table]:
    rows = []
    for link, test in link_tests(result).items():
        finding = as_sentence(test["reason"])
        if test["statistic"]:
            finding += f" Effect: {format_cell(test['effect'], '.2f')} {UNITS[test['statistic']]}."
        p = p_value(test["p_value"])
        rows.append({"Link": link, "Verdict": test["verdict"], "Why": finding, "p": p})
    caption = (
        "A link is two roles that can hold the same word. The test compares its repeats with false "
        "pairings, in which each word is paired with another, and p is how often those stand out "
        f"as much. A form (overt) or a gap (elided) needs p ≤ {LEVEL}, an effect of {MIN_EFFECT} "
        "or more, and a word that is not said again."
    )
    yield Table("Anaphora test", rows, caption)


@measure("anaphora", show=_tables, place=90, logged=False, merged=True)
def anaphora(language: Language, seed: int = 0, with_evidence: bool = False) -> Result:
    """`links` has every link's test, and `anaphora` those of the paper's links, by their names."""
    language = canonical(language)
    rng = np.random.default_rng(seed)
    findings = anaphora_test(language.meanings, language.signals, rng, language.roles)
    links = {link: _concluded(language, link, finding) for link, finding in findings.items()}
    named = {name: links[link] for link, name in PAPER_NAMES.items() if link in links}
    result: Result = {"anaphora": named, "links": links}
    if with_evidence:
        result["evidence"] = {
            PAPER_NAMES.get(link, link): evidence_of(language, link, finding)
            for link, finding in findings.items()
        }
    return result


def _concluded(language: Language, link: Link, finding: Finding) -> LinkTest:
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
