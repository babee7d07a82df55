"""Folders that release ecc944c wrote, each finished and also stopped part-way."""

import json
import shutil

import pytest
from tiny import ROOT, fails, logged, read_json

from egg_anaphora import analyse, learn, load_results, load_run, play, report

SHORT = "--n_threads=1 --n_epochs=2 --rounds_per_epoch=256"
NEW = f"{SHORT} --hidden_size=6 --embed_dim=3"
COMMANDS = {
    "paper": f"{NEW} --n_subjects=3 --n_verbs=3 --vocab_size=6 --max_len=3 --length_cost=0.15",
    "discourse": f"{NEW} --world=discourse --false_pairing --n_subjects=8 --n_verbs=2 "
    "--wug_words=2 --n_meanings=200 --max_len=3",
    "taught": f"{NEW} --language=english.csv --speaker",
    "child": f"{SHORT} --start_from=taught",
    "generations": f"{NEW} --n_subjects=3 --n_verbs=2 --max_len=3 --vocab_size=6 --generations=2 "
    "--generation_epochs=1 --generation_sample=20",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/format_2", tmp_path / "runs"))
    return tmp_path / "runs"


@pytest.mark.parametrize("name", COMMANDS)
def test_it_opens_and_is_analysed(name, capsys):
    run = load_run(name)
    rows, known = run.to_frame(), run.roles.names[: run.roles.n_known]
    contexts = rows[known].to_numpy().tolist() if known else None
    signals = [signal.split() for signal in rows.signal]
    if name != "taught":  # whose language.csv has the taught signals
        signals = run.speak_batch(rows[run.roles.told].to_numpy().tolist(), contexts)
        assert [" ".join(map(str, signal)) for signal in signals] == list(rows.signal)
    assert run.config["format_version"] == 2
    assert run.listen_batch(signals, contexts) == list(rows.guess)
    analyse.main([name, "--json"])
    assert json.loads(capsys.readouterr().out)["accuracy"] == run.result["accuracy"]


@pytest.mark.parametrize("name", COMMANDS)
def test_it_resumes_to_where_the_unbroken_run_ended(folder, name):
    command = learn if name == "taught" else play
    for ending in ("", "_stopped"):
        command.main([*COMMANDS[name].split(), f"--run_dir={name}{ending}"])
    resumed, unbroken = logged(folder / f"{name}_stopped"), logged(folder / name)
    assert [line["epoch"] for line in resumed] == [line["epoch"] for line in unbroken]
    key = "loss" if name == "taught" else "receiver_loss"
    # Another processor or torch rounds otherwise, and may then draw other signals.
    assert resumed[-1][key] == pytest.approx(unbroken[-1][key], abs=0.02)


def test_they_are_reported_together(folder, undrawn):
    report.main([str(folder)])
    assert len(load_results(folder)) == len(COMMANDS)
    assert "paper_stopped" in (folder / "report.html").read_text()


@pytest.mark.parametrize("name", ["paper", "discourse", "generations"])
@pytest.mark.parametrize("flag", ["start_from", "load_from_checkpoint"])
def test_a_new_run_starts_from_it(folder, name, flag):
    play.main([*SHORT.split(), "--n_epochs=3", f"--{flag}={name}", "--run_dir=new"])
    config, parent = read_json(folder / "new/config.json"), load_run(name).config
    assert all(config[key] == parent[key] for key in ("world", "hidden_size", "length_cost"))


def test_its_parent_is_missed_only_if_it_has_changed(folder, capsys):
    flags = [*COMMANDS["child"].split(), "--run_dir=child_stopped"]
    language = folder / "taught/language.csv"
    language.write_text(language.read_text().replace(" she ", " he "))
    assert "has changed" in fails(capsys, 2, play.main, flags)
    shutil.rmtree(folder / "taught")
    play.main(flags)
    assert (folder / "child_stopped/result.json").exists()
