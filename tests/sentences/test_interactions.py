import json
import os
import sys
from dataclasses import replace
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import torch
from samples import discourse, handcrafted

from egg_anaphora.analyse import main
from egg_anaphora.errors import InputError
from egg_anaphora.sentences.analysis import analyse_interaction, analyse_language
from egg_anaphora.sentences.measures.equations import predictive_ambiguity
from egg_anaphora.sentences.readers.interactions import load_interaction

PRONOUN = handcrafted("pronoun", n=5)
LOGITS = 3.0 * np.eye(12)[PRONOUN.meanings]
MESSAGE = np.pad(PRONOUN.signals, ((0, 0), (0, 1)))


def by_step(logits, message):
    """As EGG's Gumbel-Softmax game logs them, and right only at the first EOS."""
    steps = np.zeros((*message.shape, logits[0].size))
    steps[np.arange(len(steps)), (message == 0).argmax(axis=1)] = logits.reshape(len(logits), -1)
    return steps


@pytest.fixture(scope="module")
def expected():
    recorded = {"predictive_ambiguity": predictive_ambiguity(PRONOUN.meanings, LOGITS)}
    return analyse_language(replace(PRONOUN, guesses=PRONOUN.meanings), recorded=recorded)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"labels": np.zeros(625), "sender_input": LOGITS.reshape(625, 60) / 3},
        {"message": np.eye(28)[MESSAGE]},
        {"message": np.eye(28)[MESSAGE], "receiver_output": by_step(LOGITS, MESSAGE)},
    ],
)
def test_an_interaction(fields, expected):
    usual = dict(labels=PRONOUN.meanings, message=MESSAGE, receiver_output=LOGITS)
    result = analyse_interaction(SimpleNamespace(**usual | fields), words=PRONOUN.words)
    assert result == expected and result["accuracy"] == {"all": 1}


def test_as_many_steps_as_roles():
    message = np.c_[PRONOUN.meanings[:, [0, 1, 3, 4]], np.zeros(625, dtype=int)]
    for output in (LOGITS, by_step(LOGITS, message)):
        logs = dict(labels=PRONOUN.meanings, message=np.eye(12)[message], receiver_output=output)
        assert analyse_interaction(SimpleNamespace(**logs))["accuracy"] == {"all": 1}


def test_one_relaxed_symbol_is_a_signal_of_one_symbol():
    logs = SimpleNamespace(labels=PRONOUN.meanings, message=np.eye(5)[PRONOUN.meanings[:, 0] - 1])
    assert analyse_interaction(logs)["signal_length"]["all"] == 1


def test_other_roles_can_be_named():
    story = discourse(400)
    output = np.eye(17)[story.meanings[:, 3:]]
    logs = SimpleNamespace(labels=story.meanings, message=story.signals, receiver_output=output)
    with pytest.raises(InputError, match="labels or a sender_input.*name the roles"):
        analyse_interaction(logs)
    result = analyse_interaction(logs, roles=story.roles.names, context=1)
    assert result["accuracy"] == {"all": 1} and "subj2=obj1" in result["links"]
    assert list(result["predictive_ambiguity"]["all"]) == story.roles.told


def test_a_saved_interaction_opens_without_egg(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        for name in ("egg", "egg.core", "egg.core.interaction"):
            patch.setitem(sys.modules, name, module := ModuleType(name))
        module.Interaction = type("Interaction", (), {"__module__": name})
        logs = module.Interaction()
        logs.labels, logs.message = torch.tensor(PRONOUN.meanings), torch.tensor(MESSAGE)
        logs.receiver_output, logs.aux = torch.tensor(LOGITS).bfloat16(), {"acc": torch.ones(625)}
        torch.save(logs, tmp_path / "interaction_gpu0")
    main([str(tmp_path / "interaction_gpu0"), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result == analyse_interaction(logs) and result["accuracy"] == {"all": 1}


def test_a_saved_file_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(Trap(), tmp_path / "interaction_gpu0")
    with pytest.raises(InputError, match="could run code"):
        load_interaction(tmp_path / "interaction_gpu0")
    assert not (tmp_path / "ran").exists()


@pytest.mark.egg
def test_the_saved_logs_of_eggs_gumbel_softmax_game(tmp_path, capsys):
    from egg import core

    def loss(_input, _message, _receiver_input, output, labels, _aux):
        right = (output.view(-1, 5, 12).argmax(dim=2) == labels).all(dim=1).float()
        return -right, {"acc": right}

    outputs = by_step(LOGITS, MESSAGE) * (np.arange(625) % 5 > 0)[:, None, None]
    game = core.SenderReceiverRnnGS(
        lambda *_: torch.tensor(np.eye(28)[MESSAGE]), lambda *_: torch.tensor(outputs), loss
    )
    logs = core.Interaction.from_iterable([game(None, torch.tensor(PRONOUN.meanings))[1]])
    core.InteractionSaver.dump_interactions(logs, "validation", 1, 0, tmp_path)
    main([str(tmp_path / "validation/epoch_1/interaction_gpu0"), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["accuracy"]["all"] == pytest.approx(logs.aux["acc"].mean().item()) == 0.8
    assert result["anaphora"]["subject"]["verdict"] == "overt"
