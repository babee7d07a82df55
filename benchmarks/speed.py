"""Our training step against stock EGG's, in turn, on the same weights, batches and threads.

    python -m benchmarks.speed [--runs] [--n_threads N]

Run it on an idle machine. Without EGG the baseline is our plain path.
"""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from egg_anaphora import engine
from egg_anaphora.archs import build_optimizer
from egg_anaphora.engine.fast_gru.pieces import ShuffledInPieces
from egg_anaphora.engine.fast_gru.precision import training_type
from egg_anaphora.losses import reconstruction_loss
from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.device import for_this_machine
from egg_anaphora.runs.training.train import build_task

Step = Callable[[], Any]
HAS_EGG = engine.egg_version() is not None
FULL_LENGTH = ["--recipe=paper", "--length_cost=0.15", "--eos_init_penalty=30"]
FULL_LENGTH += ["--precision=auto"]  # as in `fast`; the plain path has only float32
SMALL, LARGE = "play, batch 256", "play, batch 5000"
# Each case: the game, its flags, and how many steps make one turn. Large batches leave malloc
# holding more memory, which spares stock EGG page faults, so the small batch is timed both ways.
CASES = {
    SMALL: ("play", [*FULL_LENGTH, "--batch_size=256"], 10),
    f"{SMALL}, float32": ("play", [*FULL_LENGTH, "--batch_size=256", "--precision=float32"], 10),
    "learn, batch 32": ("learn", ["--language=pronoun"], 200),
    LARGE: ("play", FULL_LENGTH, 1),
}
CASES[f"{LARGE}, float32"] = ("play", [*FULL_LENGTH, "--precision=float32"], 1)
CASES[f"{SMALL}, after batch 5000"] = CASES[SMALL]


def training_step(case: str, tuned: bool) -> Step:
    """Forward, backward and Adam, at a rate so small that both sides keep the same weights."""
    name, flags, _ = CASES[case]
    plan = plan_run(
        name, read_flags(name, flags) | dict(lr=1e-9, no_cuda=True, plain_step=not tuned)
    )
    settings = for_this_machine(plan.settings, "auto")[0]
    torch.manual_seed(0)
    task = build_task(replace(plan, settings=settings))
    game = task.game
    if HAS_EGG and not tuned and name == "play":
        game = engine.core.SenderReceiverRnnReinforce(
            game.sender.sender,
            game.receiver,
            reconstruction_loss,
            sender_entropy_coeff=settings.sender_entropy_coeff,
            length_cost=settings.length_cost,
        )
    optimizer: Any = torch.optim.Adam(game.parameters(), settings.lr)
    if tuned:
        optimizer = build_optimizer(settings, *task.learners)
    size = settings.batch_size
    data = ShuffledInPieces(task.dataset, task.batch, 4 * size, size, 1, seed=0)
    data.pieces = task.pieces
    batches = itertools.cycle(list(data))

    def step() -> None:
        for _ in range(data.pieces):
            game(*next(batches))[0].backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def bare_products(case: str) -> Step:
    """The recurrent products alone: three for each step of each GRU that starts from a state."""
    name, flags = CASES[case][:2]
    settings = plan_run(name, read_flags(name, flags)).settings
    rows, hidden = settings.batch_size, settings.hidden_size
    state, weights = torch.randn(rows, hidden), torch.randn(3 * hidden, hidden)
    if narrow := training_type(settings.precision, hidden, "cpu"):
        state, weights = state.to(narrow), weights.to(narrow)
    gates, to_state, to_weights = state @ weights.T, state.clone(), weights.clone()

    def step() -> None:
        for _ in range(20 if settings.game == "play" else 10):
            torch.mm(state, weights.T, out=gates)
            torch.mm(gates, weights, out=to_state)
            torch.mm(gates.T, state, out=to_weights)

    return step


def seconds(step: Step, count: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(count):
        step()
    return (time.perf_counter() - start) / count


def peak_megabytes(case: str, side: str, n_threads: int) -> float:
    """Of a whole process, imports included, that takes two steps."""
    flags = ["--memory_of", case, side, f"--n_threads={n_threads}"]
    return float(subprocess.check_output([sys.executable, "-m", __spec__.name, *flags]))


def own_peak_megabytes() -> float:
    if sys.platform == "linux":  # where ru_maxrss can be the parent's, from before the fork
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def compare(case: str, n_turns: int, n_threads: int) -> float:
    """Print one case, and return the baseline's seconds for a step."""
    torch.set_num_threads(1 if CASES[case][0] == "learn" else n_threads)
    steps = [training_step(case, tuned=False), training_step(case, tuned=True), bare_products(case)]
    first = [seconds(step) for step in steps]
    turns = [[seconds(step, CASES[case][2]) for step in steps] for _ in range(n_turns)]
    base, ours, floor = (statistics.median(side) for side in zip(*turns, strict=True))
    ratios = [turn[0] / turn[1] for turn in turns]
    print(
        f"{case}, threads {torch.get_num_threads()}: baseline {base * 1e3:.2f} ms, "
        f"ours {ours * 1e3:.2f} ms, ratio {base / ours:.2f} "
        f"(turns {min(ratios):.2f} to {max(ratios):.2f})\n"
        f"  bare products {floor * 1e3:.2f} ms, ours {ours / floor:.2f} times that; "
        f"warm-up step: baseline {first[0] * 1e3:.0f} ms, ours {first[1] * 1e3:.0f} ms",
        flush=True,
    )
    return base


def whole_run(length_cost: float, n_threads: int, baseline_epoch: float) -> None:
    """The README's command, in a process of its own, from start-up to the last measure."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--length_cost={length_cost}", f"--run_dir={folder}", f"--n_threads={n_threads}"]
        command = [sys.executable, "-m", __spec__.name, "--play", json.dumps(flags)]
        start = time.perf_counter()
        measuring = float(subprocess.check_output(command).splitlines()[-1])
        taken = time.perf_counter() - start
        result = json.loads(Path(folder, "result.json").read_text())
    print(
        f"whole run, α = {length_cost}: {taken:.1f} s, {taken / baseline_epoch:.2f} baseline "
        f"epochs; test accuracy {result['accuracy']['test']:.2%}, length "
        f"{result['signal_length']['all']:.2f}; validation and measuring callbacks "
        f"{measuring / taken:.1%}",
        flush=True,
    )


def play_with_stopwatch(flags: list[str]) -> None:
    """Run `play`, then print the seconds between the starts and ends of its validations."""
    from egg_anaphora import play
    from egg_anaphora.runs.training.recording import Recorder

    marks, record = [], Recorder.on_validation_end

    def end(*args: Any) -> None:
        record(*args)
        marks.append(time.perf_counter())

    Recorder.on_validation_begin = lambda *_: marks.append(-time.perf_counter())
    Recorder.on_validation_end = end
    play.main([*flags, "--no_cuda"])
    print(sum(marks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n_threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--n_turns", type=int, default=9)
    parser.add_argument("--runs", action="store_true", help="also time two whole runs")
    parser.add_argument("--memory_of", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--play", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.play:
        play_with_stopwatch(options.play)
        return
    torch.set_flush_denormal(True)  # for both sides
    torch.set_num_threads(options.n_threads)
    if options.memory_of:
        seconds(training_step(options.memory_of[0], tuned=options.memory_of[1] == "ours"), 2)
        print(own_peak_megabytes())
        return

    baseline = "stock EGG" if HAS_EGG else "our plain path, since EGG is not installed"
    print(f"Baseline: {baseline}. torch {torch.__version__}.")
    step_seconds = {case: compare(case, options.n_turns, options.n_threads) for case in CASES}
    base, ours = (peak_megabytes(LARGE, side, options.n_threads) for side in ("baseline", "ours"))
    print(f"peak memory, {LARGE}: baseline {base:.0f} MB, ours {ours:.0f} MB, {ours / base:.0%}")
    epoch = 56 * step_seconds[LARGE]
    print(f"baseline epoch of the paper's schedule (56 steps, nothing else): {epoch:.0f} s")
    if options.runs:
        for length_cost in (0.15, 0.0):
            whole_run(length_cost, options.n_threads, epoch)


if __name__ == "__main__":
    main()
