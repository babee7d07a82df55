import math
import warnings

import pytest
import torch

from egg_anaphora import CostSchedule, LengthPenalisedGame, LengthPenalisedSender
from egg_anaphora.losses import LeaveOneOut, reconstruction_loss


class Parrot(torch.nn.Module):
    """Says its input, with log-probability -1 at each step."""

    def forward(self, x, aux_input=None):
        return x, -torch.ones(x.shape), torch.zeros(x.shape)


class Deaf(torch.nn.Module):
    def forward(self, message, *_):
        return (torch.zeros(len(message)),) * 3


MESSAGES = torch.tensor([[0, 5, 5, 0], [3, 3, 0, 0], [1, 2, 3, 0]])


def no_loss(_input, _message, _receiver_input, output, *_):
    return output, {}


def test_the_penalty_counts_eos_and_nothing_after_it():
    assert LengthPenalisedSender(Parrot(), 0.5).penalty(MESSAGES).tolist() == [0.5, 1.5, 2.0]


def test_the_game_charges_it_exactly_once():
    game = LengthPenalisedGame(LengthPenalisedSender(Parrot(), 0.5), Deaf(), no_loss)
    loss, logs = game(MESSAGES, None)
    assert loss.item() == pytest.approx(-(0.5 * 1 + 1.5 * 3 + 2.0 * 4) / 3)
    assert logs.message[0].tolist() == [0, 0, 0, 0]
    assert logs.message_length.tolist() == [0, 2, 3]


def test_a_second_cost_is_refused():
    sender = LengthPenalisedSender(Parrot(), 0.5)
    with pytest.raises(ValueError, match="length_cost"):
        LengthPenalisedGame(sender, Deaf(), no_loss, length_cost=0.1)
    with pytest.raises(ValueError, match="only once"):
        LengthPenalisedSender(sender, 0.1)
    with pytest.raises(ValueError, match="wrap the sender"):
        LengthPenalisedGame(Parrot(), Deaf(), no_loss)


def test_a_game_that_never_charges_is_told():
    sender = LengthPenalisedSender(Parrot(), 0.5)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        sender.penalty(sender(MESSAGES)[0])
        sender(MESSAGES)
    with pytest.warns(UserWarning, match="LengthPenalisedGame"):
        sender(MESSAGES)


@pytest.mark.parametrize("cost", [-1, math.nan, math.inf])
def test_senseless_costs_are_refused(cost):
    with pytest.raises(ValueError, match="length_cost"):
        LengthPenalisedSender(Parrot(), cost)


@pytest.mark.parametrize(("accuracy", "start"), [(1.0, 3), (0.0, 6)])
def test_the_cost_starts_on_accuracy_or_at_the_deadline(accuracy, start):
    sender = LengthPenalisedSender(Parrot(), 1.0, CostSchedule(accuracy=0.1, deadline=6, ramp=3))
    alphas = []
    for _ in range(12):
        alphas.append(sender.alpha)
        sender.step(accuracy)
    assert alphas == [0] * start + [0.25, 0.5, 0.75] + [1] * (9 - start)
    assert sender.steps_at_full_cost == 9 - start


def test_a_uniform_guess_over_eight_words_costs_ln_8():
    labels = torch.tensor([[0, 0, 0, 0, 0], [0, 0, 0, 0, 1]])
    loss, aux = reconstruction_loss(None, None, None, torch.zeros(2, 40), labels, None)
    assert loss.tolist() == pytest.approx([math.log(8)] * 2)
    assert aux["acc"].tolist() == [1, 0]
    assert aux["role_acc"].tolist() == pytest.approx([1, 0.8])


def test_advantages_compare_the_signals_of_one_meaning():
    advantages, costs = LeaveOneOut(samples=3), torch.tensor([1.0, 1.0, 4.0, 9.0, 9.0, 9.0])
    assert advantages(costs).tolist() == [-1.5, -1.5, 3, 0, 0, 0]
    advantages.update(costs)  # their root mean square is 1.5
    assert advantages(costs).tolist() == pytest.approx([-1, -1, 2, 0, 0, 0], abs=1e-5)
