"""Folders that release 579c26c wrote, finished and stopped after two of four epochs."""

import json
import shutil
import sys

import pytest
from tiny import ROOT, contents, events, logged, planned, read_json

import egg_anaphora
from egg_anaphora import analyse, learn, load_run, play, report
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.resolving import resolve
from egg_anaphora.runs.run_names import run_name
from egg_anaphora.runs.settings import PlaySettings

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


def test_settings_that_it_lacks_are_as_the_release_behaved(folder):
    config = load_run(folder / "stopped").config
    expected = dict(adam_beta1=0.9, adam_beta2=0.999, outer_lr_factor=1, recurrent_init_gain=1)
    assert config.items() >= (expected | {"precision": "float32"}).items()


def test_it_reports(folder, undrawn):
    report.main([str(folder)])
    page = (folder / "report.html").read_text()
    assert "stopped" in page and "Table 3" in page
    assert len((folder / "report" / "seeds.csv").read_text().splitlines()) == 1 + 2


def test_a_run_of_learn_resumes_with_its_optimiser(folder):
    flags = (
        "--language=pronoun --n_subjects=3 --n_verbs=3 --hidden_size=6 --embed_dim=3 --n_epochs=4"
    )
    learn.main([*flags.split(), f"--run_dir={folder / 'learn_stopped'}"])
    resumed, unbroken = (
        read_json(folder / f"learn_{n}/result.json") for n in ("stopped", "finished")
    )
    assert resumed["train_loss"] == pytest.approx(unbroken["train_loss"], abs=1e-6)
    assert [point.step for point in events(folder / "learn_stopped").Scalars("test/acc")] == [
        1,
        2,
        3,
        4,
    ]
    assert load_run(folder / "learn_finished").listen([2, 3]) == load_run(
        folder / "learn_stopped"
    ).listen([2, 3])


def test_it_is_analysed_and_shown_again_without_a_change(folder, capsys, monkeypatch):
    before = contents(folder / "finished")
    analyse.main([str(folder / "finished"), "--json"])
    result, stored = json.loads(capsys.readouterr().out), read_json(folder / "finished/result.json")
    assert all(
        result[key] == stored[key] for key in ("accuracy", "signal_length", "signal_uniqueness")
    )
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    play.main([*FLAGS, f"--run_dir={folder / 'finished'}"])
    assert "finished already" in capsys.readouterr().out and contents(folder / "finished") == before


def test_the_command_resumes_it_after_a_default_has_changed(folder, monkeypatch):
    monkeypatch.setattr(PlaySettings, "lr_decay", 0.1)
    play.main([*FLAGS, f"--run_dir={folder / 'stopped'}"])
    assert load_run(folder / "stopped").config["lr_decay"] == 0.45


@pytest.mark.parametrize(
    ("game", "flags", "name"),
    [
        (
            "play",
            "--false_pairing --shared_embeddings --lr=0.1 --data_seed=1 --max_len=3",
            "play-length_cost=0.0-data_seed=1-lr=0.1-max_len=3-false_pairing-shared_embeddings-seed0",
        ),
        (
            "play",
            "--recipe=paper --rounds_per_epoch=100",
            "play-recipe=paper-length_cost=0.0-rounds_per_epoch=100-passes_per_epoch=0-seed0",
        ),
        (
            "play",
            "--load_from_checkpoint=old --length_cost=0.1",
            "play-length_cost=0.1-99e07b489a-seed0",
        ),
        (
            "learn",
            "--language=pro_drop --hidden_size=8 --n_verbs=4 --lr=0.1",
            "learn-language=pro_drop-n_verbs=4-hidden_size=8-lr=0.1-seed0",
        ),
    ],
)
def test_a_command_still_finds_its_folder(game, flags, name):
    assert run_name(resolve(game, read_flags(game, flags.split()))) == name


def test_each_released_name_and_flag_is_still_there():
    names = (
        "load_run Run analyse_arrays analyse_interaction analyse_language Language read_language"
    )
    names += " InputError RunError PredictiveAmbiguity SignalLength SignalUniqueness CostSchedule"
    names += " LengthPenalisedGame LengthPenalisedSender predictive_ambiguity signal_length"
    assert all(
        callable(getattr(egg_anaphora, name)) for name in [*names.split(), "signal_uniqueness"]
    )
    for run in ("finished", "learn_finished"):
        config = read_json(FIXTURE / run / "config.json")
        game, _, _ = map(config.pop, ["game", "versions", "format_version"])
        flags = [f"--{k}={v}" for k, v in config.items() if v is not None and v is not False]
        assert config.items() <= planned(*flags, game=game).settings.values().items()
