"""The other cells, Gumbel-Softmax and the noisy channel."""

import csv
import json
from types import SimpleNamespace

import pytest
import torch
from tiny import planned, read_json, run
from torch.nn import functional as F

import egg_anaphora as ea
from egg_anaphora.engine.noise import NoisyChannel
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.resolving import resolve

SMALL = ["--n_subjects=3", "--n_verbs=3", "--hidden_size=48", "--max_len=4", "--n_epochs=3"]
SMALL += ["--batch_size=64", "--rounds_per_epoch=6400", "--lr=0.008"]
KINDS = [
    "sender_cell=lstm receiver_cell=lstm",
    "sender_cell=rnn receiver_cell=rnn lr=0.0004 hidden_size=250",
]
KINDS += ["mode=gs", "channel_noise=0.2"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_learns_and_loads(tmp_path, kind):
    run(tmp_path, *SMALL, *(f"--{flag}" for flag in kind.split()))
    result = read_json(tmp_path / "result.json")
    assert result["accuracy"]["train"] > 0.3  # chance is 1 / 81
    agents = ea.load_run(tmp_path)
    if "noise" in kind:
        assert "accuracy_with_noise" in result
        assert agents.task.accuracy_with_noise("train") < 0.8 * result["accuracy"]["train"]
    with (tmp_path / "language.csv").open() as file:
        for *words, signal, guess, _ in list(csv.reader(file))[1::7]:
            assert agents.speak(" ".join(words)) == [int(symbol) for symbol in signal.split()]
            assert agents.listen(agents.speak(" ".join(words))) == guess


@pytest.mark.parametrize(
    ("flags", "in_paper"),
    [
        ("--recipe=paper --data_seed=1 --lr=0.1 --length_cost=0.15", True),
        ("--sender_cell=lstm", False),
        ("--mode=gs", False),
        ("--channel_noise=0.05", False),
        ("--n_verbs=14", False),
    ],
)
def test_only_the_papers_world_and_agents_are_its_condition(tmp_path, flags, in_paper):
    RunFolder(tmp_path).write_config(planned(*flags.split()).settings, {})
    assert RunFolder(tmp_path).describe().in_paper == in_paper


def test_other_networks_and_a_noisy_channel_get_slower_defaults():
    def epochs(**given):
        return resolve("play", given).n_epochs

    assert epochs() == epochs(channel_noise=0) == epochs(sender_agent="generic") == 17
    assert epochs(channel_noise=0.05) == epochs(shared_embeddings=True) == 32


@pytest.mark.parametrize("as_mixtures", [False, True])
def test_noise_turns_a_symbol_into_any_other_but_never_touches_eos(as_mixtures):
    torch.manual_seed(0)
    channel, said = NoisyChannel(0.3, vocab_size=5), torch.tensor([[2, 0]]).repeat(20_000, 1)
    heard = channel(F.one_hot(said, 5).float()).argmax(2) if as_mixtures else channel(said)
    assert (heard[:, 0].bincount() / 20_000).tolist() == pytest.approx(
        [0, 0.1, 0.7, 0.1, 0.1], abs=0.01
    )
    assert not heard[:, 1].any() and torch.equal(channel.eval()(said), said)


def test_the_callbacks_read_gumbel_logs_at_the_first_eos(capsys):
    labels, signals = (
        torch.tensor([[1, 2, 3, 1, 2]] * 2),
        torch.tensor([[4, 0, 3, 0], [4, 4, 4, 0]]),
    )
    output = torch.zeros(2, 4, 5 * 4)  # unsure after every step but the last that counts
    output[0, 1] = output[1, 3] = 50 * F.one_hot(labels[0], 4).flatten()
    logs = SimpleNamespace(
        labels=labels, message=F.one_hot(signals).float(), receiver_output=output
    )
    for callback in (ea.SignalLength(), ea.PredictiveAmbiguity(), ea.SignalUniqueness()):
        callback.on_validation_end(0.0, logs, 1)
    length, ambiguity, _ = map(json.loads, capsys.readouterr().out.splitlines())
    assert length["signal_length/all"] == 2
    assert ambiguity["predictive_ambiguity/all/subj1"] == pytest.approx(0, abs=1e-9)
