"""Who is mentioned when: the chains of any texts, and a way to make such texts up."""

from dataclasses import dataclass, fields

import numpy as np

ROLES = ("subject", "object", "other")
SUBJECT, OBJECT, OTHER = range(3)
BIASES = ("none", "subject", "object")  # whom a verb makes likelier to come next
NO_BIAS, TO_SUBJECT, TO_OBJECT = range(3)


@dataclass(frozen=True, eq=False)
class Chains:
    """Mentions in the order of telling, one text after another. Each field is (N,) integers."""

    text: np.ndarray
    clause: np.ndarray  # never falls within a text
    referent: np.ndarray  # means something only within its text
    role: np.ndarray  # a place in ROLES
    noun_class: np.ndarray
    bias: np.ndarray  # of the clause's verb: a place in BIASES

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: np.ndarray) -> "Chains":
        return Chains(*(getattr(self, field.name)[rows] for field in fields(self)))

    def texts(self) -> list[np.ndarray]:
        """The rows of each text."""
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.text)) + 1)


def chains_of(referents: np.ndarray, classes: np.ndarray, biases: np.ndarray) -> Chains:
    """Stories whose clauses are a subject and an object.

    `referents` and their `classes` are (stories, mentions), and `biases` is (stories, clauses).
    """
    text, place = np.indices(referents.shape).reshape(2, -1)
    clause, role = np.divmod(place, 2)
    return Chains(text, clause, referents.ravel(), role, classes.ravel(), biases[text, clause])


@dataclass(frozen=True)
class Plot:
    """What governs who comes next. The fields are the flags of these names."""

    given_subjects: float
    given_objects: float
    recency: float
    subject_weight: float
    verb_bias: float

    def draw_referents(self, biases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The referents (stories, 2 × clauses), each numbered by the place of its first mention."""
        n_stories, n_clauses = biases.shape
        referents = np.tile(np.arange(2 * n_clauses), (n_stories, 1))
        for place in range(2, 2 * n_clauses):
            bounds = self.weights(referents[:, :place], biases).cumsum(axis=1)
            chosen = (bounds > rng.random((n_stories, 1)) * bounds[:, -1:]).argmax(axis=1)
            rate = self.given_objects if place % 2 == OBJECT else self.given_subjects
            given = np.flatnonzero(rng.random(n_stories) < rate)
            referents[given, place] = referents[given, chosen[given]]
        return referents

    def weights(self, earlier: np.ndarray, biases: np.ndarray) -> np.ndarray:
        """How strongly each earlier mention (stories, mentions) calls its referent back next."""
        clause, role = divmod(earlier.shape[1], 2)
        clauses, roles = np.divmod(np.arange(earlier.shape[1]), 2)
        by_role = np.where(roles == SUBJECT, self.subject_weight, 1.0)
        weights = np.tile(by_role * self.recency ** (clause - clauses), (len(earlier), 1))
        if role == OBJECT:
            return weights * (earlier != earlier[:, -1:])  # nobody greets herself
        weights[biases[:, clause - 1] == TO_SUBJECT, -2] *= self.verb_bias
        weights[biases[:, clause - 1] == TO_OBJECT, -1] *= self.verb_bias
        return weights
