"""The `paper` recipe against EGG's stock game: live with EGG, and from a record without it.

`python tests/engine/test_parity.py`, where EGG is installed, writes the record again.
"""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from egg_anaphora.archs import Dense, build_optimizer
from egg_anaphora.losses import reconstruction_loss
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.communication import Communication

RECORD = Path(__file__).parents[1] / "fixtures" / "stock_egg.json"
ALPHAS = [0.0, 0.15]
STEPS, ROWS = 4, 12


def ours(alpha, hidden=10, flags=()):
    flags = [
        "--recipe=paper",
        "--batch_size=12",
        f"--length_cost={alpha}",
        f"--hidden_size={hidden}",
        *flags,
    ]
    task = Communication(plan_run("play", read_flags("play", flags)))
    # Weights from a formula, so that the record holds for any release of any generator.
    for name, weight in task.game.double().named_parameters():
        phases = torch.arange(weight.numel()).double() ** 2 * 0.37 + len(name)
        weight.data = phases.sin().view_as(weight) / hidden**0.5
    task.game.sender.sender.hidden_to_output.bias.data[0] += 1  # so that lengths vary
    return task


def batch(task, step):
    inputs, labels, _ = task.batch(np.arange(ROWS) * 1601 + step)
    return inputs.double(), labels


def gradients(sender, receiver):
    agents = {"sender": sender, "receiver": receiver}
    return {f"{a}.{n}": w.grad.clone() for a in agents for n, w in agents[a].named_parameters()}


def stock_game(task):
    from egg import core

    def loss(_input, _message, _receiver_input, output, labels, _aux):
        by_role = F.cross_entropy(output.view(-1, 5, 32).transpose(1, 2), labels, reduction="none")
        return by_role.mean(dim=1), {}

    hidden = task.settings.hidden_size
    sender = core.RnnSenderReinforce(Dense(160, hidden), 26, 32, hidden, 10, cell="gru")
    receiver = core.RnnReceiverDeterministic(Dense(hidden, 160), 26, 32, hidden, cell="gru")
    sender.double().load_state_dict(task.game.sender.sender.state_dict())
    receiver.double().load_state_dict(task.game.receiver.state_dict())
    return core.SenderReceiverRnnReinforce(
        sender, receiver, loss, 0.5, length_cost=task.settings.length_cost
    )


def stock_steps(task):
    game = stock_game(task)
    optimizer = torch.optim.Adam(game.parameters(), lr=1e-3)
    torch.manual_seed(0)
    for step in range(STEPS):
        loss, logs = game(*batch(task, step))
        loss.backward()
        yield logs.message, loss.item(), gradients(game.sender, game.receiver)
        optimizer.step()
        optimizer.zero_grad()


def our_steps(task, messages):
    game, sender = task.game, task.game.sender.sender
    optimizer = build_optimizer(task.settings, *task.learners)
    tuned = sender.forward
    for step, message in enumerate(messages):
        sender.forward = functools.partial(tuned, signals=message)
        loss, _ = game(*batch(task, step))
        loss.backward()
        yield loss.item(), gradients(sender, game.receiver)
        optimizer.step()
        optimizer.zero_grad()


def digest(gradient):
    """Two numbers that any change to a gradient moves."""
    probe = torch.arange(gradient.numel()).double().cos()
    return [gradient.norm().item(), (gradient.flatten() @ probe).item()]


def greedy(game, task):
    logs = game.eval()(*batch(task, 0))[1]
    signals = [row[: row.index(0)] for row in logs.message.tolist()]
    return {"signals": signals, "output": digest(logs.receiver_output)}


@pytest.mark.egg
@pytest.mark.parametrize("alpha", ALPHAS)
def test_loss_and_every_gradient_equal_stock_eggs(alpha):
    task = ours(alpha, hidden=250)
    messages, losses, stock = zip(*stock_steps(task), strict=True)
    assert len({int((row == 0).int().argmax()) for row in torch.cat(messages)}) > 5
    expected = list(zip(losses, stock, strict=True))
    # EGG keeps its baselines and lengths in float32.
    assert_close(list(our_steps(task, messages)), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.egg
def test_our_weights_load_into_stock_wrappers_and_say_the_same():
    task = ours(0.15, hidden=250)
    task.game.sender.sender.hidden_to_output.bias.data[0] -= 1
    mine, stock = greedy(task.game, task), greedy(stock_game(task), task)
    assert mine["signals"] == stock["signals"] and any(mine["signals"])
    assert mine["output"] == pytest.approx(stock["output"])


@pytest.mark.egg
def test_the_gumbel_game_has_the_loss_and_gradients_of_eggs():
    from egg import core

    task = ours(0.15, flags=["--mode=gs"])
    stock = core.SenderReceiverRnnGS(*task.learners, reconstruction_loss, length_cost=0.15)
    outcomes = []
    for game in (task.game, stock):
        torch.manual_seed(0)
        loss, logs = game(*batch(task, 0))
        weights = [weight for agent in task.learners for weight in agent.parameters()]
        outcomes.append((loss, logs.aux["role_acc"], torch.autograd.grad(loss, weights)))
    assert_close(*outcomes, check_dtype=False)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_loss_and_gradients_equal_those_recorded_from_egg(alpha):
    steps = json.loads(RECORD.read_text())["training"][str(alpha)]
    messages = [torch.tensor(step["message"]) for step in steps]
    for step, (loss, grads) in zip(steps, our_steps(ours(alpha), messages), strict=True):
        assert loss == pytest.approx(step["loss"], rel=1e-5)
        assert grads.keys() == step["gradients"].keys()
        for name, gradient in grads.items():
            np.testing.assert_allclose(digest(gradient), step["gradients"][name], 1e-4, 1e-6)


def talkative(flags=()):
    task = ours(0.0, flags=flags)
    task.game.sender.sender.hidden_to_output.bias.data[0] -= 1
    return task


@pytest.mark.parametrize("flags", [[], ["--plain_step"]])
def test_greedy_signals_equal_those_recorded_from_egg(flags):
    task = talkative(flags)
    mine, stock = greedy(task.game, task), json.loads(RECORD.read_text())["greedy"]
    assert mine["signals"] == stock["signals"] and any(mine["signals"])
    assert mine["output"] == pytest.approx(stock["output"])


if __name__ == "__main__":
    training = {
        alpha: [
            {"message": m.tolist(), "loss": x, "gradients": {k: digest(v) for k, v in g.items()}}
            for m, x, g in stock_steps(ours(alpha))
        ]
        for alpha in ALPHAS
    }
    record = {"training": training, "greedy": greedy(stock_game(talkative()), talkative())}
    RECORD.write_text(json.dumps(record) + "\n")
