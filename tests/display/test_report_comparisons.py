"""Which conditions are compared, and how a difference is worded."""

import re

import numpy as np
import pytest
from fake_runs import Shown, conditions, learn_run, measures, play_run
from hypothesis import given
from hypothesis import strategies as st

from egg_anaphora.display.report.comparisons import Comparison, between, pressure_pairs
from egg_anaphora.display.statistics import LENGTH, PLAIN, SHARE, one_sample
from egg_anaphora.display.tables import format_cell
from egg_anaphora.sentences.measures.equations import NGRAMS
from egg_anaphora.sentences.sections.ambiguity_section import when_learned


def length_test(root):
    return between(*conditions(root), "", "signal_length/all", LENGTH)


@pytest.mark.parametrize(
    ("free", "pressed", "said"),
    [
        ([8, 9, 10], [4, 5, 6], "Signal length is higher in"),
        ([4, 5, 6], [8, 9, 10], "Signal length is lower in"),
        ([8, 8], [5, 5], "Signal length is higher in"),
        ([8, 9, 10], [7, 8, 9.6], "The seeds show no reliable difference in signal length"),
        ([8, 9], [9, 8], "The seeds show no reliable difference in signal length"),
        ([8, 8], [8, 8], "The seeds show no reliable difference in signal length"),
        ([9], [2], "There are too few seeds to compare signal length, which is 9.00 in"),
    ],
)
def test_only_a_reliable_difference_is_worded_as_one(tmp_path, free, pressed, said):
    for cost, lengths in [(0.0, free), (0.15, pressed)]:
        for seed, length in enumerate(lengths):
            play_run(tmp_path, seed, measures(length=length), length_cost=cost)
    assert length_test(tmp_path).sentence("signal length").startswith(said)


def test_a_reliable_difference_never_reads_as_zero(tmp_path):
    for cost, lengths in [(0.0, [9.0010, 9.0011, 9.0012]), (0.15, [9.0001, 9.0002, 9.0003])]:
        for seed, length in enumerate(lengths):
            play_run(tmp_path, seed, measures(length=length), length_cost=cost)
    shown = Shown(tmp_path, "length")
    assert shown.rows("tests_length", "Difference", "p")[0] == [
        "0.0009 [0.0007, 0.0011]",
        "< 0.001",
    ]
    said = length_test(tmp_path).sentence("signal length")
    assert "is higher in “α=0 (Control)” (9.0011) than" in said and "(9.0002)." in said


@given(st.integers(0, 1000), st.integers(0, 18), st.sampled_from([SHARE, LENGTH, PLAIN]))
def test_no_difference_with_a_small_p_reads_as_zero(seed, decimals, unit):
    values = np.random.default_rng(seed).normal(2, 1, size=5) / 10**decimals
    row = Comparison("who", "what", unit, one_sample(values)).row()
    numbers = re.findall(r"[\d.]+", format_cell(row["Difference"]))
    assert row["p"] is None or row["p"].value >= 0.05 or 0 not in map(float, numbers)


def test_uniqueness_under_pressure_is_compared_with_the_matching_control(tmp_path):
    for seed in range(3):
        for size, cost, bigram in [(8, 0.0, 0.0), (9, 0.0, 0.1), (9, 0.3, 0.4), (10, 0.3, 0.9)]:
            result = measures(bigram=bigram + seed / 10)
            play_run(tmp_path, seed, result, hidden_size=size, length_cost=cost)
    rows = Shown(tmp_path, "uniqueness").rows(
        "tests_uniqueness", "Comparison", "Condition", "Difference", "p"
    )
    assert [row[1:] for row in rows if row[0] == "bigram uniqueness"] == [
        ["α=0.3, hidden_size=9 − α=0, hidden_size=9", "0.300 [0.073, 0.527]", "0.021"]
    ]


def test_conditions_are_named_by_what_differs_and_only_the_papers_get_its_values(tmp_path):
    play_run(tmp_path, 0)
    play_run(tmp_path, 1, engine="builtin", n_threads=2)
    play_run(tmp_path, recipe="paper")
    play_run(tmp_path, n_subjects=5)
    play_run(tmp_path, length_cost=0.15, shared_embeddings=True)
    play_run(tmp_path, length_cost=0.15, uniqueness_top=0)
    shown = Shown(tmp_path, "uniqueness", "length")
    assert {c.label: (len(c.runs), c.paper_name) for c in shown.run_set.play} == {
        "α=0 (Control)": (2, "Control"),
        "α=0 (Control), recipe=paper": (1, "Control"),
        "α=0.15 (+Efficiency), uniqueness_top=0": (1, "+Efficiency"),
        "α=0, n_subjects=5": (1, None),
        "α=0.15, shared_embeddings": (1, None),
    }
    assert shown.items["table2"].to_csv().count("Published") == 2
    assert shown.items["table3"].to_csv().count("Published") == 3


def test_a_run_that_never_got_there_counts_and_is_named(tmp_path):
    learn_run(tmp_path, "pronoun", 0, [0.5, 1, 0.9, 1, 1])
    learn_run(tmp_path, "pro_drop", 0, [0.5, 0.5, 1, 1, 1])
    learn_run(tmp_path, "pronoun", 1, [0.5, 1, 1, 1, 1])
    never = learn_run(tmp_path, "pro_drop", 1, [0.5] * 5)
    shown = Shown(tmp_path, "learnability", "ambiguity")
    row = shown.rows("table1", "Language", "Reached 100%", "Epochs")[2]
    assert row == ["Pro-drop (at least)", "1", "4.5 [1.0, 23.6]"]
    assert "a lower bound in 1 of the runs" in shown.rows("tests_learnability", "Comparison")[0][0]
    assert any(
        "never reached" in "".join(r.warnings) for r in shown.run_set.runs if r.name == never.name
    )
    assert [list(c["epoch"]) for c in when_learned(shown.run_set.learn)] == [[4, 5], [4, 5]]


def test_a_value_that_some_seeds_lack_says_how_many_have_it(tmp_path):
    play_run(tmp_path, 0, measures() | {"signal_uniqueness": dict.fromkeys(NGRAMS)})
    play_run(tmp_path, 1)
    assert Shown(tmp_path, "uniqueness").rows("table2", "Bigram", "Trigram")[0] == [
        "0.200 (n = 1)",
        "–",
    ]


@pytest.mark.parametrize(
    ("control", "efficiency", "compared"),
    [({}, {}, True), ({"n_epochs": 17}, {}, True), ({"n_epochs": 5}, {}, False)],
)
def test_alphas_are_compared_at_equal_or_at_default_epochs(tmp_path, control, efficiency, compared):
    play_run(tmp_path, **control)
    play_run(tmp_path, length_cost=0.15, **efficiency)
    assert len(pressure_pairs(conditions(tmp_path))) == compared


def test_an_epoch_of_many_passes_is_called_so(tmp_path):
    learn_run(tmp_path, "pronoun", 0, [1], passes_per_epoch=89)
    assert "needs 1.0 epochs of 89 passes in" in Shown(tmp_path, "learnability").said


def test_curves_of_equal_length_are_compared_by_their_area(tmp_path):
    for seed, (quick, slow) in enumerate([(0.8, 0.2), (0.9, 0.3), (1.0, 0.4)]):
        learn_run(tmp_path, "a.csv", seed, [quick, 0.9], inherited={"world": "a.csv"}, n_epochs=2)
        learn_run(tmp_path, "b.csv", seed, [slow, 0.8], inherited={"world": "b.csv"}, n_epochs=2)
        learn_run(tmp_path, "c.csv", seed, [slow], inherited={"world": "c.csv"}, n_epochs=1)
    shown = Shown(tmp_path, "learnability")
    assert shown.rows("tests_teaching", "Condition", "Difference", "t") == [
        ["a.csv, n_epochs=2 − b.csv, n_epochs=2", "35.0% [23.7%, 46.3%]", "8.57"]
    ]
    assert [cell[:3] for (cell,) in shown.rows("teaching", "Epochs to 90%")] == ["1.3", "–", "–"]
