"""Do runs survive being killed at any moment, and does their memory stay flat? Needs Unix.

    python -m benchmarks.endurance [--n_kills 30] [--seed 0]

Half of the kills go to `play` and half to `sweep`. Each is followed by the same command again, and
whenever that gets to its end, its files must equal an unbroken run's. The status is 1 if not.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Epochs are brief, so that many kills fall on a save or a log line.
SMALL = {"n_subjects": 6, "n_verbs": 6, "hidden_size": 32, "rounds_per_epoch": 512, "n_threads": 1}
SMALL_FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]
SIGNALS = [signal.SIGKILL] * 4 + [signal.SIGTERM, signal.SIGINT]
COMPARED = ("language.csv", "metrics.jsonl", "result.json")


def start(command: list[str], folder: Path) -> subprocess.Popen:
    """Returns once the command has printed its first line, so that kills fall on its work."""
    process = subprocess.Popen(
        [sys.executable, "-u", "-m", *command, f"--run_dir={folder}"],
        cwd=ROOT,
        stdout=(log := folder.with_suffix(".log").open("wb")),
        stderr=log,
        start_new_session=True,
    )
    with log:
        while process.poll() is None and not os.fstat(log.fileno()).st_size:
            time.sleep(0.005)
    return process


def finish(process: subprocess.Popen, folder: Path) -> dict[Path, bytes]:
    if process.wait():
        sys.exit(f"status {process.returncode}:\n{folder.with_suffix('.log').read_text()[-2000:]}")
    paths = [path for name in COMPARED for path in folder.rglob(name)]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def survive(command: list[str], home: Path, n_kills: int, rng: random.Random) -> None:
    home.mkdir()
    process = start(command, home / "unbroken")
    began = time.perf_counter()
    expected = finish(process, home / "unbroken")
    duration, sent, n_ended = time.perf_counter() - began, Counter[str](), 0
    while sent.total() < n_kills:
        folder = home / str(n_ended)
        process = start(command, folder)
        while sent.total() < n_kills:
            try:
                process.wait(rng.uniform(0, duration * 0.7))
                break
            except subprocess.TimeoutExpired:
                number = rng.choice(SIGNALS)
                rng.choice([os.kill, os.killpg])(process.pid, number)  # with or without workers
                process.wait()
                sent[number.name] += 1
                process = start(command, folder)
        if not expected or finish(process, folder) != expected:
            sys.exit(f"{command[0]} ended in other files than an unbroken run")
        n_ended += 1
    print(f"{command[0]}: {dict(sent)}; all {n_ended} ended as the unbroken one", flush=True)


def peak_megabytes(command: list[str], folder: Path) -> float:
    _, status, usage = os.wait4(start(command, folder).pid, 0)
    if status:
        sys.exit(folder.with_suffix(".log").read_text()[-2000:])
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n_kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    rng, half = random.Random(options.seed), options.n_kills // 2
    play = ["egg_anaphora.play", "--length_cost=0.15", *SMALL_FLAGS]
    learn = ["egg_anaphora.learn", "--language=pronoun", *SMALL_FLAGS]
    with tempfile.TemporaryDirectory() as name:
        home, grid = Path(name), Path(name, "grid.json")
        grid.write_text(json.dumps(SMALL | {"length_cost": [0, 0.05, 0.15], "n_epochs": 40}))
        survive([*play, "--n_epochs=60"], home / "play", half, rng)
        sweep = ["egg_anaphora.sweep", str(grid), "--executor=local", "--n_workers=2"]
        survive(sweep, home / "sweep", options.n_kills - half, rng)
        for command in (play, learn):
            short, long = (
                peak_megabytes(
                    [*command, f"--n_epochs={n}"], home / f"{command[0].partition('.')[2]}{n}"
                )
                for n in (30, 300)
            )
            print(f"{command[0]}: peak {short:.0f} MB in 30 epochs, {long:.0f} MB in 300")


if __name__ == "__main__":
    main()
