"""Measures come by name, and one function gives the answer from whatever they found."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from samples import handcrafted

import egg_anaphora as ea
from egg_anaphora.display.printing import result_tables
from egg_anaphora.registry import load_plugins
from egg_anaphora.roles import PAPER, Link, Roles
from egg_anaphora.runs.analysing import recorded_measures
from egg_anaphora.runs.measuring import MEASURES, measure_run, measure_validation, stored_results
from egg_anaphora.sentences.evidence_tables import print_language
from egg_anaphora.sentences.measures.swap import Swap
from egg_anaphora.sentences.measures.verdict import judge
from egg_anaphora.sentences.worlds.handcrafted import close_gaps

ROOT = Path(__file__).parents[2]
SMALL = handcrafted("pronoun", n=2)
LINK = Link("subj2=subj1")
ROLES = Roles(dict(subj1="noun", verb1="verb", subj2="noun", verb2="verb"), {LINK: LINK}, 2)
N_NOUNS, HE, SHE = 12, 20, 21
CLASSES = np.arange(17) % 2


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(MEASURES, "entries", dict(MEASURES.all()))
    monkeypatch.setattr(MEASURES, "homes", dict(MEASURES.homes))


def story(rate=1.0, forms=(HE, SHE)):
    """A repeated subject is one of two forms, by class. Nouns 11 and 12 are wug words."""
    rng = np.random.default_rng(0)
    meanings = rng.integers([1, 13, 1, 13], [N_NOUNS + 1, 17, N_NOUNS + 1, 17], size=(3000, 4))
    meanings[::3, 2] = meanings[::3, 0]
    repeats = meanings[:, 0] == meanings[:, 2]
    reduced = repeats & (rng.random(3000) < rate)
    subjects = np.where(reduced, np.array(forms)[CLASSES[meanings[:, 2]]], meanings[:, 2])
    splits = rng.choice(["train", "validation", "test"], size=3000, p=[0.6, 0.1, 0.3])
    splits = np.where(repeats & (meanings[:, 0] > 10), "wug", splits)
    signals = close_gaps(np.c_[subjects, meanings[:, 3]])
    return ea.Language(meanings, signals, [f"w{i}" for i in range(17)], None, splits, roles=ROLES)


def resolving(signals, context):
    is_name = signals[:, 0] <= N_NOUNS
    verbs = np.where(signals[:, 1] > 0, signals[:, 1], signals[:, 0])
    return np.c_[np.where(is_name, signals[:, 0], context[:, 0]), verbs]


def given(language, listen=resolving):
    context = language.meanings[:, :2]
    guesses = np.c_[context, listen(language.signals, context)]
    language = replace(language, guesses=guesses)
    return dict(language=language, entropies=0.0 * context, listen=listen, classes=CLASSES, top=9)


@pytest.mark.parametrize("rate", [1, 0.6, 0.35])
def test_he_and_she_are_true_anaphors_even_if_optional(rate):
    language = story(rate)
    result = measure_run(**given(language))
    swap, answer = result["swap"][LINK], judge(json.loads(json.dumps(result)), ROLES)
    repeats = language.signals[ROLES.holds(LINK, language.meanings) & (language.splits == "test")]
    share = np.isin(repeats[:, 0], [HE, SHE]).mean()
    assert swap == {"follows": 1, "without_repeat": 0, "share_tested": share}
    assert (answer.kind, answer.sentence) == (result["summary_kind"], result["summary"])
    assert answer.is_true and sorted(answer.links[LINK].forms) == ["20", "21"]
    assert answer.sentence.startswith("The agents have pronouns, 2")
    assert ("of the time" in answer.sentence) == (rate < 1)


def test_an_optional_gap_is_a_true_anaphor():
    result = measure_run(**given(story(0.5, forms=(0, 0))))
    assert result["summary"] == "The agents have a gap for a repeated subject."
    assert result["swap"][LINK]["follows"] == 1


def test_names_do_not_follow_a_swap():
    result = measure_run(**given(story(0)))
    assert result["swap"][LINK] == {"follows": 0, "without_repeat": 0, "share_tested": 1}
    assert result["summary"] == "No anaphor is found for a repeated subject."


def ignoring_pronouns(signals, context):
    return np.where(signals > N_NOUNS + 4, 1, signals)


def always_copying(signals, context):
    return np.c_[context[:, 0], signals[:, 1]]


def untrained(signals, context):
    """It happens to copy after the pronouns, and hears nothing else."""
    return np.c_[np.where(signals[:, 0] >= HE, context[:, 0], 1), np.full(len(signals), 13)]


@pytest.mark.parametrize(
    ("listen", "rate"), [(ignoring_pronouns, 0.4), (always_copying, 1), (untrained, 1)]
)
def test_a_form_that_the_listener_does_not_understand_is_no_anaphor(listen, rate):
    result = measure_run(**given(story(rate), listen))
    test = result["links"][LINK]
    assert (test["verdict"], test["forms"]) == ("none", []) and test["p_value"] < 0.05
    assert result["summary_kind"] == "misunderstood"


def test_a_control_has_its_held_out_repeats_in_the_unseen_split():
    language = story()
    unseen = ROLES.holds(LINK, language.meanings) & (language.splits != "wug")
    language = replace(language, splits=np.where(unseen, "unseen", language.splits))
    result = measure_run(**given(language))
    assert result["accuracy"]["unseen"] == result["swap"][LINK]["follows"] == 1
    assert result["wug"][LINK]["repeats"]["n"] == unseen.sum()


@pytest.fixture(scope="module")
def proven():
    return measure_run(**given(story(forms=(HE, HE))))


@pytest.mark.parametrize(
    ("test", "wug", "swap", "kind"),
    [
        ({}, {}, {}, "proven"),
        ({"verdict": "inconclusive", "forms": []}, {}, {}, "proven"),
        ({}, {}, {"follows": None}, "general"),
        ({}, {"verdict": "inconclusive"}, {}, "untested"),
        ({"verdict": "none"}, {"verdict": "unmarked"}, {}, "pointing"),
        ({}, {"verdict": "fails"}, {}, "fails"),
        ({}, {}, {"follows": 0.6}, "unresolved"),
        ({}, {}, {"without_repeat": 0.9}, "unresolved"),
        ({"verdict": "inconclusive"}, {}, {"follows": 0.0}, "inconclusive"),
    ],
)
def test_each_kind_of_answer(proven, test, wug, swap, kind):
    changes = {"links": test, "wug": wug, "swap": swap}
    answer = judge(proven | {key: {LINK: proven[key][LINK] | changes[key]} for key in changes})
    assert (answer.kind, answer.is_true) == (kind, kind in ("proven", "general"))
    if answer.is_true:
        assert answer.sentence == "The agents have a pronoun, 20, for a repeated subject."


def test_a_result_is_read_back_as_it_was_written(proven):
    stored = json.loads(json.dumps(proven))
    written = {key: value for one in stored_results(stored) for key, value in one.to_json().items()}
    assert written | {"reasons": stored["reasons"]} == stored
    ((link, test),) = Swap.read(stored).swap.items()
    assert (link.anaphor, test.follows) == ("subj2", 1) and Swap.read({}) is None


@pytest.mark.parametrize(
    "damage", ["high", [1], True, 10**400, float("nan")], ids=lambda x: type(x).__name__
)
def test_a_value_of_the_wrong_type_is_named(damage):
    with pytest.raises(TypeError, match=f"swap/{LINK}/follows should be a number"):
        Swap.read({"swap": {LINK: {"follows": damage, "without_repeat": None}}})


def test_results_of_earlier_releases_are_judged():
    old = json.loads((ROOT / "tests/fixtures/format_1/finished/result.json").read_text())
    assert judge(old, PAPER).kind == "inconclusive" and len(result_tables(old)) == 5
    old["anaphora"]["verb"] |= {"verdict": "elided"}
    assert judge(old, PAPER).kind == "misunderstood"
    old["accuracy"]["train"] = 1
    assert judge(old, PAPER).sentence.startswith("The agents have a gap for a repeated verb;")


def test_a_validation_logs_numbers_of_its_own_split():
    ea.measure("rows")(lambda language: len(language.signals))
    ea.measure("at_the_end", logged=False)(lambda language: 1)
    log = measure_validation(**given(story()))
    keys = "measures wug swap signal_length signal_uniqueness predictive_ambiguity"
    assert list(log) == keys.split() and log["measures"] == {"rows": 3000}
    assert log["wug"][LINK]["wug"] == {"length": 2, "accuracy": 1}


def test_a_users_measure_is_taken_wherever_its_arguments_are_available():
    ea.measure("size", title="Rows", format=".1f")(lambda language: np.float32(16))
    ea.measure("by_name")(lambda mentions, seed=5: {"n": len(mentions), "seed": seed})
    ea.measure("twice")(lambda signal_length: 2 * signal_length["non_redundant"])
    result = ea.analyse_language(SMALL)
    assert result["measures"] == {"by_name": None, "size": 16, "twice": 20}
    assert (result["measures_on"]["size"], result["measures_on"]["twice"]) == ("all", "results")
    assert "needs mentions" in result["reasons"]["measures.by_name"]
    assert "| Rows | 16.0 |" in result_tables(result)[0].to_markdown()

    of_mentions = measure_run(mentions=ea.read_mentions(ROOT / "examples/the_lost_key.conllu")[:2])
    assert of_mentions["measures"]["by_name"] == {"n": 2, "seed": 0}
    merged = ea.analyse_language(SMALL, recorded=recorded_measures(of_mentions, []))
    assert merged["measures"] == {"by_name": {"n": 2, "seed": 0}, "size": 16, "twice": 20}
    assert "measures.by_name" not in merged["reasons"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("language.signals[:] = 0; 1 / 0", "ZeroDivisionError: division by zero (mine.py, line 4)"),
        ("return 'many'", "a number or a dict of numbers, not str"),
        ("return {'a': language.signals}", "not ndarray"),
    ],
)
def test_a_users_measure_that_fails_spoils_nothing(body, message, tmp_path, capsys):
    source = f"import egg_anaphora as ea\n@ea.measure('mine')\ndef mine(language):\n    {body}\n"
    (tmp_path / "mine.py").write_text(source)
    load_plugins([tmp_path / "mine.py"])
    assert measure_validation(language=SMALL)["measures"] == {"mine": None}
    result = measure_run(language=SMALL)
    assert result["measures"] == {"mine": None} and message in result["reasons"]["measures.mine"]
    assert capsys.readouterr().err.count(message) == 1 and SMALL.signals.any()


def test_a_measure_that_is_not_finite_is_null():
    ea.measure("odd")(lambda language: {"nan": np.nan, "true": np.True_})
    assert (
        json.dumps(measure_run(language=SMALL)["measures"]) == '{"odd": {"nan": null, "true": 1}}'
    )


def test_a_built_in_name_and_a_bad_format_are_refused():
    with pytest.raises(ea.InputError, match="built-in"):
        ea.measure("wug")(lambda language: 1)
    with pytest.raises(ea.InputError, match="no format"):
        ea.measure("mine", format="{:.2f}")


def test_the_example_measure():
    load_plugins([ROOT / "examples" / "homonymy.py"])
    language = story()
    share = np.isin(language.signals[:, 0], [HE, SHE]).mean()
    assert measure_validation(language=language)["measures"] == {"homonymy": share}


def test_a_symbol_that_is_as_common_in_other_signals_is_no_pronoun(proven):
    old = {key: value for key, value in proven["links"][LINK].items() if key != "understood"}
    old["forms"] = [*old["forms"], dict(form=["6"], coverage=0.59, elsewhere=0.6)]
    assert judge(proven | {"links": {LINK: old}}).links[LINK].forms == ("20",)


def test_a_pronoun_in_two_parts_is_not_two_pronouns():
    language = story(forms=(HE, HE))
    signals = np.c_[language.signals, SHE * (language.signals[:, 0] == HE)]
    answer = judge(measure_run(language=replace(language, signals=signals)))
    assert answer.links[LINK].forms in [("20",), ("21",)]


def test_a_summary_opens_with_the_answer_and_an_example(capsys):
    print_language("x.csv", ea.analyse_language(given(story(forms=(HE, HE)))["language"]))
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "The language has a pronoun, 20, for a repeated subject."
    assert lines[2] == "For example" and re.fullmatch(
        r" \((w\d+) w\d+\) \1 w\d+ +\[20\] \d+ ", lines[6]
    )
    text = " ".join(lines)
    places = [*map(lines.index, ["Minimal pairs", "Wug test of each link", "Anaphora test"])]
    assert places == sorted(places)
    assert not re.search(r"In 0% of|redundant|# 20", text)
