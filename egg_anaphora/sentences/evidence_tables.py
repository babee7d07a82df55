"""What `analyse` prints about a language of sentences: the answer, and each link's evidence."""

from collections.abc import Iterator

from rich.console import RenderableType

from ..display.printing import bold, print_analysis
from ..display.tables import Table, printable
from ..display.wording import spelt
from ..registry import Result
from ..roles import Link
from .example_rows import bracket_context, bracket_span
from .measures.anaphora import PAPER_NAMES, Anaphora
from .measures.link_names import link_in_words
from .measures.repeats.decision import LEVEL, LinkTest
from .measures.repeats.evidence import Evidence, MinimalPair
from .measures.verdict import LinkAnswer, judge

_MAX_WORDS = 15  # shown one by one


def print_language(source: str, result: Result) -> None:
    answer, found = judge(result), Anaphora.read(result)
    assert found
    examples, parts = [], list[RenderableType]()
    for link, one in answer.links.items():
        evidence = found.evidence_for(link)
        if one in answer.to_show:
            examples.append(_pairs_table("For example", evidence["minimal_pairs"][:1], one))
        parts += _link_parts(link, one, found.links[link], evidence)
    print_analysis(source, result, [bold(answer.sentence), *examples], parts)


def _link_parts(
    link: Link, answer: LinkAnswer, test: LinkTest, evidence: Evidence
) -> Iterator[RenderableType]:
    name = PAPER_NAMES[link].title() if link in PAPER_NAMES else link
    yield bold(f"{name}: {test['verdict']}")
    yield printable(f"{answer.sentence} {answer.reason}")
    if test["p_value"] is None or (test["p_value"] > LEVEL and not answer.marking):
        return
    yield _forms_table(test, evidence)
    yield _pairs_table("Minimal pairs", evidence["minimal_pairs"], answer, _changes(link, evidence))
    yield _words_table(evidence)


def _forms_table(test: LinkTest, evidence: Evidence) -> Table:
    rows = []
    for one in evidence["anaphors"]:
        words = f"{one['n_referents']} of {test['n_referents']}"
        if one["n_referents"] < test["n_referents"]:
            words += f": {', '.join(one['words'])}"
        shares = {"In repeats": one["coverage"], "In other signals": one["elsewhere"]}
        rows.append({"Form": spelt(one["form"]), **shares, "Words that take it": words})
    title = "Forms" if test["verdict"] == "overt" else "Unconfirmed forms"
    return Table(title, rows, formats=".0%")


def _pairs_table(title: str, pairs: list[MinimalPair], answer: LinkAnswer, note: str = "") -> Table:
    """Only what the answer calls a form or a gap is put in brackets."""
    rows, caption = [], note
    for pair in pairs:
        if span := answer.span_in(pair["repeat"]["signal"], pair["span"]):
            caption = note or "Brackets mark what stands for the repeated word."
        for one, marked in ((pair["other"], None), (pair["repeat"], span)):
            sentence = bracket_context(one["meaning"], one["n_known"])
            rows.append({"Sentence": sentence, "Signal": bracket_span(one["signal"], marked)})
    return Table(title, rows, caption)


def _changes(link: Link, evidence: Evidence) -> str:
    text = f"A minimal pair is two sentences that differ only in having {link_in_words(link)}."
    shares = {
        "lacks a stretch of symbols": evidence["deletions"] or 0,
        "has a form in the place of a stretch of symbols": evidence["substitutions"] or 0,
    }
    for change, share in shares.items():
        if share >= 0.01:
            text += f" In {share:.0%} of {evidence['n_pairs']:,} pairs the repeat just {change}."
    return text


def _words_table(evidence: Evidence) -> Table:
    rows = [
        {
            "Word": word,
            "Repeats": row["n_repeats"],
            "With a form": row["shared_form"] if evidence["anaphors"] else None,
            "Without the word": row["word_missing"],
            "Symbols saved": row["shortening"],
        }
        for word, row in list(evidence["by_word"].items())[:_MAX_WORDS]
    ]
    formats = {"With a form": ".0%", "Without the word": ".0%", "Symbols saved": ".2f"}
    caption = "The commonest words; --json has all." if len(evidence["by_word"]) > len(rows) else ""
    return Table("Word by word", rows, caption, formats)
