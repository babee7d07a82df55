"""Any language taught, played on, and handed down."""

import itertools
import shutil

import pytest
from tiny import fails, logged, outcome, read_json, shorten_lessons, stop_at

from egg_anaphora import learn, load_run, play

NOUNS = {"Ann": "she", "Eve": "she", "Sue": "she", "Bob": "he", "Tom": "he"}
VERBS = ["sings", "naît", "runs"]
QUICK = ["--n_threads=1", "--rounds_per_epoch=1600", "--n_epochs=5", "--lr=0.01"]
TINY = ["--n_threads=1", "--rounds_per_epoch=64", "--batch_size=32", "--n_epochs=2"]


def write_english(path):
    """With an optional pronoun, and so two signals for some meanings."""
    lines = ["Subj 1;Verb 1;Subj 2;Verb 2;Signal"]
    for a, b, c, d in itertools.product(NOUNS, VERBS, NOUNS, VERBS):
        for form in [c, NOUNS[c]][: 1 + (a == c)]:
            lines.append(f"{a};{b};{c};{d};{a} {b} and {form} {d}")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def english(tmp_path):
    return write_english(tmp_path / "english.csv")


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    path = write_english(folder / "english.csv")
    learn.main([f"--language={path}", "--speaker", *QUICK, f"--run_dir={folder / 'run'}"])
    path.unlink()
    return folder / "run"


def test_both_agents_learn_a_file_in_its_own_words_and_symbols(taught):
    result, agents = read_json(taught / "result.json"), load_run(taught)
    for key in ("accuracy", "speaker_accuracy", "pair_accuracy"):
        assert result[key]["test"] > 0.9
    assert agents.speak("Ann sings Bob nai\u0302t") == ["Ann", "sings", "and", "Bob", "naît"]
    assert agents.listen("Tom runs and he sings") == "Tom runs Tom sings"
    language = agents.language
    splits = {
        (*meaning, split)
        for meaning, split in zip(language.meanings.tolist(), language.splits, strict=True)
    }
    assert len(splits) == 225 < len(language.meanings)  # no meaning is in two


def test_play_goes_on_from_them_without_losing_the_language(taught, tmp_path):
    parent = shutil.copytree(taught, tmp_path / "parent")
    flags = [f"--start_from={parent}", "--n_epochs=1", "--rounds_per_epoch=2560", "--n_threads=1"]
    play.main([*flags, f"--run_dir={tmp_path / 'child'}"])
    shutil.rmtree(parent)
    result = read_json(tmp_path / "child" / "result.json")
    assert result["accuracy"]["test"] > 0.9 and result["still_spoken"]["test"] > 0.5
    assert logged(tmp_path / "child")[-1]["still_spoken"] == result["still_spoken"]["validation"]
    assert load_run(tmp_path / "child").speak("Eve runs Tom runs")[:3] == ["Eve", "runs", "and"]


def test_a_wrecked_language_is_no_longer_spoken(taught, tmp_path):
    play.main([f"--start_from={taught}", *TINY, "--lr=1", f"--run_dir={tmp_path}"])
    assert read_json(tmp_path / "result.json")["still_spoken"]["test"] < 0.1


def test_a_run_resumes_after_its_file_has_moved_but_not_after_it_has_changed(
    english, tmp_path, capsys
):
    flags = [f"--language={english}", *TINY]
    learn.main([*flags, f"--run_dir={tmp_path / 'unbroken'}"])
    flags.append(f"--run_dir={tmp_path / 'stopped'}")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="130"):
        stop_at(patch, 2)
        learn.main(flags)
    english.write_bytes(english.read_bytes().replace(b" he ", b" it "))
    assert "has changed" in fails(capsys, 2, learn.main, flags)
    english.unlink()
    learn.main(flags)
    assert outcome(tmp_path / "stopped") == outcome(tmp_path / "unbroken")


def test_a_runs_language_is_learned_just_as_by_name_and_a_files_splits_are_kept(tmp_path):
    learn.main(
        ["--language=pro_drop", "--n_subjects=4", "--n_verbs=3", *TINY, f"--run_dir={tmp_path}/a"]
    )
    learn.main([f"--language={tmp_path}/a", *TINY, f"--run_dir={tmp_path}/b"])
    learn.main([f"--language={tmp_path}/a/language.csv", *TINY, f"--run_dir={tmp_path}/c"])
    assert outcome(tmp_path / "a") == outcome(tmp_path / "b")
    rows = [[line.split(",") for line in (tmp_path / n / "language.csv").open()] for n in "ac"]
    assert [row[:6] + row[7:] for row in rows[0]] == [row[:6] + row[7:] for row in rows[1]]


@pytest.mark.parametrize(
    ("command", "flags", "said"),
    [
        (play, "--start_from={taught} --hidden_size=9", "--hidden_size 9 does not fit"),
        (play, "--start_from={taught} --vocab_size=5", "--vocab_size 5 does not fit"),
        (play, "--start_from={taught} --max_len=2", "would cut signals of 5"),
        (play, "--start_from={taught} --input_init_std=2", "is for new agents"),
        (play, "--start_from={english}", "learn --speaker"),
        (play, "--start_from={here}/gone", "was not found"),
        (play, "--start_from={here}", "not a run folder"),
        (play, "--generation_sample=5", "needs --generations"),
        (learn, "--language=pronuon", "one of no_elision, pronoun"),
        (learn, "--language=pronoun --eos=x", "--eos is for"),
        (learn, "--language={english} --n_subjects=3", "--n_subjects can't change"),
        (learn, "--language={english} --receiver_agent=attending", "only to a --context"),
        (learn, "--language={here}/no_test.csv", "the test split of"),
        (learn, "--language={here}/long.csv", "at most 100"),
        (learn, "--language={here}/blank.csv", "every signal in"),
    ],
)
def test_what_does_not_fit_is_refused_with_nothing_written(
    taught, english, tmp_path, capsys, command, flags, said
):
    (tmp_path / "no_test.csv").write_text("subj1,signal,split\n" + "x,1,train\ny,2,dev\n" * 6)
    (tmp_path / "blank.csv").write_text("subj1,signal\n" + "".join(f"w{n},[]\n" for n in range(20)))
    (tmp_path / "long.csv").write_text("subj1,signal\nx," + "1 " * 101)
    flags = flags.format(taught=taught, here=tmp_path, english=english).split()
    assert said in fails(capsys, 2, command.main, [*flags, f"--run_dir={tmp_path / 'run'}"])
    assert not (tmp_path / "run").exists()


def test_a_run_without_a_sender_cannot_be_played_on(english, tmp_path, capsys):
    learn.main([f"--language={english}", *TINY, f"--run_dir={tmp_path / 'a'}"])
    flags = [f"--start_from={tmp_path / 'a'}", f"--run_dir={tmp_path / 'b'}"]
    assert "--speaker" in fails(capsys, 2, play.main, flags)


def test_generations_are_kept_and_resume_exactly_from_anywhere(tmp_path, monkeypatch):
    shorten_lessons(monkeypatch)
    flags = [*TINY, "--n_subjects=3", "--n_verbs=3", "--hidden_size=8", "--max_len=3"]
    flags += ["--generations=3", "--generation_sample=20", "--generation_epochs=1"]
    whole, parted = tmp_path / "whole", tmp_path / "0"
    play.main([*flags, f"--run_dir={whole}"])
    for attempt, count in enumerate([2, 2, 2, 2, 2], start=1):
        with pytest.MonkeyPatch.context() as patch:
            stop_at(patch, count)
            with pytest.raises(SystemExit):
                play.main([*flags, f"--run_dir={parted}"])
        parted = parted.rename(tmp_path / str(attempt))
    play.main([*flags, f"--run_dir={parted}"])
    for name in (".", "generation-1", "generation-2-learning", "generation-2", "generation-3"):
        assert outcome(parted / name) == outcome(whole / name)
    rows = read_json(whole / "result.json")["generations"]
    assert [row["generation"] for row in rows] == [1, 2, 3]
    assert (
        rows[1]["length"] == read_json(whole / "generation-2/result.json")["signal_length"]["all"]
    )
    assert [line["epoch"] for line in logged(whole)[::2]] == [1, 2, 3, 4, 5, 6]
    sentence = "Mary sits and John sits"
    assert load_run(whole).speak(sentence) == load_run(whole / "generation-3").speak(sentence)


@pytest.mark.parametrize(("sample", "epochs", "is_lost"), [(2, 1, True), (2000, 2, False)])
def test_a_language_lost_between_generations_is_warned_of(
    taught, tmp_path, capsys, sample, epochs, is_lost
):
    flags = ["--generations=2", f"--generation_sample={sample}", f"--generation_epochs={epochs}"]
    play.main([f"--start_from={taught}", *TINY, *flags, f"--run_dir={tmp_path}"])
    assert ("raise --generation_sample" in capsys.readouterr().err) == is_lost


def test_a_label_names_the_condition_but_not_the_run(english, tmp_path):
    for label in ("first", "second"):
        learn.main(
            [
                f"--language={english}",
                *TINY,
                f"--checkpoint_dir={tmp_path}/runs",
                f"--label={label}",
            ]
        )
    (folder,) = (tmp_path / "runs").iterdir()
    assert read_json(folder / "config.json")["label"] == "second"


def test_how_a_file_was_read_is_told_and_a_role_may_be_empty(tmp_path, capsys):
    rows = itertools.product(range(4), "ab", [*range(4), ""])
    lines = [f"n{a},{verb},{'n' * (b != '')}{b},{a} 7 {b}" for a, verb, b in rows]
    (tmp_path / "zero.csv").write_text("\n".join(["subj1,verb1,obj1,signal", *lines]))
    flags = [f"--language={tmp_path / 'zero.csv'}", "--speaker", *TINY]
    learn.main([*flags, "--eos=0", f"--run_dir={tmp_path / 'cut'}"])
    assert "use --eos none" in capsys.readouterr().err
    learn.main([*flags, "--eos=none", f"--run_dir={tmp_path / 'whole'}"])
    agents = load_run(tmp_path / "whole")
    assert agents.lexicon["subj1"] == ["n0", "n1", "n2", "n3"]
    assert agents.listen([0, 7]) == agents.listen("0 7")
    assert set(agents.speak(["n1", "a", ""])) <= set("01237")
