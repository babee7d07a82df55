from types import SimpleNamespace

import numpy as np
import pytest
from samples import all_meanings, handcrafted

from benchmarks.synthetic import WITH_ANAPHORA, WITHOUT_ANAPHORA, generate
from egg_anaphora.measures.anaphora import anaphora_test
from egg_anaphora.measures.evidence import candidate_anaphors, minimal_pairs
from egg_anaphora.measures.mentions import Mentions
from egg_anaphora.world.handcrafted import close_gaps, draw_lexicon, speak
from egg_anaphora.world.roles import PAPER

FOUND = {"overt", "elided"}
MEANINGS = all_meanings(7)
SUBJECT_REPEATS = MEANINGS[:, 0] == MEANINGS[:, 3]


def run(meanings, signals):
    tests = anaphora_test(meanings, signals, np.random.default_rng(0))
    return {role: SimpleNamespace(**tests[link]) for role, link in PAPER.links.items()}


def candidates(meanings, signals, role):
    return candidate_anaphors(Mentions.of(meanings, PAPER, PAPER.links[role]), signals)


def verdicts(meanings, signals):
    return {role: test.verdict for role, test in run(meanings, signals).items()}


@pytest.mark.parametrize(
    ("name", "verdict", "effect", "anaphors"),
    [
        ("no_elision", "none", 0, ([], [])),
        ("pronoun", "overt", 1, ([[26]], [[27]])),
        ("pro_drop", "elided", 2, ([], [])),
    ],
)
@pytest.mark.parametrize("n_words", [6, 9])
def test_the_handcrafted_languages(name, verdict, effect, anaphors, n_words):
    language = handcrafted(name, n_words)
    tests = run(language.meanings, language.signals)
    for (role, test), forms in zip(tests.items(), anaphors, strict=True):
        assert (test.verdict, test.effect) == (verdict, pytest.approx(effect, abs=0.01))
        found = candidates(language.meanings, language.signals, role)
        assert [one.form for one in found] == forms
        assert all(one[1:] == (1, 0, 1, 1, n_words) for one in found)


def test_the_p_value_is_exact_in_a_small_world():
    language = handcrafted("pronoun", 6)
    assert run(language.meanings, language.signals)["verb"].p_value == 4 / 720


def test_a_small_calibration():
    languages = [generate(family, seed) for family in WITHOUT_ANAPHORA for seed in range(200, 204)]
    alarms = [bool(FOUND & set(verdicts(*language[:2]).values())) for language in languages]
    assert np.mean(alarms) <= 0.05
    languages = [generate(family, seed) for family in WITH_ANAPHORA for seed in range(200, 203)]
    found = [
        all(
            (v in FOUND) == (known.truth[PAPER.links[role]] in FOUND)
            for role, v in verdicts(*known[:2]).items()
        )
        for known in languages
    ]
    assert np.mean(found) >= 0.95


def test_a_marker_beside_the_full_word_is_not_an_anaphor():
    signals = np.column_stack([MEANINGS, 20 * SUBJECT_REPEATS])
    test = run(MEANINGS, signals)["subject"]
    assert test.shared_form["p_value"] < 0.05 and test.word_missing == 0
    assert test.verdict == "none" and "said twice" in test.reason


def test_a_significant_but_rare_anaphor_is_no_verdict():
    signals = MEANINGS.copy()
    signals[SUBJECT_REPEATS & (MEANINGS[:, 1] == 8), 3] = 20  # one repeat in seven
    test = run(MEANINGS, signals)["subject"]
    assert test.p_value < 0.05 and test.effect == pytest.approx(1 / 7, abs=0.01)
    assert test.verdict == "none"


def test_a_form_for_each_repeated_word_is_not_shared():
    signals = MEANINGS.copy()
    signals[SUBJECT_REPEATS, 3] += 20
    assert verdicts(MEANINGS, signals) == {"subject": "none", "verb": "none"}


def test_what_a_gap_brings_together_is_not_an_anaphor():
    signals = np.insert(MEANINGS, 4, 20, axis=1)  # and subj2 20 verb2
    signals[SUBJECT_REPEATS, 3] = 0
    signals = close_gaps(signals)
    test = run(MEANINGS, signals)["subject"]
    assert test.shared_form["p_value"] < 0.05 and test.verdict == "elided"
    assert candidates(MEANINGS, signals, "subject") == []


def test_an_anaphor_is_named_whole_and_without_its_neighbours():
    signals = np.insert(MEANINGS, 4, 0, axis=1)
    signals[SUBJECT_REPEATS, 3:5] = 15, 9  # the conjunction's symbol, and a verb's
    signals = close_gaps(signals)
    assert [one.form for one in candidates(MEANINGS, signals, "subject")] == [[15, 9]]


def test_one_roles_anaphor_does_not_leak_when_repeats_go_together():
    both = (MEANINGS[:, 1] == MEANINGS[:, 4]) == SUBJECT_REPEATS
    meanings = MEANINGS[both | (np.random.default_rng(0).random(len(both)) < 0.3)]
    signals = meanings.copy()
    signals[meanings[:, 1] == meanings[:, 4], 4] = 0
    assert verdicts(meanings, signals) == {"subject": "none", "verb": "elided"}


def test_rare_repeats_do_not_stand_out_by_being_noisy():
    meanings = all_meanings(8)
    alarms = 0
    for rng in np.random.default_rng(0).spawn(30):
        kept = meanings[(meanings[:, 0] != meanings[:, 3]) | (rng.random(len(meanings)) < 0.08)]
        holistic = close_gaps(rng.integers(3, size=(len(kept), 16)))
        alarms += verdicts(kept, holistic)["subject"] in FOUND
    assert alarms <= 2


def test_hundreds_of_words_with_most_pairs_unseen():
    rng = np.random.default_rng(0)
    meanings = rng.integers(200, size=(3000, 5)) * [1, 1, 0, 1, 1]
    meanings[:600, 3] = meanings[:600, 0]
    meanings[500:1100, 4] = meanings[500:1100, 1]
    signals = speak("pro_drop", meanings, draw_lexicon(200, rng))
    assert verdicts(meanings, signals) == {"subject": "elided", "verb": "elided"}


@pytest.mark.parametrize(
    ("meanings", "reason"),
    [
        (all_meanings(4), "needs 5 words"),
        (MEANINGS[~SUBJECT_REPEATS], "no sentence repeats"),
        (MEANINGS[~SUBJECT_REPEATS | (MEANINGS[:, [1, 4]].sum(axis=1) == 17)], "and has 14"),
        (MEANINGS[(MEANINGS[:, 1] == MEANINGS[:, 4]) == SUBJECT_REPEATS], "told apart"),
    ],
)
def test_thin_data_is_inconclusive(meanings, reason):
    signals = speak("pronoun", meanings, draw_lexicon(16, np.random.default_rng(0)))
    test = run(meanings, signals)["subject"]
    assert (test.verdict, test.p_value, test.effect) == ("inconclusive", None, None)
    assert reason in test.reason


@pytest.mark.parametrize(("name", "verdict"), [("pronoun", "overt"), ("pro_drop", "elided")])
def test_minimal_pairs_differ_in_one_word_and_mark_its_place(name, verdict):
    language = handcrafted(name)
    pairs = minimal_pairs(
        language.meanings, language.signals, PAPER, "verb2=verb1", verdict, [[27]]
    )
    assert len({language.meanings[pair.repeat, 1] for pair in pairs}) == 3
    for repeat, other, span in pairs:
        assert (language.meanings[repeat] != language.meanings[other]).sum() == 1
        assert span == ((8, 9) if verdict == "overt" else (8, 8))
