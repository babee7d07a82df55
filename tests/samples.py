"""Small worlds and languages that the tests of the analysis share."""

import itertools

import numpy as np

from egg_anaphora.languages.corpus import Language
from egg_anaphora.world.handcrafted import draw_lexicon, speak


def all_meanings(n):
    """Every sentence over subjects 1 to n, verbs n + 1 to 2n, and one conjunction."""
    subjects, verbs = range(1, n + 1), range(n + 1, 2 * n + 1)
    return np.array(list(itertools.product(subjects, verbs, [2 * n + 1], subjects, verbs)))


def handcrafted(name, n=6, seed=0):
    meanings = all_meanings(n)
    signals = speak(name, meanings, draw_lexicon(2 * n + 2, np.random.default_rng(seed)))
    words = ["?", *(f"s{i}" for i in range(n)), *(f"v{i}" for i in range(n)), "and"]
    return Language(meanings, signals, words)
