"""An example is typical and understood, and every anaphor is named as it is used."""

from dataclasses import replace

import numpy as np
import pytest
from samples import handcrafted

import egg_anaphora as ea
from egg_anaphora.roles import PAPER, Link
from egg_anaphora.runs.measuring import measure_run
from egg_anaphora.sentences.evidence_tables import print_language
from egg_anaphora.sentences.example_rows import alike_rows, example_lines, example_pair
from egg_anaphora.sentences.grammar.induction import induce_grammar
from egg_anaphora.sentences.measures.anaphora import anaphora
from egg_anaphora.sentences.measures.verdict import LinkAnswer, Mark, judge

LINK = Link("subj2=subj1")
NO_ANAPHOR = LinkAnswer(LINK, "none", "none", None, "")
PLAIN = handcrafted("no_elision", n=6)


def misread(language, rows):
    guesses = language.meanings.copy()
    guesses[rows, 1] = guesses[rows, 0]
    return replace(language, guesses=guesses)


def shown_rows(language):
    return [*example_pair(language, NO_ANAPHOR), *(row for _, row in alike_rows(language, 2))]


def test_no_example_is_misunderstood_if_another_is_understood():
    first = shown_rows(PLAIN)
    language = misread(PLAIN, first)
    assert len(shown_rows(language)) == len(first) and not set(shown_rows(language)) & set(first)
    assert not set(example_lines(language)) & set(example_lines(PLAIN))
    assert shown_rows(misread(PLAIN, slice(None))) == first


def test_no_example_has_a_rare_length():
    first, signals = shown_rows(PLAIN), PLAIN.signals.copy()
    signals[first, -2:] = 0  # as if a word were dropped
    again = shown_rows(replace(PLAIN, signals=signals))
    assert len(again) == len(first) and not set(again) & set(first)


def test_minimal_pairs_and_glosses_are_understood_too():
    glossed = [one.sentence for one in induce_grammar(PLAIN).examples]
    pairs = anaphora(PLAIN, with_evidence=True).evidence_for(LINK)["minimal_pairs"]
    first = {*glossed, *(" ".join(pair["other"]["meaning"]) for pair in pairs)}
    texts = [" ".join(PLAIN.sentence(row).values()) for row in range(len(PLAIN.meanings))]
    language = misread(PLAIN, np.isin(texts, list(first)))
    pairs = anaphora(language, with_evidence=True).evidence_for(LINK)["minimal_pairs"]
    again = [one.sentence for one in induce_grammar(language).examples]
    again += [" ".join(pair["other"]["meaning"]) for pair in pairs]
    assert len(again) == 6 and not first & set(again)


@pytest.mark.parametrize(("name", "marking"), [("pronoun", "pronoun"), ("pro_drop", "gap")])
def test_an_optional_anaphor_is_in_its_example(name, marking):
    marked = handcrafted(name, n=6)
    is_marked = np.random.default_rng(0).random(len(PLAIN.signals)) < 0.35
    language = replace(PLAIN, signals=np.where(is_marked[:, None], marked.signals, PLAIN.signals))
    other, repeat = example_pair(language, replace(NO_ANAPHOR, marking=marking))
    assert is_marked[repeat]
    assert PAPER.holds(LINK, language.meanings[[other, repeat]]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("mark", "text", "span"),
    [
        (Mark(["3"]), "3", None),
        (Mark(["3"], is_first=True), "3 at the start of a signal", [0, 1]),
        (Mark(["3"], is_last=True), "3 at the end of a signal", [2, 3]),
        (Mark(["3"], True, True), "3 at the start and end of a signal", None),
        (Mark(["5"], is_first=True), "5 at the start of a signal", None),
        (Mark(["5", "3"]), "5 3", [1, 3]),
    ],
)
def test_a_pronoun_is_named_and_marked_by_its_place(mark, text, span):
    answer = replace(NO_ANAPHOR, marks=(mark,))
    assert (answer.forms, answer.span_in(["3", "5", "3"])) == ((text,), span)


def test_a_symbol_that_is_a_pronoun_only_at_the_start_is_said_to_be():
    rng = np.random.default_rng(0)
    meanings = rng.integers([0, 12, 0, 12], [12, 16, 12, 16], size=(2000, 4))
    meanings[::3, 2] = meanings[::3, 0]
    repeats = meanings[:, 0] == meanings[:, 2]
    signals = np.c_[np.where(repeats, 13, meanings[:, 2] + 1), meanings[:, 3] + 1]  # 13 is a verb
    splits = np.where(repeats & (meanings[:, 0] > 9), "wug", rng.choice(["train", "test"], 2000))
    roles = ea.Roles(dict(subj1="n", verb1="v", subj2="n", verb2="v"), {LINK: LINK}, 2)
    language = ea.Language(meanings, signals, [*map(str, range(16))], None, splits, roles=roles)
    assert measure_run(language=language)["summary"] == (
        "The language has a pronoun, 13 at the start of a signal, for a repeated subject."
    )


def test_a_summary_names_every_anaphor_and_shows_each(capsys):
    result = ea.analyse_language(handcrafted("pronoun", n=6))
    print_language("x.csv", result)
    opening = capsys.readouterr().out.partition("x.csv")[0]
    assert "[26]" in opening and "[27]" in opening

    test, links = result["links"][LINK], {}
    for n in range(2, 7):
        links[f"subj{n}=subj1"] = test | {"forms": [test["forms"][0] | {"form": [f"p{n}"]}]}
    sentence = judge({"links": links}).sentence
    assert all(f"a pronoun, p{n}, for" in sentence for n in range(2, 7))
