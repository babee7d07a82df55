"""Runs in the narrative world, from the flags to the report. They are too short to learn much."""

import json
import runpy
import shutil
import sys

import pandas as pd
import pytest
import torch
from tiny import ENGINES, ROOT, events, fails, forget_plugins, logged, read_json

import egg_anaphora as ea
from egg_anaphora import InputError, analyse, learn, load_run, play, report, sweep
from egg_anaphora.runs.training.recording import Recorder
from egg_anaphora.stories.worlds.memory import NAME

BRIEF = ["--hidden_size=16", "--batch_size=32", "--rounds_per_epoch=96", "--n_threads=1"]
SMALL = ["--world=narrative", "--n_stories=20", "--n_clauses=8", *BRIEF, "--n_epochs=2"]
STORY = "Ada greets Omar. Vera sees Ada."
COLUMNS = "language text clause referent role class distance antecedent_role rivals"
COLUMNS += " same_class_rivals form signal guess split"


def told(folder, *flags):
    play.main([*SMALL, f"--run_dir={folder}", *flags])
    return folder


def outcome(folder):
    return {n: (folder / n).read_bytes() for n in ("mentions.csv", "metrics.jsonl", "result.json")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return told(
        tmp_path_factory.mktemp("stories") / "run", "--engine=builtin", "--checkpoint_freq=1"
    )


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    """The first ten stories of the example."""
    path = tmp_path_factory.mktemp("english") / "english.csv"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["", str(path)])
        runpy.run_path(str(ROOT / "examples" / "english_stories.py"), run_name="__main__")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:241]))
    return path


def test_a_run_writes_its_mentions_and_logs_the_shares_of_each_form(folder):
    mentions, result = pd.read_csv(folder / "mentions.csv"), read_json(folder / "result.json")
    assert list(mentions)[:14] == COLUMNS.split()
    assert len(mentions) == 20 * 8 * 2
    shares = mentions[mentions["split"] == "validation"]["form"].value_counts(normalize=True)
    for form in ("name", "pronoun", "zero"):
        assert logged(folder)[-1][f"choice/{form}"] == pytest.approx(shares.get(form, 0))
        assert f"test/choice/{form}" in events(folder).Tags()["scalars"]
    assert result["summary_kind"] == "inconclusive"  # guessing the likeliest card is no pronoun


@pytest.mark.parametrize("engine", ENGINES)
def test_a_resumed_run_is_the_unbroken_one(engine, folder, tmp_path, monkeypatch):
    unbroken = folder if engine == "builtin" else told(tmp_path / "whole", f"--engine={engine}")
    with monkeypatch.context() as patch:

        def stop(self, loss, logs, epoch, end=Recorder.on_epoch_end):
            end(self, loss, logs, epoch)
            if epoch == 2:
                raise KeyboardInterrupt

        patch.setattr(Recorder, "on_epoch_end", stop)
        with pytest.raises(SystemExit):
            told(tmp_path / "broken", f"--engine={engine}")
    assert outcome(told(tmp_path / "broken", f"--engine={engine}")) == outcome(unbroken)
    for role in ("sender", "receiver"):
        resumed, whole, builtin = (
            getattr(load_run(path), role).state_dict()
            for path in (tmp_path / "broken", unbroken, folder)
        )
        torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
        torch.testing.assert_close(resumed, builtin, rtol=0, atol=1e-3)


def test_training_deals_names_afresh_and_never_has_a_wug_name(folder):
    task = load_run(folder).task
    dataset, rows = task.dataset, task.dataset.rows("train").repeat(4)
    one, other = task.training_batch(rows), task.training_batch(rows)
    assert (one[1] != other[1]).float().mean() > 0.8
    assert (dataset.cast.classes[one[1][:, 0]] == dataset.chains.noun_class[rows]).all()
    assert dataset.cast.is_trained[one[1]].all()
    task.game.train()(*one)[0].backward()
    for agent in task.agents.values():
        moved = agent.agent.names.grad.any(dim=1).numpy()
        assert not moved[dataset.cast.wugs].any()
        assert moved[one[0][:, 0, NAME]].all()


def test_talking_to_a_run_gives_what_its_table_has(folder):
    run = load_run(folder)
    verbs, story = dict(zip(["none", "subject", "object"], run.lexicon["verb"], strict=False)), ""
    for row in run.to_frame()[:4].itertuples():
        signal = [int(symbol) for symbol in row.signal.strip("[]").split()]
        assert row.in_memory or run.speak(row.name, context=story) == signal
        assert run.form(signal, row.name, context=story) == row.form
        assert row.Index or run.listen(signal, context=story) == row.guess  # no card to blur yet
        story += f" {row.name}." if row.role == "object" else f" {row.name} {verbs[row.verb_bias]}"
    assert (run.classes["Ada"], run.classes["Omar"], len(run.classes)) == (0, 1, 48)
    (best, chance), (_, next_chance) = run.signals("Vera", context=STORY, top=2)
    assert 1 > chance >= next_chance > 0
    assert run.form(best, "Vera", STORY) in ("name", "pronoun", "zero", "other")
    wug = run.wug_words[0]
    assert run.probabilities([1], STORY)["name"][wug] == 0
    assert run.probabilities([1], f"{wug} greets Ada.")["name"][wug] > 0
    with pytest.raises(InputError, match="'Nobody' is no name"):
        run.speak("Nobody", context=STORY)
    assert len(load_run(folder, epoch=1).to_frame()) == len(run.to_frame())


def test_analyse_gives_the_runs_result_again_and_refuses_a_cut_table(folder, tmp_path, capsys):
    capsys.readouterr()
    analyse.main([str(folder), "--json"])
    found, result = json.loads(capsys.readouterr().out), read_json(folder / "result.json")
    for key in ("summary", "choice", "reference", "pronouns", "whole_stories", "experiments"):
        assert found[key] == result[key]
    table = shutil.copytree(folder, tmp_path / "copy") / "mentions.csv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:50]))
    assert "cut short" in fails(capsys, 2, analyse.main, [str(table.parent)])


def test_a_sweep_is_reported_with_intervals_over_seeds(tmp_path):
    grid = dict(world="narrative", n_stories=10, n_clauses=4, n_epochs=1, rounds_per_epoch=256)
    (tmp_path / "grid.json").write_text(json.dumps(grid | {"random_seed": [0, 1]}))
    sweep.main([str(tmp_path / "grid.json"), f"--run_dir={tmp_path / 'runs'}", "--n_workers=1"])
    report.main([str(tmp_path / "runs")])
    (table,) = tmp_path.rglob("matched_stories.csv")
    results = [read_json(path) for path in tmp_path.rglob("result.json")]
    values = [one["experiments"]["distance"]["1 back"]["expectation"] for one in results]
    first = pd.read_csv(table).iloc[0]
    assert (first["Seeds"], first["Expectation"]) == (2, pytest.approx(sum(values) / 2, rel=1e-3))
    assert (table.parent / "choice.png").exists()


def test_agents_that_were_taught_english_play_on_and_hand_it_down(english, tmp_path):
    lesson = [f"--language={english}", "--world=narrative", "--speaker", *BRIEF, "--n_epochs=1"]
    learn.main([*lesson, f"--run_dir={tmp_path / 'taught'}"])
    flags = ["--generations=2", "--generation_epochs=1", "--generation_sample=50", "--n_epochs=1"]
    flags += [f"--start_from={tmp_path / 'taught'}", f"--run_dir={tmp_path / 'chain'}"]
    play.main([*flags, *BRIEF[1:]])
    run = load_run(tmp_path / "chain")
    assert run.classes["Alice"] != run.classes["Aaron"]
    assert set(run.speak("Alice", "Alice greets Aaron.")) <= set("abcdeghilmnoprstuvy")
    tables = [pd.read_csv(tmp_path / "chain" / f"generation-{n}" / "mentions.csv") for n in (1, 2)]
    assert tables[1]["name"].tolist() == pd.read_csv(english)["referent"].tolist()
    alike = (tables[0]["signal"] == tables[1]["signal"]).mean()
    assert run.result["generations"][1]["inherited"] == pytest.approx(alike)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("subject", "topic", "line 2: the role is 'topic'"),
        ("\n0,0,", "\n0,first,", "line 2: the clause is 'first'"),
        (",she,", ",he,", "had another class before"),
        ("referent", "who", "no column called referent"),
    ],
)
def test_a_broken_table_is_refused_by_its_line(old, new, fault, english, tmp_path, capsys):
    (path := tmp_path / "broken.csv").write_text(english.read_text().replace(old, new, 1))
    flags = [f"--language={path}", "--world=narrative", f"--run_dir={tmp_path / 'run'}"]
    assert fault in fails(capsys, 2, learn.main, flags)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        ("--n_subjects=19", "use 20 or more"),
        ("--n_stories=50000", "the limit is 500,000"),
        ("--equal_names --recency=0.9", "--recency changes nothing"),
        ("--sender_agent=generic", "can't read a story's cards"),
        ("--estimator=sampled --prefix_floor=0.1", "works only with --estimator summed"),
    ],
)
def test_flags_that_cannot_work_are_refused(flags, fault, tmp_path, capsys):
    assert fault in fails(capsys, 2, told, tmp_path / "run", *flags.split())
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("flag", ["--estimator=sampled", "--sender_cell=lstm", "--mode=gs"])
def test_other_ways_to_train_teach_names_too(flag, tmp_path):
    """A receiver that ignored the signal would get one new mention in ten right."""
    world = ["--n_subjects=10", "--memory=2", "--wug_words=0", "--n_stories=40", "--length_cost=0"]
    schedule = ["--n_epochs=1", "--rounds_per_epoch=12800", "--batch_size=128", "--max_len=2"]
    folder = told(tmp_path, flag, *world, *schedule, "--hidden_size=32", "--lr=0.01")
    assert read_json(folder / "result.json")["reference"]["new"]["understood"] > 0.35


def test_a_plugin_reads_named_cards_and_learns_with_the_default_estimator(tmp_path):
    plugin = ROOT / "examples/story_receiver.py"
    world = ["--n_subjects=10", "--memory=2", "--wug_words=0", "--n_stories=40", "--length_cost=0"]
    schedule = ["--n_epochs=1", "--rounds_per_epoch=6400", "--max_len=2", "--hidden_size=32"]
    try:
        told(tmp_path, f"--plugin={plugin}", "--receiver_agent=simple", *world, *schedule)
    finally:
        forget_plugins()
    assert read_json(tmp_path / "config.json")["estimator"] == "summed"
    assert read_json(tmp_path / "result.json")["reference"]["new"]["understood"] > 0.2


def test_a_senders_first_card_is_the_referents(tmp_path):
    seen = []

    @ea.agent("listing")
    class Listing(ea.StorySender):
        def __init__(self, dataset, settings):
            super().__init__(dataset, settings)
            self.table = torch.nn.Embedding(ea.Cards.sizes(dataset)["name"], settings.vocab_size)

        def logits(self, cards, said):
            seen.append(cards)
            return self.table(cards.name[:, :1]).expand(-1, said.shape[1] + 1, -1)

    try:
        run = load_run(told(tmp_path, "--sender_agent=listing"))
        seen.clear()
        run.signals("Omar", "Ada greets Omar.")
    finally:
        forget_plugins()
    firsts = [{name: part[0].tolist() for name, part in one._asdict().items()} for one in seen]
    in_context, out_of_context = firsts[:2]
    ada, omar = run.words.index("Ada"), run.words.index("Omar")
    assert [name for name in in_context["name"] if name] == [omar, ada]
    assert [in_context[part][0] for part in ("distance", "last_role", "noun_class")] == [2, 1, 1]
    assert out_of_context["name"] == [omar, 0, 0, 0, 0, 0, 0]
    assert not any(out_of_context["distance"])


@pytest.mark.parametrize("flags", [[], ["--estimator=sampled"]])
def test_a_sender_for_sentences_is_refused_by_name(flags, tmp_path, capsys):
    plugin = [f"--plugin={ROOT}/examples/transformer_sender.py", "--sender_agent=transformer"]
    try:
        line = fails(capsys, 2, told, tmp_path / "run", *plugin, *flags)
    finally:
        forget_plugins()
    assert "reads sentences, and this world gives cards" in line
    assert not (tmp_path / "run").exists()
