"""These come from each condition's lowest seed. Sentences are glossed only where each word is one
unbroken stretch of the signal. A meaning is redundant if it repeats a word: fully if every role
that can repeat does, and partially if only some do.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import jinja2

from ...display.charts import leading
from ...display.report.conditions import RunSet
from ...display.report.finished_runs import FinishedRun
from ...display.report.parts import Block, OpeningExample, Part
from ...display.tables import Cell, Table
from ...language import Language
from ..example_rows import alike_rows, bracket_context, bracket_span, example_pair
from ..grammar.induction import induce_grammar
from ..grammar.model import Example, Grammar
from ..grammar.rendering import FORMATS, legend, render_example, summary
from ..measures.link_names import link_in_words
from ..measures.verdict import LinkAnswer, SentenceAnswer
from ..redundancy import display_name
from . import link_answers

PLACE, HEADING = 30, "Examples"
N_SETS = 2  # of sentences that are alike


def build(run_set: RunSet) -> Iterator[Part]:
    rows, sketches = [], {}
    for c in leading(run_set.play) + leading(run_set.learn):
        for run, language in islice(((r, r.table) for r in c.runs if r.table), 1):
            rows += [{"Condition": c.label, "Seed": run.seed, **row} for row in _examples(language)]
            grammar = induce_grammar(language)
            sketches[f"{c.label}, seed {run.seed.text}. {_sketch(run, grammar)}"] = grammar.examples
    if sketches:
        yield _glosses(sketches)
    caption = "Sentences that are alike. The last column has the listener's guess if it was wrong."
    yield Table("Example sentences", rows, caption, name="examples")


def _glosses(sketches: Mapping[str, Sequence[Example]]) -> Block:
    """Each language's examples stand under what is said about it."""
    caption, files = legend(chain.from_iterable(sketches.values())), {}
    for ending, to in dict(tex="latex", md="markdown").items():
        blocks, paragraph = [], FORMATS[to].paragraph
        for text, examples in sketches.items():
            blocks += [paragraph(text), *(render_example(example, to) for example in examples)]
        files[ending] = "\n\n".join([*blocks, paragraph(caption)]) + "\n"
    template = Path(__file__).with_name("glosses.html.jinja").read_text(encoding="utf-8")
    html = jinja2.Template(template, autoescape=True, trim_blocks=True).render(sketches=sketches)
    return Block("glosses", "Glossed sentences", caption, html, files)


def minimal_pairs(run: FinishedRun) -> Table:
    """Each repeat that the run's answer is about, under the sentence most like it with none."""
    assert isinstance(run.answer, SentenceAnswer)
    rows = []
    for answer in run.answer.to_show if run.table else ():
        cases = {"no repeat": None, link_in_words(answer.link): answer}
        for case, row in zip(cases, example_pair(run.table, answer), strict=False):
            rows.append({"With": case, **_sentence(run.table, row, cases[case])})
    caption = "The signal is what the sender says, a symbol at a time."
    if any(one.marks for one in run.answer.to_show):
        caption += " Square brackets mark a pronoun."
    if run.roles.n_known:
        caption += " The listener already knew what is in round brackets."
    return OpeningExample("For example", rows, caption)


def _sentence(language: Language, row: int, answer: LinkAnswer | None = None) -> dict[str, Cell]:
    words, n_known = list(language.sentence(row).values()), language.roles.n_known
    guess = [] if language.guesses is None else [language.words[w] for w in language.guesses[row]]
    signal = language.spell(language.signals[row])
    return {
        "Sentence": bracket_context(words, n_known),
        "Signal": bracket_span(signal, answer.span_in(signal) if answer else None),
        "Understood": "yes" if guess == words else " ".join(guess[n_known:]) or None,
    }


def _examples(language: Language) -> Iterator[dict[str, Cell]]:
    for group, row in alike_rows(language, N_SETS):
        split = None if language.splits is None else str(language.splits[row])
        yield {"Meanings": display_name(group), "Split": split, **_sentence(language, row)}


def _sketch(run: FinishedRun, grammar: Grammar) -> str:
    failing = [link for link, one in link_answers(run).items() if one.fails_wug and grammar.lexicon]
    return " ".join([summary(grammar), *(f"The link {x} fails the wug test." for x in failing)])
