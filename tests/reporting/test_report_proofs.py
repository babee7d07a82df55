"""The wug test, the swap test and whole stories in a report."""

import csv
import io

import pytest
from fake_runs import conditions, learn_run, measures, play_run, proofs, story_run, texts

from egg_anaphora.reporting import maps, tables
from egg_anaphora.reporting import proofs as shown
from egg_anaphora.reporting.findings import findings
from egg_anaphora.reporting.seeds import seeds_csv


def test_a_row_has_the_figures_of_one_link_and_counts_only_proven_pronouns(tmp_path):
    seeds = [
        proofs(marked=0.9, follows=0.9),
        proofs(marked=0.89),
        proofs(stray=0.1),
        proofs(marked=None, stray=None),
        proofs(follows=0.89),
        proofs(verdict="fails", saving=0.3),
    ]
    for seed, found in enumerate(seeds):
        story_run(tmp_path, seed, found, label="mine")
    found = conditions(tmp_path)
    (row,) = texts(shown.proofs_table(found))
    assert row[:3] == ["mine", "subj2=subj1", "6"] and row[6] == "1.30 ± 0.51"
    means = ["99.0%", "98.0%", "96.0%", "1.30", "96.5%", "2.0%", "1"]
    assert [cell.split()[0] for cell in row[3:]] == means
    by_seed = texts(shown.proofs_by_seed(found))
    assert [row[-1] for row in by_seed] == ["yes"] + ["no"] * 5 and by_seed[0][-4] == "# 3, 5"
    assert texts(shown.wug_table(found))[0][3] == "5 passes, 1 fails"
    (row,) = texts(shown.stories_table(found))
    assert [cell.split()[0] for cell in row[2:]] == ["90.0%", "50.0%", "100.0%", "80.0%"]
    last = [*csv.DictReader(io.StringIO(seeds_csv(found)))][-1]
    keys = "wug/subj2=subj1/verdict", "wug/subj2=subj1/saving", "swap/subj2=subj1/follows"
    assert [last[key] for key in (*keys, "stories/flawless")] == ["fails", "0.3", "1", "0.5"]


def test_a_verdict_that_fails_the_wug_test_says_so_in_every_table(tmp_path):
    for seed, verdict in enumerate(["fails", "passes"]):
        result = measures(verdict="elided") | {"wug": proofs(verdict=verdict)["wug"]}
        play_run(tmp_path, seed, result, wug_words=2)
    found, failing = conditions(tmp_path), "elided (fails the wug test)"
    (row,) = texts(tables.anaphora_table(found))
    assert row[2:5] == ["2 (1 fails the wug test)", f"1 {failing}, 1 elided", "2 none"]
    assert [row[3] for row in texts(tables.verdicts_table(found))] == [failing, "elided"]
    (row,) = texts(maps.map_table(maps.build_map(found, "length_cost", "max_len")))
    assert row[-1] == "1" and row[5] == "2"
    assert texts(shown.proofs_table(found))[0][-3:] == ["–"] * 3  # nothing was swapped
    assert "left out in 2 of 2 seeds (failing the wug test in 1)" in findings([], found)[-1][1][2]


def test_beside_the_papers_world_a_storys_verdict_stands_only_under_its_own_link(tmp_path):
    play_run(tmp_path)
    story_run(tmp_path, found=proofs(verdict="fails"))
    for table in (tables.anaphora_table, tables.verdicts_table):
        (row,) = texts(table(conditions(tmp_path)).parts()[1])
        assert [cell[-20:] for cell in row if "overt" in cell] == ["(fails the wug test)"]


@pytest.mark.parametrize(
    ("found", "said", "is_overt"),
    [
        (proofs(), "There are true anaphors in", True),
        (proofs(marked=0.5), "There are true anaphors in", False),
        (proofs(verdict="fails"), "that fails the wug test", False),
        (proofs(verdict="unmarked"), "no shorter signal or form", False),
        (proofs(follows=0.5), "the swap test does not show", False),
        (proofs(copies=0.9), "the swap test does not show", False),
        ({"wug": proofs()["wug"]}, "There is no swap test", False),
        ({"wug": {}}, "No wug test shows", False),
    ],
)
def test_the_findings_claim_no_more_than_the_tests_show(tmp_path, found, said, is_overt):
    story_run(tmp_path, found=found)
    text = " ".join(dict(findings([], conditions(tmp_path)))["Anaphora"])
    assert said in text and ("overt pronoun" in text) == is_overt
    assert text.count("its one seed") == 1 + is_overt


def test_what_a_repeat_saves_is_the_tests_figure_and_not_a_gap_between_groups(tmp_path):
    result = measures(shorter=2)
    result["signal_length_by_split"]["test"] |= {"redundant_subject": 9, "redundant_verb": 9}
    play_run(tmp_path, result=result, label="mine")
    text = " ".join(dict(findings([], conditions(tmp_path)))["mine"])
    assert "A repeated subject makes the signal 0.5 symbols shorter." in text and "verb" not in text


def test_an_epoch_of_many_passes_is_called_so(tmp_path):
    learn_run(tmp_path, "pronoun", 0, [1], passes_per_epoch=89)
    (said,) = dict(findings(conditions(tmp_path, "learn"), []))["Learnability"]
    assert "needs 1.0 epochs of 89 passes in" in said
