"""Stories told one clause at a time, such as "Mary greets John. Mary sees Omar."

A meaning is the clause to tell, after the clauses of context that both agents know. Stories are
sampled, so the world's size does not depend on how many there could be.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...dataset import Dataset, draw_splits, first_words
from ...errors import InputError
from ...flags import flag
from ...roles import SPLITS, UNSEEN, WUG, Link, Roles
from ...runs.world import Rows, seed_flag, world
from ..measures.story_test import StoryTest
from . import coordination
from .base import SentenceWorld, SpeakAndListen, context_flag, lexicon_flag
from .pairing import FALSE_PAIRING, false_pairing_flag, shift_anaphors
from .wugs import check_wugs, describe_wugs, wug_flag

NOUNS = f"{coordination.NOUNS} Amy Ben Cleo Dev Emma Finn Gita Hans Ines Jack Kim Leo Mia Noah Olga"
VERBS = (
    "greets sees helps calls thanks follows meets hears finds likes knows warns visits asks pays"
)
CLAUSE = {"subj": "noun", "verb": "verb", "obj": "noun"}
SUBJ, VERB, OBJ = range(3)
NEW = -1  # the source of a noun that is not taken up from the context
WUG_SHARE = 0.1  # of a world's rows
MAX_DRAWS = 5000  # of one story
N_STORIES, N_CLAUSES = 200, 10  # in the test of whole stories


_PLAY = dict(
    vocab_size=8,
    max_len=8,
    hidden_size=128,
    n_epochs=20,
    rounds_per_epoch=51_200,
    lr=0.005,
    lr_decay=0.5,
    weight_decay=0.1,
    receiver_decay_factor=2.0,
    sender_entropy_coeff=1.0,
    entropy_growth=0.3,
    cost_start_accuracy=1.0,  # a cost that starts early leaves many names misunderstood
    cost_deadline=0.35,
    eos_init_penalty=1.0,
)


@world("discourse")
class Discourse(SentenceWorld):
    presets = {"play": _PLAY}

    n_subjects: int = lexicon_flag(24, "nouns")
    n_verbs: int = lexicon_flag(4, "verbs")
    n_meanings: int = flag(20_000, "stories, of which a tenth repeat a wug noun", (12, 500_000))
    # With repeats in 45% of clauses or more, agents learn the pronouns but not all the names.
    subject_repeat_rate: float = flag(0.3, "share of subjects that were subjects", (0, 1))
    subject_from_object_rate: float = flag(
        0.1, "share of subjects that were objects", (0, 1), off=0
    )
    object_repeat_rate: float = flag(0.0, "share of objects that were objects", (0, 1), off=0)
    object_from_subject_rate: float = flag(
        0.0, "share of objects that were subjects", (0, 1), off=0
    )
    context: int = context_flag(1)
    noun_classes: int = flag(1, "genders, which the agents see", (1, 16), off=1)
    zipf: float = flag(0.0, "the nth noun is 1/n to this power as frequent", (0, 2), off=0)
    wug_words: int = wug_flag(4)
    data_seed: int = seed_flag()
    false_pairing: bool = false_pairing_flag()

    def check(self) -> None:
        if not self.context:
            raise InputError("--context 0 leaves a discourse nothing to refer to; use 1 or more")
        if self.n_subjects < (least := 2 * self.context + 4):
            raise InputError(
                f"--n_subjects {self.n_subjects} leaves too few new nouns beside those of "
                f"--context {self.context}; use {least} or more"
            )
        check_wugs(self.wug_words, self.n_subjects)
        if (self.rates.sum(axis=0) > 1 + 1e-9).any() or (self.rates.sum(axis=1) > 1 + 1e-9).any():
            raise InputError(
                "of --subject_repeat_rate {}, --subject_from_object_rate {}, "
                "--object_from_subject_rate {} and --object_repeat_rate {}, two that share a role "
                "add up to over 1; lower one".format(*self.rates.flat)
            )

    @property
    def rates(self) -> np.ndarray:
        """How often the subject and the object (rows) take up a subject and an object (columns)."""
        subject = self.subject_repeat_rate, self.subject_from_object_rate
        return np.array([subject, (self.object_from_subject_rate, self.object_repeat_rate)])

    @property
    def roles(self) -> Roles:
        last, nouns = self.context + 1, ("subj", "obj")
        kinds = {f"{role}{n}": kind for n in range(1, last + 1) for role, kind in CLAUSE.items()}
        links = [
            Link(f"{nouns[anaphor]}{last}={nouns[antecedent]}{n}")
            for n in range(self.context, 0, -1)
            for anaphor, antecedent in np.argwhere(self.rates > 0)
        ]
        return Roles(kinds, {link: link for link in links}, len(CLAUSE) * self.context)

    def draw_sources(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """For each story and clause, the place in its context of the subject and of the object.

        A clause takes up nouns of one earlier clause, any in the context being as likely.
        """
        (same, crossed), (back, again) = self.rates
        draw = rng.random(shape)
        subject = np.select([draw < same, draw < same + crossed], [SUBJ, OBJ], NEW)
        # The object can't be the subject too, so its rates are made up where the noun is free.
        rates = np.array([back / max(1 - same, 1e-9), again / max(1 - crossed, 1e-9)])
        to_subject, to_object = rates[0] * (subject != SUBJ), rates[1] * (subject != OBJ)
        draw = rng.random(shape) * np.maximum(to_subject + to_object, 1)
        object_ = np.select([draw < to_subject, draw < to_subject + to_object], [SUBJ, OBJ], NEW)
        sources = np.stack([subject, object_], axis=2)
        clause = rng.integers(self.context, size=(*shape, 1))
        return np.where(sources == NEW, NEW, sources + len(CLAUSE) * clause)

    def tell(self, sources: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Stories (N, 3 × (context + clauses)): new mentions, then a clause for each source."""
        weights = np.arange(1, self.n_subjects + 1) ** -float(self.zipf)
        story = np.zeros((len(sources), 0), dtype=np.int64)
        opening = np.full((len(sources), self.context, 2), NEW)
        for step, places in enumerate(np.hstack([opening, sources]).swapaxes(0, 1)):
            context = story[:, -len(CLAUSE) * self.context :]
            clause = np.zeros((len(story), len(CLAUSE)), dtype=np.int64)
            clause[:, VERB] = 1 + self.n_subjects + rng.integers(self.n_verbs, size=len(story))
            for role, place in zip((SUBJ, OBJ), places.T, strict=True):
                taken, todo = np.hstack([context, clause]), np.arange(len(story))
                while len(todo):
                    nouns = 1 + rng.choice(self.n_subjects, len(todo), p=weights / weights.sum())
                    clause[todo, role] = nouns
                    todo = todo[(taken[todo] == nouns[:, None]).any(axis=1)]
                (old,) = np.nonzero(place != NEW)
                clause[old, role] = context[old, place[old]]
            if self.false_pairing and step >= self.context:
                nouns_in_order = {"noun": 1 + np.arange(self.n_subjects)}
                meanings = shift_anaphors(
                    np.hstack([context, clause]), self.roles, nouns_in_order, 1
                )
                clause = meanings[:, -len(CLAUSE) :]
            story = np.hstack([story, clause])
        return story

    def dataset(self) -> Dataset:
        """Whole clauses are held out: none of the test split is told in training, in any story."""
        rng, roles = np.random.default_rng(self.data_seed), self.roles
        wugs = np.arange(self.n_subjects - self.wug_words, self.n_subjects) + 1
        n_wug_rows = int(WUG_SHARE * self.n_meanings) if len(wugs) and roles.links else 0
        # The context is itself told in this way, so it may hold repeats.
        sources = self.draw_sources((self.n_meanings - n_wug_rows, self.context), rng)

        def draw(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            stories = self.tell(sources[rows], rng)[:, -len(roles.names) :]
            uses = np.isin(stories, wugs)[..., None] & (stories[..., None] == stories[:, None])
            return stories, (uses.sum(axis=2) > 1).any(axis=1) | (stories[:, -1] == stories[:, -3])

        meanings = _redraw_bad(draw, len(sources))
        clauses, place = np.unique(meanings[:, roles.n_known :], axis=0, return_inverse=True)
        splits = draw_splits(np.zeros(len(clauses)), rng)[place.ravel()]
        taken = np.ravel_multi_index(meanings[splits != "test", roles.n_known :].T, self._clauses)
        if self.false_pairing:  # even the few true repeats that come by chance would grow pronouns
            repeats = ~roles.groups(meanings)["non_redundant"]
            nouns = np.arange(self.n_subjects - self.wug_words) + 1
            meanings[repeats] = self._repeats(int(repeats.sum()), nouns, taken, rng)
            splits[repeats] = UNSEEN
        if n_wug_rows:
            meanings = np.vstack([meanings, self._repeats(n_wug_rows, wugs, taken, rng)])
            splits = np.append(splits, [WUG] * n_wug_rows)
        if set(SPLITS) - set(splits):
            raise InputError(f"--n_meanings {self.n_meanings} leaves a split empty; use more")
        words = "?", *first_words(self.n_subjects, NOUNS), *first_words(self.n_verbs, VERBS)
        classes = np.zeros(len(words), dtype=int)
        classes[1 : 1 + self.n_subjects] = 1 + np.arange(self.n_subjects) % self.noun_classes
        return Dataset(roles, words, meanings, splits, classes=classes)

    def without_leaks(self, rows: Rows) -> Rows:
        """Before format 3, a wug row or a control's true repeat could tell a trained clause."""
        clauses = np.ravel_multi_index(rows.meanings[:, self.roles.n_known :].T, self._clauses)
        is_trained = rows.splits == "train"
        kept = is_trained | ~np.isin(clauses, clauses[is_trained])
        columns = vars(rows).keys() & {"meanings", "splits", "signals"}
        return replace(rows, **{name: getattr(rows, name)[kept] for name in columns})

    def tests(self, pair: SpeakAndListen, split: str) -> dict[str, Any]:
        """Fresh stories, of which the listener is given only the opening, and then its guesses."""
        rng = np.random.default_rng([self.data_seed, split == "test", N_CLAUSES])
        truth = self.tell(self.draw_sources((N_STORIES, N_CLAUSES), rng), rng)
        heard, width, known = truth.copy(), len(CLAUSE), self.roles.n_known
        for start in range(known, truth.shape[1], width):
            signals = pair.speak(truth[:, start - known : start + width])
            heard[:, start : start + width] = pair.listen(signals, heard[:, start - known : start])
        right = (heard == truth)[:, known:].reshape(N_STORIES, N_CLAUSES, width).all(axis=2)
        stories = StoryTest(
            accuracy=float(right.mean()),
            flawless=float(right.all(axis=1).mean()),
            by_clause=right.mean(axis=0).tolist(),
        )
        return stories.to_json()

    def describe(self) -> str:
        known = "the clause" if self.context == 1 else f"the {self.context} clauses"
        nouns = "subject", "object"
        rates = [
            f"{rate:.0%} of {nouns[anaphor]}s repeat the {nouns[antecedent]}"
            for (anaphor, antecedent), rate in np.ndenumerate(self.rates)
            if rate
        ]
        parts = [
            f"Stories of {self.n_subjects} nouns and {self.n_verbs} verbs, told clause by clause.",
            f"Both agents know {known} before.",
        ]
        if rates:
            parts.append(f"In training, {', '.join(rates)}.")
        if self.false_pairing:
            parts.append(FALSE_PAIRING)
        if self.noun_classes > 1:
            parts.append(f"Nouns have {self.noun_classes} classes, which the agents see.")
        if self.zipf:
            parts.append("Some nouns are far commoner than others.")
        return " ".join(parts + describe_wugs(self.wug_words))

    @property
    def _clauses(self) -> tuple[int, ...]:
        """The shape of an array with a place for every clause."""
        return (1 + self.n_subjects + self.n_verbs,) * len(CLAUSE)

    def _repeats(
        self, count: int, nouns: np.ndarray, taken: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Stories of new mentions, but for one link each, which truly repeats one of `nouns`.

        None tells a clause that is `taken`, by training or validation.
        """
        roles = self.roles
        columns = np.array([roles.columns(link) for link in roles.links.values()])

        def draw(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            stories = self.tell(np.full((len(rows), 1, 2), NEW), rng)
            noun = rng.choice(nouns, (len(rows), 1))
            is_bad = (stories == noun).any(axis=1) | ~roles.groups(stories)["non_redundant"]
            np.put_along_axis(stories, columns[rows % len(columns)], noun, axis=1)
            told = np.ravel_multi_index(stories[:, roles.n_known :].T, self._clauses)
            return stories, is_bad | np.isin(told, taken)

        return _redraw_bad(draw, count) if count else np.zeros((0, len(roles.names)), dtype=int)


def _redraw_bad(
    draw: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], count: int
) -> np.ndarray:
    """`draw` gives the stories of some rows, and which of them won't do."""
    stories, is_bad = draw(np.arange(count))
    for _ in range(MAX_DRAWS):
        if not len(rows := np.flatnonzero(is_bad)):
            return stories
        stories[rows], is_bad[rows] = draw(rows)
    raise InputError("too few clauses are left for the wug test; raise --n_subjects or --n_verbs")
