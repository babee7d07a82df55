"""Time and memory of the whole `analyse` command on 20,000 rows and on ten times as many.

    python benchmarks/analyse_speed.py

Where EGG is installed, its topographic similarity on 1,000 rows is timed too. Needs Unix.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from egg_anaphora.language import Language  # noqa: E402
from egg_anaphora.sentences.readers.language_table import write_language  # noqa: E402
from egg_anaphora.sentences.worlds.handcrafted import draw_lexicon, speak  # noqa: E402


def noisy_pronouns(n_rows: int) -> Language:
    """The Pronoun language over 15 subjects and 15 verbs, with one symbol in ten changed."""
    rng = np.random.default_rng(0)
    meanings = rng.integers(15, size=(n_rows, 5)) * [1, 1, 0, 1, 1] + [1, 16, 31, 1, 16]
    signals = speak("pronoun", meanings, draw_lexicon(32, rng))
    changed = (rng.random(signals.shape) < 0.1) & (signals > 0)
    signals[changed] = rng.integers(1, 28, size=changed.sum())
    splits = rng.choice(["train", "validation", "test"], size=n_rows, p=[0.7, 0.1, 0.2])
    return Language(meanings, signals, [f"word{i}" for i in range(32)], meanings, splits)


def time_analyse(path: Path) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-m", "egg_anaphora.analyse", str(path)]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("analyse failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{cpu:.1f} | {wall:.1f} | {megabytes:.0f}"


def time_stock_topsim(language: Language) -> str:
    """The call that EGG's callback makes: one-hot meanings, and messages that end in EOS."""
    import torch
    from egg.core.language_analysis import TopographicSimilarity

    meanings = torch.nn.functional.one_hot(torch.tensor(language.meanings), 32).flatten(1).float()
    messages = np.pad(language.signals, ((0, 0), (0, 1))).tolist()
    wall, cpu = time.perf_counter(), time.process_time()
    TopographicSimilarity.compute_topsim(meanings, messages)
    return f"{time.process_time() - cpu:.1f} | {time.perf_counter() - wall:.1f} | "


def main() -> None:
    print("| Work | CPU s | wall s | peak MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for n_rows in (20_000, 200_000):
            path = Path(folder) / "language.csv"
            write_language(path, noisy_pronouns(n_rows))
            print(f"| `analyse`, {n_rows:,} rows | {time_analyse(path)} |", flush=True)
    if importlib.util.find_spec("egg"):
        cost = time_stock_topsim(noisy_pronouns(1000))
        print(f"| EGG's topographic similarity, 1,000 rows | {cost} |")


if __name__ == "__main__":
    main()
