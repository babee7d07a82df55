"""A few sentences with their signals, for a run's log and its summary."""

import numpy as np

from ..display.wording import spelt
from ..language import Language


def sentence_of(language: Language, row: int) -> str:
    """With its context, if it has one, in brackets."""
    words, known = list(language.sentence(row).values()), language.roles.n_known
    told = " ".join(words[known:])
    return f"({' '.join(words[:known])}) {told}" if known else told


def example_lines(language: Language) -> list[str]:
    """A sentence of each group with its signal, as near to minimal pairs as the rows allow."""
    meanings, roles = language.meanings, language.roles
    groups = roles.groups(meanings)
    model = meanings[(groups["fully_redundant"] * 2 + ~groups["non_redundant"]).argmax()]
    weights = np.full(len(model), 4)  # it matters least what a role that can repeat holds
    weights[[roles.columns(link)[0] for link in roles.links.values()]] = 1
    likeness = (meanings == model) @ weights
    shown = [rows for name, rows in groups.items() if name not in ("all", "partially_redundant")]
    chosen = dict.fromkeys(np.where(rows, likeness, -1).argmax() for rows in shown if rows.any())
    sentences = [sentence_of(language, int(row)) for row in chosen]
    spoken = [spelt(language.spell(language.signals[row])) for row in chosen]
    width = max(map(len, sentences))
    return [f"{a:{width}}  ->  {b}" for a, b in zip(sentences, spoken, strict=True)]
