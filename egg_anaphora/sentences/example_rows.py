"""Sentences that are alike but for their repeats, for a run's log, its summary and a report."""

from collections.abc import Iterator

import numpy as np

from ..display.wording import spelt
from ..language import Language
from .redundancy import disjoint_groups


def rows_by_group(language: Language) -> dict[str, np.ndarray]:
    """The rows of each group, those of the test split first."""
    is_other = np.broadcast_to(language.splits != "test", len(language.meanings))
    order, masks = np.argsort(is_other, kind="stable"), language.roles.groups(language.meanings)
    return {group: order[mask[order]] for group, mask in masks.items()}


def most_alike(language: Language, row: int, among: np.ndarray) -> np.ndarray:
    """One row, if there is any. Told words count most, and in a tie the earlier words do."""
    differs = language.meanings[among] != language.meanings[row]
    told = differs[:, language.roles.n_known :].sum(axis=1)
    return among[np.lexsort([*differs.T[::-1], differs.sum(axis=1), told])[:1]]


def alike_rows(language: Language, n_sets: int) -> Iterator[tuple[str, int]]:
    """Sets of a row from each group, as near to minimal pairs as the rows allow."""
    groups = rows_by_group(language)
    anchors = groups["fully_redundant"] if len(groups["fully_redundant"]) else groups["all"]
    for anchor in anchors[:n_sets]:
        for group in disjoint_groups(language.roles):
            yield from ((group, row) for row in most_alike(language, anchor, groups[group]))


def bracket_context(words: list[str], n_known: int) -> str:
    """Such as "(Ada sees Bo) Ada calls Cy"."""
    known, told = " ".join(words[:n_known]), " ".join(words[n_known:])
    return f"({known}) {told}" if known else told


def example_lines(language: Language) -> list[str]:
    rows, n_known = [row for _, row in alike_rows(language, 1)], language.roles.n_known
    sentences = [bracket_context([*language.sentence(row).values()], n_known) for row in rows]
    spoken = [spelt(language.spell(language.signals[row])) for row in rows]
    width = max(map(len, sentences), default=0)
    return [f"{a:{width}}  ->  {b}" for a, b in zip(sentences, spoken, strict=True)]
