"""What the narrative world costs: its step beside stock EGG's, a whole run, and larger runs.

    python -m benchmarks.narrative_speed [--runs] [--growth]

Run it on an idle machine, with EGG installed for the baseline of the step. Times are CPU seconds.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import torch

from egg_anaphora import engine
from egg_anaphora.archs import build_optimizer
from egg_anaphora.losses import reconstruction_loss
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.train import build_task

NARRATIVE = "--world=narrative"
MISSION = "--length_cost=0.15 --vocab_size=26 --max_len=10"
SHORT = f"{NARRATIVE} --n_epochs=1"
GROWN = {
    "one epoch": SHORT,
    "ten times the rounds": f"{SHORT} --rounds_per_epoch=256000",
    "ten times the names": f"{SHORT} --n_subjects=480",
    "ten times the stories": f"{SHORT} --n_stories=5000",
}
TURNS, STEPS = 7, 20


def training_step(stock: bool, **given: object) -> Callable[[], None]:
    """Forward, backward and the optimiser, at a rate so small that the weights stay as they are."""
    plan = plan_run("play", dict(world="narrative", lr=1e-9, receiver_lr=1e-9, **given))
    torch.manual_seed(0)
    task = build_task(plan)
    game, optimizer = task.game, build_optimizer(plan.settings, *task.learners)
    if stock:
        costs = dict(sender_entropy_coeff=0.7, length_cost=0.2)
        game = engine.core.SenderReceiverRnnReinforce(*task.learners, reconstruction_loss, **costs)
        optimizer = torch.optim.Adam(game.parameters(), 1e-9)
    batches = itertools.cycle(list(itertools.islice(task.training_batches(), STEPS)))

    def step() -> None:
        game(*next(batches))[0].backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def compare_steps() -> None:
    torch.set_num_threads(1)
    steps = {
        "ours, summed over the 6 endings": training_step(stock=False),
        "ours, with the ending sampled": training_step(stock=False, estimator="sampled"),
    }
    if engine.egg_version():
        steps["stock EGG, with the ending sampled"] = training_step(stock=True)
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _, (name, step) in itertools.product(range(TURNS), steps.items()):
        start = time.process_time()
        for _ in range(STEPS):
            step()
        times[name].append((time.process_time() - start) / STEPS)
    for name, turns in times.items():
        print(f"A step of 256 rounds, {name}: {1000 * statistics.median(turns):.1f} ms")


def whole_run(name: str, flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "egg_anaphora.play", *flags.split(), f"--run_dir={folder}"]
        process = subprocess.Popen([*command, "--n_threads=1"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the run with {flags} failed")
    print(f"{name}: {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", action="store_true", help="a whole run beside `make play`'s")
    parser.add_argument(
        "--growth", action="store_true", help="ten times the rounds, names, stories"
    )
    options = parser.parse_args()
    # The runs come first: a child's peak memory is never below its parent's at the start.
    if options.runs:
        whole_run("The narrative world", NARRATIVE)
        whole_run("The paper's world", MISSION)
    if options.growth:
        for name, flags in GROWN.items():
            whole_run(name.capitalize(), flags)
    compare_steps()


if __name__ == "__main__":
    main()
