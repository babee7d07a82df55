import dataclasses
import json
import math
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import handcrafted

from egg_anaphora.analyse import main
from egg_anaphora.analysis.measurement import (
    analyse_arrays,
    analyse_interaction,
    analyse_language,
    core_measures,
)
from egg_anaphora.errors import InputError
from egg_anaphora.files import write_json
from egg_anaphora.languages.corpus import write_language
from egg_anaphora.measures.ambiguity import predictive_ambiguity
from egg_anaphora.storage.folder import FORMAT_VERSION

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
PRONOUN = handcrafted("pronoun", n=5)
LOGITS = 3.0 * np.eye(12)[PRONOUN.meanings]


@pytest.fixture
def table(tmp_path):
    write_language(tmp_path / "pronoun.csv", PRONOUN)
    return tmp_path / "pronoun.csv"


@pytest.fixture
def run(tmp_path):
    """A finished run with noisy signals, whose receiver gets every test row wrong."""
    rng = np.random.default_rng(0)
    splits = rng.choice(["train", "validation", "test"], size=625, p=[0.7, 0.1, 0.2])
    signals = np.where(
        rng.random((625, 10)) < 0.1, rng.integers(26, size=(625, 10)), PRONOUN.signals
    )
    guesses = PRONOUN.meanings * (splits != "test")[:, None]
    language = dataclasses.replace(PRONOUN, signals=signals, guesses=guesses, splits=splits)
    write_language(tmp_path / "language.csv", language)
    write_json(tmp_path / "config.json", {"format_version": FORMAT_VERSION, "uniqueness_top": 30})
    recorded = {
        "predictive_ambiguity": predictive_ambiguity(language.meanings, LOGITS),
        "epochs_to_perfect": 7,
    }
    write_json(tmp_path / "result.json", core_measures(language, top=30) | recorded)
    return tmp_path


def printed(capsys, *params):
    main([str(param) for param in params])
    return capsys.readouterr().out


def refusal(capsys, *params):
    with pytest.raises(SystemExit) as stop:
        printed(capsys, *params)
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_a_run_folder_gives_the_values_of_its_result(run, capsys):
    recorded = json.loads((run / "result.json").read_text())
    analysed = json.loads(printed(capsys, run, "--json"))
    assert {key: analysed[key] for key in recorded} == recorded
    assert analysed["accuracy"] == {"train": 1, "validation": 1, "test": 0}
    assert analysed["signal_length"] == analysed["signal_length_by_split"]["train"]
    assert analysed["signal_length"] != analysed["signal_length_by_split"]["test"]
    assert "Predictive ambiguity" in printed(capsys, run)


def test_an_unfinished_or_damaged_run_is_refused(run, capsys):
    write_json(run / "result.json", {"predictive_ambiguity": {"all": 1}})
    assert "result.json is damaged" in refusal(capsys, run)
    (run / "result.json").unlink()
    assert "unfinished" in refusal(capsys, run)


def test_the_seed_decides_the_output(table, capsys):
    first = printed(capsys, table, "--json")
    assert printed(capsys, table, "--json") == first
    assert printed(capsys, table, "--json", "--random_seed", 1) != first


def test_the_summary_names_and_marks_the_anaphors(table, capsys):
    summary = printed(capsys, table)
    for part in ("Subject: overt", "Verb: overt", "[26]", "[27]", "5 of 5", "false pairings"):
        assert part in summary


def test_words_stay_text_in_the_summary(tmp_path, capsys):
    words = ["?", "[/red]", "\x1b[2J", ":smile:", *PRONOUN.words[4:]]
    write_language(tmp_path / "odd.csv", dataclasses.replace(PRONOUN, words=words))
    summary = printed(capsys, tmp_path / "odd.csv")
    assert "[/red]" in summary and ":smile:" in summary and "\\x1b[2J" in summary


def test_exports(tmp_path, capsys):
    source, elcc, csar = (tmp_path / name for name in ("in.csv", "elcc.jsonl", "csar.jsonl"))
    source.write_text("subj1,verb1,subj2,verb2,signal\nann,hums,bob,hums,9 0 4\nann,a,ann,b,\n")
    printed(capsys, source, "--export_elcc", elcc, "--export_csar", csar)
    assert elcc.read_text() == "[9]\n[]\n"
    first = '[[9], ["subj1=ann", "verb1=hums", "subj2=bob", "verb2=hums"]]'
    assert csar.read_text().splitlines()[0] == first
    assert "--overwrite" in refusal(capsys, source, "--export_elcc", elcc)
    assert "is the input" in refusal(capsys, source, "--export_elcc", source, "--overwrite")
    printed(capsys, source, "--export_elcc", elcc, "--overwrite", "--eos", "none")
    assert elcc.read_text() == "[9, 0, 4]\n[]\n"
    source.write_text("subj1,verb1,subj2,verb2,signal\nann,hums,bob,hums,ka mi ka\n")
    printed(capsys, source, "--export_elcc", elcc, "--overwrite")
    assert elcc.read_text() == "[1, 2, 1]\n"


def test_bad_flags_and_paths_are_named(table, capsys):
    assert "--random_seed" in refusal(capsys, table, "--random_seed", -1)
    assert "nowhere.csv" in refusal(capsys, table.with_name("nowhere.csv"))
    assert "not a run folder" in refusal(capsys, table.parent)


def test_the_command_runs_without_torch(table):
    code = (
        "import sys, egg_anaphora.analyse as a; a.main(sys.argv[1:]); print('torch' in sys.modules)"
    )
    root = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", code, table], cwd=root, text=True)
    assert output.endswith("False\n")


@pytest.mark.parametrize(("signal", "reason"), [([3, 4], "the same"), ([], "empty")])
def test_constant_and_empty_signals_give_null_and_a_reason(signal, reason):
    result = analyse_arrays(PRONOUN.meanings, [signal] * 625)
    assert result["compositionality"] == {"topsim": None, "posdis": None, "bosdis": None}
    assert result["anaphora"]["verb"]["effect"] is None
    assert reason in result["reasons"]["anaphora.verb"]
    assert {"compositionality.topsim", "signal_uniqueness.trigram"} <= set(result["reasons"])


def test_an_empty_group_gives_null_and_a_reason():
    rows = PRONOUN.meanings[:, 0] != PRONOUN.meanings[:, 3]
    result = analyse_arrays(PRONOUN.meanings[rows], PRONOUN.signals[rows])
    assert result["signal_length"]["fully_redundant"] is None
    assert result["reasons"]["signal_length.fully_redundant"] == "there are no such sentences"
    assert [test["verdict"] for test in result["anaphora"].values()] == ["inconclusive", "overt"]


@given(st.integers(1, 400), st.integers(1, 7), st.integers(0, 4), st.integers(1, 4))
def test_any_small_language_gives_strict_json(n_rows, n_words, length, n_symbols):
    rng = np.random.default_rng(n_rows)
    meanings = rng.integers(n_words, size=(n_rows, 4))
    splits = rng.choice(["train", "test"], size=n_rows)
    signals = rng.integers(n_symbols, size=(n_rows, length))
    result = analyse_arrays(meanings, signals, guesses=meanings, splits=splits)
    assert json.loads(json.dumps(result, allow_nan=False)) == result


def test_arrays_of_any_tokens_give_the_same_measures():
    expected = analyse_language(PRONOUN)
    words = np.array(PRONOUN.words)[PRONOUN.meanings]
    assert analyse_arrays(words, PRONOUN.signals) == expected
    lettered = [[f"x{symbol}" for symbol in PRONOUN.spell(row)] for row in PRONOUN.signals]
    result = analyse_arrays(99 - PRONOUN.meanings[:, [0, 1, 3, 4]], lettered)
    assert result["evidence"]["verb"]["anaphors"][0]["form"] == ["x27"]
    for key in ("anaphora", "signal_uniqueness", "uniqueness_control", "compositionality"):
        assert result[key] == expected[key]


@pytest.mark.parametrize(
    ("meanings", "signals", "message"),
    [
        ([], [], "one or more meanings"),
        ([[1, 2, 3]], [[1]], "each a row of"),
        ([[1, 2, 3, 4]], [[1], [2]], "1 meanings and 2 signals"),
        ([[1, 2, math.nan, 4]], [[1]], "row 0: subj2 is missing"),
        ([[1, 2, 3, 4]], np.ones((1, 2, 3)), "row 0 of the signals"),
    ],
)
def test_bad_arrays_are_refused(meanings, signals, message):
    with pytest.raises(InputError, match=message):
        analyse_arrays(meanings, signals)


@pytest.mark.parametrize("source", ["labels", "sender_input", "gumbel"])
def test_an_interaction(source):
    logits = LOGITS.reshape(625, 60)
    message = np.pad(PRONOUN.signals, ((0, 0), (0, 1)))
    interaction = SimpleNamespace(
        labels=PRONOUN.meanings if source == "labels" else np.zeros(625),
        sender_input=None if source == "labels" else logits / 3,
        message=np.eye(28)[message] if source == "gumbel" else message,
        receiver_output=logits,
    )
    result = analyse_interaction(interaction, words=PRONOUN.words)
    expected = analyse_language(PRONOUN)
    assert {key: result[key] for key in expected} == expected
    assert result["accuracy"] == {"all": 1}
    assert result["predictive_ambiguity"] == predictive_ambiguity(PRONOUN.meanings, LOGITS)


def test_an_interaction_without_meanings_is_refused():
    with pytest.raises(InputError, match="labels or a sender_input"):
        analyse_interaction(SimpleNamespace(message=PRONOUN.signals))


@pytest.mark.egg
def test_a_real_interaction():
    import torch
    from egg.core import Interaction

    interaction = Interaction.empty()
    interaction.labels = torch.tensor(PRONOUN.meanings[:, [0, 1, 3, 4]])
    interaction.message = torch.tensor(PRONOUN.signals)
    interaction.receiver_output = torch.tensor(LOGITS[:, [0, 1, 3, 4]], requires_grad=True)
    result = analyse_interaction(interaction)
    assert result["anaphora"]["subject"]["verdict"] == "overt" and result["accuracy"]["all"] == 1
