"""The tests that need the agents themselves: a swapped antecedent, and whole stories."""

from typing import Any

import numpy as np
import torch

from ..agents.building import noun_classes
from ..measures.wug import wug_test
from ..world.discourse import CLAUSE
from ..world.language import Language
from ..world.pairing import word_ranges
from ..world.roles import WUG
from .experiments import Experiment
from .worlds import discourse_of

N_STORIES = 200
N_CLAUSES = 10
MAX_SWAPS = 500  # for each link, and as many without a repeat


@torch.no_grad()
def probe(experiment: Experiment, split: str) -> dict[str, Any]:
    """`swap` and `stories`, where the world allows them. Training's generator is left alone."""
    experiment.game.eval()
    found: dict[str, Any] = {}
    if experiment.world.roles.n_known:
        found["swap"] = swap_test(experiment, experiment.world.rows(split))
    if experiment.settings.world == "discourse" and experiment.says_anything:
        found["stories"] = whole_stories(experiment, split)
    return found


def probe_in_training(experiment: Experiment) -> dict[str, Any]:
    """The numbers of all three tests, with the validation split for the held-out one."""
    world, found = experiment.world, probe(experiment, "validation")
    if len(world.rows(WUG)):
        rows = np.concatenate([world.rows("validation"), world.rows(WUG)])
        signals, guesses, _ = experiment.greedy(rows)
        meanings, splits = world.meanings[rows], world.splits[rows]
        language = Language(meanings, signals, world.words, guesses, splits, roles=world.roles)
        tests: Any = wug_test(language, "validation")
        found["wug"] = {
            link: {"saving": test["saving"]}
            | {
                group: {key: test[group][key] for key in ("length", "accuracy")}
                for group in ("wug", "repeats", "new")
            }
            for link, test in tests.items()
        }
    found.get("stories", {}).pop("by_clause", None)
    return found


def swap_test(experiment: Experiment, rows: np.ndarray) -> dict[str, dict[str, float | None]]:
    """By link: keep the signal, put another word of the same class in the antecedent's place, and
    count how often the listener reads that word in the anaphor's role.
    """
    world, roles, rng = experiment.world, experiment.world.roles, np.random.default_rng(0)
    meanings, lexicon = world.meanings[rows], word_ranges(roles, world.meanings)
    n_links = np.sum([roles.holds(link, meanings) for link in roles.links.values()], axis=0)
    classes = noun_classes(experiment.settings, world).numpy()

    def follows(among: np.ndarray, anaphor: int, antecedent: int) -> float | None:
        chosen = rows[among][:MAX_SWAPS]
        stories = world.meanings[chosen]
        words = lexicon[roles.kinds[roles.names[anaphor]]]
        fits = (words[:, None, None] != stories).all(axis=2).T  # (stories, words)
        fits &= (classes[stories[:, antecedent], None] == classes[words]).all(axis=2)
        chosen, stories, fits = (part[fits.any(axis=1)] for part in (chosen, stories, fits))
        if not len(stories):
            return None
        signals = experiment.signals_of(chosen)
        stories[:, antecedent] = words[(fits * rng.random(fits.shape)).argmax(axis=1)]
        guesses = experiment.listen(signals, stories[:, : roles.n_known])
        return float(np.mean(guesses[:, anaphor - roles.n_known] == stories[:, antecedent]))

    return {
        link: dict(
            follows=follows(roles.holds(link, meanings) & (n_links == 1), *roles.columns(link)),
            without_repeat=follows(n_links == 0, *roles.columns(link)),
        )
        for link in roles.links.values()
        if roles.columns(link)[1] < roles.n_known <= roles.columns(link)[0]
    }


def whole_stories(experiment: Experiment, split: str) -> dict[str, Any]:
    """Fresh stories, of which the listener is given only the opening, and then has its guesses."""
    discourse, width = discourse_of(experiment.settings), len(CLAUSE)
    rng = np.random.default_rng([discourse.data_seed, split == "test", N_CLAUSES])
    truth = discourse.tell(discourse.draw_sources((N_STORIES, N_CLAUSES), rng), rng)
    heard, known = truth.copy(), width * discourse.context
    for start in range(known, truth.shape[1], width):
        signals = experiment.speak(truth[:, start - known : start + width])
        heard[:, start : start + width] = experiment.listen(
            signals, heard[:, start - known : start]
        )
    right = (heard == truth)[:, known:].reshape(N_STORIES, N_CLAUSES, width).all(axis=2)
    return dict(
        accuracy=float(right.mean()),
        flawless=float(right.all(axis=1).mean()),
        by_clause=right.mean(axis=0).tolist(),
    )
