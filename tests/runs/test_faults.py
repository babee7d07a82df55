"""What goes wrong in stock EGG, or with the machine, and must not here."""

import argparse
import errno
import functools
import gc
import os
import shutil
import signal

import pytest
import torch
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray
from tiny import ENGINES, TINY, contents, events, fails, logged, outcome, read_json, spawn
from tiny import run_briefly as run

from egg_anaphora import engine as engines
from egg_anaphora import games, learn, play
from egg_anaphora.engine import builtin
from egg_anaphora.flags import flags_of
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.resolving import resolve
from egg_anaphora.runs.settings import PlaySettings
from egg_anaphora.runs.training import recording
from egg_anaphora.runs.training.device import choose_device

COST = ["--length_cost=0.15", "--cost_deadline=0.3"]
on_both = pytest.mark.parametrize("engine", ENGINES)


def at_batch(monkeypatch, epoch, action):
    """Call `action(recorder)` part-way through an epoch."""
    original = recording.Recorder.on_batch_end

    def hooked(self, logs, loss, batch_id, is_training=True):
        original(self, logs, loss, batch_id, is_training)
        if (self.epoch, batch_id, is_training) == (epoch, 1, True):
            action(self)

    monkeypatch.setattr(recording.Recorder, "on_batch_end", hooked)


def interrupted(capsys, folder, *flags, number=signal.SIGINT, **options):
    with pytest.MonkeyPatch.context() as patch:
        at_batch(patch, 3, lambda _: signal.raise_signal(number))
        return fails(capsys, 128 + number, run, folder, *flags, **options)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The run of some flags, which is trained once and must not be changed."""
    return functools.cache(lambda *flags: run(tmp_path_factory.mktemp("unbroken"), *flags))


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        at_batch(patch, 3, lambda _: signal.raise_signal(signal.SIGINT))
        run(folder := tmp_path_factory.mktemp("stopped"))
    return folder


def weights(folder):
    state = torch.load(folder / "checkpoint.pt", weights_only=True)["game"]
    return {k: v.tolist() if torch.is_tensor(v) else v for k, v in state.items()}


@on_both
@pytest.mark.parametrize(
    ("command", "flags", "number"),
    [
        (play, COST, signal.SIGINT),
        (play, [*COST, "--precision=bfloat16", "--hidden_size=130"], signal.SIGINT),
        (play, [COST[0], "--recipe=paper", "--preemptable"], signal.SIGTERM),
        (play, ["--optimizer=adagrad", "--verb_repeat_rate=0.5", "--plain_step"], signal.SIGINT),
        (play, [*COST, "--mode=gs", "--channel_noise=0.1"], signal.SIGINT),
        (play, ["--sender_cell=lstm", "--receiver_cell=rnn", "--channel_noise=0.1"], signal.SIGINT),
        (learn, ["--language=pronoun"], signal.SIGTERM),
    ],
)
def test_a_stopped_run_loses_one_epoch_and_resumes_exactly(
    tmp_path, capsys, engine, command, flags, number
):
    flags = [f"--engine={engine}", *flags]
    message = interrupted(capsys, tmp_path / "a", *flags, number=number, command=command)
    assert "2 of 4 epochs saved" in message and "same command" in message
    assert not (tmp_path / "a" / "result.json").exists()
    resumed = run(tmp_path / "a", *flags, command=command)
    assert '"epoch": 2}' not in capsys.readouterr().out
    unbroken = run(tmp_path / "b", *flags, command=command)
    assert outcome(resumed) == outcome(unbroken) and weights(resumed) == weights(unbroken)


@on_both
def test_kill_9_and_a_second_process(tmp_path, capsys, engine):
    flags = [*COST, f"--engine={engine}", "--n_epochs=12", "--max_len=3", "--n_subjects=4"]
    flags += ["--n_verbs=4", "--rounds_per_epoch=160"]  # so that it is still running when stopped
    folder = tmp_path / "killed"
    with spawn("-m", "egg_anaphora.play", *TINY, *flags, f"--run_dir={folder}") as process:
        try:
            assert any('"epoch": 3}' in line for line in process.stdout)
            process.send_signal(signal.SIGSTOP)
            assert "another process" in fails(capsys, 2, run, folder, *flags)
        finally:
            process.kill()
    assert not (folder / "result.json").exists()
    with (folder / "metrics.jsonl").open("a") as file:
        file.write('{"loss": 0.')
    assert outcome(run(folder, *flags)) == outcome(run(tmp_path / "unbroken", *flags))
    assert [point.step for point in events(folder).Scalars("train/acc")] == list(range(1, 13))


@on_both
def test_measuring_never_changes_training(unbroken, engine):
    frequencies = ["--validation_freq=0"], [], ["--validation_freq=3"]
    runs = [unbroken(*COST, f"--engine={engine}", *flags) for flags in frequencies]
    assert weights(runs[0]) == weights(runs[1]) == weights(runs[2])
    assert len({outcome(folder)["language.csv"] for folder in runs}) == 1
    assert [line["epoch"] for line in logged(runs[2]) if line["mode"] == "test"] == [3]


def test_a_full_disk_during_a_save_keeps_the_last_checkpoint(unbroken, tmp_path, capsys):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = tmp_path / "a"
    with pytest.MonkeyPatch.context() as patch:
        at_batch(patch, 3, lambda _: patch.setattr(os, "fsync", full))
        assert "checkpoint.pt: No space left" in fails(capsys, 1, run, folder)
    assert torch.load(folder / "checkpoint.pt", weights_only=True)["epoch"] == 2
    assert not list(folder.glob("*.part")) and logged(folder)[-1]["epoch"] == 3
    assert outcome(run(folder)) == outcome(unbroken())
    assert [point.step for point in events(folder).Scalars("test/acc")] == [1, 2, 3, 4]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_during_logging(tmp_path, capsys, monkeypatch):
    at_batch(monkeypatch, 2, lambda r: setattr(r.events, "path", type(tmp_path)("/dev/full")))
    assert "No space left" in fails(capsys, 1, run, tmp_path)


class Payload:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "pickle"])
def test_a_damaged_checkpoint_is_named_and_kept(stopped, tmp_path, capsys, monkeypatch, damage):
    monkeypatch.chdir(shutil.copytree(stopped, tmp_path, dirs_exist_ok=True))
    path = tmp_path / "checkpoint.pt"
    data = bytearray(path.read_bytes())
    weight = torch.load(path, weights_only=True)["game"]["receiver.agent.fc.weight"]
    data[data.index(weight.numpy().tobytes()) + 1] ^= 1
    path.write_bytes({"cut": data[:5000], "flipped": data}.get(damage, b""))
    if damage == "pickle":
        torch.save(Payload(), path)
    before = contents(tmp_path)
    assert "checkpoint.pt is damaged" in fails(capsys, 2, run, tmp_path)
    assert contents(tmp_path) == before


@on_both
def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint(
    tmp_path, capsys, monkeypatch, engine
):
    at_batch(monkeypatch, 3, lambda r: next(r.trainer.game.parameters()).data.fill_(torch.nan))
    flags = f"--engine={engine}", "--rounds_per_epoch=160"  # so that batches follow the NaN
    assert "checkpoint of epoch 2" in fails(capsys, 1, run, tmp_path, *flags)
    assert logged(tmp_path)[-1]["epoch"] == 2
    assert "nan" not in str(weights(tmp_path))


def test_a_nan_stops_the_plain_step_likewise(tmp_path, capsys, monkeypatch):
    at_batch(monkeypatch, 3, lambda r: next(r.trainer.game.parameters()).data.fill_(torch.nan))
    assert "checkpoint of epoch 2" in fails(
        capsys, 1, run, tmp_path, "--plain_step", "--rounds_per_epoch=160"
    )


@on_both
def test_numbered_checkpoints_start_new_runs(tmp_path, capsys, engine):
    flags = [*COST, f"--engine={engine}"]
    whole = run(tmp_path / "a", *flags, "--checkpoint_freq=2")
    borrowed = f"--load_from_checkpoint={whole / 'checkpoint-2.pt'}"
    assert weights(run(tmp_path / "b", *flags, borrowed)) == weights(whole)
    assert logged(tmp_path / "b") == logged(whole)[4:]
    assert "which has 20" in fails(capsys, 2, run, tmp_path / "c", borrowed, "--hidden_size=8")
    assert "--n_epochs" in fails(capsys, 2, run, tmp_path / "c", f"--load_from_checkpoint={whole}")
    assert not (tmp_path / "c").exists()


def test_each_weight_keeps_its_optimiser_state_under_other_rates(tmp_path):
    parent = run(tmp_path / "a", "--outer_lr_factor=1", "--lr_decay=0", "--entropy_growth=1")
    flags = "--lr_decay=0", "--entropy_growth=1", "--n_epochs=5", f"--load_from_checkpoint={parent}"
    same, other = (run(tmp_path / f, *flags, f"--outer_lr_factor={f}") for f in ("1", "1.0001"))
    assert logged(other)[-1]["loss"] == pytest.approx(logged(same)[-1]["loss"], abs=0.01)


@on_both
def test_two_runs_in_one_process_have_their_own_folders_and_curves(tmp_path, engine):
    flags = [
        *TINY,
        "--n_epochs=2",
        "--max_len=2",
        f"--engine={engine}",
        "--tensorboard",
        "--preemptable",
    ]
    flags += [f"--checkpoint_dir={tmp_path / 'runs'}", f"--tensorboard_dir={tmp_path / 'tb'}"]
    for seed in (0, 1):
        play.main([*flags, f"--random_seed={seed}"])
    pairs = zip(*(sorted((tmp_path / name).iterdir()) for name in ("runs", "tb")), strict=True)
    curves = [(logged(a)[::2], events(b).Scalars("train/loss")) for a, b in pairs]
    assert len(curves) == 2 and not list(tmp_path.glob("runs/*/events*"))
    for lines, points in curves:
        assert [p.value for p in points] == pytest.approx([line["loss"] for line in lines])


@on_both
def test_nothing_after_eos_is_kept_and_no_length_passes_max_len(tmp_path, monkeypatch, engine):
    seen, forward = [], games.LengthPenalisedGame.forward

    def spy(*args):
        loss, logs = forward(*args)
        seen.append((logs.message, logs.message_length))
        return loss, logs

    monkeypatch.setattr(games.LengthPenalisedGame, "forward", spy)
    flags = ["--plain_step", "--recipe=paper", "--vocab_size=3", "--max_len=2", "--n_epochs=2"]
    run(tmp_path, *flags, f"--engine={engine}")
    messages, lengths = map(torch.cat, zip(*seen, strict=True))
    assert set(lengths.tolist()) == {0, 1, 2}
    assert torch.equal(messages != 0, torch.arange(3) < lengths.unsqueeze(1))
    assert all(line["length"] <= 2 for line in logged(tmp_path))


@on_both
def test_no_tensors_pile_up_during_an_epoch(tmp_path, monkeypatch, engine):
    counts, original = [], recording.Recorder.on_batch_end

    def count(self, logs, loss, batch_id, is_training=True):
        original(self, logs, loss, batch_id, is_training)
        if batch_id in (4, 24):
            gc.collect()
            counts.append(sum(type(thing) is torch.Tensor for thing in gc.get_objects()))

    monkeypatch.setattr(recording.Recorder, "on_batch_end", count)
    run(tmp_path, f"--engine={engine}", "--n_epochs=1", "--rounds_per_epoch=900")
    assert counts[1] - counts[0] < 20  # under one for each batch; the last tree varies in size


NUMBERS = [name for name, spec in resolve("play", {}).flags().items() if spec.within]


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--{name}={value}" for name in NUMBERS for value in ("-1", "nan", str(10**12))),
        "--vocab_size=1",
        "--max_len=0",
        "--update_freq=6",
        "--length_cost=inf",
        "--batch_size=30",
        "--batch_size=100000 --hidden_size=2000",
        "--n_meanings=257",
        "--n_meanings=500000 --n_subjects=400 --n_verbs=4",
        "--optimizer=rmsprop",
        "--fp16",
        "--distributed_port=1",
        "--checkpoint_dir=elsewhere",
        "--passes_per_epoch=1",
        "--no_such_flag",
        "--temperature=3",
        "--samples_per_meaning=2 --mode=gs",
        "--channel_noise=0.1 --vocab_size=2",
        "--device=cuda --no_cuda",
        "--world=nowhere",
        "--false_pairing",
        "--adam_beta1=0.1 --optimizer=sgd",
        "--precision=bfloat16 --plain_step",
        "--keep_case",
        "--sender_agent=nobody",
        "--plugin=nowhere.py",
    ],
)
def test_bad_flags_are_named_before_anything_is_written(tmp_path, capsys, flags):
    message = fails(capsys, 2, run, tmp_path / "run", *flags.split())
    assert flags.split("=")[0] in message and not list(tmp_path.iterdir())


@on_both
def test_a_slurm_job_of_any_size_needs_no_scontrol(tmp_path, capsys, monkeypatch, engine):
    for name in ("LOCALID", "PROCID", "NODEID"):
        monkeypatch.setenv(f"SLURM_{name}", "0")
    monkeypatch.setenv("SLURM_JOB_NODELIST", "localhost")
    monkeypatch.setenv("SLURM_NTASKS", "1")
    monkeypatch.setenv("PATH", "")
    assert RunFolder(run(tmp_path / "a", "--n_epochs=1", f"--engine={engine}")).finished
    assert os.environ["SLURM_NTASKS"] == "1"
    monkeypatch.setenv("SLURM_NTASKS", "2")
    assert RunFolder(run(tmp_path / "b", "--n_epochs=1", f"--engine={engine}")).finished
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "torchrun" in fails(capsys, 2, run, tmp_path / "c", f"--engine={engine}")


def test_a_broken_egg_is_an_error_unless_the_engine_is_builtin(tmp_path):
    (tmp_path / "egg").mkdir()
    (tmp_path / "egg" / "__init__.py").touch()
    (tmp_path / "egg" / "core.py").write_text("import missing_dependency")
    process = spawn("-m", "egg_anaphora.play", *TINY, cwd=tmp_path)
    (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 2 and "missing_dependency" in line
    assert not (tmp_path / "runs").exists()
    process = spawn(
        "-m", "egg_anaphora.play", *TINY, "--n_epochs=1", "--engine=builtin", cwd=tmp_path
    )
    assert '"mode": "result"' in process.communicate()[0]  # so nothing came from EGG


def test_asking_for_an_absent_egg(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(engines, "_import_egg", lambda: None)
    assert "--engine egg needs EGG" in fails(capsys, 2, run, tmp_path, "--engine=egg")


def test_a_newer_format_is_refused(tmp_path, capsys):
    (tmp_path / "config.json").write_text('{"format_version": 99}')
    assert "upgrade" in fails(capsys, 2, run, tmp_path)


@pytest.mark.egg
def test_we_have_each_of_eggs_flags_and_run_through_its_trainer(tmp_path, monkeypatch):
    from egg import core

    parser, trainers = argparse.ArgumentParser(), []
    core.init(parser, [])
    assert set(vars(parser.parse_args([]))) <= set(flags_of(PlaySettings))
    at_batch(monkeypatch, 1, lambda recorder: trainers.append(recorder.trainer))
    assert read_json(run(tmp_path, "--random_seed=7") / "config.json")["engine"] == "egg"
    assert type(trainers[0]) is core.Trainer and core.get_opts().random_seed == 7
    assert all(isinstance(callback, core.Callback) for callback in trainers[0].callbacks)
    assert type(trainers[0].game.sender.sender) is core.RnnSenderReinforce
    run(tmp_path / "builtin", "--engine=builtin")
    parts = trainers[1], *trainers[1].game.modules()
    assert not any(type(part).__module__.startswith("egg.") for part in parts)


@pytest.mark.parametrize("flag", ["run_dir", "tensorboard_dir", "load_from_checkpoint", "world"])
def test_a_home_of_nobody(tmp_path, capsys, flag):
    assert "names no user" in fails(capsys, 2, run, tmp_path / "run", f"--{flag}=~nosuchuser/x")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_a_weight_without_a_gradient(tmp_path, optimizer):
    """A sender of one symbol never reads its own embedding."""
    run(tmp_path, "--n_epochs=1", "--max_len=1", "--plain_step", f"--optimizer={optimizer}")
    assert read_json(tmp_path / "result.json")["signal_length"]["all"] <= 1


def test_a_gpu_that_this_torch_cannot_use(tmp_path, capsys, monkeypatch):
    def ones(*shape, device=None, real=torch.ones, **options):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available\nmore")
        return real(*shape, device=device, **options)

    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert "no kernel image" in fails(capsys, 2, run, tmp_path, "--device=cuda")
    device, (warning,) = choose_device(resolve("play", {}))
    assert device == "cpu" and "no kernel image" in warning
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "no CUDA device" in fails(capsys, 2, run, tmp_path, "--device=cuda")


@pytest.mark.parametrize("restart", ["afresh", "resumed"])
def test_a_running_tensorboard_follows_a_restart(tmp_path, capsys, restart):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "")

    with pytest.MonkeyPatch.context() as patch:  # epoch 3 is logged, and then lost
        at_batch(patch, 3, lambda _: patch.setattr(os, "fsync", full))
        fails(capsys, 1, run, tmp_path)
    board = EventAccumulator(str(tmp_path))
    board.Reload()
    if restart == "afresh":
        for name in ("config.json", "checkpoint.pt", "metrics.jsonl"):
            (tmp_path / name).unlink()
    run(tmp_path, *["--random_seed=1"] * (restart == "afresh"))
    board.Reload()
    shown = [(p.step, make_ndarray(p.tensor_proto).item()) for p in board.Tensors("train/loss")]
    assert shown == [(line["epoch"], pytest.approx(line["loss"])) for line in logged(tmp_path)[::2]]


def test_the_order_of_the_callbacks_does_not_matter(unbroken, tmp_path, monkeypatch):
    usual, train = unbroken(*COST, "--engine=builtin"), builtin.Trainer.train

    def reversed_train(trainer, n_epochs):
        trainer.callbacks.reverse()
        train(trainer, n_epochs)

    monkeypatch.setattr(builtin.Trainer, "train", reversed_train)
    assert outcome(run(tmp_path / "b", *COST, "--engine=builtin")) == outcome(usual)
