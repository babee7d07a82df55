"""How often the report's intervals between conditions are right, on made-up results.

    python -m benchmarks.differences

Each report has four measures. docs/report.md has the totals.
"""

import argparse
from collections.abc import Callable
from itertools import product
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from egg_anaphora.display.report.conditions import Condition
from egg_anaphora.display.report.contrasts import find_contrasts
from egg_anaphora.display.report.sections.differences import estimate
from egg_anaphora.display.statistics import PLAIN, SHARE, Unit, excludes_zero

DESIGNS = {
    "two": [dict(a=0), dict(a=1)],
    "one at a time": [{}, dict(a=4), dict(a=8), dict(b=1)],
    "crossed": [dict(a=a, b=b) for a in (0, 1) for b in (0, 1)],
}
SEEDS = (3,), (5,), (10,), (3, 10)  # which the conditions take in turn
N_MEASURES = 4


class Noise(NamedTuple):
    unit: Unit
    usual: float  # a condition's true mean
    changed: float  # and that of the last one, where there is an effect
    # From a generator, the mean, the condition's place, and a value for each seed that all share.
    draw: Callable[[np.random.Generator, float, int, np.ndarray], np.ndarray]


def _beta(rng: np.random.Generator, mean: float, precision: float, n: int) -> np.ndarray:
    return rng.beta(mean * precision, (1 - mean) * precision, n)


NOISES = {
    "normal": Noise(PLAIN, 0, 5, lambda rng, m, _, s: rng.normal(m, 1, len(s))),
    "unequal": Noise(PLAIN, 0, 5, lambda rng, m, k, s: rng.normal(m, 1 if k else 6, len(s))),
    "shared seeds": Noise(PLAIN, 0, 5, lambda rng, m, _, s: rng.normal(m + 0.9 * s, 0.45)),
    "near 100%": Noise(SHARE, 0.99, 0.9, lambda rng, m, _, s: _beta(rng, m, 200, len(s))),
    "near 100%, unequal": Noise(
        SHARE, 0.98, 0.9, lambda rng, m, k, s: _beta(rng, m, 1000 if k else 100, len(s))
    ),
    "of 200 items": Noise(SHARE, 0.995, 0.9, lambda r, m, _, s: r.binomial(200, m, len(s)) / 200),
    "yes or no": Noise(SHARE, 0.3, 0.95, lambda rng, m, _, s: rng.random(len(s)) < m),
}


class Rates(NamedTuple):
    """Shares of reports."""

    all_cover: float  # every interval has the true difference
    found: float  # some difference is called reliable


def _condition(settings: dict[str, int], n_seeds: int) -> Condition:
    about = SimpleNamespace(chosen=[*settings], in_paper=False)
    facts = dict(game="play", subject=None, roles=SimpleNamespace(links={}), about=about)
    runs = [SimpleNamespace(**facts, settings=settings, numbers={}) for _ in range(n_seeds)]
    return Condition(str(settings), runs)


def rates(design: str, noise: str, seeds: tuple[int, ...], effect: bool, n_reports: int) -> Rates:
    rng, (unit, usual, changed, draw) = np.random.default_rng(0), NOISES[noise]
    conditions = [_condition(one, seeds[k % len(seeds)]) for k, one in enumerate(DESIGNS[design])]
    truth = dict.fromkeys(conditions, usual) | {conditions[-1]: changed if effect else usual}
    contrasts = find_contrasts(conditions)
    measures, outcomes = {str(n): (str(n), unit) for n in range(N_MEASURES)}, []
    for _ in range(n_reports):
        for key in measures:
            shared = rng.normal(size=max(seeds))
            for place, c in enumerate(conditions):
                values = draw(rng, truth[c], place, shared[: len(c.runs)])
                for run, value in zip(c.runs, values, strict=True):
                    run.numbers[key] = float(value)
        found, n_missed = estimate(contrasts, measures), 0
        for contrast, _, size in (one for one in found if one.size.low is not None):
            true = sum(weight * truth[c] for c, weight in contrast.weights.items())
            n_missed += not size.low - 1e-9 <= true <= size.high + 1e-9
        outcomes.append((not n_missed, any(excludes_zero(one.size) for one in found)))
    return Rates(*np.mean(outcomes, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n_reports", type=int, default=100, help="for each design in each cell")
    n_reports = parser.parse_args().n_reports
    print("| Results | Seeds | No effect: one is found | An effect: all cover | It is found |")
    print("|---|---|--:|--:|--:|")
    totals = []
    for noise, seeds in product(NOISES, SEEDS):
        without, present = (
            Rates(*np.mean([rates(one, noise, seeds, effect, n_reports) for one in DESIGNS], 0))
            for effect in (False, True)
        )
        totals.append((without.found, *present))
        shares = " | ".join(f"{one:.1%}" for one in totals[-1])
        print(f"| {noise} | {' and '.join(map(str, seeds))} | {shares} |", flush=True)
    print("| all | |", " | ".join(f"{one:.1%}" for one in np.mean(totals, axis=0)), "|")


if __name__ == "__main__":
    main()
