"""--n_agents: several senders and receivers, of which a member's own two never meet."""

import pytest
import torch
from tiny import ENGINES, contents, fails, outcome, planned, read_json, run, stop_at

from egg_anaphora import load_run, play, report
from egg_anaphora.runs.training.train import build_task

STORIES = ["--world=narrative", "--n_subjects=24", "--n_stories=10", "--n_clauses=6"]
WORLDS = [[], ["--mode=gs"], STORIES]


@pytest.fixture(scope="module")
def community(tmp_path_factory):
    return run(tmp_path_factory.mktemp("community") / "run", "--n_agents=3")


def test_each_sender_meets_every_receiver_but_its_own():
    task = build_task(planned(*STORIES, "--n_agents=4", "--batch_size=8", "--hidden_size=8"))
    met, games = [], list(task.game.games)
    receivers = [game.receiver for game in games]
    for number, game in enumerate(games):
        game.register_forward_pre_hook(
            lambda game, _, number=number: met.append((number, receivers.index(game.receiver)))
        )
    torch.manual_seed(0)
    batch = next(iter(task.training_batches()))
    for _ in range(12):
        loss, _ = task.game(*batch)
        assert {receiver for _, receiver in met[-4:]} == {0, 1, 2, 3}
    assert set(met) == {(a, b) for a in range(4) for b in range(4) if a != b}
    assert [game.receiver for game in games] == receivers
    loss.backward()
    assert all(weight.grad is not None for weight in task.game.parameters())


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("world", WORLDS, ids=["paper", "gs", "stories"])
def test_a_community_resumes_exactly(tmp_path, monkeypatch, world, engine):
    flags = *world, "--n_agents=3", "--n_epochs=2", "--validation_freq=2", f"--engine={engine}"
    whole = run(tmp_path / "whole", *flags)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        stop_at(patch, 2)
        run(tmp_path / "broken", *flags)
    broken = run(tmp_path / "broken", *flags)
    assert contents(broken)["result.json"] == contents(whole)["result.json"]


def test_strangers_are_each_members_own_two(community):
    opened = load_run(community)
    assert len(opened.members) == 3 and opened.members[0] is opened
    assert len({id(member.sender) for member in opened.members}) == 3
    frames = [member.to_frame().query("split == 'test'") for member in opened.members]
    assert not frames[0]["signal"].equals(frames[1]["signal"])
    scores = read_json(community / "result.json")["community"]
    assert scores["strangers"] == pytest.approx(sum(one["correct"].mean() for one in frames) / 3)
    alike = [(frames[a]["signal"] == frames[a - 1]["signal"]).mean() for a in range(3)]
    assert scores["same_signal"] == pytest.approx(sum(alike) / 3)


def test_a_community_reports_and_goes_on(community, tmp_path, undrawn):
    report.main([str(community), f"--out_dir={tmp_path}"])
    assert "Strangers understand" in (tmp_path / "report/community.csv").read_text()
    child = run(tmp_path / "child", f"--start_from={community}", "--lr=0", "--n_epochs=1")
    assert outcome(child)["language.csv"] == outcome(community)["language.csv"]
    last, parent = load_run(child).members[2], load_run(community).members[2]
    assert all(map(torch.equal, last.sender.parameters(), parent.sender.parameters()))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--n_agents=2"], "two unrelated pairs"),
        (["--n_agents=3", "--generations=2"], "only with a pair"),
        (["--n_agents=64", "--batch_size=5000"], "--n_agents"),
    ],
)
def test_what_is_no_community_is_refused(tmp_path, capsys, flags, cause):
    assert cause in fails(capsys, 2, play.main, [*flags, f"--run_dir={tmp_path / 'run'}"])
