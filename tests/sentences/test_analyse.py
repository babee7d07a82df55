import dataclasses
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import discourse, handcrafted

from egg_anaphora.analyse import main
from egg_anaphora.errors import InputError
from egg_anaphora.files import write_json
from egg_anaphora.runs.measuring import measure_run
from egg_anaphora.sentences.analysis import analyse_arrays, analyse_language
from egg_anaphora.sentences.measures.equations import role_entropies
from egg_anaphora.sentences.readers.language_table import write_language

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
PRONOUN = handcrafted("pronoun", n=5)
STORY = discourse(600)
LOGITS = 3.0 * np.eye(12)[PRONOUN.meanings]


@pytest.fixture
def table(tmp_path):
    write_language(tmp_path / "pronoun.csv", PRONOUN)
    return tmp_path / "pronoun.csv"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A finished run with noisy signals, whose receiver gets every test row wrong."""
    tmp_path = tmp_path_factory.mktemp("finished")
    rng = np.random.default_rng(0)
    splits = rng.choice(["train", "validation", "test"], size=625, p=[0.7, 0.1, 0.2])
    signals = np.where(
        rng.random((625, 10)) < 0.1, rng.integers(26, size=(625, 10)), PRONOUN.signals
    )
    guesses = PRONOUN.meanings * (splits != "test")[:, None]
    language = dataclasses.replace(PRONOUN, signals=signals, guesses=guesses, splits=splits)
    write_language(tmp_path / "language.csv", language)
    world = dict(n_subjects=5, n_verbs=5, n_meanings=625)
    write_json(
        tmp_path / "config.json", dict(format_version=2, game="play", uniqueness_top=30, **world)
    )
    entropies = role_entropies(LOGITS)
    result = measure_run(language=language, entropies=entropies, top=30)
    write_json(tmp_path / "result.json", result | {"epochs_to_perfect": 7})
    return tmp_path


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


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
    recorded = json.loads((run / "result.json").read_text())
    for damage in (
        {"predictive_ambiguity": {"all": 1}},
        {"predictive_ambiguity": [1]},
        {"predictive_ambiguity": {"all": {"subj1": "low"}}},
        {"predictive_ambiguity": {"all": {"subj1": 1}, "non_redundant": {}}},
        {"epochs_to_perfect": []},
        {"warnings": 3},
    ):
        write_json(run / "result.json", recorded | damage)
        assert "result.json is damaged" in refusal(capsys, run)
    (run / "result.json").unlink()
    assert "unfinished" in refusal(capsys, run)


def test_a_run_can_be_read_in_other_ways(run, capsys):
    plain = json.loads(printed(capsys, run, "--json"))
    other = json.loads(printed(capsys, run, "--json", "--eos", 26, "--keep_case", "--context", 1))
    assert other["signal_length"]["redundant_subject"] < plain["signal_length"]["redundant_subject"]
    assert other["compositionality"]["topsim"] != plain["compositionality"]["topsim"]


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
    source.write_text("subj1,verb1,subj2,verb2,signal\nann,hums,bob,hums,9 0 4\nann,a,ann,b,[]\n")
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
    source.write_text("subj1,verb1,subj2,verb2,signal\nann,hums,bob,hums,01 1 001\n")
    printed(capsys, source, "--export_elcc", elcc, "--overwrite")
    assert elcc.read_text() == "[1, 2, 3]\n"


def test_bad_flags_and_paths_are_named(table, capsys):
    assert "--random_seed" in refusal(capsys, table, "--random_seed", -1)
    assert "nowhere.csv" in refusal(capsys, table.with_name("nowhere.csv"))
    assert "names no user" in refusal(capsys, "~nosuchuser/a.csv")
    assert "names no user" in refusal(capsys, table, "--export_elcc", "~nosuchuser/a")
    assert "use 0 to 1" in refusal(capsys, table, "--context", 2)
    (empty := table.with_name("empty")).mkdir()
    assert "not a run folder" in refusal(capsys, empty)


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
    assert result["compositionality"].pop("mantel") == dict.fromkeys("rzp")
    assert result["compositionality"] == dict.fromkeys(
        ["topsim", "topsim_unpadded", "posdis", "bosdis"]
    )
    assert result["anaphora"]["verb"]["effect"] is None
    assert reason in result["reasons"]["anaphora.verb"]
    assert {"compositionality.topsim", "signal_uniqueness.trigram"} <= set(result["reasons"])


def test_an_empty_group_gives_null_and_a_reason():
    rows = PRONOUN.meanings[:, 0] != PRONOUN.meanings[:, 3]
    result = analyse_arrays(PRONOUN.meanings[rows], PRONOUN.signals[rows])
    assert result["signal_length"]["fully_redundant"] is None
    assert result["reasons"]["signal_length.fully_redundant"] == "there are no such sentences"
    assert [test["verdict"] for test in result["anaphora"].values()] == ["inconclusive", "overt"]


@settings(max_examples=15)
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
    for link, test in result["links"].items():
        for key in ("verdict", "p_value", "effect", "n_repeats"):
            assert test[key] == pytest.approx(expected["links"][link][key], abs=0.01)
    mantel = expected["compositionality"].pop("mantel")
    assert result["compositionality"].pop("mantel") == pytest.approx(mantel)
    for key in ("signal_uniqueness", "uniqueness_control", "compositionality"):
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


def test_a_discourse_has_its_own_links_and_splits(tmp_path, capsys):
    write_language(tmp_path / "story.csv", STORY)
    result = json.loads(printed(capsys, tmp_path / "story.csv", "--context", 1, "--json"))
    verdicts = {link: test["verdict"] for link, test in result["links"].items()}
    assert verdicts == {"subj2=subj1": "elided", "subj2=obj1": "overt", "verb2=verb1": "none"}
    assert result["anaphora"]["subject"] == result["links"]["subj2=subj1"]
    assert result["links"] == measure_run(language=STORY)["links"]
    assert result["accuracy"] == {"train": 1, "validation": None, "test": None, "wug": 1}
    assert result["signal_length"]["redundant_subj2=subj1"] == 2
    assert "subj2=obj1: overt" in printed(capsys, tmp_path / "story.csv", "--context", 1)


def test_a_game_without_links(tmp_path, capsys):
    rows = [f"{a},{b},{a + 1} {b + 5}" for a in range(4) for b in range(4)]
    (tmp_path / "things.csv").write_text("\n".join(["colour1,shape1,signal", *rows]))
    things = tmp_path / "things.csv", "--roles", "colour1", "shape1"
    result = json.loads(printed(capsys, *things, "--json"))
    assert result["links"] == result["anaphora"] == {} and result["signal_length"]["all"] == 2
    values = result["compositionality"] | {"mantel": result["compositionality"]["mantel"]["r"]}
    assert values == pytest.approx(dict.fromkeys(values, 1))
    assert "No role repeats" in printed(capsys, *things)
    meanings = [[a, b] for a in range(4) for b in range(4)]
    signals = [[a + 1, b + 5] for a, b in meanings]
    assert analyse_arrays(meanings, signals, roles=["colour1", "shape1"]) == result
