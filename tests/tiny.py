"""Runs small enough to take a fraction of a second."""

import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from egg_anaphora import play, registry
from egg_anaphora.runs import resolving
from egg_anaphora.runs.measuring import MEASURES
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.world import WORLDS

ROOT = Path(__file__).parent.parent
TINY = [
    "--n_subjects=4",
    "--n_verbs=4",
    "--hidden_size=20",
    "--embed_dim=8",
    "--batch_size=32",
    "--rounds_per_epoch=160",
    "--n_epochs=4",
    "--n_threads=1",
]
ENGINES = ["builtin", pytest.param("egg", marks=pytest.mark.egg)]


def run(folder, *flags, command=play):
    command.main([*TINY, f"--run_dir={folder}", *flags])
    return folder


def run_briefly(folder, *flags, command=play):
    """Two batches an epoch in a still smaller world, for tests that need nothing learned."""
    smaller = ["--n_subjects=3", "--n_verbs=3", "--rounds_per_epoch=64"]
    return run(folder, *smaller, *["--max_len=3"] * (command is play), *flags, command=command)


def shorten_lessons(patch):
    """A later generation is taught for two batches an epoch."""
    patch.setitem(resolving.LESSON, "rounds_per_epoch", 256)


def planned(*flags, game="play"):
    return plan_run(game, read_flags(game, list(flags)))


def spawn(*arguments, **options):
    """A Python process of its own, which finds the package wherever it starts."""
    path = os.pathsep.join(filter(None, [*options.pop("path", []), str(ROOT)]))
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def read_json(path):
    return json.loads(path.read_text())


def logged(folder):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    lines = (folder / "metrics.jsonl").read_text().splitlines()
    return [json.loads(line, parse_constant=refuse) for line in lines]


def outcome(folder):
    """All that two equal runs must share."""
    return {n: (folder / n).read_bytes() for n in ("language.csv", "metrics.jsonl", "result.json")}


def contents(folder):
    return {p.name: p.read_bytes() for p in folder.iterdir() if p.name != ".lock"}


def events(folder):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return EventAccumulator(str(folder), purge_orphaned_data=False).Reload()


def fails(capsys, status, function, *arguments, **options):
    """The one line with which a command ends."""
    capsys.readouterr()
    with pytest.raises(SystemExit) as stop:
        function(*arguments, **options)
    assert stop.value.code == status
    (line,) = capsys.readouterr().err.splitlines()
    return line


def stop_at(patch, count):
    """Ctrl-C at the start of the count-th epoch that the process trains."""
    from egg_anaphora.runs.training import recording

    begin, calls = recording.Recorder.on_epoch_begin, itertools.count(1)

    def hooked(self, epoch):
        begin(self, epoch)
        if next(calls) == count:
            raise KeyboardInterrupt(signal.SIGINT)

    patch.setattr(recording.Recorder, "on_epoch_begin", hooked)


def forget_plugins():
    registry._loaded.clear()
    for one in (MEASURES, WORLDS, *registry.AGENTS.values()):
        for name in [name for name, home in one.homes.items() if home]:
            del one.entries[name], one.homes[name]
