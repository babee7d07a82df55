"""Error rates of the anaphora test, and of "uniqueness above zero", on languages of known truth.

    python benchmarks/calibration.py

Prints the tables of docs/anaphora-test.md. Seeds below 1,000,000 are for development and tests.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.synthetic import WITH_ANAPHORA, WITHOUT_ANAPHORA, generate  # noqa: E402
from egg_anaphora.measures.anaphora import anaphora_test  # noqa: E402
from egg_anaphora.measures.uniqueness import signal_uniqueness  # noqa: E402

FOUND = ("overt", "elided")


def outcomes(family: str, seed: int) -> dict[str, bool]:
    meanings, signals, truth, _ = generate(family, seed)
    rng = np.random.default_rng(seed)
    verdicts = {
        role: test["verdict"] for role, test in anaphora_test(meanings, signals, rng).items()
    }
    marked = [role for role in truth if truth[role] in FOUND]
    return {
        "languages": True,
        "false alarms": any(verdicts[role] in FOUND for role in truth if role not in marked),
        "detected": all(verdicts[role] in FOUND for role in marked),
        "right kind": verdicts == truth,
        "inconclusive": "inconclusive" in verdicts.values(),
        "uniqueness > 0": (signal_uniqueness(meanings, signals, rng)["bigram"] or 0) > 0,
    }


def print_table(title: str, families: list[str], columns: list[str], seeds: range) -> Counter:
    def print_row(name: str, counts: Counter) -> None:
        rates = [f"{counts[column] / counts['languages']:.1%}" for column in columns]
        print(f"| {name} | {counts['languages']} | {' | '.join(rates)} |", flush=True)

    print(f"| {title} | languages | {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) + 1)}")
    total: Counter = Counter()
    for family in families:
        counts = Counter(
            key for seed in seeds for key, yes in outcomes(family, seed).items() if yes
        )
        print_row(family, counts)
        total += counts
    print_row("**all**", total)
    print()
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--per_family", type=int, default=60)
    parser.add_argument("--first_seed", type=int, default=1_000_000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.per_family)
    last = ["inconclusive", "uniqueness > 0"]
    without = print_table("Without anaphora", [*WITHOUT_ANAPHORA], ["false alarms", *last], seeds)
    with_it = print_table(
        "With anaphora", [*WITH_ANAPHORA], ["detected", "right kind", *last], seeds
    )
    print(f"False alarms on the unmarked role of 'one role only': {with_it['false alarms']}")
    print(f"{time.process_time():.0f} s of CPU")
    if without["false alarms"] > 0.05 * without["languages"]:
        sys.exit("false alarms are above 5%")
    if with_it["detected"] < 0.95 * with_it["languages"]:
        sys.exit("detection is below 95%")


if __name__ == "__main__":
    main()
