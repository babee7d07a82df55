"""A run keeps its dataset, so it opens and goes on whatever today's worlds would make."""

import dataclasses
import shutil

import numpy as np
import pytest
from tiny import ROOT, fails, planned, stop_at

from egg_anaphora import InputError, load_run, play
from egg_anaphora.runs import plan
from egg_anaphora.runs.archives import read_archive, write_archive
from egg_anaphora.runs.world import WORLDS

SHORT = ["--n_threads=1", "--n_epochs=2", "--rounds_per_epoch=64", "--batch_size=32"]
WORLD_FLAGS = {
    "paper": "--n_subjects=3 --n_verbs=3 --subject_repeat_rate=0.5",
    "discourse": "--world=discourse --n_subjects=8 --n_meanings=200 --noun_classes=2",
    "narrative": "--world=narrative --n_stories=10 --n_clauses=4",
    "corpus": f"--corpus={ROOT}/tests/fixtures/format_3/tales.csv",
}


def as_plain(value):
    if dataclasses.is_dataclass(value):
        return {one.name: as_plain(getattr(value, one.name)) for one in dataclasses.fields(value)}
    return np.asarray(value).tolist() if isinstance(value, np.ndarray | tuple) else value


@pytest.mark.parametrize("name", WORLD_FLAGS)
def test_the_stored_dataset_is_the_whole_one(name, tmp_path):
    new = planned(*WORLD_FLAGS[name].split())
    world, path = new.settings.world, tmp_path / "dataset.npz"
    write_archive(path, world.pack(new.dataset))
    assert as_plain(read_archive(path, world.unpack)) == as_plain(new.dataset)


@pytest.mark.parametrize("name", ["paper", "narrative"])
def test_it_resumes_opens_and_has_children_without_its_generator(
    name, tmp_path, capsys, monkeypatch
):
    folder = tmp_path / "run"
    flags = [*WORLD_FLAGS[name].split(), *SHORT, "--hidden_size=8", "--max_len=3"]
    first = planned(*flags).dataset
    with pytest.MonkeyPatch.context() as patch:
        stop_at(patch, 2)
        fails(capsys, 130, play.main, [*flags, f"--run_dir={folder}"])
    plan._generate.cache_clear()
    monkeypatch.delattr(WORLDS.all()[name], "dataset")
    play.main([*flags, f"--run_dir={folder}"])
    assert list(load_run(folder).to_frame()["split"]) == first.splits.tolist()
    for way, game in dict(start_from="play", load_from_checkpoint="play", language="learn").items():
        assert as_plain(planned(f"--{way}={folder}", game=game).dataset) == as_plain(first)
    (folder / "dataset.npz").unlink()
    with pytest.raises(InputError, match="dataset.npz is missing or damaged"):
        load_run(folder)


def test_only_an_older_run_goes_on_when_its_file_reads_otherwise(tmp_path, capsys, monkeypatch):
    """A newer run's file can only have changed. An older one may have had another reader."""
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/format_3", tmp_path / "runs"))
    flags = [*SHORT, "--rounds_per_epoch=128", "--hidden_size=6", "--embed_dim=3", "--memory=3"]
    flags += ["--wug_words=2", "--corpus=tales.csv", "--n_subjects=12"]
    new = planned(*flags, "--run_dir=new")
    new.folder.path.mkdir()
    new.start_folder({})
    corpus = tmp_path / "runs/tales.csv"
    for text, warned, refused in [
        (corpus.read_text().replace("Bob", "Ann"), "reads it otherwise", "has changed since new"),
        ("no corpus", "a new run would be refused", "tales.csv"),
    ]:
        corpus.write_text(text)
        assert len(planned(*flags, "--run_dir=corpus_stopped").dataset.meanings) == 72
        assert warned in capsys.readouterr().err
        with pytest.raises(InputError, match=refused):
            planned(*flags, "--run_dir=new")
