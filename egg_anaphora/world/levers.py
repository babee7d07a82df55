"""The paper's world with its levers: other rates of repeats, wug words and false pairing."""

from dataclasses import replace

import numpy as np

from ..errors import InputError
from . import World, draw_splits
from .pairing import shift_anaphors, word_ranges
from .paper import N_MEANINGS, draw_meanings, kinds_of, paper_world
from .roles import PAPER, SPLITS, WUG


def build_world(
    n_subjects: int = 15,
    n_verbs: int = 15,
    n_meanings: int = N_MEANINGS,
    data_seed: int = 0,
    subject_repeat_rate: float | None = None,
    verb_repeat_rate: float | None = None,
    false_pairing: bool = False,
    wug_words: int = 0,
) -> World:
    """The defaults give the paper's world."""
    world = paper_world(n_subjects, n_verbs, n_meanings, data_seed)
    drawn = kinds_of(world.meanings)  # by the pairs that are frequent, be they true or false
    if false_pairing:
        rng = np.random.default_rng(data_seed)
        words = dict(noun=1 + np.arange(n_subjects), verb=1 + n_subjects + np.arange(n_verbs))
        meanings = draw_meanings(n_subjects, n_verbs, n_meanings, rng)
        meanings = shift_anaphors(meanings, PAPER, words, by=1)
        order = np.lexsort(meanings.T[::-1])
        meanings, drawn = meanings[order], drawn[order]
        splits = draw_splits(4 * drawn + kinds_of(meanings), rng)
        world = replace(world, meanings=meanings, splits=splits)
    world = with_wugs(world, wug_words)
    for kinds in (kinds_of(world.meanings), drawn):
        if any(set(SPLITS) - set(world.splits[kinds == kind]) for kind in range(4)):
            raise InputError(
                f"--n_meanings {n_meanings}, with {n_subjects} subjects and {n_verbs} verbs, "
                "leaves a split without some redundancy group; use more meanings or more words"
            )
    rates = subject_repeat_rate, verb_repeat_rate
    return replace(world, frequencies=_frequencies(drawn[world.rows("train")], *rates))


def with_wugs(world: World, count: int) -> World:
    """The repeats of the last `count` words of each kind are taken out of the other splits."""
    roles, meanings = world.roles, world.meanings
    lexicon, is_wug = word_ranges(roles, meanings), np.zeros(len(meanings), dtype=bool)
    for link in roles.links.values():
        anaphor = roles.columns(link)[0]
        words = lexicon[roles.kinds[roles.names[anaphor]]]
        check_wugs(count, len(words))
        is_wug |= roles.holds(link, meanings) & np.isin(meanings[:, anaphor], words[::-1][:count])
    return replace(world, splits=np.where(is_wug, WUG, world.splits))


def check_wugs(count: int, n_words: int) -> None:
    if count > n_words // 2:
        raise InputError(
            f"--wug_words {count} is over half of a kind's {n_words} words; use {n_words // 2} or "
            "fewer, or more words"
        )


def _frequencies(kinds: np.ndarray, subject: float | None, verb: float | None) -> np.ndarray | None:
    """Subject and verb repeat independently at these rates; one not given keeps its own."""
    if subject is None and verb is None:
        return None
    subject = float(np.mean(kinds >= 2)) if subject is None else subject
    verb = float(np.mean(kinds % 2)) if verb is None else verb
    shares = np.outer([1 - subject, subject], [1 - verb, verb]).ravel()
    return (shares / np.bincount(kinds))[kinds]
