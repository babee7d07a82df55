"""A run folder of format version 1, stopped after two of its four epochs, opens for ever."""

import shutil

import pytest
from tiny import ROOT, logged, read_json

from egg_anaphora import load_run, play, report

FIXTURE = ROOT / "tests" / "fixtures" / "format_1"
FLAGS = ["--n_subjects=3", "--n_verbs=3", "--hidden_size=8", "--embed_dim=4", "--vocab_size=6"]
FLAGS += ["--max_len=4", "--n_epochs=4", "--rounds_per_epoch=512", "--length_cost=0.15"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "runs")


def test_it_loads(folder):
    run = load_run(folder / "finished")
    assert run.config["format_version"] == 1
    for meaning, signal in zip(run.language.meanings, run.language.signals, strict=True):
        sentence = " ".join(run.language.words[word] for word in meaning)
        assert run.speak(sentence) == [symbol for symbol in signal if symbol]


def test_it_resumes_to_where_the_unbroken_run_ended(folder):
    assert len(logged(folder / "stopped")) == 4
    play.main([*FLAGS, f"--run_dir={folder / 'stopped'}"])
    resumed, unbroken = (logged(folder / name) for name in ("stopped", "finished"))
    assert resumed[:4] == unbroken[:4] and len(resumed) == 8
    # Another processor or torch rounds otherwise, and may then draw other signals.
    assert resumed[-1]["receiver_loss"] == pytest.approx(unbroken[-1]["receiver_loss"], abs=0.02)
    assert read_json(folder / "stopped" / "result.json")["steps_at_full_cost"] == 5


def test_it_reports(folder):
    report.main([str(folder)])
    page = (folder / "report.html").read_text()
    assert "stopped" in page and "Table 3" in page
    assert len((folder / "report" / "seeds.csv").read_text().splitlines()) == 2
