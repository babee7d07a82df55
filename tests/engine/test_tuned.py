"""The tuned path against the plain one, which is stock EGG wherever EGG is installed."""

import copy
import functools
import platform

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from tiny import logged, run
from torch.testing import assert_close

from egg_anaphora.archs import Dense
from egg_anaphora.engine import core, egg_version
from egg_anaphora.engine.fast_gru import pieces, precision, small, tree
from egg_anaphora.engine.fast_gru.forward import listen, speak
from egg_anaphora.engine.fast_gru.tuning import TunedForward, tune
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.communication import Communication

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


def plain_agents(seed=0, hidden=5, vocab=4, max_len=3, kind="full"):
    torch.manual_seed(seed)
    sender = PlainSender(Dense(7, hidden), vocab, 3, hidden, max_len, cell="gru").double()
    sender.hidden_to_output.bias.data[0] += EOS_BIAS[kind]
    return sender, PlainReceiver(Dense(hidden, 4), vocab, 3, hidden, cell="gru").double()


def agents(*args, **kwargs):
    sender, receiver = plain_agents(*args, **kwargs)
    sender.forward, receiver.forward = TunedForward(sender, speak), TunedForward(receiver, listen)
    return sender, receiver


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
    def play(count):
        torch.manual_seed(0)
        settings = dict(recipe=recipe, hidden_size=12, length_cost=0.15)
        task = Communication(plan_run("play", settings))
        game, tuned = task.game.double(), task.agents["sender"].forward
        game.pieces, total = count, 0
        for first in (0, 1):  # the second batch has the first one's baselines
            codes, labels, _ = task.batch(first + np.arange(12).repeat(4) * 999)
            whole = codes.double(), labels, torch.randint(5, (48, 11))
            for x, y, signals in zip(*(part.chunk(count) for part in whole), strict=True):
                task.agents["sender"].forward = functools.partial(tuned, signals=signals)
                total = total + game(x, y)[0] / count
        return total, torch.autograd.grad(total, list(game.parameters())), list(game.buffers())

    assert_close(play(3), play(1))


def test_a_run_in_pieces_counts_whole_batches(tmp_path, monkeypatch):
    assert pieces.count_pieces(280_000, 5000, 1) == 4 and pieces.count_pieces(25_600, 256, 4) == 1
    flags = "--length_cost=0.1", "--cost_deadline=0.5", "--cost_ramp=0.5", "--rounds_per_epoch=144"
    flags += "--lr=0", "--samples_per_meaning=1", "--sender_entropy_coeff=0"
    monkeypatch.setattr(torch, "rand_like", lambda x: torch.full_like(x, 0.5))  # the same signals
    whole, sizes = logged(run(tmp_path / "whole", *flags)), []
    remember = pieces.GameInPieces.remember

    def spy(game, aux):
        sizes.append(len(aux["acc"]))
        remember(game, aux)

    monkeypatch.setattr(pieces, "LARGEST", 16)
    monkeypatch.setattr(pieces.GameInPieces, "remember", spy)
    parted = logged(run(tmp_path / "parted", *flags))
    assert max(sizes) == 16
    for ours, theirs in zip(parted, whole, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


MEANINGS = torch.ones(4, 7).double()
EDITS = {
    "hook": lambda sender: sender.cells[0].register_forward_hook(lambda _, x, state: -state),
    "layer": lambda sender: setattr(sender, "cells", torch.nn.ModuleList([Halved(3, 5).double()])),
    "method": lambda sender: setattr(
        sender.embedding, "forward", lambda x: torch.ones(4, 3).double()
    ),
}


class Halved(torch.nn.GRUCell):
    def forward(self, x, state):
        return super().forward(x, state) / 2


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("when", ["before", "after"])
def test_an_edited_or_hooked_agent_takes_the_plain_path(edit, when):
    sender = plain_agents()[0].eval()
    unedited = sender(MEANINGS)[1]
    assert when == "before" or tune(sender, MEANINGS)
    EDITS[edit](sender)
    assert when == "after" or not tune(sender, MEANINGS)
    assert torch.equal(sender(MEANINGS)[1], PlainSender.forward(sender, MEANINGS)[1])
    assert not torch.allclose(sender(MEANINGS)[1], unedited)


@pytest.mark.parametrize("change", [lambda x: 2 * x, lambda x: x.detach() + 0 * x])
def test_an_edit_to_the_wrappers_own_code_is_noticed(monkeypatch, change):
    receiver, signals, forward = plain_agents()[1], torch.tensor([[1, 2, 0]]), PlainReceiver.forward
    assert tune(copy.deepcopy(receiver), signals)
    monkeypatch.setattr(PlainReceiver, "forward", lambda *a: [*map(change, forward(*a))])
    assert not tune(receiver, signals)


def test_a_copy_of_a_tuned_agent_has_its_own_weights():
    sender = agents()[0].eval()
    twin, before = copy.deepcopy(sender), sender(MEANINGS)[1]
    twin.agent.fc.weight.data += 1
    assert torch.equal(sender(MEANINGS)[1], before) and not torch.equal(twin(MEANINGS)[1], before)


@pytest.mark.parametrize("rows", [1, 16, 37, 300])  # under a grain, whole ones, and over a block
@pytest.mark.parametrize("kind", ["ragged", "full"])
def test_bfloat16_trains_as_float32_does_and_is_never_evaluated(rows, kind, monkeypatch):
    monkeypatch.setattr(small, "SMALL", 0)
    monkeypatch.setattr(tree, "WORTH_SHARING", 0)
    sender, receiver = pair = [agent.float() for agent in agents(0, 19, 6, 5, kind)]
    x = torch.randn(rows, 7).repeat_interleave(2, dim=0)
    message = sender(x)[0]

    def played(dtype, training):
        for agent in pair:
            agent.train(training).forward.dtype = dtype
        outputs, gradients = with_gradients(
            [*sender(x, signals=message)[1:], receiver(message)[0]], pair
        )
        # One vector, since the terms of a small bias's gradient may nearly cancel.
        return [*outputs, torch.cat([gradient.flatten() for gradient in gradients])]

    errors = [
        (narrow - wide).norm() / wide.norm()
        for narrow, wide in zip(played(torch.bfloat16, True), played(None, True), strict=True)
    ]
    assert 1e-4 < max(errors) < 0.03
    assert all(map(torch.equal, played(torch.bfloat16, False), played(None, False)))


@pytest.mark.parametrize("rows", [1, 16, 37, 256, 300])
def test_bfloat16_products_of_small_integers_are_exact(rows):
    torch.manual_seed(0)
    nodes, others, weights = (torch.randint(-1, 2, (n, 8)).float() for n in (rows, rows, 8))
    total = torch.ones(8, 8, dtype=torch.bfloat16)
    precision.add_outer_products(total, nodes.bfloat16(), others.bfloat16())
    assert torch.equal(total.float(), 1 + nodes.T @ others)
    summed = precision.add_product(others.bfloat16(), nodes.bfloat16(), weights.bfloat16())
    assert torch.equal(summed.float(), others + nodes @ weights)


def test_bfloat16_products_come_in_few_shapes():
    column = torch.zeros(3000, 1, dtype=torch.bfloat16)
    parts = (column[:n][part] for n in range(1, 3000) for part in precision._parts(column[:n]))
    assert len({len(precision._whole(part)) for part in parts}) < 30


@pytest.mark.skipif(torch.__version__ < "2.13", reason="an older torch may not tell")
@pytest.mark.parametrize("is_native", [True, False])
def test_bfloat16_is_faster_only_with_its_instructions_and_a_large_cell(is_native, monkeypatch):
    assert "avx512_bf16" in torch.cpu.get_capabilities() or platform.machine() != "x86_64"
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": is_native})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert precision.is_bfloat16_faster(250) == is_native and not precision.is_bfloat16_faster(64)
