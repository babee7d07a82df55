"""The answer, the wug test, the swap test and whole stories in a report."""

import json

import pytest
from fake_runs import Shown, measures, play_run, proofs, story_run

from egg_anaphora import load_results
from egg_anaphora.sentences.measures.verdict import judge

LINK = "subj2=subj1"


def test_a_row_has_the_figures_of_one_link_and_counts_only_true_pronouns(tmp_path):
    seeds = [proofs(follows=0.9), proofs(follows=0.89), proofs(verdict="fails", saving=0.3)]
    for seed, found in enumerate(seeds):
        story_run(tmp_path, seed, found, label="mine")
    shown = Shown(tmp_path, "wug_and_swap")
    columns = "Link", "Symbols saved", "Follows a swap", "Seeds with an overt pronoun"
    assert shown.rows("proofs", *columns) == [
        [LINK, "1.10 [−0.62, 2.82]", "93.0% [77.9%, 100.0%]", "1"]
    ]
    by_seed = shown.rows("proofs_by_seed", "Overt pronoun", "Forms")
    assert by_seed == [[said, "3 at the start of a signal, 5"] for said in ("yes", "no", "no")]
    assert shown.rows("proofs", "Wug test") == [["2 passes, 1 fails"]]
    assert shown.rows("wug", "Repeated", "Symbols", "Marked") == [
        ["wug words", "4.90 [3.18, 6.62]", "80.0% [80.0%, 80.0%]"],
        ["other words", "4.00 [4.00, 4.00]", "100.0% [100.0%, 100.0%]"],
        ["nothing", "6.00 [6.00, 6.00]", "0.0% [0.0%, 0.0%]"],
    ]
    (row,) = shown.rows(
        "stories", "Clauses right", "Stories wholly right", "First clause", "Last clause"
    )
    assert [cell.split()[0] for cell in row] == ["90.0%", "50.0%", "100.0%", "80.0%"]
    keys = [f"wug/{LINK}/verdict", f"swap/{LINK}/follows", "stories/flawless"]
    assert list(load_results(tmp_path)[keys].iloc[-1]) == ["fails", 1, 0.5]


@pytest.mark.parametrize(
    ("verdicts", "typical", "counted"),
    [
        (["fails", "passes", "passes"], 1, "There is a true anaphor in 2 of 3 seeds."),
        (
            ["passes", "fails"],
            1,
            "of this kind in 1 of 2 seeds. There is a true anaphor in 1 of 2 seeds.",
        ),
    ],
)
def test_the_answer_is_that_of_a_typical_seed_and_not_of_the_best(
    tmp_path, verdicts, typical, counted
):
    runs = [story_run(tmp_path, seed, proofs(verdict=one)) for seed, one in enumerate(verdicts)]
    sentence = judge(json.loads((runs[typical] / "result.json").read_text())).sentence
    said = Shown(tmp_path, "anaphora").said
    assert said.startswith(f"{sentence} That is seed {typical} of") and said.endswith(counted)


def test_a_verdict_that_fails_the_wug_test_says_so_in_every_table(tmp_path):
    for seed, verdict in enumerate(["fails", "passes"]):
        result = measures(verdict="elided") | {"wug": proofs(verdict=verdict)["wug"]}
        play_run(tmp_path, seed, result, wug_words=2)
    play_run(tmp_path / "other", length_cost=0.1)
    shown, failing = (
        Shown(tmp_path, "anaphora", "differences", "wug_and_swap"),
        "elided (fails the wug test)",
    )
    (_, row) = shown.rows("anaphora", "Anaphoric", "True anaphor", "Subject")
    assert row == ["2", "1", f"1 {failing}, 1 elided"]
    assert shown.rows("verdicts", "Subject")[1:] == [[failing], ["elided"]]
    assert shown.rows("differences_values", "Verdicts")[1] == ["1 fails, 1 general"]
    assert "Follows a swap" not in shown.items["proofs"].columns
    assert "swap" not in shown.items["answer"].caption


def test_every_verdict_of_every_seed_has_its_forms_and_its_reason(tmp_path):
    for seed, found in enumerate([proofs(), proofs(follows=0.4)]):
        found["wug"][LINK] |= {"reason": f"that of seed {seed}", "forms": [[str(7 + seed)]]}
        story_run(tmp_path, seed, found)
    rows = Shown(tmp_path, "anaphora").rows("reasons", "Verdict", "Why")
    (proven, why), (other, _), (unresolved, why_not), _ = rows
    assert proven == "The agents have a pronoun, 7, for a repeated subject."
    assert why == (
        "Anaphora test: made up. Wug test: that of seed 0. Swap test: the reading follows 100% of "
        "changed antecedents, and 2% where nothing repeats."
    )
    assert "a pronoun, 8," in unresolved and "follows 40%" in why_not
    assert other.startswith("No anaphor is found for a subject that repeats the former object")


def test_what_no_listener_understands_is_not_counted_as_anaphora(tmp_path):
    play_run(tmp_path, result=measures(accuracy=0.01, verdict="overt"))
    assert Shown(tmp_path, "anaphora").rows("anaphora", "Anaphoric") == [["0"]]


def test_where_one_role_can_repeat_no_meaning_is_called_fully_redundant(tmp_path):
    for seed in (0, 1):
        story_run(tmp_path, seed)
    shown = Shown(tmp_path, "anaphora", "success", "length", "ambiguity")
    tables = [item.to_markdown() for item in shown.items.values() if hasattr(item, "rows")]
    assert "fully" not in "".join(tables).lower()
    assert shown.rows("table3", "With a repeat") == [["4.00 [4.00, 4.00]"]]


def test_a_controls_true_repeats_come_from_their_own_split(tmp_path):
    group = f"redundant_{LINK}"
    none = dict.fromkeys(["non_redundant", group])
    result = {
        "accuracy": {"test": 0.9, "unseen": 0.2},
        "accuracy_by_group": {
            "test": none | {"all": 0.9},
            "unseen": none | {"all": 0.2, group: 0.3},
        },
    }
    story_run(tmp_path, found=result, false_pairing=True)
    shown = Shown(tmp_path, "success", "length")
    assert shown.rows("accuracy", "Test", "Unseen repeats") == [["90.00%", "20.00%"]]
    assert shown.rows("accuracy_by_group", "All", f"Redundant {LINK}") == [["90.0%", "30.0%"]]
