"""The tuned path against the plain one, which is stock EGG wherever EGG is installed."""

import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from torch.testing import assert_close

from egg_anaphora.archs import Dense
from egg_anaphora.config.settings import parse
from egg_anaphora.engine import core, egg_version
from egg_anaphora.fast_gru import small, tree
from egg_anaphora.fast_gru.agents import TunedReceiver, TunedSender
from egg_anaphora.training.experiments import Communication
from egg_anaphora.training.optimisation import FusedAdamW

pytestmark = [pytest.mark.egg] if egg_version() else []
PlainSender, PlainReceiver = core.RnnSenderReinforce, core.RnnReceiverDeterministic
EOS_BIAS = {"empty": 50.0, "ragged": 0.0, "full": -50.0}
cases = given(
    seed=st.integers(0, 10**6),
    meanings=st.integers(1, 12),
    repeats=st.integers(1, 4),
    hidden=st.sampled_from([1, 5, 16, 19]),
    vocab=st.integers(2, 6),
    max_len=st.integers(1, 6),
    kind=st.sampled_from(list(EOS_BIAS)),
    shares=st.booleans(),
)


def agents(seed, hidden, vocab, max_len, kind):
    torch.manual_seed(seed)
    sender = TunedSender(Dense(7, hidden), vocab, 3, hidden, max_len).double()
    sender.hidden_to_output.bias.data[0] += EOS_BIAS[kind]
    return sender, TunedReceiver(Dense(hidden, 4), vocab, 3, hidden).double()


def spoken(message):
    return torch.arange(message.shape[1]) < core.find_lengths(message).unsqueeze(1)


def with_gradients(outputs, modules):
    """The outputs, and the gradients of a random mixture of them."""
    generator = torch.Generator().manual_seed(0)
    total = sum((x * torch.randn(x.shape, generator=generator)).sum() for x in outputs)
    weights = [weight for module in modules for weight in module.parameters()]
    return outputs, torch.autograd.grad(total, weights, materialize_grads=True)


@cases
@example(0, 1, 1, 5, 3, 4, "empty", True)
@example(0, 1, 1, 5, 3, 4, "ragged", True)
@example(0, 1, 1, 5, 3, 4, "full", False)
@example(0, 12, 4, 19, 3, 6, "empty", True)
@example(0, 12, 4, 19, 4, 6, "ragged", True)
@example(0, 12, 4, 16, 6, 6, "full", True)
def test_outputs_and_gradients_agree(seed, meanings, repeats, hidden, vocab, max_len, kind, shares):
    sender, receiver = agents(seed, hidden, vocab, max_len, kind)
    x = torch.randn(meanings, 7).double().repeat_interleave(repeats, dim=0)
    message, log_probs, entropies = PlainSender.forward(sender, x)
    mask = spoken(message)
    plain = [log_probs * mask, entropies * mask, PlainReceiver.forward(receiver, message)[0]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "WORTH_SHARING", 0 if shares else 1 << 60)
        with_grid = with_gradients([receiver(message)[0]], [receiver])
        patch.setattr(small, "SMALL", 0)
        said, *tuned = sender(x, signals=message)
        tuned.append(receiver(message)[0])  # whatever follows EOS is still in this message
    assert torch.equal(said, message * mask)
    assert_close(*(with_gradients(side, [sender, receiver]) for side in (tuned, plain)))

    plain_output = PlainReceiver.forward(receiver, message)[0]
    assert_close(with_grid, with_gradients([plain_output], [receiver]))

    greedy = PlainSender.forward(sender.eval(), x)[0]
    with torch.no_grad():
        assert torch.equal(sender(x)[0], greedy * spoken(greedy))


def test_signals_are_drawn_with_the_probabilities_reported():
    sender, _ = agents(0, hidden=5, vocab=3, max_len=2, kind="ragged")
    sender.hidden_to_output.weight.data *= 4
    message, log_probs, _ = sender(torch.randn(1, 7).double().expand(40_000, 7))
    _, which, times = message.unique(dim=0, return_inverse=True, return_counts=True)
    assert len(times) == 7
    assert_close(times[which] / 40_000, log_probs.sum(dim=1).exp().float(), atol=0.01, rtol=0)


@pytest.fixture(params=[0, small.SMALL], ids=["tree", "grid"])
def either_kernel(request, monkeypatch):
    monkeypatch.setattr(small, "SMALL", request.param)


def test_two_forwards_before_a_backward_do_not_share_memory(either_kernel):
    _, receiver = agents(0, hidden=5, vocab=4, max_len=3, kind="full")
    messages = torch.randint(4, (2, 6, 4))
    receiver(messages[0])[0].sum().backward()  # leaves memory to reuse
    tuned = [receiver(message)[0] for message in messages]
    plain = [PlainReceiver.forward(receiver, message)[0] for message in messages]
    assert_close(with_gradients(tuned, [receiver]), with_gradients(plain, [receiver]))


def test_a_second_backward_is_refused(either_kernel):
    _, receiver = agents(0, hidden=5, vocab=4, max_len=3, kind="full")
    total = receiver(torch.ones(2, 4, dtype=torch.long))[0].sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="only once"):
        total.backward()


@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_a_batch_in_pieces_gives_the_same_loss_and_gradients(recipe):
    def play(piece):
        settings = parse("play", [f"--recipe={recipe}", "--hidden_size=12", "--length_cost=0.15"])
        torch.manual_seed(0)
        experiment = Communication(settings, settings.world())
        game, sender = experiment.game.double(), experiment.game.sender.sender
        game.piece = piece
        inputs, labels = experiment.examples.batch(torch.arange(10).repeat_interleave(4) * 999)
        script = iter(torch.randint(5, (40, 11)).split(piece or 40))
        sender.forward = lambda x, aux: TunedSender.forward(sender, x, aux, next(script))
        loss, logs = game(inputs.double(), labels)
        (loss / 3).backward()
        return loss, vars(logs), [w.grad for w in game.parameters()], list(game.buffers())

    assert_close(play(12), play(None))


def test_our_adamw_is_pytorchs():
    def train(make):
        weights = [torch.linspace(-1, 1, size).requires_grad_() for size in (3, 40, 7)]
        groups = [{"params": weights[:2], "lr": 0.1}, {"params": weights[2:], "lr": 0.02}]
        optimizer = make([group | {"weight_decay": 0.3} for group in groups])
        for _ in range(5):
            torch.cat(weights).sin().sum().backward()
            optimizer.step()
            optimizer.zero_grad()
        return weights

    assert_close(train(FusedAdamW), train(torch.optim.AdamW))
