"""A few held-out sentences with their signals, chosen so that repeats can be compared."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..languages.corpus import read_language
from ..world.roles import DISJOINT_GROUPS, SUBJ1, VERB1, group_masks
from .collect import Remark, damage
from .conditions import Condition
from .formats import Row, Table
from .tables import group_name

N_OPENINGS = 2


def examples_table(conditions: list[Condition], remarks: list[Remark]) -> Table:
    """From the lowest seed of each condition that has a readable language."""
    rows = []
    for condition in conditions:
        for run in condition.runs:
            try:
                lines = _examples(run.folder.language_path)
            except InputError as error:
                remarks.append(damage(run.name, run.folder, error, "warning"))
                continue
            rows += [Row([condition.label, run.seed, *line]) for line in lines]
            break
    return Table(
        "examples",
        "Example sentences",
        "Sentences that begin alike, from the test split where it has them, in each condition's "
        "lowest seed. The last column gives the receiver's guess if it was wrong.",
        ["Condition", "Seed", "Meanings", "Split", "Sentence", "Signal", "Understood"],
        rows,
    )


def _examples(path: Path) -> list[list[str | None]]:
    language = read_language(path, symbol_separator="space")
    meanings, guesses, splits = language.meanings, language.guesses, language.splits
    held_out_first = np.argsort(splits != "test", kind="stable") if splits is not None else None
    order = np.arange(len(meanings)) if held_out_first is None else held_out_first
    masks = group_masks(meanings)

    def say(meaning: np.ndarray) -> str:
        return " ".join(language.words[word] for word in meaning)

    lines = []
    for anchor in order[masks["fully_redundant"][order]][:N_OPENINGS]:
        alike = (meanings[:, [SUBJ1, VERB1]] == meanings[anchor, [SUBJ1, VERB1]]).all(axis=1)
        for group in DISJOINT_GROUPS:
            for row in order[(alike & masks[group])[order]][:1]:
                heard = None
                if guesses is not None:
                    heard = "yes" if (guesses[row] == meanings[row]).all() else say(guesses[row])
                split = None if splits is None else str(splits[row])
                signal = " ".join(language.spell(language.signals[row])) or "(silence)"
                lines.append([group_name(group), split, say(meanings[row]), signal, heard])
    return lines
