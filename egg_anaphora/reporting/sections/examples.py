"""These come from each condition's lowest seed. The glosses follow a grammar sketch, which is
induced from the signals. A meaning is redundant if it repeats a word.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...analysis.grammar import Grammar, induce_grammar
from ...analysis.grammar.rendering import KINDS, LEGEND
from ...analysis.verdict import link_in_words, spelt
from ...tables import Cell, Table
from ...world.language import Language
from ..charts import leading
from ..conditions import Study
from ..groups import degrees, disjoint_groups, display_name
from ..parts import Glosses, OpeningExample, Part
from ..runs import FinishedRun

PLACE, HEADING = 30, "Examples"
N_OPENINGS = 2
N_TRIED = 100  # repeats, for one whose partner lacks the form
_BRACKETS = " The listener already knew what is in brackets."


def build(study: Study) -> Iterator[Part]:
    rows, sketches, brackets = [], {}, ""
    for c in leading(study.play) + leading(study.learn):
        for run, language in islice(((r, r.language) for r in c.runs if r.language), 1):
            rows += [{"Condition": c.label, "Seed": run.seed, **row} for row in _examples(language)]
            grammar = induce_grammar(language)
            sketches[f"{c.label}, seed {run.seed.text}: {_sketch(run, grammar)}"] = grammar.examples
            brackets = _BRACKETS if language.roles.n_known else brackets
    kinds = {piece.kind for some in sketches.values() for one in some for piece in one.pieces}
    legend = [text for kind, text in LEGEND.items() if kind in kinds]
    if kinds:
        legend.append("These are the sentences that the sketch explains best.")
    if sketches:
        yield Glosses("glosses", "Glossed sentences", " ".join(legend), sketches)
    caption = (
        "Sentences that begin alike. The last column has the listener's guess if it was wrong."
    )
    yield Table("Example sentences", rows, caption + brackets, name="examples")


def minimal_pair(run: FinishedRun) -> Table | None:
    """A held-out repeat that shows the run's answer, under the sentence most like it with none."""
    answer = next((one for one in run.answer.links.values() if one.kind == run.answer.kind), None)
    if answer is None or (language := run.language) is None:
        return None
    meanings, roles, order = language.meanings, language.roles, _held_out_first(language)
    name = next(name for name, link in roles.links.items() if link == answer.link)
    groups = {group: order[rows[order]] for group, rows in roles.groups(meanings).items()}

    def has_form(row: int) -> bool:
        return any(f" {form} " in f" {_signal(language, row)} " for form in answer.forms)

    def partner(row: int) -> int:
        is_same = meanings[plain] == meanings[row]
        is_told = np.arange(len(roles.names)) >= roles.n_known  # which counts for more
        return plain[(is_same @ np.where(is_told, len(is_told), 1)).argmax()]

    plain, repeats = groups["non_redundant"], groups[f"redundant_{name}"]
    shown = [*islice((row for row in repeats if has_form(row) or not answer.forms), N_TRIED)]
    if not (shown and len(plain)):
        return None
    repeat = next((row for row in shown if not has_form(partner(row))), shown[0])
    cases = {"no repeat": partner(repeat), link_in_words(answer.link): repeat}
    rows = [{"With": case, **_sentence(language, row)} for case, row in cases.items()]
    caption = "The signal is what the sender says, a symbol at a time."
    return OpeningExample("For example", rows, caption + _BRACKETS if roles.n_known else caption)


def _held_out_first(language: Language) -> np.ndarray:
    is_other = np.broadcast_to(language.splits != "test", len(language.meanings))
    return np.argsort(is_other, kind="stable")


def _signal(language: Language, row: int) -> str:
    symbols = language.spell(language.signals[row])
    return spelt(symbols) if symbols else "(silence)"


def _sentence(language: Language, row: int) -> dict[str, Cell]:
    def say(words: np.ndarray) -> str:
        return " ".join(language.words[word] for word in words)

    n_known = language.roles.n_known
    known, said = say(language.meanings[row, :n_known]), say(language.meanings[row, n_known:])
    heard = None if language.guesses is None else say(language.guesses[row, n_known:])
    return {
        "Sentence": f"({known}) {said}" if known else said,
        "Signal": _signal(language, row),
        "Understood": "yes" if heard == said else heard,
    }


def _examples(language: Language) -> Iterator[dict[str, Cell]]:
    roles, meanings, order = language.roles, language.meanings, _held_out_first(language)
    masks = roles.groups(meanings)
    antecedents = [roles.columns(link)[1] for link in roles.links.values()]
    openings = meanings[:, antecedents or slice(roles.n_known, None)]
    most_redundant = masks[["all", *degrees(roles)][-1]]
    for anchor in order[most_redundant[order]][:N_OPENINGS]:
        alike = (openings == openings[anchor]).all(axis=1)
        for group in disjoint_groups(roles):
            for row in order[(alike & masks[group])[order]][:1]:
                split = None if language.splits is None else str(language.splits[row])
                yield {"Meanings": display_name(group), "Split": split, **_sentence(language, row)}


def _sketch(run: FinishedRun, grammar: Grammar) -> str:
    text = f"{grammar.kind}. {KINDS[grammar.kind]}"
    if grammar.examples:
        text += (
            f" The sketch predicts {grammar.coverage:.0%} of held-out signals exactly, and glosses "
            f"{grammar.glossed:.0%} of their symbols ({grammar.glossed_by_chance:.0%} by chance)."
        )
    for link in filter(run.fails_wug, run.roles.links.values()):
        text += f" The link {link} fails the wug test."
    return text
