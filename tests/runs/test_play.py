"""`play` and `learn` as a user meets them."""

import csv
import functools
import json
import re
import sys

import pytest
import torch
from tiny import (
    ENGINES,
    TINY,
    contents,
    events,
    fails,
    logged,
    outcome,
    planned,
    read_json,
    run,
    run_briefly,
    stop_at,
)

import egg_anaphora
from egg_anaphora import analyse, learn, play
from egg_anaphora.roles import PAPER

ROLES = PAPER.names
SMALL_WORLD = ["--hidden_size=64", "--embed_dim=16", "--vocab_size=12", "--max_len=5"]
SMALL_WORLD += ["--batch_size=128", "--rounds_per_epoch=12800", "--n_epochs=6", "--lr=5e-3"]
SMALL_WORLD += ["--weight_decay=0.1"]
CONTROL = ["--false_pairing", "--subject_repeat_rate=0.25"]


def rows_of(folder):
    with (folder / "language.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return run(tmp_path_factory.mktemp("trained"), *SMALL_WORLD, "--length_cost=0.02")


def test_a_small_world_is_learned_well_above_chance(trained):
    result = read_json(trained / "result.json")
    assert result["accuracy"]["test"] > 0.6  # chance is 1 / 256
    assert result["steps_at_full_cost"] >= 50 and not result["warnings"]
    assert set(result["signal_length"]) == set(result["predictive_ambiguity"])
    assert set(result["anaphora"]) == {"subject", "verb"}


def test_the_language_file_bears_out_the_result(trained, capsys):
    rows, result = rows_of(trained), read_json(trained / "result.json")
    assert list(rows[0]) == [*ROLES, "signal", "guess", "split"] and len(rows) == 256
    test = [row for row in rows if row["split"] == "test"]
    right = sum(row["guess"] == " ".join(row[role] for role in ROLES) for row in test)
    assert result["accuracy"]["test"] == pytest.approx(right / len(test))
    lengths = [len(row["signal"].split()) for row in rows if row["split"] == "train"]
    assert result["signal_length"]["all"] == pytest.approx(sum(lengths) / len(lengths))
    analyse.main([str(trained), "--json"])
    again = json.loads(capsys.readouterr().out)
    assert all(again[key] == result[key] for key in ("signal_uniqueness", "anaphora"))


def test_tensorboard_has_every_logged_number_the_settings_and_examples(trained):
    board = events(trained)
    for line in logged(trained):
        for name, value in line.items():
            if name not in ("mode", "epoch") and value is not None:
                point = board.Scalars(f"{line['mode']}/{name}")[line["epoch"] - 1]
                assert (point.step, point.value) == (line["epoch"], pytest.approx(value, abs=1e-5))
    assert {
        "test/signal_length/fully_redundant",
        "test/signal_uniqueness/bigram",
        "test/predictive_ambiguity/redundant_subject/subj2",
    } <= set(board.Tags()["scalars"])
    text = {
        tag: board.Tensors(tag)[-1].tensor_proto.string_val[0] for tag in board.Tags()["tensors"]
    }
    assert b"length_cost: 0.02" in text["settings/text_summary"]
    assert re.search(rb"(\w+ \w+) and \1 +-> +\d", text["examples/text_summary"])


def test_loaded_agents_speak_and_listen_as_the_file_says(trained):
    state = torch.get_rng_state()
    agents = egg_anaphora.load_run(trained)
    assert torch.equal(state, torch.get_rng_state())
    for row in rows_of(trained)[::9]:
        signal = agents.speak(" ".join(row[role] for role in ROLES).upper() + ".")
        assert signal == [int(symbol) for symbol in row["signal"].split()]
        assert agents.listen(signal) == row["guess"]
    first = agents.language.meanings[0]
    assert " ".join(agents.words[word] for word in first) == "Mary sits and Mary sits"
    for sentence in (
        ["Mary"] * 5,
        "Mary sits",
        "sits Mary and Mary sits",
        "Zoe sits and Mary sits",
    ):
        with pytest.raises(egg_anaphora.InputError):
            agents.speak(sentence)
    for signal in ([26], [-1], [1.5], "1 x"):
        with pytest.raises(egg_anaphora.InputError):
            agents.listen(signal)
    assert agents.listen("1 2") == agents.listen([1, 2])


def test_config_records_every_flag(trained):
    config = read_json(trained / "config.json")
    assert set(config) == {
        "format_version",
        "game",
        "versions",
        "given",
        "roles",
        "plugins",
        "plugin_digests",
        "n_rows",
        "description",
        *planned().settings.flags(),
    }
    assert config["engine"] in ("egg", "builtin") and config["n_meanings"] == 256
    assert config["versions"]["torch"] == torch.__version__


@pytest.mark.parametrize("engine", ENGINES)
def test_piped_output_is_json_lines_that_name_engine_and_recipe_first(tmp_path, capsys, engine):
    run_briefly(tmp_path, "--n_epochs=2", f"--engine={engine}")
    first, *middle, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["engine"], first["recipe"]) == (engine, "fast")
    assert middle == logged(tmp_path)
    assert [(m["epoch"], m["mode"]) for m in middle[:3]] == [
        (1, "train"),
        (1, "test"),
        (2, "train"),
    ]
    assert last["accuracy"] == read_json(tmp_path / "result.json")["accuracy"]


def test_a_terminal_gets_a_table_and_sentences(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    result = read_json(
        run(tmp_path / "[red]x", *CONTROL, *SMALL_WORLD, "--n_epochs=2") / "result.json"
    )
    shown = capsys.readouterr().out
    assert re.match(r"Engine \w+, recipe fast", shown) and '"mode"' not in shown
    for text in ("accuracy", "left", "Signal length", "False pairs"):
        assert text in shown
    assert (example := re.search(r"(\w+ \w+) and \1 +->  \d", shown))
    assert "[red]x/language.csv" in shown
    assert shown.index(result["summary"]) < example.start() < shown.index("Signal length")
    for key in ("uniqueness_at_control_size", "uniqueness_control"):
        assert f"{abs(result[key]['bigram']):.3f}" in shown


def test_a_finished_run_is_left_alone_and_other_settings_are_refused(usual, capsys):
    before, again = contents(usual), functools.partial(run_briefly, usual, "--n_epochs=1")
    again("--checkpoint_freq=2")
    assert "--length_cost is 0.0 there" in fails(capsys, 2, again, "--length_cost=0.1")
    assert "run of play" in fails(capsys, 2, again, "--language=pronoun", command=learn)
    assert contents(usual) == before


def test_someone_elses_files_are_not_overwritten(tmp_path, capsys):
    (tmp_path / "language.csv").write_text("mine")
    assert "language.csv" in fails(capsys, 2, run, tmp_path)
    assert "is a file" in fails(capsys, 2, run, tmp_path / "language.csv" / "below")
    assert contents(tmp_path) == {"language.csv": b"mine"}


def test_default_folders_are_readable_and_distinct():
    def folder(*flags):
        return planned(*flags).folder.path.as_posix()

    readme = folder("--length_cost", "0.15", "--vocab", "26", "--max_len", "10")
    assert readme == "runs/play-length_cost=0.15-seed0"
    assert folder("--recipe=paper", "--checkpoint_dir=x", "--random_seed=3", "--n_epoch=2") == (
        "x/play-recipe=paper-length_cost=0.0-n_epochs=2-seed3"
    )
    many = ["--n_subjects=9", "--n_verbs=9", "--hidden_size=9", "--embed_dim=9", "--lr_decay=0.1"]
    many += ["--weight_decay=0.125", "--shared_embeddings"]
    assert folder(*many, "--lr=0.1") != folder(*many, "--lr=0.2")
    assert len(folder(*many)) < 120


def test_a_flag_overrides_its_recipe_and_help_shows_both(capsys):
    paper = (plan := planned("--recipe=paper", "--batch_size=50")).settings
    assert (paper.batch_size, paper.lr, paper.sender_entropy_coeff) == (50, 1e-3, 0.5)
    assert paper.n_epochs * plan.epoch_rounds == 840_000_000
    with pytest.raises(SystemExit):
        play.main(["--help"])
    shown = " ".join(capsys.readouterr().out.split())
    assert re.search(r"\(default: 256; narrative: \d+; gs: 64;[^)]* recipe paper: 5000;", shown)
    assert "EOS included (default: 26;" in shown


def test_silence_and_a_cost_never_reached_are_reported(tmp_path, capsys):
    run(tmp_path / "a", "--max_len=3", "--recipe=paper", "--length_cost=50", "--lr=0.1")
    assert re.search("silent.*--length_cost", capsys.readouterr().err)
    run_briefly(tmp_path / "b", "--n_epochs=1", "--length_cost=0.15", "--cost_deadline=1")
    assert re.search("never reached the full.*--cost_deadline", capsys.readouterr().err)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return run_briefly(tmp_path_factory.mktemp("usual"), "--n_epochs=1")


def first_epoch(folder, *flags):
    """What is logged of it. The run is stopped before anything is measured."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        stop_at(patch, 2)
        run(folder, "--max_len=3", "--validation_freq=0", *flags)
    return logged(folder)[0]


@pytest.fixture(scope="module")
def usual_epoch(tmp_path_factory):
    return first_epoch(tmp_path_factory.mktemp("first_epoch"))


@pytest.mark.parametrize(
    "flag",
    [
        "optimizer=sgd",
        "optimizer=adagrad",
        "update_freq=2",
        "receiver_lr=0.1",
        "sender_entropy_coeff=5",
        "shared_embeddings",
        "subject_repeat_rate=0.9",
        "random_seed=1",
        "plain_step",
        "precision=bfloat16",
        "adam_beta1=0.9",
        "adam_beta2=0.5",
        "outer_lr_factor=1",
        "recurrent_init_gain=1",
    ],
)
def test_flags_change_training(tmp_path, usual_epoch, flag):
    assert first_epoch(tmp_path, f"--{flag}") != usual_epoch


def test_the_control_world_is_also_measured_by_its_false_pairs(tmp_path):
    result = read_json(run(tmp_path, *CONTROL, *SMALL_WORLD, "--n_epochs=1") / "result.json")
    after = {"Mary": "John", "John": "Ada", "Ada": "Omar", "Omar": "Mary"}
    after |= {"sits": "reads", "reads": "walks", "walks": "smiles", "smiles": "sits"}
    paired = [
        row
        for row in rows_of(tmp_path)
        if (after[row["subj1"]], after[row["verb1"]], "train")
        == (row["subj2"], row["verb2"], row["split"])
    ]
    right = sum(row["guess"] == " ".join(row[role] for role in ROLES) for row in paired)
    by_pairs = result["false_pairs"]["accuracy_by_group"]["train"]
    assert by_pairs["fully_redundant"] == pytest.approx(right / len(paired))
    assert by_pairs["all"] == result["accuracy"]["train"]


@pytest.mark.parametrize(
    ("language", "shortest"), dict(no_elision=10, pronoun=8, pro_drop=6).items()
)
def test_learn_teaches_the_language_that_is_named(language, shortest):
    signals = planned(*TINY, f"--language={language}", game="learn").taught.signals
    assert (signals != 0).sum(axis=1).min() == shortest


def test_learn_records_the_first_perfect_epoch(tmp_path):
    flags = ["--language=pro_drop", "--n_subjects=6", "--n_verbs=6", "--validation_freq=0"]
    flags += ["--lr=0.01", "--hidden_size=48", "--embed_dim=16", "--weight_decay=0.1"]
    flags += ["--subject_repeat_rate=0.4", "--verb_repeat_rate=0.4"]
    run(tmp_path, *flags, "--rounds_per_epoch=3200", "--n_epochs=8", command=learn)
    result = read_json(tmp_path / "result.json")
    epoch, scores = result["epochs_to_perfect"], result["test_accuracy"]
    assert scores[epoch - 1] == 1 and all(score < 1 for score in scores[: epoch - 1])
    assert result["train_loss"] == [line["loss"] for line in logged(tmp_path)]
    assert len(result["ambiguity_by_epoch"]) == 8
    assert result["signal_length"]["fully_redundant"] == 6
    row = rows_of(tmp_path)[0]
    assert (
        egg_anaphora.load_run(tmp_path).listen([*map(int, row["signal"].split())]) == row["guess"]
    )


def test_learn_takes_one_thread_and_says_when_it_never_gets_there(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("torch.get_num_threads", lambda: 2)
    flags = [flag for flag in TINY if "n_threads" not in flag] + ["--n_epochs=1"]
    learn.main([*flags, "--language=pronoun", f"--run_dir={tmp_path}"])
    assert read_json(tmp_path / "config.json")["n_threads"] == 1
    assert read_json(tmp_path / "result.json")["epochs_to_perfect"] is None
    assert "never reached 100%" in capsys.readouterr().err


@pytest.mark.egg
@pytest.mark.parametrize(
    ("command", "flags"),
    [
        (play, ["--length_cost=0.15", "--update_freq=2", "--precision=bfloat16"]),
        (play, ["--length_cost=0.15", "--recipe=paper"]),
        (play, ["--plain_step", "--channel_noise=0.1"]),
        (play, ["--sender_cell=lstm", "--receiver_cell=rnn"]),
        (play, ["--mode=gs", "--length_cost=0.1", "--receiver_cell=lstm"]),
        (learn, ["--language=pro_drop"]),
    ],
)
def test_both_engines_give_the_same_run(tmp_path, command, flags):
    runs = [run(tmp_path / e, f"--engine={e}", *flags, command=command) for e in ("egg", "builtin")]
    assert outcome(runs[0]) == outcome(runs[1])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("length-cost", "did you mean --length_cost?"),
        ("lenght_cost", "did you mean --length_cost?"),
        ("alpha", "did you mean --length_cost?"),
        ("seed", "did you mean --random_seed?"),
        ("noise", "did you mean --channel_noise?"),
        ("receiver_size", "see --help"),
        ("sender_lr", "see --help"),
    ],
)
def test_a_mistaken_flag_gets_a_suggestion_only_if_one_is_near(capsys, typed, meant):
    assert meant in fails(capsys, 2, play.main, [f"--{typed}", "1"])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--vocab_size=3", "--max_len=2"], "only 7 signals for 256 meanings"),
        (["--verb_repeat_rate=1"], "never come in training"),
        (["--false_pairing", "--verb_repeat_rate=0.5"], None),
    ],
)
def test_hopeless_settings_are_pointed_out_before_training(tmp_path, capsys, flags, said):
    kept = read_json(run(tmp_path, "--n_epochs=1", *flags) / "result.json")["warnings"]
    assert len(kept) == 1 + bool(said) and "fail in most rounds" in kept[0]
    shown = capsys.readouterr().err.splitlines()
    assert (said or kept[0]) in shown[0] and len(shown) == len(kept)


def test_a_failed_run_blames_the_rate_only_if_it_was_given(usual, tmp_path):
    for folder in (usual, run_briefly(tmp_path, "--n_epochs=1", "--lr=0.5")):
        (warning,) = read_json(folder / "result.json")["warnings"]
        assert ("lower --lr" in warning) == (folder == tmp_path)


def test_analyse_repeats_a_failed_runs_warning_and_points_to_report(tmp_path, capsys):
    run(tmp_path / "a", "--n_epochs=1", "--false_pairing", "--verb_repeat_rate=0.5")
    assert "use report" in fails(capsys, 2, analyse.main, [str(tmp_path)])
    analyse.main([str(tmp_path / "a"), "--json"])
    *_, warning, world = json.loads(capsys.readouterr().out)["notes"]
    assert "fail in most rounds" in warning and "control world" in world
