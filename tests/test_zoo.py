"""The game as a guest of EGG: in its zoo, under its launcher, and inside someone else's game."""

import contextlib
import importlib
import importlib.util
import io
import json
import re
import runpy
import sys

import pytest
import torch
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


def test_the_export_is_small_headed_and_in_eggs_style(checkout):
    to_zoo.main([str(checkout)])
    game = checkout / "egg" / "zoo" / "anaphora"
    texts = [path.read_text() for path in game.rglob("*.py")]
    assert all(text.startswith(HEADER + "# Copyright (c) 2026 The egg_anaphora") for text in texts)
    assert "a later comment" not in "".join(texts)
    assert (game / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert sum(text.count("\n") + 1 for text in texts) <= 1000  # EGG's header is a line longer
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", "".join(texts), re.MULTILINE))
    assert imported - sys.stdlib_module_names <= {"egg", "torch", "numpy", "scipy"}
    if importlib.util.find_spec("ruff"):  # whose defaults are black's, as in EGG
        process = spawn("-m", "ruff", "format", "--isolated", "--no-cache", "--diff", game)
        assert process.communicate()[0] == "" and process.returncode == 0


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


@pytest.fixture
def zoo_train(checkout, monkeypatch):
    """The exported train.py, imported as part of the installed EGG."""
    import egg.zoo

    to_zoo.main([str(checkout)])
    monkeypatch.setattr(egg.zoo, "__path__", [str(checkout / "egg" / "zoo")])
    yield importlib.import_module("egg.zoo.anaphora.train")
    for name in [name for name in sys.modules if name.startswith("egg.zoo.anaphora")]:
        del sys.modules[name]


@pytest.mark.egg
def test_the_zoos_smoke_test(zoo_train, capsys):
    importlib.import_module("egg.zoo.anaphora.test_smoke").test_a_small_world_is_learned(capsys)


@pytest.mark.egg
@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_the_zoos_game_has_our_plain_paths_losses_and_gradients(
    zoo_train, tmp_path, monkeypatch, recipe
):
    steps, step = [], torch.optim.AdamW.step

    def spy(optimizer):
        groups = optimizer.param_groups
        steps.append([weight.grad.clone() for group in groups for weight in group["params"]])
        step(optimizer)

    monkeypatch.setattr(torch.optim.AdamW, "step", spy)
    flags = [*(f for f in TINY if "n_threads" not in f), f"--recipe={recipe}", "--length_cost=0.15"]
    ours = run(tmp_path / "ours", *flags, "--plain_step", f"--n_threads={torch.get_num_threads()}")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        zoo_train.main(flags)
    assert len(steps) == 40
    torch.testing.assert_close(steps[:20], steps[20:], rtol=0, atol=0)
    losses = [
        line["loss"] for line in map(json.loads, printed.getvalue().splitlines()) if "loss" in line
    ]
    assert losses == [line["loss"] for line in logged(ours)]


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
