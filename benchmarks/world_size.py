"""Time and memory to build a world and measure a language in it, at the paper's size and tenfold.

    python -m benchmarks.world_size

The agents are untrained, so their signals are long. Each world gets a process of its own.
"""

import time
from concurrent.futures import ProcessPoolExecutor

import torch

from egg_anaphora.runs.parsing import read_flags
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.runs.training.train import build_task

from .speed import own_peak_megabytes

WORLDS = [(15, 20_000), (27, 200_000), (150, 200_000)]  # words in each role, and meanings


def measure(n_words: int, n_meanings: int) -> str:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    flags = [f"--n_subjects={n_words}", f"--n_verbs={n_words}", f"--n_meanings={n_meanings}"]
    given = read_flags("play", [*flags, "--subject_repeat_rate=0.5", "--no_cuda"])
    before, start = own_peak_megabytes(), time.process_time()
    plan = plan_run("play", given)
    built = time.process_time()
    build_task(plan).measure()
    seconds = f"{built - start:.2f} | {time.process_time() - built:.1f}"
    return f"| {n_words} | {n_meanings:,} | {seconds} | {own_peak_megabytes() - before:.0f} |"


def main() -> None:
    print("| Words a role | Meanings | Building, CPU s | Measuring, CPU s | Added peak MB |")
    print("|--:|--:|--:|--:|--:|")
    for world in WORLDS:
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, *world).result(), flush=True)


if __name__ == "__main__":
    main()
