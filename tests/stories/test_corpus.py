"""Runs on a corpus, which is a small made-up one. They are too short to learn much."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from tiny import fails, logged, planned, stop_at

from egg_anaphora import InputError, analyse, experiment, load_run, play, read_mentions, train
from egg_anaphora.runs.sweeping.grids import read_grid
from egg_anaphora.runs.sweeping.jobs import plan

BRIEF = dict(hidden_size=16, batch_size=32, rounds_per_epoch=64, n_threads=1, n_epochs=2)
FLAGS = [f"--{name}={value}" for name, value in BRIEF.items()]
TEXTS = {"=north": 10, "south": 3, "east": 2, "west": 1}


def made_up(seed=0):
    rng = np.random.default_rng(seed)
    texts = [(language, f"00{n}") for language, count in TEXTS.items() for n in range(count)]
    rows = [
        (
            *text,
            place // 2,
            who,
            ("subject", "object")[place % 2],
            "thing" if who == "key" else "man",
        )
        for text in texts
        for place, who in enumerate(rng.choice(["Ann", "NA?", "key", "7"], 16))
    ]
    table = pd.DataFrame(rows, columns=["language", "text", "clause", "referent", "role", "class"])
    return table.assign(form=rng.choice(["name", "pronoun", "zero"], len(table)), words="=so, so")


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def told(corpus, folder, *flags):
    play.main([f"--corpus={corpus}", f"--run_dir={folder}", *FLAGS, *flags])
    return folder


def analysed(capsys, *arguments):
    capsys.readouterr()
    analyse.main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return saved(made_up(), tmp_path_factory.mktemp("corpus") / "tales.csv")


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    return train(corpus=corpus, run_dir=tmp_path_factory.mktemp("runs") / "one", **BRIEF)


def test_changing_every_form_changes_no_weight(run, tmp_path):
    table = made_up().replace({"form": dict(name="zero", zero="other", pronoun="name")})
    other = load_run(told(saved(table.assign(words="x"), tmp_path / "c.csv"), tmp_path / "run"))
    assert (other.to_frame()["human_form"] != run.to_frame()["human_form"]).all()
    for ours, theirs in [(run.sender, other.sender), (run.receiver, other.receiver)]:
        torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)


def test_the_table_has_the_corpus_row_for_row_and_whole_texts_are_held_out(run, corpus):
    ours, theirs = run.to_frame(), read_mentions(corpus).rename(columns={"form": "human_form"})
    for column in ("language", "text", "clause", "referent", "role", "human_form", "words"):
        assert ours[column].tolist() == theirs[column].tolist()
    assert ours["distance"].equals(theirs["distance"])
    texts = ours[["language", "text", "split"]].drop_duplicates()
    counts = pd.crosstab(texts["language"], texts["split"]).loc[list(TEXTS)]
    held_out = counts[["train", "validation", "test"]].to_numpy().tolist()
    assert held_out == [[7, 1, 2], [1, 1, 1], [1, 0, 1], [1, 0, 0]]
    assert list(run.result["people"]["by_language"]) == ["=north", "east", "south"]
    assert "people/rule_auc" in logged(run.path)[-1]
    assert "verb_and_subject" not in run.result["experiments"]  # no verb had a bias


def test_a_run_resumes_exactly_without_its_corpus_and_notices_another(run, tmp_path, capsys):
    path, folder = saved(made_up(), tmp_path / "c.csv"), tmp_path / "run"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        stop_at(patch, 2)
        told(path, folder)
    for changed in (made_up(1), made_up().assign(form="name")):
        assert "has changed since" in fails(capsys, 2, told, saved(changed, path), folder)
    path.unlink()
    told(path, folder)
    for name in ("mentions.csv", "metrics.jsonl", "result.json"):
        assert (folder / name).read_bytes() == (run.path / name).read_bytes()


def test_later_runs_keep_the_corpus(run, tmp_path):
    heir = train(start_from=run, run_dir=tmp_path / "heir", n_epochs=1, rounds_per_epoch=64)
    assert heir.result["people"]["fitted_auc"] == run.result["people"]["fitted_auc"]


def test_analyse_gives_the_runs_own_figures(run, corpus, capsys):
    for flags in ([], ["--corpus", corpus]):
        assert analysed(capsys, run.path, *flags)["people"] == run.result["people"]
    analyse.main([str(run.path)])
    assert "are not compared with people" in run.result["people"]["summary"]
    assert run.result["people"]["summary"] in capsys.readouterr().out


def test_no_text_that_a_run_trained_on_is_tested_under_any_name(run, corpus, tmp_path):
    people, splits = read_mentions(corpus), run.to_frame()["split"]
    renamed = people.assign(text=people["language"] + people["text"], language="all")
    assert run.retell(renamed)["split"].equals(splits)
    assert run.retell(read_mentions(saved(made_up(1), tmp_path / "c.csv")))["split"].equals(splits)
    with pytest.raises(InputError, match="trained or validated on every text"):
        run.retell(people[splits != "test"])
    things = run.retell(people[people["class"] == "thing"])
    assert set(things["class"]) == {1}


def test_agents_of_made_up_stories_are_compared_too(run, corpus, tmp_path, capsys):
    small = dict(world="narrative", n_stories=10, n_clauses=4, noun_classes=1, validation_freq=0)
    other = train(run_dir=tmp_path / "run", **small, **BRIEF)
    found = analysed(capsys, other.path, "--corpus", corpus)["people"]
    assert "people" not in other.result and found["n"] == run.result["people"]["n"]
    assert found["recency_auc"] == run.result["people"]["recency_auc"]


def test_the_agents_choices_are_exported_beside_a_users_rows(run, tmp_path, capsys):
    table = made_up().assign(row=lambda table: range(len(table)))
    flags = [str(run.path), f"--export_mentions={tmp_path / 'out.csv'}"]
    assert "needs --corpus" in fails(capsys, 2, analyse.main, flags)
    analyse.main([*flags, f"--corpus={saved(table, tmp_path / 'own.csv')}"])
    both = pd.read_csv(tmp_path / "out.csv")
    assert both.sort_values("row")["human_form"].tolist() == table["form"].tolist()
    assert both["form"].tolist() == run.to_frame()["form"].tolist()


def test_items_take_the_classes_of_the_corpus_and_no_bias_that_it_lacks(run, capsys):
    items = pd.DataFrame(dict(context=["Ada amazes Key.", "Ada sees Key."], referent="Key"))
    words = pd.DataFrame(
        {"word": ["Key", "amazes", "sees", "Ada"], "class": ["thing", "", "", "man"]}
    )
    words["bias"] = ["", "subject", "", ""]
    first, second = experiment(items, run, words).filter(regex="^p_").to_numpy()
    assert first == pytest.approx(second, abs=1e-6)
    assert "never met a bias to the subject" in capsys.readouterr().err
    with pytest.raises(InputError, match="'Ada' is no name"):
        experiment(items, run, words[:3])


def test_a_grid_may_name_a_corpus(corpus, tmp_path):
    (tmp_path / "grid.json").write_text(json.dumps({"corpus": [str(corpus)]}))
    (job,) = plan([read_grid(str(tmp_path / "grid.json"))], tmp_path)
    assert (
        job.settings
        == planned(
            f"--corpus={corpus}", "--world=narrative", "--checkpoint_dir", str(tmp_path)
        ).settings
    )


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda t: t[t["language"] == "east"], [], "no text for the test split"),
        (lambda t: t.assign(split=np.resize(["train", "test"], len(t))), [], "one split"),
        (lambda t: t.assign(**{"class": t["referent"]}), ["--memory=12"], "need 60 names"),
        (lambda t: t, ["--recency=0.9"], "--recency is for made-up stories"),
        (lambda t: t, ["--world=discourse"], "--corpus can't change the discourse world"),
        (lambda t: t, ["--corpus=nowhere"], "--corpus nowhere was not found"),
    ],
)
def test_what_cannot_be_told_is_refused(tmp_path, capsys, change, flags, message):
    path = saved(change(made_up()), tmp_path / "c.csv")
    assert message in fails(capsys, 2, told, path, tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()
