"""The paper's meanings: sentences such as "Mary sits and Mary reads"."""

import numpy as np

from ...dataset import Dataset, draw_splits, first_words
from ...errors import InputError
from ...roles import PAPER

N_MEANINGS = 20_000
NOUNS = "Mary John Ada Omar Lucy Ivan Nina Paul Rosa Theo Vera Hugo Iris Kofi Yuki"
VERBS = "sits reads walks smiles dances sings runs sleeps writes laughs swims jumps"
VERBS += " waits eats talks"


def kinds_of(meanings: np.ndarray) -> np.ndarray:
    """For each meaning, 2 × (the subject repeats) + (the verb repeats)."""
    subject, verb = (PAPER.holds(link, meanings) for link in PAPER.links.values())
    return 2 * subject + verb


def draw_meanings(
    nouns: int,
    verbs: int,
    size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Distinct meanings: every redundant one, while those fill at most half."""
    exist = np.outer([nouns - 1, 1], [verbs - 1, 1]).ravel() * nouns * verbs
    if size > exist.sum():
        raise InputError(f"--n_meanings {size} is more than the {sum(exist)} sentences")
    room = min(exist[1:].sum(), max(size // 2, size - exist[0]))
    full = min(exist[3], max(room // 3, room - exist[1] - exist[2]))
    half = round((room - full) * exist[1] / (exist[1] + exist[2]))
    parts = []
    for kind, count in enumerate([size - room, half, room - full - half, full]):
        new_noun, new_verb = kind < 2, kind % 2 == 0
        shape = nouns, verbs, (nouns - 1) ** new_noun, (verbs - 1) ** new_verb
        picks = rng.choice(exist[kind], count, replace=False)
        noun, verb, noun_step, verb_step = np.unravel_index(picks, shape)
        noun2 = (noun + noun_step + new_noun) % nouns
        verb2 = (verb + verb_step + new_verb) % verbs
        conj = np.full(count, nouns + verbs)
        parts.append(1 + np.stack([noun, nouns + verb, conj, noun2, nouns + verb2], 1))
    meanings = np.concatenate(parts)
    return meanings[np.lexsort(meanings.T[::-1])]


def paper_dataset(
    nouns: int = 15,
    verbs: int = 15,
    size: int = N_MEANINGS,
    seed: int = 0,
) -> Dataset:
    """Word 0 is unused, as in the paper. Each redundancy group is split on its own."""
    rng = np.random.default_rng(seed)
    meanings = draw_meanings(nouns, verbs, size, rng)
    words = "?", *first_words(nouns, NOUNS), *first_words(verbs, VERBS), "and"
    return Dataset(PAPER, words, meanings, draw_splits(kinds_of(meanings), rng))
