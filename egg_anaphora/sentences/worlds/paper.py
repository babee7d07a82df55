"""The paper's world, with levers: other rates of repeats, wug words and false pairing."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...dataset import Dataset, draw_splits
from ...errors import InputError
from ...flags import Values, flag
from ...roles import PAPER, SPLITS
from ...runs.world import seed_flag, world
from .base import SentenceWorld, lexicon_flag
from .coordination import N_MEANINGS, draw_meanings, kinds_of, paper_dataset
from .pairing import FALSE_PAIRING, false_pairing_flag, shift_anaphors
from .wugs import describe_wugs, with_wugs, wug_flag


@world("paper")
class Paper(SentenceWorld):
    """The defaults give the paper's world."""

    n_subjects: int = lexicon_flag(15, "nouns")
    n_verbs: int = lexicon_flag(15, "verbs")
    n_meanings: int = flag(
        None,
        f"sentences, with every redundant one kept while they fill at most half; by default "
        f"{N_MEANINGS}, or all if there are fewer",
        (12, 500_000),
    )
    subject_repeat_rate: float | None = flag(
        None,
        "share of training rounds that repeat the subject; by default that of the sentences, which "
        "depends on their number",
        (0, 1),
    )
    verb_repeat_rate: float | None = flag(None, "the same share for the verb", (0, 1))
    wug_words: int = wug_flag(0)
    data_seed: int = seed_flag()
    false_pairing: bool = false_pairing_flag()

    @classmethod
    def derived(cls, values: Values) -> dict[str, Any]:
        return {"n_meanings": min(N_MEANINGS, (values["n_subjects"] * values["n_verbs"]) ** 2)}

    @property
    def _rates(self) -> dict[str, float | None]:
        return dict(subject=self.subject_repeat_rate, verb=self.verb_repeat_rate)

    def check(self) -> None:
        is_complete = self.n_meanings == (self.n_subjects * self.n_verbs) ** 2
        if self.false_pairing and is_complete and set(self._rates.values()) == {None}:
            raise InputError(
                "--false_pairing is no control in a world where all sentences are equally "
                "frequent; set --subject_repeat_rate and --verb_repeat_rate"
            )

    def dataset(self) -> Dataset:
        n_nouns, n_verbs = self.n_subjects, self.n_verbs
        dataset = paper_dataset(n_nouns, n_verbs, self.n_meanings, self.data_seed)
        drawn = kinds_of(dataset.meanings)  # by the pairs that are frequent, be they true or false
        if self.false_pairing:
            rng = np.random.default_rng(self.data_seed)
            words = dict(noun=1 + np.arange(n_nouns), verb=1 + n_nouns + np.arange(n_verbs))
            meanings = draw_meanings(n_nouns, n_verbs, self.n_meanings, rng)
            meanings = shift_anaphors(meanings, PAPER, words, by=1)
            order = np.lexsort(meanings.T[::-1])
            meanings, drawn = meanings[order], drawn[order]
            splits = draw_splits(4 * drawn + kinds_of(meanings), rng)
            dataset = replace(dataset, meanings=meanings, splits=splits)
        dataset = with_wugs(dataset, self.wug_words)
        for kinds in (kinds_of(dataset.meanings), drawn):
            if any(set(SPLITS) - set(dataset.splits[kinds == kind]) for kind in range(4)):
                raise InputError(
                    f"--n_meanings {self.n_meanings}, with {n_nouns} subjects and {n_verbs} verbs, "
                    "leaves a split without some redundancy group; use more meanings or more words"
                )
        frequencies = _frequencies(drawn[dataset.rows("train")], **self._rates)
        return replace(dataset, frequencies=frequencies)

    def cautions(self) -> list[str]:
        return [
            f"with --{role}_repeat_rate {rate:g}, some kinds of sentence never come in training"
            for role, rate in self._rates.items()
            if rate in (0, 1)
        ]

    def describe(self) -> str:
        words = f"{self.n_subjects} nouns and {self.n_verbs} verbs"
        parts = [f"Sentences like “Mary sits and John reads”, of {words}."]
        for role, rate in self._rates.items():
            if rate:
                parts.append(f"In training, {rate:.0%} of {role}s are repeated.")
        if self.false_pairing:
            parts.append(FALSE_PAIRING)
        return " ".join(parts + describe_wugs(self.wug_words))


def _frequencies(kinds: np.ndarray, subject: float | None, verb: float | None) -> np.ndarray | None:
    """Subject and verb repeat independently at these rates; one not given keeps its own."""
    if subject is None and verb is None:
        return None
    subject = float(np.mean(kinds >= 2)) if subject is None else subject
    verb = float(np.mean(kinds % 2)) if verb is None else verb
    shares = np.outer([1 - subject, subject], [1 - verb, verb]).ravel()
    return (shares / np.bincount(kinds))[kinds]
