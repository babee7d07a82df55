"""The four changes that make the agents' choice graded, and that they do."""

import numpy as np
import pytest
import torch
from tiny import planned

import egg_anaphora as ea
from egg_anaphora.runs.training.train import build_task
from egg_anaphora.stories.worlds.memory import COMING_ROLE, DISTANCE, NAME, NEW, blur, rule_out

SMALL = ["--world=narrative", "--n_stories=20", "--hidden_size=16"]


@pytest.fixture(scope="module")
def task():
    torch.manual_seed(0)
    return build_task(planned(*SMALL))


def test_stories_grow_a_pronoun_for_each_class_which_fades_with_distance(tmp_path):
    world = dict(world="narrative", n_subjects=24, memory=4, n_stories=200, max_len=4, vocab_size=4)
    schedule = dict(n_epochs=1, rounds_per_epoch=1000 * 128, batch_size=128, validation_freq=0)
    run = ea.train(**world, **schedule, n_threads=1, run_dir=tmp_path)
    first, second, *_ = run.result["pronouns"]
    assert {first["commonest_class"], second["commonest_class"]} == {"female", "male"}
    assert min(first["class_share"], second["class_share"]) > 0.95
    reference, effects = run.result["reference"], run.result["effects"]
    assert reference["new"]["understood"] > 0.95 and reference["given"]["wug"] > 0.9
    chances = run.to_frame().query("in_memory == 1").groupby("distance")["p_reduced"].mean()
    assert 0.95 > chances[1] > chances[2] > chances[3] > 0
    assert effects["former_role"]["verdict"] == effects["rival"]["verdict"] == "agrees"


def test_blur_spares_names_and_the_cue_spares_the_referent(task):
    rounds, rng = task.dataset.rounds, np.random.default_rng(0)
    cards, is_filled = rounds.receiver_input, rounds.receiver_input[..., NAME] != 0
    blurred = blur(cards, 0.5, rng)
    assert (blurred[..., [NAME, COMING_ROLE]] == cards[..., [NAME, COMING_ROLE]]).all()
    distances = cards[is_filled, DISTANCE]
    alike_by_chance = ((np.bincount(distances) / len(distances)) ** 2).sum()
    changed = (blurred[is_filled, DISTANCE] != distances).mean()
    assert changed == pytest.approx(0.5 * (1 - alike_by_chance), abs=0.02)
    is_kept = rule_out(cards, rounds.labels, 0.3, rng)[..., NAME] != 0
    assert is_kept[rounds.own_card].all()
    assert is_kept[is_filled & ~rounds.own_card].mean() == pytest.approx(0.7, abs=0.02)


def test_the_gate_sees_no_name_and_a_new_referent_has_one_way(task):
    rounds = task.dataset.rounds
    renamed = rounds.renamed(task.dataset.cast.shuffled(np.random.default_rng(0)))
    (inputs, chances), (_, again) = (task.pair.ways(one.sender_input) for one in (rounds, renamed))
    assert np.allclose(chances, again) and np.allclose(chances.sum(axis=0), 1)
    assert ((inputs[0] != inputs[1]).any(axis=(1, 2)) == rounds.in_memory).all()
    assert (inputs[1][:, 0, DISTANCE] == NEW).all()


@pytest.mark.parametrize("temperature", [0.2, 1.0])
def test_the_gate_settles_where_cost_and_temperature_balance(temperature):
    """If speaking in context saves 0.3, its chance is 1 / (1 + exp(-0.3 / T))."""
    task = build_task(planned(*SMALL, "--batch_size=32", f"--choice_temperature={temperature}"))
    game, batch = task.game, next(iter(task.training_batches()))
    game.cooling_steps, play = 0, game.play

    def with_fixed_costs(shown, *rest):
        played = play(shown, *rest)
        return played._replace(cost=-0.3 * (shown[:, 0, DISTANCE] != NEW))

    game.play, output = with_fixed_costs, task.pair.gate.output
    torch.nn.init.zeros_(output.weight)
    slopes = []
    for logit in (0.3 / temperature - 0.1, 0.3 / temperature, 0.3 / temperature + 0.1):
        torch.nn.init.constant_(output.bias, logit)
        slopes.append(torch.autograd.grad(game(*batch)[0], output.bias)[0].item())
    assert slopes[0] < -1e-4 and abs(slopes[1]) < 1e-6 and slopes[2] > 1e-4


def test_the_receiver_goes_by_a_name_or_by_a_card_and_not_by_their_sum(task):
    layer, state = task.agents["receiver"].agent, torch.randn(1, 16)
    ada, vera, wug = 3, 11, int(task.dataset.cast.wugs[0])
    assert len({task.dataset.cast.classes[name] for name in (ada, vera, wug)}) == 1

    def logits(name):
        return layer(state, torch.tensor([[[name, 2, 0, 0, 0, 0]]]))[0]

    by_card, by_name = logits(wug)[wug], logits(vera)[ada]  # a wug name has only its card's score
    assert logits(ada)[ada].item() == pytest.approx(torch.logaddexp(by_card, by_name).item(), 1e-5)


def test_the_chances_of_all_signals_are_those_of_both_ways(tmp_path):
    tiny = dict(world="narrative", n_stories=10, n_clauses=4, vocab_size=3, max_len=2, n_threads=1)
    run = ea.train(**tiny, n_epochs=1, rounds_per_epoch=192, run_dir=tmp_path)
    signals = run.signals("Ada", "Ada greets Omar.", top=7)
    assert len(signals) == 7 and sum(chance for _, chance in signals) == pytest.approx(1)
    cards = run.pair.encode(np.array([run._meaning("Ada", "Ada greets Omar.")]))
    for signal, chance in signals:
        padded = torch.tensor([signal + [0] * (3 - len(signal))])
        assert run.pair.log_likelihood(cards, padded).exp().item() == pytest.approx(chance, 1e-4)
