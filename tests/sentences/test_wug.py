import numpy as np
import pytest

from egg_anaphora import Language
from egg_anaphora.sentences.measures.wug import wug_test
from egg_anaphora.sentences.worlds import handcrafted
from egg_anaphora.sentences.worlds.paper import Paper

WORLD = Paper(n_subjects=8, n_verbs=6, n_meanings=2304, wug_words=2).dataset()
IS_WUG = WORLD.splits == "wug"
LEXICON = handcrafted.draw_lexicon(16, np.random.default_rng(0))


def signals(usual, for_wugs=None):
    said = [handcrafted.speak(name, WORLD.meanings, LEXICON) for name in (for_wugs or usual, usual)]
    return np.where(IS_WUG[:, None], *said)


def subject(said, right=None):
    guesses = None if right is None else WORLD.meanings * right[:, None]
    language = Language(WORLD.meanings, said, WORLD.words, guesses, WORLD.splits)
    return wug_test(language).to_json()["wug"]["subj2=subj1"]


@pytest.mark.parametrize(
    ("usual", "for_wugs", "verdict", "saving"),
    [
        ("pronoun", None, "passes", 1),
        ("pro_drop", None, "passes", 2),
        ("pronoun", "no_elision", "fails", 0),
        ("pro_drop", "no_elision", "fails", 0),
        ("pronoun", "pro_drop", "fails", 2),
        ("no_elision", None, "unmarked", 0),
    ],
)
def test_only_a_form_that_serves_wug_words_too_passes(usual, for_wugs, verdict, saving):
    test = subject(signals(usual, for_wugs))
    assert (test["verdict"], test["saving"], test["new"]["length"]) == (verdict, saving, 10)


def test_the_form_and_its_shares():
    test = subject(signals("pronoun"))
    assert test["forms"] == [["26"]]
    assert [test[rows]["form_share"] for rows in ("wug", "repeats", "new", "others")] == [
        1,
        1,
        0,
        0,
    ]


def test_a_form_may_be_a_common_symbol_in_first_place():
    said = signals("no_elision")
    said[WORLD.roles.holds(WORLD.roles.links["subject"], WORLD.meanings), 0] = said[:, 1] = 25
    assert subject(said)["forms"] == [["#", "25"]]


def test_wug_words_must_be_understood():
    assert subject(signals("pronoun"), right=~IS_WUG)["verdict"] == "fails"
    assert subject(signals("pronoun"), right=IS_WUG)["verdict"] == "inconclusive"
