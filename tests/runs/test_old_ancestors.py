"""No row that an ancestor of release ecc944c trained on may be held out by a new run.

That release wrote the children of `paper`: `continued` and `leaked` loaded its checkpoint, the
second with another --data_seed, and `leaked_child` started from `leaked`.
"""

import shutil

import numpy as np
import pytest
from tiny import ROOT, planned

from egg_anaphora import InputError, learn, load_run, play

FIXTURES = ROOT / "tests" / "fixtures"
WAYS = ["start_from", "load_from_checkpoint", "language"]
SHORT = ["--n_threads=1", "--n_epochs=1", "--rounds_per_epoch=64", "--batch_size=32"]


@pytest.fixture
def runs(tmp_path):
    shutil.copytree(FIXTURES / "format_2_children", tmp_path, dirs_exist_ok=True)
    for name in ("paper", "discourse"):
        shutil.copytree(FIXTURES / "format_2" / name, tmp_path / name)
    return tmp_path


def child(way, parent):
    return planned(f"--{way}={parent}", game="learn" if way == "language" else "play")


def clauses(rows, is_trained):
    told = rows.meanings[(rows.splits == "train") == is_trained, rows.roles.n_known :]
    return {tuple(rows.words[word] for word in row) for row in told}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("parent", ["leaked", "leaked_child"])
def test_a_run_that_leaked_has_no_children(runs, parent, way):
    leaked, paper = load_run(runs / parent).language, load_run(runs / "paper").language
    assert clauses(leaked, False) & clauses(paper, True)
    with pytest.raises(InputError, match="descends from .*paper, which was trained on other"):
        child(way, runs / parent)


@pytest.mark.parametrize("way", WAYS)
def test_one_that_kept_its_splits_has_children_while_that_can_be_checked(runs, way):
    paper = load_run(runs / "paper").language
    assert clauses(child(way, runs / "continued").dataset, True) == clauses(paper, True)
    shutil.rmtree(runs / "paper")
    with pytest.raises(InputError, match="took its weights from paper, which is no longer there"):
        child(way, runs / "continued")


def test_a_run_that_was_moved_over_its_parent_is_not_its_own_parent(runs):
    shutil.rmtree(runs / "paper")
    with pytest.raises(InputError, match="no longer there"):
        child("start_from", (runs / "leaked").rename(runs / "paper"))


def test_pupils_of_an_older_discourse_hold_out_no_clause_that_was_trained_on(runs):
    old = load_run(runs / "discourse").language
    assert clauses(old, True) & clauses(old, False)
    lesson = [f"--language={runs / 'discourse'}", "--speaker", *SHORT, f"--run_dir={runs}/pupils"]
    for _ in range(2):  # its parent has not changed
        learn.main(lesson)
    play.main([f"--start_from={runs}/pupils", *SHORT, f"--run_dir={runs}/heirs"])
    for name in ("pupils", "heirs"):
        new = load_run(runs / name).language
        assert clauses(new, True) == clauses(old, True)
        assert np.any(new.splits == "test") and not clauses(new, False) & clauses(old, True)
