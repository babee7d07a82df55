"""In every world, each verdict on a report's page is that of the runs' result.json."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from fake_runs import Shown, read_csv

from egg_anaphora import Language, analyse, load_results, report
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.measuring import MEASURES
from egg_anaphora.sentences.measures.verdict import summary

FIXTURES = Path(__file__).parents[1] / "fixtures"
WORLDS = {
    "paper": "format_3/paper",
    "discourse": "format_2/discourse",
    "table": "format_2/child",
    "narrative": "format_3/narrative",
    "corpus": "format_3/corpus",
}
TRUE = "proven", "general"
CELLS = [(cost, size) for cost in (0.01, 0.02) for size in (11, 12)]


def copy_run(world, folder, **settings):
    ignored = shutil.ignore_patterns("*.pt", "events.*")
    shutil.copytree(FIXTURES / WORLDS[world], folder, ignore=ignored)
    config = json.loads((folder / "config.json").read_text())
    given = sorted({*config["given"], *settings})
    (folder / "config.json").write_text(json.dumps(config | settings | {"given": given}))
    return json.loads((folder / "result.json").read_text())


def draw_outcome(result, roles, rng):
    """The result with other verdicts, and the summary that a run would write for them."""
    if "links" not in result:
        kind = str(rng.choice(["proven", "untested", "fails", "inconclusive", "none"]))
        return result | {"summary_kind": kind, "summary": f"It is {kind}."}
    for link, test in result["links"].items():
        verdict = str(rng.choice(["overt", "elided", "none", "inconclusive"]))
        test |= {"verdict": verdict, "understood": 1.0, "reason": "drawn"}
        if "wug" in result:
            result["wug"][link]["verdict"] = str(rng.choice(["passes", "fails", "unmarked"]))
            result["swap"][link] |= {"follows": rng.choice([0.2, 1.0]), "without_repeat": 0.0}
    result.pop("false_pairs", None)
    no_rows = np.zeros((0, len(roles.names)), int)
    return result | summary(Language(no_rows, no_rows, [], roles=roles), result).to_json()


def is_anaphoric(result):
    if "links" not in result:
        return result["summary_kind"] in ("proven", "untested", "fails")
    verdicts = {test["verdict"] for test in result["links"].values()}
    return result["summary_kind"] in TRUE or bool(verdicts & {"overt", "elided"})


@pytest.mark.parametrize("world", WORLDS)
def test_each_verdict_on_the_page_is_that_of_the_results(world, tmp_path):
    rng, cells = np.random.default_rng(0), {cell: [] for cell in CELLS}
    for (cost, size), results in cells.items():
        for seed in range(3):
            folder = tmp_path / f"{cost}-{size}-{seed}"
            result = copy_run(world, folder, length_cost=cost, hidden_size=size, random_seed=seed)
            results.append(draw_outcome(result, RunFolder(folder).roles, rng))
            (folder / "result.json").write_text(json.dumps(results[-1]))
    axes = "length_cost", "hidden_size"
    shown = Shown(tmp_path, "differences", "anaphora", "name_or_pronoun")
    assert not shown.run_set.left_out and len(shown.run_set.play) == len(CELLS)

    values = {row["Condition"]: row for row in shown.items["differences_values"].rows}
    for c in shown.run_set.play:
        results = cells[tuple(c.settings[axis] for axis in axes)]
        kinds = Counter(result["summary_kind"] for result in results)
        n_anaphoric, n_true = sum(map(is_anaphoric, results)), sum(kinds[kind] for kind in TRUE)
        share, verdicts = (values[c.label][k] for k in ("Share of seeds with anaphora", "Verdicts"))
        assert 3 * share.mean == pytest.approx(n_anaphoric) and n_true <= n_anaphoric
        assert {*verdicts.split(", ")} == {f"{count} {kind}" for kind, count in kinds.items()}

        (finding,) = [text for text in shown.findings if f" of {c.quoted}." in text]
        typical = results[int(finding.partition("That is seed ")[2][0])]
        assert finding.startswith(typical["summary"])
        assert kinds[typical["summary_kind"]] == max(kinds.values())
        assert (f"a true anaphor in {n_true} of 3" in finding) == (n_true > 0)

        if c.links:
            rows = {row["Condition"]: row for row in shown.items["anaphora"].rows}
            assert rows[c.label]["Anaphoric"] == n_anaphoric
            assert rows[c.label]["True anaphor"] == (n_true if "wug" in typical else None)
            seeds = [row for row in shown.items["verdicts"].rows if row["Condition"] == c.label]
            for row, result in zip(seeds, results, strict=True):
                verdicts = [cell.split()[0] for cell in row.values() if isinstance(cell, str)][1:]
                assert verdicts == [result["links"][link]["verdict"] for link in c.links]
    everything = [result for results in cells.values() for result in results]
    assert len({*map(is_anaphoric, everything)}) == 2
    summaries = load_results(tmp_path).sort_values("run")["summary"]
    assert list(summaries) == [result["summary"] for result in everything]


PLUGIN = """import egg_anaphora as ea
ea.measure("trained")(lambda mentions: (mentions["split"] != "test").mean())
ea.measure("everyone")(lambda all_mentions: len(all_mentions))
ea.measure("sentences")(lambda language: len(language.signals))
"""


def test_a_plugins_measures_are_taken_on_runs_that_lack_them(
    tmp_path, capsys, monkeypatch, undrawn
):
    monkeypatch.setattr(MEASURES, "entries", dict(MEASURES.all()))
    monkeypatch.setattr(MEASURES, "homes", dict(MEASURES.homes))
    copy_run("narrative", run := tmp_path / "run")
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    n_mentions = len((run / "mentions.csv").read_text().splitlines()) - 1

    report.main([str(tmp_path), f"--plugin={plugin}"])
    assert "measures/sentences has no value: it needs language" in capsys.readouterr().err
    assert [
        [row[k] for k in ("Measure", "Rows", "Value")] for row in read_csv(tmp_path, "measures")
    ] == [
        ["everyone", "all, not only held out", str(n_mentions)],
        ["trained", "held out", "0"],
    ]
    analyse.main([str(run), "--json"])
    analysed = json.loads(capsys.readouterr().out)
    assert analysed["measures"] == {"everyone": n_mentions, "sentences": None, "trained": 0}
    assert analysed["measures_on"] == {"everyone": "all", "sentences": "all", "trained": "test"}
