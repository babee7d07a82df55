"""The report's sections about stories, on a stored corpus run whose results are made up."""

import json
import shutil

import pytest
from fake_runs import Shown
from tiny import ROOT

from egg_anaphora.display.printing import result_tables
from egg_anaphora.stories.measures.effects import KNOWN, Effects, judged

STORED = ROOT / "tests/fixtures/format_3/corpus"


def seed(root, number, understood=1.0, people=None, **figures):
    folder = shutil.copytree(STORED, root / str(number))
    config, result = (json.loads((folder / f"{n}.json").read_text()) for n in ("config", "result"))
    result["reference"]["new"]["understood"] = understood
    result["people"] |= people or {}
    result |= Effects({name: judged(name, figures.get(name, "why")) for name in KNOWN}).to_json()
    (folder / "config.json").write_text(json.dumps(config | {"random_seed": number}))
    (folder / "result.json").write_text(json.dumps(result))


def test_effects_are_means_over_seeds_with_a_count_of_each_verdict(tmp_path):
    for number, rate in enumerate([0.2, 0.3, 0.88]):
        rival = {"other class": 0.5, "same class": 0.5}
        seed(tmp_path, number, former_role={"subject": 0.9, "object": rate}, rival=rival)
    shown = Shown(tmp_path, "effects")
    assert shown.said.startswith(
        "Of 2 known effects in people that can be tested, the agents show 1: former role. "
        "They miss 1: a rival's class. That is the commonest verdict among the 3 seeds"
    )
    rows = shown.rows("effects_values", "Case", "People", "Agents", "Verdict")
    counts = "agrees in 2 of 3 seeds; misses in 1 of 3 seeds"
    assert rows[1] == ["object", "26%", "46% [0%, 100%]", counts]
    assert rows[2] == ["pronoun", "85%", "–", "untested in 3 of 3 seeds: why"]
    lines = shown.items["effects"].draw().axes[0].lines
    points = [(line.get_xdata()[0], line.get_marker()) for line in lines[:3]]
    assert points == [(pytest.approx(x), mark) for x, mark in [(70, "o"), (60, "o"), (2, "X")]]
    assert lines[-1].get_xdata()[0] == pytest.approx(92.7 - 26.4)


def test_only_seeds_that_understand_are_compared_with_the_best_baseline(tmp_path):
    for number, (understood, auc) in enumerate([(1, 0.7), (1, 0.7), (0.1, 0.1)]):
        people = dict(auc=auc, rule_auc=0.8, margins={"gain": 0.05, "rule_auc": 0.02})
        seed(tmp_path, number, understood, people)
    shown = Shown(tmp_path, "people")
    compared, left_out = shown.findings
    assert "worse than the best simple baseline, the rule" in compared
    assert "0.700 against 0.800, a difference of -0.100 (95% interval -0.150 to -0.050)" in compared
    assert "The interval is over held-out texts and seeds." in compared
    assert left_out.startswith("In 1 of 3 seeds") and "understand too little" in left_out
    row = shown.rows("people_by_language", "Seeds", "Agents", "Rule")[0]
    assert row == ["2", "0.700", "0.800 [0.780, 0.820]"]
    shares = shown.rows("people_shares", "Who", "By", "Is", "Name", "Mentions")
    assert shares[1] == ["people", "Distance in clauses", "1", "42.9% [42.9%, 42.9%]", "7"]


def test_every_seeds_pronouns_are_listed(tmp_path):
    for number in (0, 1):
        seed(tmp_path, number)
    rows = Shown(tmp_path, "name_or_pronoun").rows(
        "pronouns", "Seed", "Signal", "Of given mentions"
    )
    assert rows == [["0", "5 4 4 4 4", "12.5%"], ["1", "5 4 4 4 4", "12.5%"]]


def test_a_count_of_mentions_reads_as_a_count_and_not_as_a_share(tmp_path):
    seed(tmp_path, 0)
    shown = Shown(tmp_path, "name_or_pronoun")
    assert shown.rows("choice_shares", "Is", "Mentions")[1] == ["1", "7"]
    tables = result_tables(json.loads((STORED / "result.json").read_text()))
    choices = [table for table in tables if "By" in table.columns]
    assert [table.texts(table.rows[1])[-1] for table in choices] == ["7"] * 2


def test_a_summary_has_peoples_and_agents_forms_in_one_table():
    result = json.loads((STORED / "result.json").read_text())
    beside, own = (table for table in result_tables(result) if "By" in table.columns)
    assert (beside.title, own.title) == ("People's and agents' forms", "Choice of form")
    for who, heading in [("people", "People's"), ("agents", "Agents'")]:
        shares = result["people"]["choice"][who]["distance"]["1"]
        shown = [beside.rows[1][f"{heading} {form}s"] for form in ("pronoun", "zero")]
        assert shown == [shares["pronoun"], shares["zero"]]
