"""Typical sentences that are alike but for their repeats: the examples of every command."""

from collections.abc import Iterator

import numpy as np

from ..display.wording import spelt
from ..language import Language
from .measures.accuracy import understood
from .measures.marking import with_anaphor
from .measures.ngrams import lengths
from .measures.numbering import row_numbers
from .measures.rows import rows_in
from .measures.verdict import LinkAnswer
from .redundancy import disjoint_groups

N_TRIED = 20  # repeats, for the one that is most like a sentence without a repeat


def rows_by_group(language: Language) -> dict[str, np.ndarray]:
    """The first row of each meaning in each group, those of the test split first."""
    rows = np.unique(row_numbers(language.meanings), return_index=True)[1]
    rows = rows[np.argsort(~rows_in(language, "test")[rows], kind="stable")]
    return {name: rows[of[rows]] for name, of in language.roles.groups(language.meanings).items()}


def typical(language: Language, rows: np.ndarray) -> np.ndarray:
    """Those that are understood, if any are, and in the middle half by the signal's length."""
    if (right := understood(language)) is not None and right[rows].any():
        rows = rows[right[rows]]
    sizes = lengths(language.signals[rows])
    ordered, quarter = np.sort(sizes), len(rows) // 4
    return rows[np.isin(sizes, ordered[quarter : len(rows) - quarter])]


def most_alike(language: Language, row: int, among: np.ndarray) -> np.ndarray:
    """One row, if there is any. Told words count most, and in a tie the earlier words do."""
    differs = language.meanings[among] != language.meanings[row]
    told = differs[:, language.roles.n_known :].sum(axis=1)
    return among[np.lexsort([*differs.T[::-1], differs.sum(axis=1), told])[:1]]


def alike_rows(language: Language, n_sets: int) -> Iterator[tuple[str, int]]:
    """Sets of a row from each group, as near to minimal pairs as the rows allow."""
    groups = {name: typical(language, rows) for name, rows in rows_by_group(language).items()}
    anchors = groups["fully_redundant"] if len(groups["fully_redundant"]) else groups["all"]
    for anchor in anchors[:n_sets]:
        for group in disjoint_groups(language.roles):
            yield from ((group, row) for row in most_alike(language, anchor, groups[group]))


def example_pair(language: Language, answer: LinkAnswer) -> list[int]:
    """The rows of a sentence without a repeat and of a repeat that shows the answer, or none."""

    def faults(pair: list[int]) -> tuple[bool, bool, int]:
        other, repeat = map(answer.span_in, map(language.spell, language.signals[pair]))
        return not repeat, bool(other), np.not_equal(*language.meanings[pair]).sum()

    groups = rows_by_group(language)
    name = next((name for name, link in language.roles.links.items() if link == answer.link), "")
    plain, repeats = groups["non_redundant"], groups.get(f"redundant_{name}", groups["all"][:0])
    if answer.marking:  # an anaphor may be optional
        repeats = with_anaphor(language.signals, repeats, plain)
    plain, tried = typical(language, plain), typical(language, repeats)[:N_TRIED]
    pairs = [[other, row] for row in tried for other in most_alike(language, row, plain)]
    return min(pairs, key=faults, default=[])


def bracket_span(symbols: list[str], span: list[int] | None) -> str:
    """Such as "4 [26] 7"."""
    if span:
        symbols = [*symbols[: span[0]], f"[{spelt(symbols[slice(*span)])}]", *symbols[span[1] :]]
    return spelt(symbols)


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
