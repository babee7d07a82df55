"""`train` and a `Run`, as a notebook uses them."""

import itertools

import numpy as np
import pytest
import torch
from tiny import logged, outcome, run

import egg_anaphora as ea
from egg_anaphora.data import encode
from egg_anaphora.engine.agents import say

SIZES = dict(n_subjects=4, n_verbs=4, hidden_size=20, embed_dim=8, batch_size=32, n_threads=1)
SIZES |= dict(rounds_per_epoch=160, n_epochs=4, vocab_size=4, max_len=3)
SENTENCE = "Mary sits and Mary reads"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return ea.train(
        **SIZES, length_cost=np.int64(0), run_dir=tmp_path_factory.mktemp("api") / "<b>"
    )


def test_train_is_play_without_the_printing(trained, tmp_path, capsys):
    assert outcome(trained.path) == outcome(run(tmp_path, "--vocab_size=4", "--max_len=3"))
    capsys.readouterr()
    assert ea.train(**SIZES, run_dir=tmp_path).result == trained.result
    assert not capsys.readouterr().out.strip()


@pytest.mark.parametrize(
    ("settings", "said"),
    [(dict(lenght_cost=1), "did you mean length_cost"), (dict(max_len="3"), "--max_len can't be")],
)
def test_a_bad_keyword_raises(settings, said):
    with pytest.raises(ea.InputError, match=said):
        ea.train(**settings)


def test_a_run_may_be_another_runs_language(trained, tmp_path):
    pupil = ea.train(language=trained, n_epochs=1, rounds_per_epoch=64, run_dir=tmp_path)
    assert list(pupil.to_frame().signal) == list(trained.to_frame().signal)


def test_the_frames_bear_out_the_files(trained):
    rows, result = trained.to_frame(), trained.result
    train = rows[rows.split == "train"]
    assert len(rows) == 256 and train.correct.mean() == result["accuracy"]["train"]
    repeats = train[train["subj2=subj1"] & ~train["verb2=verb1"]]
    assert repeats.length.mean() == pytest.approx(result["signal_length"]["redundant_subject"])
    assert list(trained.metrics().loss) == [line["loss"] for line in logged(trained.path)]


def test_batches_give_what_the_file_has(trained):
    rows = trained.to_frame()
    signals = trained.speak_batch(rows[trained.roles.names].agg(" ".join, axis=1))
    assert [" ".join(map(str, signal)) for signal in signals] == list(rows.signal)
    assert trained.listen_batch(signals) == list(rows.guess)
    assert trained.speak_batch([]) == trained.listen_batch([]) == []
    assert trained.listen_batch([[], [1, 2, 3]]) == [trained.listen([]), trained.listen([1, 2, 3])]
    with pytest.raises(ea.InputError, match="a batch is a list"):
        trained.speak_batch(SENTENCE)


def test_the_likeliest_signals_are_as_often_said_as_they_are_likely(trained):
    everything = trained.signals(SENTENCE, top=100)
    assert len(everything) == sum(3**length for length in range(4))
    assert sum(chance for _, chance in everything) == pytest.approx(1)
    assert all(one[1] >= other[1] for one, other in itertools.pairwise(everything))
    assert [s for s, _ in trained.signals(SENTENCE, top=3)] == [s for s, _ in everything[:3]]
    meanings = np.array([[trained.words.index(word) for word in SENTENCE.split()]] * 20_000)
    torch.manual_seed(0)
    with torch.no_grad():
        said = say(trained.sender.train(), encode(meanings, trained.plan.dataset)[0]).tolist()
    trained.sender.eval()
    for signal, chance in everything[:5]:
        padded = signal + [0] * (4 - len(signal))
        assert said.count(padded) / len(said) == pytest.approx(chance, abs=0.01)


def test_a_run_shows_its_answer_and_its_folder_as_text(trained):
    shown = trained._repr_html_()
    assert trained.result["summary"] in repr(trained) and "&lt;b&gt;" in shown
    assert f"{trained.result['accuracy']['test']:.1%}" in shown
