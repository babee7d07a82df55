"""A table of mentions: a user's own, one that `analyse` exported, or a run's mentions.csv."""

from collections.abc import Mapping

import pandas as pd

from ...errors import InputError
from ...files import NO_VALUE, cell_text
from ...files.signals import in_first_spelling, plain_number, plain_text
from ...files.spreadsheets import Sheet

COLUMNS = ["clause", "referent", "form"]
_ROLES = dict.fromkeys(["subject", "subj"], "subject") | dict.fromkeys(["object", "obj"], "object")
_ROLES |= dict.fromkeys(["other", ""], "other")
_FORMS = dict(name="name", noun="name", np="name", pronoun="pronoun", pro="pronoun")
_FORMS |= {"zero": "zero", "0": "zero", "other": "other"}
_CHOICES: dict[str, Mapping[str, object]] = {
    "role": _ROLES,
    "form": _FORMS,
    "person": {"1": 1, "2": 2, "3": 3, "": 3},
    "antecedent_role": _ROLES | {"": None},
}
_COUNTS = "clause", "distance", "rivals", "same_class_rivals"
_LABELS = "language", "text", "referent"
_TEXTS = *_LABELS, "class", "words", "signal", "guess", "split", "human_form"


def read_table(sheet: Sheet) -> pd.DataFrame:
    """The columns that the table has, in order of mention. A missing referent is the empty text."""
    columns: dict[str, object] = dict(language=sheet.path.stem, text=sheet.path.stem)
    columns |= {"role": "other", "class": "", "person": 3}
    for name in filter(sheet.has, [*_CHOICES, *_COUNTS, *_TEXTS]):
        cells = sheet.column(name)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = _value(name, "" if cell in NO_VALUE else cell)
            except InputError as advice:
                place = sheet.place(cells.index(cell))
                raise InputError(f"{place}: the {name} is {cell[:40]!r}; {advice}") from None
        column = [values[cell] for cell in cells]
        columns[name] = in_first_spelling([*map(str, column)]) if name in _LABELS else column
    table = pd.DataFrame(columns)
    if "distance" in table:
        table = table.astype({"distance": "Int64"})
    texts = table.groupby(["language", "text"], sort=False).ngroup()
    return table.assign(order=texts).sort_values(["order", "clause"]).drop(columns="order")


def _value(column: str, cell: str) -> object:
    text = plain_number(plain_text(cell))
    if choices := _CHOICES.get(column):
        if text.casefold() not in choices:
            known = dict.fromkeys(str(value) for value in choices.values() if value)
            raise InputError(f"use one of {', '.join(known)}")
        return choices[text.casefold()]
    if column == "class":
        return cell_text(text).casefold()
    if column not in _COUNTS:
        return cell_text(text)
    if text.isdecimal() and len(text) < 10:
        return int(text)
    if text or column != "distance":  # a first mention has no distance
        raise InputError("give a whole number of 0 or more")
    return None
