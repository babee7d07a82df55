"""The estimator that sums over endings, against every signal of a tiny channel."""

import itertools

import pytest
import torch
from tiny import ENGINES

from egg_anaphora import LengthPenalisedSender, SummedEndingGame, engine
from egg_anaphora.archs import Dense
from egg_anaphora.engine import core
from egg_anaphora.engine.agents import symbol_logits
from egg_anaphora.losses import reconstruction_loss

VOCAB, MAX_LEN, COST = 3, 2, 0.3
MEANINGS, LABELS = torch.eye(2), torch.tensor([[0], [1]])
SIGNALS = [s for n in range(MAX_LEN + 1) for s in itertools.product(range(1, VOCAB), repeat=n)]


def make_game(cell="gru", **options):
    torch.manual_seed(0)
    sender = core.RnnSenderReinforce(Dense(2, 4), VOCAB, 3, 4, MAX_LEN, cell=cell)
    receiver = core.RnnReceiverDeterministic(Dense(4, 2), VOCAB, 3, 4, cell=cell)
    with torch.no_grad():
        receiver.agent.fc.weight *= 8  # so that it matters which signal is heard
    parts = LengthPenalisedSender(sender, COST), receiver, reconstruction_loss
    return SummedEndingGame(*parts, **options)


def enumerated(game):
    """For each signal and meaning (signals, 2): its probability, and the receiver's loss."""
    chances, losses = [], []
    for signal in SIGNALS:
        ended = torch.tensor([[*signal, 0]] * 2)
        steps = ended[:, :MAX_LEN]  # after max_len symbols, EOS is forced
        logits = symbol_logits(game.sender.sender, MEANINGS, steps[:, :-1])
        chances.append(logits.softmax(dim=2).gather(2, steps[..., None]).prod(dim=1)[:, 0])
        output = game.receiver(ended)[0]
        losses.append(reconstruction_loss(None, None, None, output, LABELS, None)[0])
    return torch.stack(chances), torch.stack(losses)


def play(game, times=20_000):
    return game(MEANINGS.repeat_interleave(times, dim=0), LABELS.repeat_interleave(times, dim=0))


def gradient(objective, agent):
    parts = torch.autograd.grad(objective, [*agent.parameters()], retain_graph=True)
    return torch.cat([part.flatten() for part in parts])


def assert_near(estimate, exact):
    assert (estimate - exact).norm() < 0.03 * exact.norm()


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(("cell", "samples"), [("gru", 4), ("lstm", 1)])
def test_without_a_floor_the_gradient_is_that_of_the_expected_cost(name, cell, samples):
    with engine.using(name):
        game = make_game(cell, samples=samples, floor=0)
        chances, losses = enumerated(game)
        lengths = torch.tensor([[len(signal)] for signal in SIGNALS])
        expected = (chances * (losses + COST * lengths)).sum(dim=0).mean()
        objective, logs = play(game)
    assert torch.allclose(chances.sum(dim=0), torch.ones(2))
    for agent in (game.sender, game.receiver):
        assert_near(gradient(objective, agent), gradient(expected, agent))
    # What it logs is a sample of the sender's own signals, each with the receiver's answer.
    for signal, chance, loss in zip(SIGNALS, chances, losses, strict=True):
        message = torch.tensor([*signal, 0, 0, 0][: MAX_LEN + 1])
        rows = (logs.message == message).all(dim=1).view(2, -1)
        assert torch.allclose(rows.float().mean(dim=1), chance, atol=0.015)
        assert torch.allclose(logs.aux["receiver_loss"].view(2, -1)[0, rows[0]], loss[0], atol=1e-5)
        assert (logs.message_length[rows.flatten()] == len(signal)).all()


def test_the_floor_teaches_the_receiver_signals_that_the_sender_never_finishes():
    game = make_game(floor=1)
    sender = game.sender.sender
    with torch.no_grad():
        sender.hidden_to_output.weight.zero_()
        sender.hidden_to_output.bias.copy_(torch.tensor([20.0, 0, 0]))  # it always stops at once
    even = torch.tensor([[0.5 ** len(signal) / (MAX_LEN + 1)] for signal in SIGNALS])
    expected = (even * enumerated(game)[1]).sum(dim=0).mean()
    objective, logs = play(game)
    assert not logs.message.any()
    assert_near(gradient(objective, game.receiver), gradient(expected, game.receiver))


def test_the_bonus_is_the_entropy_of_whole_signals():
    game = make_game()
    chances = enumerated(game)[0].detach()
    entropy = -(chances * chances.log()).sum(dim=0).mean()
    logged = play(game)[1].aux["sender_entropy"].mean()
    assert logged.item() == pytest.approx(entropy.item() / MAX_LEN, rel=0.01)


def test_evaluation_is_greedy():
    game = make_game().eval()
    said = game.sender.sender(MEANINGS)[0]
    assert torch.equal(game(MEANINGS, LABELS)[1].message, said * (said != 0).cumprod(dim=1))
