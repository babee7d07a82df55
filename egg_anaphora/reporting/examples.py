"""A few held-out sentences with their signals, chosen so that repeats can be compared."""

from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..world.language import Language
from .collect import FinishedRun, Remark, damage
from .conditions import Condition
from .formats import Cell, Row, Table
from .groups import degrees, disjoint_groups, display_name

N_OPENINGS = 2

Spoken = tuple[Condition, FinishedRun, Language]


def read_languages(conditions: list[Condition], remarks: list[Remark]) -> Iterator[Spoken]:
    """Of each condition, that of the lowest seed whose language can be read."""
    for condition in conditions:
        for run in condition.runs:
            try:
                yield condition, run, run.folder.read_language()
                break
            except InputError as error:
                remarks.append(damage(run.name, run.folder, error, "warning"))


def examples_table(languages: list[Spoken]) -> Table:
    rows = [
        Row([condition.label, run.seed, *line])
        for condition, run, language in languages
        for line in _examples(language)
    ]
    return Table(
        "examples",
        "Example sentences",
        "Sentences that begin alike, from the test split where it has them, in each condition's "
        "lowest seed. The last column gives the receiver's guess if it was wrong."
        + " The listener knew what is in brackets."
        * any(language.roles.n_known for _, _, language in languages),
        ["Condition", "Seed", "Meanings", "Split", "Sentence", "Signal", "Understood"],
        rows,
        is_prose=True,
    )


def _examples(language: Language) -> Iterator[list[Cell]]:
    roles = language.roles
    meanings, guesses, splits = language.meanings, language.guesses, language.splits
    order = np.argsort(np.broadcast_to(splits != "test", len(meanings)), kind="stable")
    masks, told = roles.groups(meanings), slice(-len(roles.told), None)
    openings = meanings[:, [roles.columns(link)[1] for link in roles.links.values()] or told]

    def say(words: np.ndarray) -> str:
        return " ".join(language.words[word] for word in words)

    most_redundant = masks[["all", *degrees(roles)][-1]]
    for anchor in order[most_redundant[order]][:N_OPENINGS]:
        alike = (openings == openings[anchor]).all(axis=1)
        for group in disjoint_groups(roles):
            for row in order[(alike & masks[group])[order]][:1]:
                known, said = say(meanings[row, : roles.n_known]), say(meanings[row, told])
                heard = None if guesses is None else say(guesses[row, told])
                yield [
                    display_name(group),
                    None if splits is None else str(splits[row]),
                    f"({known}) {said}" if known else said,
                    " ".join(language.spell(language.signals[row])) or "(silence)",
                    "yes" if heard == said else heard,
                ]
