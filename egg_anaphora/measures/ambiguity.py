"""Predictive ambiguity: how unsure the receiver is of each role (the paper's Eq. 1)."""

import numpy as np

from ..world.roles import PAPER, Roles


def predictive_ambiguity(
    meanings: np.ndarray, logits: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    """PA(group, role) = the mean over the group of H(softmax(logits[:, role])), in nats.

    Shapes: meanings (N, 5), logits (N, 5, atoms). None for an empty group, and for one with
    logits that are not numbers.
    """
    return mean_by_group(meanings, role_entropies(logits), roles)


def role_entropies(logits: np.ndarray) -> np.ndarray:
    """H(softmax) (N, 5) of logits (N, 5, atoms)."""
    with np.errstate(invalid="ignore"):
        shifted = np.subtract(logits, logits.max(axis=2, keepdims=True), dtype=np.float64)
    shifted = np.maximum(shifted, -1e4)  # a logit of -inf is a probability of 0
    weights = np.exp(shifted)
    total = weights.sum(axis=2)
    return np.log(total) - (weights * shifted).sum(axis=2) / total


def mean_by_group(
    meanings: np.ndarray, entropy: np.ndarray, roles: Roles = PAPER
) -> dict[str, dict[str, float | None]]:
    def mean(values: np.ndarray) -> float | None:
        return float(values.mean()) if len(values) and np.isfinite(values).all() else None

    return {
        group: {role: mean(entropy[rows, column]) for column, role in enumerate(roles.told)}
        for group, rows in roles.groups(meanings).items()
    }
