"""A world of other roles, made outside the package."""

import itertools
import json

import pytest
from tiny import TINY, fails, read_json

from egg_anaphora import analyse, learn, load_run, play, report

SMALL = ["--hidden_size=48", "--max_len=4", "--batch_size=128", "--rounds_per_epoch=12800"]


def run(folder, *flags, command=play):
    command.main([*TINY[2:], f"--run_dir={folder}", *flags])  # the table gives the world's size
    return folder


@pytest.fixture
def world(tmp_path):
    colours, shapes = ["red", "green", "blue", "grey", "pink"], ["box", "ball", "ring"]
    rows = [("colour1", "shape1", "colour2"), *itertools.product(colours, shapes, colours)]
    (tmp_path / "shapes.csv").write_text("\n".join(map(",".join, rows)))
    return tmp_path / "shapes.csv"


def test_it_is_trained_measured_and_reported(world, tmp_path, capsys, undrawn):
    folder = run(tmp_path / "runs" / "a", f"--world={world}", *SMALL, "--lr=0.008")
    run(tmp_path / "runs" / "b", f"--world={world}", "--language=pronoun", command=learn)
    world.unlink()  # the runs have their own copies
    assert read_json(folder / "result.json")["accuracy"]["train"] > 0.8
    agents = load_run(folder)
    assert agents.listen(agents.speak("red box red")).split()[1] == "box"
    capsys.readouterr()
    analyse.main([str(folder), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert list(result["links"]) == ["colour2=colour1"] and not result["anaphora"]
    assert list(result["predictive_ambiguity"]["all"]) == ["colour1", "shape1", "colour2"]
    assert read_json(tmp_path / "runs/b/result.json")["signal_length"]["fully_redundant"] == 5
    report.main([str(tmp_path / "runs")])
    page = (tmp_path / "runs" / "report.html").read_text()
    assert "colour2=colour1" in page and "subj1" not in page and "Published" not in page


def test_a_table_that_has_changed_is_noticed(world, tmp_path, capsys):
    for _ in range(2):  # however its path is spelt
        run(tmp_path / "spelt", f"--world={world.parent}/./{world.name}")
    run(tmp_path / "run", f"--world={world}")
    world.write_text(world.read_text().replace("pink", "teal"))
    assert "has changed" in fails(capsys, 2, run, tmp_path / "run", f"--world={world}")
