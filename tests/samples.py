"""Small worlds and languages that the tests of the analysis share."""

import itertools

import numpy as np

from egg_anaphora.language import Language
from egg_anaphora.roles import Roles
from egg_anaphora.sentences.worlds.handcrafted import close_gaps, draw_lexicon, speak


def all_meanings(n):
    """Every sentence over subjects 1 to n, verbs n + 1 to 2n, and one conjunction."""
    subjects, verbs = range(1, n + 1), range(n + 1, 2 * n + 1)
    return np.array(list(itertools.product(subjects, verbs, [2 * n + 1], subjects, verbs)))


def handcrafted(name, n=6, seed=0):
    meanings = all_meanings(n)
    signals = speak(name, meanings, draw_lexicon(2 * n + 2, np.random.default_rng(seed)))
    words = ["?", *(f"s{i}" for i in range(n)), *(f"v{i}" for i in range(n)), "and"]
    return Language(meanings, signals, words)


def discourse(n_rows=1500):
    """The last clause alone is said. A former subject is left out, and a former object is 30."""
    rng = np.random.default_rng(0)
    nouns = rng.permuted(np.tile(np.arange(1, 11), (n_rows, 1)), axis=1)
    verbs = rng.integers(11, 17, size=(n_rows, 2))
    former = rng.integers(3, size=n_rows)
    subjects = nouns[np.arange(n_rows), former]
    meanings = np.c_[nouns[:, 0], verbs[:, 0], nouns[:, 1], subjects, verbs[:, 1], nouns[:, 3]]
    signals = close_gaps(np.c_[np.choose(former, [0, 30, subjects]), meanings[:, 4:]])
    names = ["subj1", "verb1", "obj1", "subj2", "verb2", "obj2"]
    kinds = {role: "verb" if "verb" in role else "noun" for role in names}
    links = {link: link for link in ("subj2=subj1", "subj2=obj1", "verb2=verb1")}
    splits = np.where((subjects == 1) & (former < 2), "wug", "train")
    words = [f"w{i}" for i in range(17)]
    return Language(meanings, signals, words, meanings, splits, roles=Roles(kinds, links, 3))
