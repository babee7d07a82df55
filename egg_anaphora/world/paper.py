"""The meaning space: its words, which sentences it holds, their splits and their frequencies."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .roles import CONJ, ROLES, SPLITS, SUBJ1, SUBJ2, VERB1, VERB2, group_masks

_NAMES = "Mary John Ada Omar Lucy Ivan Nina Paul Rosa Theo Vera Hugo Iris Kofi Yuki"
_VERBS = (
    "sits reads walks smiles dances sings runs sleeps writes laughs swims jumps waits eats talks"
)
PAPER_MEANINGS = 20_000
# The four kinds of meaning, numbered by 2 × (the subject repeats) + (the verb repeats).
_KINDS = ("non_redundant", "redundant_verb", "redundant_subject", "fully_redundant")


@dataclass(frozen=True)
class World:
    words: tuple[str, ...]  # by number: the unused 0, the subjects, the verbs, "and"
    meanings: np.ndarray  # (N, 5) word numbers
    splits: np.ndarray  # (N,) names from SPLITS
    frequencies: np.ndarray | None  # (n_train,) probabilities in training; None if all are equal

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def split(self, name: str) -> np.ndarray:
        return self.meanings[self.rows(name)]


def lexicon(n_subjects: int, n_verbs: int) -> tuple[str, ...]:
    """The words by number. Past the fifteenth, names and verbs come again: Mary2, sits2."""

    def first(count: int, stock: list[str]) -> list[str]:
        laps = (divmod(number, len(stock)) for number in range(count))
        return [stock[place] + (str(lap + 1) if lap else "") for lap, place in laps]

    return ("?", *first(n_subjects, _NAMES.split()), *first(n_verbs, _VERBS.split()), "and")


def shift_second_clause(meanings: np.ndarray, n_subjects: int, n_verbs: int, by: int) -> np.ndarray:
    """Replace the second subject and verb with the word `by` places on in the lexicon.

    By 1, repeats become the control world's false pairs (Mary … John); by -1, the reverse.
    """
    shifted = meanings.copy()
    for role, lowest, count in [(SUBJ2, 1, n_subjects), (VERB2, 1 + n_subjects, n_verbs)]:
        shifted[:, role] = (meanings[:, role] - lowest + by) % count + lowest
    return shifted


def _kinds(meanings: np.ndarray) -> np.ndarray:
    masks = group_masks(meanings)
    return np.argmax([masks[kind] for kind in _KINDS], axis=0)


def _quotas(n_subjects: int, n_verbs: int, n_meanings: int) -> np.ndarray:
    """How many meanings of each kind: every redundant one, while they fill at most half."""
    other_subjects, other_verbs = n_subjects - 1, n_verbs - 1
    exist = np.outer([other_subjects, 1], [other_verbs, 1]).ravel() * n_subjects * n_verbs
    if n_meanings > exist.sum():
        raise InputError(
            f"--n_meanings {n_meanings} is more than the {exist.sum()} sentences that "
            f"{n_subjects} subjects and {n_verbs} verbs make; use that many or fewer"
        )
    room = min(exist[1:].sum(), max(n_meanings // 2, n_meanings - exist[0]))
    full = min(exist[3], max(room // 3, room - exist[1] - exist[2]))
    verb = round((room - full) * exist[1] / (exist[1] + exist[2]))
    return np.array([n_meanings - room, verb, room - full - verb, full])


def _draw(
    kind: int, count: int, n_subjects: int, n_verbs: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` distinct meanings of one kind, without listing all that exist."""
    subject_moves, verb_moves = kind < 2, kind % 2 == 0
    steps = (n_subjects - 1 if subject_moves else 1, n_verbs - 1 if verb_moves else 1)
    shape = (n_subjects, n_verbs, *steps)
    picks = rng.choice(np.prod(shape), count, replace=False)
    subject, verb, subject_step, verb_step = np.unravel_index(picks, shape)
    meanings = np.empty((count, len(ROLES)), dtype=np.int64)
    meanings[:, SUBJ1] = 1 + subject
    meanings[:, VERB1] = 1 + n_subjects + verb
    meanings[:, CONJ] = 1 + n_subjects + n_verbs
    meanings[:, SUBJ2] = 1 + (subject + subject_step + subject_moves) % n_subjects
    meanings[:, VERB2] = 1 + n_subjects + (verb + verb_step + verb_moves) % n_verbs
    return meanings


def _split(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """70 / 10 / 20 within each stratum, and at least one of each where there are three."""
    splits = np.zeros(len(strata), dtype=np.int64)
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        if len(rows) >= len(SPLITS):
            n_validation, n_test = max(1, round(len(rows) / 10)), max(1, round(len(rows) / 5))
            splits[rows[:n_validation]] = 1
            splits[rows[-n_test:]] = 2
    return np.array(SPLITS)[splits]


def _frequencies(kinds: np.ndarray, subject: float | None, verb: float | None) -> np.ndarray | None:
    """Subject and verb repeat independently at these rates; one not given keeps its own."""
    if subject is None and verb is None:
        return None
    subject = float(np.mean(kinds >= 2)) if subject is None else subject
    verb = float(np.mean(kinds % 2)) if verb is None else verb
    shares = np.outer([1 - subject, subject], [1 - verb, verb]).ravel()
    return (shares / np.bincount(kinds))[kinds]


def build_world(
    n_subjects: int = 15,
    n_verbs: int = 15,
    n_meanings: int = PAPER_MEANINGS,
    data_seed: int = 0,
    subject_repeat_rate: float | None = None,
    verb_repeat_rate: float | None = None,
    false_pairing: bool = False,
) -> World:
    """The defaults give the paper's world. With `false_pairing`, false pairs replace repeats."""
    rng = np.random.default_rng(data_seed)
    quotas = _quotas(n_subjects, n_verbs, n_meanings)
    drawn = np.concatenate([_draw(*quota, n_subjects, n_verbs, rng) for quota in enumerate(quotas)])
    meanings = shift_second_clause(drawn, n_subjects, n_verbs, by=int(false_pairing))
    order = np.lexsort(meanings.T[::-1])
    meanings, drawn_kinds = meanings[order], _kinds(drawn)[order]
    true_kinds = _kinds(meanings)
    splits = _split(drawn_kinds * len(_KINDS) + true_kinds, rng)
    for kinds in (true_kinds, drawn_kinds):
        for kind, name in enumerate(_KINDS):
            if len(set(splits[kinds == kind])) < len(SPLITS):
                raise InputError(
                    f"--n_meanings {n_meanings}, with {n_subjects} subjects and {n_verbs} verbs, "
                    f"leaves a split without {name} meanings; use more meanings or more words"
                )
    rates = _frequencies(drawn_kinds[splits == "train"], subject_repeat_rate, verb_repeat_rate)
    return World(lexicon(n_subjects, n_verbs), meanings, splits, rates)
