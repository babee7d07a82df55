"""Predictive ambiguity: how unsure the receiver is of each role (the paper's Eq. 1)."""

import numpy as np

from ...display.tables import Table
from ...language import Language
from ...registry import Result, measure
from ...roles import PAPER, Roles
from .length import mean
from .rows import rows_in
from .wording import group_names


def predictive_ambiguity(
    meanings: np.ndarray, logits: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    """PA(group, role) in nats, from meanings (N, roles) and logits (N, told, atoms)."""
    return mean_by_group(meanings, role_entropies(logits), roles)


def role_entropies(logits: np.ndarray) -> np.ndarray:
    """H(softmax) (N, told) of logits (N, told, atoms)."""
    with np.errstate(invalid="ignore"):
        shifted = logits.astype(np.float64) - logits.max(axis=2, keepdims=True)
    shifted = np.maximum(shifted, -1e4)  # a logit of -inf is a probability of 0
    weights = np.exp(shifted)
    total = weights.sum(axis=2)
    return np.log(total) - (weights * shifted).sum(axis=2) / total


def mean_by_group(
    meanings: np.ndarray, entropy: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    return {
        group: {role: mean(entropy[rows, at]) for at, role in enumerate(roles.told)}
        for group, rows in roles.groups(meanings).items()
    }


# The rest is left out of the copy for EGG's zoo.


def _tables(result: Result) -> list[Table]:
    groups = result["predictive_ambiguity"]
    rows = [
        {"Sentences": name} | {role: groups[group][role] for role in groups["all"]}
        for group, name in group_names(groups).items()
        if set(groups[group].values()) != {None}
    ]
    caption = "How unsure the listener is of each role: its entropy in nats, which is 0 if sure."
    return [Table("Predictive ambiguity", rows, caption)]


@measure(
    "predictive_ambiguity",
    show=_tables,
    place=70,
    why_null="there are no such sentences, or no guess for that role",
)
def _ambiguity(language: Language, entropies: np.ndarray, measured_on: str) -> Result:
    rows = rows_in(language, measured_on)
    return mean_by_group(language.meanings[rows], entropies[rows], language.roles)
