"""Runs in the discourse world, and the tests that need their agents."""

import csv
import json
import sys

import numpy as np
import pytest
import torch
from tiny import events, logged, outcome, read_json, run

from egg_anaphora import InputError, analyse, learn, load_run
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.lesson import Lesson
from egg_anaphora.sentences.worlds.base import handcrafted_speaker

WORLD = ["--world=discourse", "--n_subjects=8", "--n_verbs=2", "--wug_words=2", "--n_meanings=1500"]
LINKS = ["subj2=subj1", "subj2=obj1"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return run(tmp_path_factory.mktemp("played"), *WORLD, "--noun_classes=2", "--checkpoint_freq=2")


def test_the_agents_speak_and_listen_in_context_as_the_file_says(played):
    agents = load_run(played)
    with (played / "language.csv").open() as file:
        header, *rows = csv.reader(file)
    assert ",".join(header) == "subj1,verb1,obj1,subj2,verb2,obj2,signal,guess,split"
    for *words, signal, guess, _ in rows[::100]:
        context = " ".join(words[:3]) + "."
        said = agents.speak(" ".join(words[3:]), context=context)
        assert said == [*map(int, signal.split())] and agents.listen(said, context=context) == guess
        chances = agents.probabilities(said, context)
        assert [max(by, key=by.get) for by in chances.values()] == guess.split()
        assert sum(chances["obj2"].values()) == pytest.approx(1)
    with pytest.raises(InputError, match="needs a context"):
        agents.speak("Mary sees John")


def test_the_three_tests_are_logged_kept_and_shown(played, capsys, monkeypatch):
    names = {"wug/subj2=obj1/saving", "swap/subj2=subj1/follows", "stories/accuracy"}
    assert names <= set(logged(played)[-1])
    assert {f"test/{name}" for name in names} <= set(events(played).Tags()["scalars"])
    analyse.main([str(played), "--json"])
    analysed, result = json.loads(capsys.readouterr().out), read_json(played / "result.json")
    assert all(analysed[key] == result[key] for key in ("wug", "swap", "stories"))
    assert list(result["wug"]) == list(result["swap"]) == list(result["links"]) == LINKS
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for show in (
        lambda: analyse.main([str(played)]),
        lambda: run(played, *WORLD, "--noun_classes=2"),
    ):
        show()
        shown = capsys.readouterr().out
        assert all(part in shown for part in ("Wug test of", "Swap test", "Stories of ten"))


def test_a_kept_checkpoint_opens_as_it_was(played, capsys):
    early = load_run(played, epoch=2)
    assert (early.epoch, early.epochs, load_run(played).epoch) == (2, [2, 4], 4)
    analyse.main([str(played), "--epoch=2", "--json"])
    lengths = json.loads(capsys.readouterr().out)["signal_length_by_split"]["validation"]
    assert lengths["all"] == pytest.approx(logged(played)[3]["length"])
    assert not np.array_equal(early.language.signals, load_run(played).language.signals)
    with pytest.raises(InputError, match="only of 2, 4"):
        load_run(played, epoch=3)


@pytest.mark.parametrize("flags", [["--context=2", "--sender_agent=generic"], ["--mode=gs"]])
def test_the_tests_never_change_training(tmp_path, flags):
    runs = [
        run(tmp_path / f, *WORLD, *flags, f"--validation_freq={f}", "--n_epochs=2") for f in "01"
    ]
    assert outcome(runs[0])["language.csv"] == outcome(runs[1])["language.csv"]


def test_an_attending_receiver_learns_pronouns_that_pass_both_tests(tmp_path):
    flags = [
        "--language=pronoun",
        "--lr=0.01",
        "--rounds_per_epoch=4000",
        "--n_subjects=24",
        "--n_meanings=4000",
        "--hidden_size=48",
        "--weight_decay=0.3",
        "--lr_decay=0.5",
    ]
    result = read_json(run(tmp_path, *WORLD, *flags, command=learn) / "result.json")
    for link in LINKS:
        assert result["wug"][link]["verdict"] == "passes" and result["swap"][link]["follows"] > 0.9
        assert result["swap"][link]["without_repeat"] < 0.05


@pytest.mark.parametrize(
    ("language", "always_copies", "follows", "without_repeat"),
    [("pronoun", False, 1, 0), ("no_elision", False, 0, 0), ("pronoun", True, 1, 1)],
)
def test_the_swap_and_the_stories_of_listeners_whose_ways_are_known(
    language, always_copies, follows, without_repeat
):
    plan = plan_run("learn", dict(world="discourse", language=language, n_meanings=2000))
    forms = handcrafted_speaker(plan)(np.arange(29).repeat(6).reshape(29, 6) * [0, 0, 0, 1, 1, 1])[
        :, 2:4
    ]
    words = {tuple(form): word for word, form in enumerate(forms.tolist())}

    def listen(signals, context):
        guesses = []
        for signal, known in zip(signals.tolist(), context, strict=True):
            pointed = {26: [known[0]], 27: [known[2]]}.get(signal[0], [])
            rest = signal[len(pointed) :]
            guesses.append(
                pointed + [words[tuple(rest[n : n + 2])] for n in (0, 2, 4)[: 3 - len(pointed)]]
            )
            guesses[-1][0] = known[0] if always_copies else guesses[-1][0]
        return np.array(guesses)

    task = Lesson(plan)
    task.pair.listen, state = listen, torch.get_rng_state()
    with torch.no_grad():
        found = task.validate(task.game(*task.validation_batches()[0])[1])[0]
    swap = found["swap"]["subj2=subj1"]
    assert (swap["follows"], swap["without_repeat"]) == (follows, without_repeat)
    first, *_, last = found["stories"]["by_clause"]
    assert torch.equal(state, torch.get_rng_state())
    if always_copies:  # right only while the subject has been kept up from the start
        assert first == pytest.approx(0.3, abs=0.08) and last < 0.15
    else:
        assert found["stories"]["flawless"] == 1


@pytest.mark.egg
def test_both_engines_tell_the_same_stories(tmp_path):
    runs = [run(tmp_path / e, *WORLD, f"--engine={e}", "--n_epochs=2") for e in ("egg", "builtin")]
    assert outcome(runs[0]) == outcome(runs[1])
