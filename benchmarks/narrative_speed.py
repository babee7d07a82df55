"""What a run of stories costs, and how that grows. Run it on an idle machine.

    python -m benchmarks.narrative_speed [--growth]

Times are CPU seconds on one thread.
"""

import argparse
import os
import subprocess
import sys
import tempfile

NARRATIVE = "--world=narrative"
SHORT = f"{NARRATIVE} --n_epochs=1"
GROWN = {
    "One epoch": SHORT,
    "Ten times the rounds": f"{SHORT} --rounds_per_epoch=230400",
    "Ten times the names": f"{SHORT} --n_subjects=480",
    "Ten times the stories": f"{SHORT} --n_stories=5000",
}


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
    parser.add_argument("--growth", action="store_true", help="one epoch of larger runs instead")
    for name, flags in (GROWN if parser.parse_args().growth else {"A run": NARRATIVE}).items():
        whole_run(name, flags)


if __name__ == "__main__":
    main()
