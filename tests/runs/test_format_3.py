"""Folders that release bd02ca0 wrote, each finished and also stopped part-way."""

import json
import shutil

import pandas as pd
import pytest
from tiny import ROOT, logged, planned, read_json

from egg_anaphora import analyse, learn, load_results, load_run, play, report
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.plan import stored_plan

SHORT = "--n_threads=1 --n_epochs=2 --rounds_per_epoch=128 --batch_size=32"
NEW = f"{SHORT} --hidden_size=6 --embed_dim=3"
STORIES = f"{NEW} --memory=3 --wug_words=2"
MADE_UP = f"{STORIES} --world=narrative --n_subjects=12 --n_stories=10 --n_clauses=4"
COMMANDS = {
    "paper": f"{NEW} --n_subjects=3 --n_verbs=3 --vocab_size=6 --max_len=3 --length_cost=0.15",
    "narrative": MADE_UP,
    "corpus": f"{STORIES} --corpus=tales.csv --n_subjects=12",
    "taught": f"{STORIES} --world=narrative --language=english.csv",
    "generations": f"{MADE_UP} --generations=2 --generation_epochs=1 --generation_sample=20",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/format_3", tmp_path / "runs"))
    return tmp_path / "runs"


@pytest.mark.parametrize("name", COMMANDS)
def test_it_opens_and_is_analysed(name, capsys):
    run = load_run(name)
    rows = run.to_frame()
    assert run.config["format_version"] == 3 and len(rows) == run.config["n_meanings"]
    if name == "paper":
        signals = run.speak_batch(rows[run.roles.told].to_numpy().tolist())
        assert [" ".join(map(str, signal)) for signal in signals] == list(rows.signal)
    else:  # a text's first mention, before which there is nothing to remember
        first = rows.iloc[0]
        signal = run.speak(first["name"])
        assert (" ".join(map(str, signal)) or "[]") == first["signal"]
        assert run.listen(signal) == first["guess"]
    analyse.main([name, "--json"])
    assert json.loads(capsys.readouterr().out)["accuracy"] == run.result["accuracy"]


@pytest.mark.parametrize("name", COMMANDS)
def test_it_resumes_to_where_the_unbroken_run_ended(folder, name):
    command = learn if name == "taught" else play
    for ending in ("", "_stopped"):
        command.main([*COMMANDS[name].split(), f"--run_dir={name}{ending}"])
    folders = folder / f"{name}_stopped", folder / name
    resumed, unbroken = ([one for one in logged(f) if one["mode"] == "train"] for f in folders)
    assert [line["epoch"] for line in resumed] == [line["epoch"] for line in unbroken]
    key = "loss" if name == "taught" else "receiver_loss"
    # Another processor or torch rounds otherwise, and may then draw other signals.
    assert resumed[-1][key] == pytest.approx(unbroken[-1][key], abs=0.02)
    if name != "paper":
        columns = ["text", "clause", "referent", "role", "name", "split"]
        ours, theirs = (pd.read_csv(path / "mentions.csv")[columns] for path in folders)
        assert ours.equals(theirs)


def test_they_are_reported_together(folder, undrawn):
    report.main([str(folder)])
    assert len(load_results(folder)) == len(COMMANDS)
    assert "corpus_stopped" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("name", "flag"),
    [("corpus", "load_from_checkpoint"), ("taught", "start_from"), ("generations", "start_from")],
)
def test_a_new_run_starts_from_it(folder, name, flag):
    play.main([*SHORT.split(), "--n_epochs=3", f"--{flag}={name}", "--run_dir=new"])
    config, parent = read_json(folder / "new/config.json"), load_run(name).config
    assert all(config[key] == parent[key] for key in ("world", "hidden_size", "memory"))
    ours, theirs = (pd.read_csv(folder / run / "mentions.csv") for run in ("new", name))
    assert ours[["name", "split"]].equals(theirs[["name", "split"]])


def test_its_stories_keep_the_agents_and_rates_that_they_had():
    whole = stored_plan(RunFolder("generations_stopped")).settings
    for settings in (whole, *whole.offspring):
        world = settings.world
        assert (world.one_way, world.combined_scores, world.blur, world.cue) == (True, True, 0, 0)
    assert (whole.offspring.play.lr, whole.offspring.play.receiver_lr) == (0.0005, 0.004)


def test_a_flag_that_is_now_refused_does_not_keep_it_from_resuming(folder):
    path = folder / "narrative_stopped/config.json"
    config = read_json(path)
    config |= {"uniqueness_top": 5, "given": [*config["given"], "uniqueness_top"]}
    path.write_text(json.dumps(config))
    flags = *MADE_UP.split(), "--uniqueness_top=5", "--run_dir=narrative_stopped"
    assert not planned(*flags).is_new
