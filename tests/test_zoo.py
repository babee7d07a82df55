"""The game as a guest of EGG: in its zoo, under its launcher, and inside someone else's game."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from tiny import ROOT, TINY, contents, events, fails, logged, outcome, run, spawn

from egg_anaphora import to_zoo

HEADER = "# Owned by someone.\n\n# Under some licence.\n"


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "egg" / "zoo").mkdir(parents=True)
    (tmp_path / "egg" / "core").mkdir()
    (tmp_path / "egg" / "core" / "__init__.py").write_text(
        HEADER + "\nimport os\n# a later comment\n"
    )
    return tmp_path


def test_the_export_is_whole_headed_and_without_what_upstream_cannot_use(checkout):
    to_zoo.main([str(checkout)])
    game = checkout / "egg" / "zoo" / "anaphora"
    names = {path.name for path in game.rglob("*")}
    assert {"train.py", "archs.py", "README.md", "efficiency.json", "test_smoke.py"} <= names
    assert not names & {"builtin.py", "play.py", "sweeping", "reporting", "synthetic.py"}
    for path in game.rglob("*.py"):
        text = path.read_text()
        assert text.startswith(HEADER) and "a later comment" not in text
        assert "egg_anaphora" not in set(to_zoo.imports_of(path))
    assert "filelock\n" in (game / "requirements.txt").read_text()


def test_the_export_overwrites_nothing_unasked(checkout, capsys):
    to_zoo.main([str(checkout)])
    to_zoo.main([str(checkout)])
    game = checkout / "egg" / "zoo" / "anaphora"
    (game / "archs.py").write_text("mine")
    (game / "data.py").unlink()
    assert "archs.py would be replaced" in fails(capsys, 2, to_zoo.main, [str(checkout)])
    assert (game / "archs.py").read_text() == "mine" and not (game / "data.py").exists()
    to_zoo.main([str(checkout), "--overwrite"])
    assert (game / "archs.py").read_text().startswith(HEADER)


def test_a_folder_that_is_not_egg_is_refused(tmp_path, capsys):
    assert "not a checkout of EGG" in fails(capsys, 2, to_zoo.main, [str(tmp_path)])
    assert not contents(tmp_path)


@pytest.mark.egg
def test_in_a_copy_of_egg_the_game_speaks_the_same_language(tmp_path):
    import egg

    copy = tmp_path / "EGG"
    ignore = shutil.ignore_patterns("zoo", "__pycache__")
    shutil.copytree(Path(egg.__file__).parent, copy / "egg", ignore=ignore)
    (copy / "egg" / "zoo").mkdir()
    to_zoo.main([str(copy)])
    flags = [*TINY, "--length_cost=0.15", f"--run_dir={tmp_path / 'theirs'}"]
    both = (
        "import sys, pytest; from egg.zoo.anaphora import train; train.main(sys.argv[1:]); "
        "assert 'egg_anaphora' not in sys.modules; sys.exit(pytest.main(['egg/zoo/anaphora']))"
    )
    process = spawn("-c", both, *flags, cwd=copy)
    ours = run(tmp_path / "ours", "--length_cost=0.15")
    assert "2 passed" in process.communicate()[0] and process.returncode == 0
    assert outcome(tmp_path / "theirs") == outcome(ours)


@pytest.mark.egg
def test_nest_runs_several_jobs_in_one_worker(tmp_path):
    grid = dict(flag.lstrip("-").split("=") for flag in TINY)
    (tmp_path / "grid.json").write_text(json.dumps(grid | {"random_seed": [0, 1]}))
    flags = ["--game=egg_anaphora.play", "--sweep=grid.json", "--root_dir=logs"]
    spawn("-m", "egg.nest.nest_local", *flags, cwd=tmp_path).communicate()
    folders = list((tmp_path / "runs").iterdir())
    assert len({outcome(folder)["metrics.jsonl"] for folder in folders}) == 2
    for folder in folders:
        losses = [line["loss"] for line in logged(folder)[::2]]
        assert [p.value for p in events(folder).Scalars("train/loss")] == pytest.approx(losses)


def example(name, arguments, monkeypatch, capsys):
    capsys.readouterr()
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_path(str(ROOT / "examples" / name))
    return capsys.readouterr().out.splitlines()


@pytest.mark.egg
def test_the_example_of_a_plain_egg_game(monkeypatch, capsys):
    flags = ["--max_len=3", "--n_epochs=14", "--validation_freq=14", "--random_seed=0"]
    lines = example("plain_egg_game.py", flags, monkeypatch, capsys)
    logs = {key: value for line in lines for key, value in json.loads(line).items()}
    assert logs["length_penalty"] > 0
    assert logs["signal_length/all"] == pytest.approx(logs["length"])
    assert {"signal_uniqueness/bigram", "predictive_ambiguity/all/subj2"} <= set(logs)


def test_the_example_of_talking_to_a_run(tmp_path, monkeypatch, capsys):
    said, understood, subject, _ = example(
        "talk_to_a_run.py", [str(run(tmp_path))], monkeypatch, capsys
    )
    signal, guess = " ".join(map(str, json.loads(said.split(": ")[1]))), understood.split(": ")[1]
    assert f"Mary,sits,and,Mary,reads,{signal},{guess}," in (tmp_path / "language.csv").read_text()
    assert subject.startswith("subject: inconclusive")  # four names are too few to tell
