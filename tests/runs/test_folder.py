"""Folders that are older than today's settings, or damaged."""

import json
import shutil

import pytest
from tiny import contents, fails, outcome, read_json
from tiny import run_briefly as run

from egg_anaphora import InputError, analyse, load_run, play
from egg_anaphora.runs.settings import PlaySettings


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run(tmp_path_factory.mktemp("finished"), "--max_len=5")


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_a_folders_values_win_over_a_default_that_changes(folder, finished, capsys, monkeypatch):
    (folder / "result.json").unlink()
    monkeypatch.setattr(PlaySettings, "lr", 0.5)
    monkeypatch.setattr(PlaySettings, "vocab_size", 7)
    monkeypatch.setattr(PlaySettings, "temperature", 7.0)
    assert outcome(run(folder, "--max_len=5")) == outcome(finished)
    assert "--lr is 0.0035 there" in fails(capsys, 2, run, folder, "--max_len=5", "--lr=0.5")
    assert "--max_len is 5 there" in fails(capsys, 2, play.main, [f"--run_dir={folder}"])


def test_a_language_that_was_cut_short(folder, finished, capsys):
    lines = (folder / "language.csv").read_text().splitlines(keepends=True)
    (folder / "language.csv").write_text("".join(lines[:-1]))
    assert "80 rows, and the run has 81" in fails(capsys, 2, analyse.main, [str(folder)])
    with pytest.raises(InputError, match="cut short"):
        load_run(folder).language  # noqa: B018
    (folder / "result.json").unlink()  # as the message advises
    assert outcome(run(folder, "--max_len=5")) == outcome(finished)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("result.json", {"accuracy": 1}),
        ("result.json", {"signal_length": {}}),
        ("result.json", {"links": {"subj2=subj1": None}}),
        ("result.json", {"warnings": 5}),
        ("config.json", {"n_threads": "two"}),
        ("config.json", {"n_subjects": None}),
        ("config.json", {"game": ["play"]}),
        ("config.json", {"roles": {"kinds": {}, "links": {"a": "b=c"}}}),
        ("config.json", {"given": 3}),
        ("config.json", {"plugins": {"world": 3}}),
        ("config.json", {"plugin_digests": 3}),
    ],
)
def test_a_file_of_the_wrong_shape_is_named_and_kept(folder, capsys, name, change):
    (folder / name).write_text(json.dumps(read_json(folder / name) | change))
    before = contents(folder)
    assert f"{name} is damaged" in fails(capsys, 2, run, folder, "--max_len=5")
    assert contents(folder) == before


@pytest.mark.parametrize("line", ['{"epoch": "one"}', "{}", "[1]"])
def test_a_logged_line_of_the_wrong_shape(folder, capsys, line):
    (folder / "result.json").unlink()
    (folder / "metrics.jsonl").write_text(line + "\n")
    assert "line 1, is damaged" in fails(capsys, 2, run, folder, "--max_len=5")
