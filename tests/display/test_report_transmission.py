"""From a typed file, through sweeps of learn and play, to a report."""

import itertools
import json

import pytest
from fake_runs import Shown, page_of, read_csv, undrawn_files
from tiny import read_json

from egg_anaphora import report
from egg_anaphora.display.report import page
from egg_anaphora.display.report.finished_runs import collect
from egg_anaphora.runs.sweeping.grids import read_grid
from egg_anaphora.runs.sweeping.jobs import plan
from egg_anaphora.runs.sweeping.worker import run_game

NOUNS, VERBS = ["Ada", "Bo", "Cy", "<Ed>"], ["sits", "eats", "naps", "hums"]


def sweep(root, name, **grid):
    """As a sweep would, but in this process."""
    path = root / f"{name}.json"
    path.write_text(
        json.dumps(grid | dict(n_epochs=2, rounds_per_epoch=64, batch_size=32, engine="builtin"))
    )
    jobs = plan([read_grid(str(path))], root / "runs")
    for job in jobs:
        run_game(job.settings.game, job.params)
    return [job.folder for job in jobs]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    root = tmp_path_factory.mktemp("taught")
    rows = [
        f"{a},{v},{b},{w},{a} {v} {'she' if a == b else b} {w}\n"
        for a, v, b, w in itertools.product(NOUNS, VERBS, repeat=2)
    ]
    (path := root / "mine.csv").write_text("subj1,verb1,subj2,verb2,signal\n" + "".join(rows))
    (pupils,) = sweep(root, "lesson", language=str(path), speaker=True, hidden_size=8)
    (used,) = sweep(root, "use", start_from=str(pupils), channel_noise=0.1)
    (chain,) = sweep(root, "chain", start_from=str(pupils), generations=2, generation_epochs=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page, "_files", undrawn_files)
        report.main([str(root / "runs"), f"--out_dir={root}"])
    return root, pupils, used, chain


def close(text, value):
    return float(text) == pytest.approx(value, rel=1e-4)


def test_the_language_is_named_and_glossed_and_no_file_has_its_path(taught):
    root = taught[0]
    assert [row["condition"] for row in read_csv(root, "seeds")] == ["lesson", "chain", "use"]
    assert "<i>she</i>PRO.SUBJ1" in page_of(root) and "<Ed>" not in page_of(root)
    assert "PRO.SUBJ1" in (root / "report" / "glosses.tex").read_text(encoding="utf-8")
    for path in [root / "report.html", *(root / "report").iterdir()]:
        assert root.name not in path.read_text(encoding="utf-8")


def test_speakers_noise_and_survival_are_those_of_the_results(taught):
    root, pupils, used, _ = taught
    (row,), result = read_csv(root, "teaching"), read_json(pupils / "result.json")
    assert row["Language"] == "mine.csv"
    assert close(row["Speaker right"], result["speaker_accuracy"]["test"])
    assert close(row["Pair right"], result["pair_accuracy"]["test"])
    row, result = read_csv(root, "survival")[1], read_json(used / "result.json")
    assert row["Began as"] == "lesson mine.csv run"
    assert close(row["Still spoken"], result["still_spoken"]["test"])
    assert close(read_csv(root, "accuracy")[2]["Test, with noise"], result["accuracy_with_noise"])


def test_generations_are_parts_of_one_run_and_keep_their_own_wug_tests(taught):
    root, *_, chain = taught
    rows, result = read_csv(root, "generations"), read_json(chain / "result.json")
    for row, kept in zip(rows, result["generations"], strict=True):
        assert close(row["Signal length"], kept["length"])
    verdicts = [row["Subject"] for row in read_csv(root, "anaphora_by_generation")]
    assert verdicts == [f"1 {kept['links']['subj2=subj1']}" for kept in result["generations"]]
    assert (root / "report" / "curves_generations.png").exists()
    first = chain / "generation-1" / "result.json"
    first.write_text(json.dumps({"wug": {"subj2=subj1": {"verdict": "fails"}}}))
    shown = Shown(chain, "anaphora").rows("anaphora_by_generation", "Subject")
    assert ["fails the wug test" in row[0] for row in shown] == [True, False]
    (chain / "result.json").unlink()
    runs, (note,) = collect(chain)
    assert not runs and "epoch 2 of 2 in generation-2" in note.text
