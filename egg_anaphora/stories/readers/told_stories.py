"""Stories with a signal for each mention: a run's mentions.csv, or a table to teach agents from."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...files import NO_VALUE, cell_text
from ...files.reading import Reading
from ...files.responses import answered_rows
from ...files.signals import (
    in_first_spelling,
    number_signals,
    plain_number,
    plain_text,
    split_signals,
)
from ...files.spreadsheets import Sheet, read_sheet, read_text
from ...language import Language
from ...roles import SPLITS
from ..worlds.chains import BIASES, ROLES, Chains
from ..worlds.story_dataset import MENTION, meanings_of

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = "text", "clause", "referent", "role", "signal"
_TEXTS = "language", "role", "antecedent_role", "form", "signal", "guess", "split", "name"
_COUNTS = "text", "clause", "referent", "class", "distance", "rivals", "same_class_rivals"
_COUNTS_OF_AGENTS = "length", "in_memory", "times_mentioned", "wug_understood"
_OF_CORPUS = "language", "text", "referent", "class_name", "human_form", "words"


def read_own_mentions(path: Path) -> "pd.DataFrame":
    """A run's mentions.csv, exactly as it was written."""
    import pandas as pd

    types = dict.fromkeys(_TEXTS, "str") | dict.fromkeys([*_COUNTS, *_COUNTS_OF_AGENTS], "Int64")
    content, texts = read_text(path, "utf-8")[0], ["signal", "guess", "name"]
    if "human_form" in (header := content.partition("\n")[0].strip().split(",")):
        texts += [name for name in _OF_CORPUS if name in header]
        types |= dict.fromkeys(texts, "str") | {"person": "Int64", "expected_length": "str"}
    table = pd.read_csv(io.StringIO(content), dtype=types, keep_default_na=False, na_values=[""])
    if "expected_length" in types:  # pandas' own reading of a float may be off in the last digit
        table["expected_length"] = table["expected_length"].map(float)
    spelt = {name: table[name].fillna("").map(cell_text) for name in texts}
    return table.assign(**spelt)[[*types, "verb_bias", "last_verb"]][table.columns]


def read_told_stories(path: Path, reading: Reading, encoding: str | None = None) -> Language:
    """A user's table, whose meanings have the roles of MENTION and whose words are its names.

    It may also have the columns language, class, name (or else the referent is the name),
    verb_bias and split. Rows stand in the order of telling within each clause.
    """

    def lacks(names: list[str]) -> list[str]:
        return [name for name in COLUMNS if name not in names]

    advice = f"A table of mentions to learn from has the columns {', '.join(COLUMNS)}"
    sheet = read_sheet(path, lacks, advice, encoding)
    reading, cells = reading._replace(place=sheet.place), sheet.column("signal")
    if len(answered_rows({"signal": cells}, reading)[0]) < len(cells):
        raise InputError(f"{path} has mentions without a signal; give each one, or [] for a zero")
    signals, symbols, notes = number_signals(split_signals(cells, reading), reading)

    words = _words(sheet, "name" if sheet.has("name") else "referent")
    names = 1 + _numbered(words)
    languages = sheet.column("language") if sheet.has("language") else [""] * len(names)
    has_biases = sheet.has("verb_bias")
    chains = Chains(
        text=_numbered([*zip(in_first_spelling(languages), _words(sheet, "text"), strict=True)]),
        clause=_clauses(sheet),
        referent=_numbered(_words(sheet, "referent")),
        role=_chosen(sheet, "role", ROLES),
        noun_class=_classes(sheet, names),
        bias=_chosen(sheet, "verb_bias", BIASES) if has_biases else np.zeros_like(names),
    )
    order, splits = np.lexsort([chains.clause, chains.text]), None
    if sheet.has("split"):
        splits = _chosen(sheet, "split", SPLITS)
        _check_constant(sheet, splits, chains.text, "split", "text")
        splits = np.array(SPLITS)[splits[order]]
    return Language(
        meanings_of(chains, names)[order],
        signals[order],
        ("?", *dict.fromkeys(words)),
        splits=splits,
        symbols=symbols,
        notes=(*sheet.notes, *notes),
        roles=MENTION,
    )


def _words(sheet: Sheet, column: str) -> list[str]:
    """A word has no spaces, so that it can stand in a story."""
    cells = sheet.column(column)
    for row, cell in enumerate(cells):
        if not cell or cell in NO_VALUE:
            raise InputError(f"{sheet.place(row)}: the {column} is missing; fill it in")
    words = ["_".join(plain_number(plain_text(cell_text(cell))).split()) for cell in cells]
    return in_first_spelling(words)


def _numbered(values: list[str] | list[tuple[str, str]]) -> np.ndarray:
    """In the order in which they first come."""
    numbers: Mapping[object, int] = {one: n for n, one in enumerate(dict.fromkeys(values))}
    return np.array([numbers[value] for value in values])


def _clauses(sheet: Sheet) -> np.ndarray:
    cells = _words(sheet, "clause")
    for row, cell in enumerate(cells):
        if not (cell.isdecimal() and len(cell) < 10):
            raise InputError(
                f"{sheet.place(row)}: the clause is {cell[:40]!r}; give a whole number of 0 or more"
            )
    return np.array([*map(int, cells)])


def _chosen(sheet: Sheet, column: str, choices: tuple[str, ...]) -> np.ndarray:
    cells = [cell_text(cell).casefold() for cell in sheet.column(column)]
    for row, cell in enumerate(cells):
        if cell not in choices:
            advice = f"use one of {', '.join(choices)}"
            raise InputError(f"{sheet.place(row)}: the {column} is {cell[:40]!r}; {advice}")
    return np.array([*map(choices.index, cells)])


def _classes(sheet: Sheet, names: np.ndarray) -> np.ndarray:
    """Numbered in alphabetical order, so that classes 0 and 1 keep their numbers."""
    if not sheet.has("class"):
        return np.zeros_like(names)
    classes = np.unique(_words(sheet, "class"), return_inverse=True)[1]
    _check_constant(sheet, classes, names, "class", "name")
    return classes


def _check_constant(
    sheet: Sheet, values: np.ndarray, owners: np.ndarray, column: str, owner: str
) -> None:
    _, first, places = np.unique(owners, return_index=True, return_inverse=True)
    if len(changed := np.flatnonzero(values != values[first][places])):
        raise InputError(
            f"{sheet.place(changed[0])}: this {owner} had another {column} before; give each "
            f"{owner} one {column}"
        )
