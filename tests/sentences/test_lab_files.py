"""The logs of lab experiments, and chains of people and of agents."""

import csv
import itertools
import json
import random
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from tiny import TINY

from egg_anaphora import InputError, analyse_language, learn, play, read_language
from egg_anaphora.analyse import main
from egg_anaphora.files.reading import Reading
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.sentences.chain_analysis import chain_of_run
from egg_anaphora.sentences.chain_figure import draw_chains
from egg_anaphora.sentences.measures.transmission import transmission_error
from egg_anaphora.sentences.readers.groups import read_groups
from egg_anaphora.sentences.readers.selection import Layout

CHAIN = Path(__file__).parents[2] / "examples" / "made_up_chain.csv"
LETTERS = "--symbol_separator=none"
COLUMNS = ["--roles", "colour", "shape", "--signal", "response", LETTERS]
NAMED = dict(roles=["colour", "shape"], signal="response", symbol_separator="none")


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def signals(language):
    return ["".join(language.spell(signal)) for signal in language.signals]


@pytest.fixture
def analysed(capsys):
    def analysed(*params):
        main([*map(str, params), "--json"])
        return json.loads(capsys.readouterr().out)

    return analysed


def by_hand(meanings, words, distance):
    pairs = list(itertools.combinations(range(len(words)), 2))
    in_meaning = [distance(meanings[a], meanings[b]) for a, b in pairs]
    in_signal = [Levenshtein.normalized_distance(words[a], words[b]) for a, b in pairs]
    return np.corrcoef(in_meaning, in_signal)[0, 1]


def test_a_long_table_and_a_wide_one_give_the_fields_measures(tmp_path, analysed):
    header, *rows = csv.reader(CHAIN.read_text().splitlines())
    tests = [row for row in rows if row[2] == "test"]
    meanings = [row[3:5] for row in tests[:9]]
    spoken = [[row[5] for row in tests if row[1] == str(number)] for number in range(5)]
    random.Random(0).shuffle(rows)
    long = write(tmp_path / "long.csv", [header, *rows])
    names = ["seed", "Gen 10", "Gen 2", "B", "A"]
    wide = [["Meaning", *names], *zip(map(" ".join, meanings), *spoken, strict=True)]
    for result in (
        analysed(long, *COLUMNS, "--by", "participant", "generation", "--chain", "generation"),
        analysed(write(tmp_path / "w.csv", wide), LETTERS, "--meaning=Meaning", "--signal", *names),
    ):
        found = result["groups"]
        assert [one["expressivity"] for one in found] == [9] * 5
        assert [one["compositionality"]["mantel"]["r"] for one in found] == pytest.approx(
            [by_hand(meanings, words, lambda a, b: np.not_equal(a, b).sum()) for words in spoken]
        )
        assert found[0]["transmission_error"] is None
        # sano to salo, rewu to remi, and hapi to hapo
        assert found[1]["transmission_error"] == pytest.approx((1 / 4 + 2 / 4 + 1 / 4) / 9)
    assert [one["group"] for one in found] == [{"signal": name} for name in names]


def test_phrases_differ_by_their_edit_distance_in_words(tmp_path):
    phrases = ["red star", "big red star", "star", "big blue ring", "blue ring", "red ring"]
    words = ["kapo", "mukapo", "po", "mulini", "lini", "kani"]
    path = write(tmp_path / "a.csv", [["gloss", "signal"], *zip(phrases, words, strict=True)])
    result = analyse_language(read_language(path, meaning="gloss", symbol_separator="none"))
    expected = by_hand([phrase.split() for phrase in phrases], words, Levenshtein.distance)
    assert result["compositionality"]["mantel"]["r"] == pytest.approx(expected)


def test_a_meanings_signals_are_averaged_and_saying_them_twice_proves_nothing(tmp_path):
    def tested(*said):
        rows = [
            [a, b, word]
            for words in said
            for (a, b), word in zip(meanings, words.split(), strict=True)
        ]
        path = write(tmp_path / "a.csv", [["colour", "shape", "response"], *rows])
        return analyse_language(read_language(path, **NAMED))["compositionality"]["mantel"]

    meanings = list(itertools.product("ab", "xyz"))
    by_colour, by_shape = "kk kk kk mm mm mm", "xx yy zz xx yy zz"
    assert tested(by_shape, by_shape)["z"] == pytest.approx(tested(by_shape)["z"])
    assert tested(by_colour, by_shape)["r"] == pytest.approx(1) != tested(by_shape)["r"]


def test_each_chain_is_followed_on_its_own(tmp_path, analysed):
    said = {("a", 9): "kaka", ("a", 10): "kaki", ("b", 9): "mumu", ("b", 10): "mumu"}
    rows = [[c, f"{c}{n}", n, "red", "star", word] for (c, n), word in reversed(said.items())]
    header = ["chain", "person", "gen", "colour", "shape", "response"]
    flags = write(tmp_path / "a.csv", [header, *rows]), *COLUMNS, "--chain=gen", "--by", "person"
    errors = {
        g["group"]["person"]: g["transmission_error"] for g in analysed(*flags, "chain")["groups"]
    }
    assert errors == {"a9": None, "a10": 0.25, "b9": None, "b10": 0}
    with pytest.raises(SystemExit):
        analysed(*flags)


def errors_of(path, rows, *by):
    write(path, [["chain", "gen", "colour", "shape", "response"], *rows])
    layout = Layout(["colour", "shape"], signal=["response"], by=by)
    read = read_groups(path, layout, Reading(symbol_separator="none"), "gen")
    languages = [[read.groups[at].language for at in chain.values()] for chain in read.chains]
    return [[*itertools.starmap(transmission_error, itertools.pairwise(one))] for one in languages]


def test_two_chains_are_pooled_only_on_request(tmp_path):
    said = {("a", 0): "kaka", ("a", 1): "kaki", ("b", 0): "mumu", ("b", 1): "mumu"}
    rows = [[*key, "red", "star", word] for key, word in said.items()]
    with pytest.raises(InputError, match="line 2 and .*line 4 .* two chains.*add gen to --by"):
        errors_of(tmp_path / "a.csv", rows)
    assert errors_of(tmp_path / "a.csv", rows, "chain") == [[0.25], [0]]
    assert errors_of(tmp_path / "a.csv", rows, "gen") == [[(0.25 + 1 + 1 + 0) / 4]]


def test_generations_go_by_their_numbers_or_are_refused(tmp_path):
    def errors(*names):
        said = zip(names, ["mimi", "kami", "kamu"], strict=True)
        return errors_of(tmp_path / "a.csv", [["a", n, "red", "star", word] for n, word in said])

    assert errors("G10", "G9", "G0") == errors(2, "1.0", 0) == [[0.25, 0.5]]
    for names in (2, 1, "seed"), "cba", (1, -1, -2), (2, "01", 1), (2, 1, ""), ("G2", "G1", 0):
        with pytest.raises(InputError, match="can't tell whether gen .* comes before or after"):
            errors(*names)


def test_pooling_is_never_silent(analysed):
    path = CHAIN
    note = read_language(path, **NAMED).notes[-1]
    assert f"line 11 and {path}, line 51 give one meaning different signals. Such rows" in note
    assert "were pooled" in analysed(path, *COLUMNS, "--by", "phase")["notes"][-1]
    assert read_language(path, **NAMED, where=["generation=4", "phase=Ｔest"]).notes == (
        "--where generation=4 kept 10 of 50 rows; the others have '0', '1', '2', '3'.",
        "--where phase=Ｔest kept 9 of 10 rows; the others have 'instructions'.",
    )


def test_a_folder_of_logs(tmp_path, analysed):
    for name, word in [("p1", "kapo"), ("p2", "lini")]:
        (tmp_path / name).mkdir()
        text = (
            f"My experiment\nDate: today\n\ncolour\tshape\tDistr1\tresponse\nred\tstar\t3\t{word}"
        )
        (tmp_path / name / "log.txt").write_text(text)
    (tmp_path / "README.txt").write_text("Two people came.")
    result = analysed(tmp_path, *COLUMNS, "--by", "file")
    assert [one["group"]["file"] for one in result["groups"]] == ["p1/log.txt", "p2/log.txt"]
    assert "README.txt" in result["notes"][0]
    assert "p2/log.txt, line 5 give one meaning" in read_language(tmp_path, **NAMED).notes[-1]


TRIALS = [
    dict(trial_type="survey-text", rt=900, response={"age": "31", "hand": "left"}),
    dict(trial_type="html", rt=500, stimulus="<p>Well,\nnow, go, go, go, go</p>", response=" "),
    dict(trial_type="survey-text", rt=800, colour="red", shape="star", response={"Q0": "kapo "}),
    dict(trial_type="survey-text", rt=None, colour="red", shape="ring", response=None),
    dict(trial_type="survey-text", rt=None, colour="red", shape="cube", response=""),
    dict(trial_type="survey-text", rt=700, colour="blue", shape="ring", response={"Q0": "lini"}),
]


def test_jspsych_exports(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(TRIALS))
    names = ["trial_type", "rt", "stimulus", "colour", "shape", "response"]
    cells = [[trial.get(name, "") for name in names] for trial in TRIALS]
    rows = [[c if isinstance(c, str) else json.dumps(c) for c in row] for row in cells]
    for path in (tmp_path / "a.json", write(tmp_path / "a.csv", [names, *rows])):
        with pytest.raises(InputError, match="the signal is empty.*--empty_signal missing"):
            read_language(path, **NAMED)
        language = read_language(path, **NAMED, empty_signal="missing")
        assert signals(language) == ["kapo", "lini"]
        assert "2 rows have no meaning" in language.notes[0] and "2 of 4 rows" in language.notes[1]


def test_jatos_writes_a_list_for_each_participant(tmp_path, analysed):
    lists = [
        [dict(colour="red", shape="star", response={"Q0": word}), dict(rt=5)]
        for word in ("kapo", "élu")
    ]
    (path := tmp_path / "results.txt").write_text("\n".join(map(json.dumps, lists)) + "\n")
    language = read_language(path, **NAMED)
    assert signals(language) == ["kapo", "élu"] and "trial 3 give one" in language.notes[-1]
    groups = analysed(path, *COLUMNS, "--by", "json_list")["groups"]
    assert [one["signal_length"]["all"] for one in groups] == [4, 3]


def test_pcibex_is_told_to_name_its_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("#\n# 1. Time.\n# 2. colour.\n170,red,box,kalu\n")
    with pytest.raises(InputError, match="or response. It names its columns in comments"):
        read_language(path, **NAMED)


@pytest.mark.parametrize("spell", [json.dumps, repr])
def test_a_list_of_answers_is_not_spelt_into_the_signal(tmp_path, spell):
    def read(*answers, signal="response"):
        rows = [["colour", "shape", "response"], *(["red", "box", spell(a)] for a in answers)]
        return signals(read_language(write(tmp_path / "a.csv", rows), **NAMED | {"signal": signal}))

    assert read(["kalu"], ["mé"]) == ["kalu", "mé"]
    assert read(["ka", "lu"], ["mi", "ne"], signal="response.2") == ["lu", "ne"]
    with pytest.raises(InputError, match="line 2: .* is a list.*--signal response.1"):
        read(["ka", "lu"], ["mi"])
    for cut_short in '["kalu', '["ka", "lu':
        rows = [["colour", "shape", "response"], ["red", "box", cut_short]]
        with pytest.raises(InputError, match="line 2: .*(is damaged|is a list)"):
            read_language(write(tmp_path / "a.csv", rows), **NAMED)


@pytest.mark.parametrize("key", ["left", "tab", "delete"])
def test_a_key_that_may_have_edited_the_text_is_refused(tmp_path, key):
    rows = [["colour", "shape", "key.keys"], ["", "", "['up']"], ["red", "box", ["k", key, "a"]]]
    with pytest.raises(InputError, match=f"line 3: can't tell what the key '{key}' did"):
        read_language(write(tmp_path / "a.csv", rows), **NAMED | {"signal": "key.keys"})


def test_one_of_several_answers(tmp_path):
    rows = [["colour", "shape", "response"], ["red", "star", '{"name": "kapo", "sure": "yes"}']]
    path = write(tmp_path / "a.csv", rows)
    with pytest.raises(InputError, match="line 2: .*several answers.*--signal response.name"):
        read_language(path, **NAMED)
    assert signals(read_language(path, **NAMED | {"signal": "response.name"})) == ["kapo"]


def test_psychopy_exports(tmp_path):
    rows = [
        ["\ufeffcolour", "shape", "box.text", "key.keys", "key.rt", ""],
        ["", "", "", "space", "1.2", ""],
        ["red", "star", "ka\n", "['k', 'x', 'backspace', 'a', 'return']", "[0.1, 0.2]", ""],
        ["red", "ring", "", "None", "", ""],
        ["blue", "ring", "lu\\n", '["l","u"]', "[0.1, 0.2]", ""],
    ]
    path = write(tmp_path / "a.csv", rows)
    assert signals(read_language(path, **NAMED | {"signal": "key.keys"})) == ["ka", "lu"]
    typed = read_language(path, **NAMED | {"signal": "box.text"}, empty_signal="missing")
    assert signals(typed) == ["ka", "lu"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Its columns are participant, generation, phase, colour, shape, response. Name the"),
        ([*COLUMNS, "--where", "phase=tset"], "phase=tset matches no row; the others have 'instr"),
        ([*COLUMNS, "--where", "phase"], "write it like phase=test"),
        ([*COLUMNS, "--by", "dyad"], "no column called dyad"),
        ([*COLUMNS, "--meaning", "colour"], "give one of them"),
        ([*COLUMNS, "--by", "generation", "--plot", "a.png"], "with --chain"),
        (
            [*COLUMNS, "--csv", "a.csv"],
            "--csv is for a run of sentences or a run of stories or a table read as many languages",
        ),
        ([*COLUMNS, "--chain=generation", "--csv", CHAIN, "--overwrite"], "is the input"),
    ],
)
def test_a_mistake_in_the_flags_is_named(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main([str(CHAIN), *map(str, flags)])
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_agents_learn_the_rows_that_were_chosen(tmp_path):
    flags = [f"--language={CHAIN}", *COLUMNS, "--where", "generation=3,4", "phase=test"]
    learn.main([*flags, *TINY[2:], f"--run_dir={tmp_path}"])
    taught = (folder := RunFolder(tmp_path)).subject.read_table(folder)
    chosen = read_language(CHAIN, **NAMED, where={"generation": [3, 4]})
    assert taught.roles.names == ["colour", "shape"] and len(taught.meanings) == 18
    assert sorted(signals(taught)) == sorted(signals(chosen))


def test_people_and_agents_stand_in_one_plot(tmp_path):
    run, plot, table = (tmp_path / name for name in ("run", "a.svg", "a.csv"))
    generations = ["--generations=2", "--generation_epochs=1", "--generation_sample=50"]
    play.main([*TINY, *generations, f"--run_dir={run}"])
    chain = chain_of_run(RunFolder(run), 0)
    first, second = (
        [row["signal"].split() for row in csv.DictReader(path.read_text().splitlines())]
        for path in sorted(run.glob("generation-?/language.csv"))
    )
    assert [one["expressivity"] for one in chain.values()] == [
        len(set(map(tuple, said))) for said in (first, second)
    ]
    error = np.mean([*map(Levenshtein.normalized_distance, first, second)])
    errors = draw_chains({"agents": [chain]}).axes[1].lines[-1].get_xydata()
    assert errors[1].tolist() == pytest.approx([2, error])

    main(
        [
            str(CHAIN),
            *COLUMNS,
            "--chain=generation",
            f"--plot={plot}",
            f"--beside={run}",
            f"--csv={table}",
        ]
    )
    assert "made_up_chain" in plot.read_text() and "runs of agents" in plot.read_text()
    written = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["generation"], row["transmission_error"]) for row in written[:2]] == [
        ("0", ""),
        ("1", "0.11111"),
    ]
    main([str(run), f"--csv={table}", "--overwrite"])
    assert len(table.read_text().splitlines()) == 3
