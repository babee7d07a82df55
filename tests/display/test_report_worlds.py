"""One report of the paper's world, a world with a context, and a world without links."""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fake_runs import Shown, measures, play_run, read_csv, undrawn_files

from egg_anaphora import report
from egg_anaphora.display.report import page
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.subject import SUBJECT

STORY = Roles(
    dict(subj1="noun", verb1="verb", obj1="noun", subj2="noun", verb2="verb", obj2="noun"),
    {"subj2=subj1": "subj2=subj1", "subj2=obj1": "subj2=obj1"},
    n_known=3,
)
THINGS = Roles(dict(colour="colour", shape="shape"), {})
WORLDS = {"paper": PAPER, "story": STORY, "things": THINGS}
WORDS = ["Ada", "Bo", "Cy", "sees", "red", "box"]
MEANINGS = {
    "story": [[0, 3, 1, 2, 3, 0], [0, 3, 1, 0, 3, 2], [0, 3, 1, 1, 3, 2]],
    "things": [[4, 5]],
}


def set_roles(folder, roles):
    config = json.loads((folder / "config.json").read_text())
    config["roles"] = dataclasses.asdict(roles)
    (folder / "config.json").write_text(json.dumps(config))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root, read_language = tmp_path_factory.mktemp("mixed"), SUBJECT.read_table

    def language(folder):
        if (world := folder.path.parent.name) == "paper":
            return read_language(folder)
        meanings = np.array(MEANINGS[world])
        return Language(meanings, meanings[:, -2:] + 1, WORDS, meanings, roles=WORLDS[world])

    for world, roles in WORLDS.items():
        for seed in range(3):
            for cost in (0.0, 0.15):
                result = measures(bigram=0.1 * (seed + 1), verdict="overt", roles=roles)
                if roles == PAPER:  # a new run has its verdicts in both places
                    tests = result["anaphora"].values()
                    result["links"] = dict(zip(PAPER.links.values(), tests, strict=True))
                set_roles(
                    play_run(root / world, seed, result, length_cost=cost, world=world), roles
                )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SUBJECT, "read_table", language)
        patch.setattr(page, "_files", undrawn_files)
        report.main([str(root)])
    return root


def read(root, name, label=""):
    return [row for row in read_csv(root, name) if label in str([*row.values()][:3])]


def test_each_world_has_the_verdicts_of_its_own_links(mixed):
    columns = "Anaphoric", "Subject", "Verb", "subj2=subj1", "subj2=obj1"
    assert [[row[c] for c in columns] for row in read(mixed, "anaphora", "alpha=0.15")] == [
        ["3", "3 overt", "3 none", "", ""],
        ["3", "", "", "3 overt", "3 none"],
    ]
    assert read(mixed, "verdicts", "story")[0]["subj2=subj1 p"] == "0.004"
    seeds = read(mixed, "seeds", "story")[0]
    assert seeds["links/subj2=subj1/verdict"] == "overt" and not seeds["links/verb2=verb1/effect"]
    assert seeds["predictive_ambiguity/redundant_subj2=obj1/subj2"] == "0.02"


def test_only_the_papers_world_has_published_values_and_worlds_are_not_compared(mixed):
    assert len(read(mixed, "table3", "Published")) == 2
    assert len(read(mixed, "tests_length", "all meanings")) == 1
    rows = [row for row in read(mixed, "differences") if row["Measure"] == "Signal length"]
    assert [row["Where"] for row in rows] == ["", "world=story", "world=things"]


def test_groups_and_roles_follow_the_world(mixed):
    rows = read(mixed, "figure5_values", "alpha=0, story")
    assert [(row["Meanings"], row["subj1"], row["subj2"], row["obj2"]) for row in rows] == [
        ("Non-redundant", "", "0.01", "0.01"),
        ("Redundant subj2=subj1", "", "0.03", "0.01"),
        ("Redundant subj2=obj1", "", "0.03", "0.01"),
    ]
    assert [row["colour"] for row in read(mixed, "figure5_values", "things")] == ["0.01"] * 2
    (test,) = read(mixed, "tests_figure5", "world', 'subj2=obj1")[:1]
    assert float(test["t"]) == pytest.approx(2 * 3**0.5, abs=1e-3)


def test_examples_bracket_the_context_and_need_no_link(mixed):
    assert [row["Sentence"] for row in read(mixed, "examples", "alpha=0, story")][:3] == [
        "(Ada sees Bo) Cy sees Ada",
        "(Ada sees Bo) Ada sees Cy",
        "(Ada sees Bo) Bo sees Cy",
    ]
    (row,) = read(mixed, "examples", "alpha=0, things")
    assert (row["Sentence"], row["Signal"], row["Understood"]) == ("red box", "5 6", "yes")


def test_a_run_of_stories_has_no_section_of_sentences(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures/format_3/narrative", tmp_path / "a")
    shown = page.build_sections(Shown(tmp_path).run_set)
    assert [section.heading for section in shown] == ["Conditions", "Name or pronoun", "Success"]
    summary = json.loads((run / "result.json").read_text())["summary"]
    assert shown[1].findings[0].startswith(f"{summary} That is the one seed of")


def test_a_users_world_is_reported_without_its_plugin(tmp_path):
    for seed, size in enumerate([3, 3, 4]):
        path = play_run(tmp_path, seed) / "config.json"
        own = dict(world="board", size=size, given=["world", "size"], description="A board.")
        own["plugins"] = {"world": {"board": "board.py"}}
        path.write_text(json.dumps(json.loads(path.read_text()) | own))
    assert Shown(tmp_path, "overview").rows("overview", "Condition", "Seeds", "World") == [
        ["α=0, size=3", "2", "A board."],
        ["α=0, size=4", "1", "A board."],
    ]
