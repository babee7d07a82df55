"""Time of the whole `experiment` command on 200 items and 40 participants. It should be under 60 s.

    python benchmarks/experiment_speed.py RUN [RUN ...]

Each RUN is a finished pair of made-up stories. They are copied in turn until there are 40.
"""

import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

N_ITEMS, N_PARTICIPANTS = 200, 40
BIASES = "", "subject", "object"


def write_tables(folder: Path) -> None:
    """Each item has four names and a verb of its own, and from one to five clauses."""
    items, words = ["item,context,referent"], ["word,class,bias"]
    for n in range(N_ITEMS):
        filler = f"Then Cy{n} verb{n} Di{n}. " * (n % 5)
        items.append(f'{n},"Al{n} verb{n} Bo{n}. {filler}And",{("Al", "Bo")[n // 2 % 2]}{n}')
        words += [f"Al{n},female,", f"Bo{n},{('female', 'male')[n % 2]},"]
        words += [f"Cy{n},male,", f"Di{n},female,", f"verb{n},,{BIASES[n % 3]}"]
    (folder / "items.csv").write_text("\n".join(items))
    (folder / "words.csv").write_text("\n".join(words))


def main(runs: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_tables(folder := Path(name))
        for number, run in zip(range(N_PARTICIPANTS), itertools.cycle(runs)):
            shutil.copytree(run, folder / "runs" / str(number))
        command = [sys.executable, "-m", "egg_anaphora.experiment", folder / "items.csv"]
        command += [folder / "runs", "--words", folder / "words.csv", "--csv", folder / "out.csv"]
        start = time.perf_counter()
        subprocess.run(command, check=True, cwd=Path(__file__).parents[1])
        seconds = time.perf_counter() - start
        n_rows = len((folder / "out.csv").read_text().splitlines()) - 1
    print(f"{n_rows:,} responses took {seconds:.1f} s")
    if n_rows != N_ITEMS * N_PARTICIPANTS or seconds >= 60:
        sys.exit(f"the target is {N_ITEMS * N_PARTICIPANTS:,} responses in under a minute")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
