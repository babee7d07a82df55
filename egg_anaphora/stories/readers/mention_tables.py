"""A user's table of mentions, to analyse, to retell or to teach agents from.

It has a row for each mention, in the order of telling within each text, and numbers each text's
clauses in turn. Referents are taken as they are spelt. Any other column is the user's, and is kept.
"""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...files import NO_VALUE, cell_text
from ...files.reading import Reading
from ...files.responses import answered_rows
from ...files.signals import number_signals, plain_number, plain_text, split_signals
from ...files.spreadsheets import Sheet, column_name, lacking, read_sheet, read_text
from ...language import Language
from ..measures.mentions import CONTEXT_COLUMNS, TEXT, as_text, commonest, in_text_order
from ..worlds.corpus import chains_in, own_splits
from ..worlds.story_dataset import MENTION, meanings_of

if TYPE_CHECKING:
    import pandas as pd

TO_ANALYSE = "clause", "referent", "form"
TO_TEACH = "text", "clause", "referent", "role", "signal"
_CHOICES: dict[str, Mapping[str, object]] = {
    "role": dict(subject="subject", subj="subject", object="object", obj="object", other="other"),
    "form": dict(name="name", noun="name", np="name", pronoun="pronoun", pro="pronoun")
    | {"zero": "zero", "0": "zero", "other": "other"},
    "person": {"1": 1, "2": 2, "3": 3},
}
_DEFAULTS = {"role": "other", "class": "", "person": 3}
_SPELLINGS = {
    column_name(one): one for one in ["words", "gender", "split", "verb_bias", *CONTEXT_COLUMNS]
}


def read_table(sheet: Sheet, wanted: Iterable[str], notes: list[str]) -> "pd.DataFrame":
    """Indexed by the sheet's rows. `wanted` are checked, and a missing referent is empty text."""
    import pandas as pd

    checked = [*filter(sheet.has, [*TEXT, "clause", "referent", "role", "class", *wanted])]
    columns = dict.fromkeys(TEXT, sheet.path.stem) | _DEFAULTS
    table = pd.DataFrame(columns | {name: _column(sheet, name) for name in checked})
    own = {at: name for at, name in enumerate(sheet.header) if column_name(name) not in checked}
    for at, name in own.items():
        cells = [row.cells[at].strip() if at < len(row.cells) else "" for row in sheet.rows]
        if name := _SPELLINGS.get(column_name(name), name):
            table[f"{name}_{at + 1}" if name in table else name] = _typed(pd.Series(cells), name)
    for name in TEXT:  # two texts that were joined in error would be refused by their clauses
        table[name] = commonest(table[name], _loosely(table[name]))
    _check_clauses(table, sheet, [*filter(None, own.values())])
    if not sheet.has("text"):
        notes.append(f"{sheet.path.name} has no column called text, and was read as one text.")
    labels = table["referent"].drop_duplicates()
    if len(alike := labels[_loosely(labels).duplicated()]):
        notes.append(f"The referent {alike.iloc[0]} was kept apart from one spelt much alike.")
    return in_text_order(table)


def _loosely(labels: "pd.Series") -> "pd.Series":
    return labels.str.normalize("NFKC").str.casefold().str.rstrip(".")


def _column(sheet: Sheet, name: str) -> list[object]:
    cells, values = sheet.column(name), dict[str, object]()
    for cell in dict.fromkeys(cells):
        try:
            values[cell] = _value(name, "" if cell in NO_VALUE else cell_text(plain_text(cell)))
        except InputError as advice:
            place = sheet.place(cells.index(cell))
            raise InputError(f"{place}: the {name} is {cell[:40]!r}; {advice}") from None
    return [values[cell] for cell in cells]


def _value(column: str, text: str) -> object:
    code = plain_number(text).casefold()
    if not text and column in _DEFAULTS:
        return _DEFAULTS[column]
    if choices := _CHOICES.get(column):
        if code not in choices:
            raise InputError(f"use one of {', '.join(dict.fromkeys(map(str, choices.values())))}")
        return choices[code]
    if column == "clause":
        if not (code.isdecimal() and len(code) < 10):
            raise InputError("give a whole number of 0 or more")
        return int(code)
    if not text and column != "referent":
        raise InputError("fill it in on every row")
    return code if column == "class" else text


def _typed(cells: "pd.Series", name: str) -> "pd.Series":
    """A user's column as numbers, unless it holds text or codes such as 007."""
    import pandas as pd

    cells = cells.mask(cells.isin(NO_VALUE), "")
    if name != "words" and (cells != "").any() and not cells.str.match("0[0-9]").any():
        with suppress(ValueError):
            return pd.to_numeric(cells.mask(cells == ""), dtype_backend="numpy_nullable")
    return cells.map(cell_text)


def _check_clauses(table: "pd.DataFrame", sheet: Sheet, own_columns: list[str]) -> None:
    steps = table.groupby(TEXT)["clause"].diff()
    if len(falls := steps.index[steps < 0]):
        which = f" (the table also has {', '.join(own_columns[:20])})" if own_columns else ""
        raise InputError(
            f"{sheet.place(falls[0])}: the clause falls to {table['clause'][falls[0]]}; put the "
            "rows in the order of telling, and number the clauses through each text. If a new "
            f"text begins here, name it in a column called text{which}"
        )
    # Clauses without mentions leave gaps, which have a common factor only by chance.
    steps = steps[steps > 0].astype(int)
    if len(steps) > 1 and float(factor := np.gcd.reduce(steps)) ** -len(steps) <= 0.01:
        raise InputError(
            f"{sheet.path} numbers its clauses in steps of {factor}, and distances are counted "
            "from them; number them 1, 2, 3 and so on"
        )


def read_told_stories(path: Path, reading: Reading, encoding: str | None = None) -> Language:
    """A table with signals. Its meanings have the roles of MENTION, and its words are its names."""
    advice = f"A table of mentions to learn from has the columns {', '.join(TO_TEACH)}"
    sheet = read_sheet(path, lacking(TO_TEACH), advice, encoding)
    table = read_table(sheet, ["name"], notes := list(sheet.notes))
    if len(missing := table.index[table["referent"] == ""]):
        raise InputError(f"{sheet.place(missing.min())}: the referent is missing; fill it in")
    genders = as_text(table, "gender").str.casefold()
    table["class"] = genders.where(genders != "", table["class"])
    # A name has no spaces, so that it can stand in a story.
    names, words = table.get("name", table["referent"]).str.split().str.join("_").factorize()
    first_class = table.groupby(names)["class"].transform("first")
    if len(changed := table.index[table["class"] != first_class]):
        place = sheet.place(changed[0])
        raise InputError(f"{place}: this name had another class before; give each name one class")

    reading = reading._replace(place=lambda row: sheet.place(table.index[row]))
    cells = np.array(sheet.column("signal"), dtype=object)[table.index].tolist()
    if len(answered_rows({"signal": cells}, reading)[0]) < len(cells):
        raise InputError(f"{path} has mentions without a signal; give each one, or [] for a zero")
    signals, symbols, about_signals = number_signals(split_signals(cells, reading), reading)
    chains, are_named = chains_in(table, {}), table["class"].str.contains(r"\D").any()
    return Language(
        meanings_of(chains, 1 + names),
        signals,
        ("?", *words),
        splits=own_splits(table)[chains.text] if "split" in table else None,
        symbols=symbols,
        notes=(*notes, *about_signals),
        roles=MENTION,
        annotations={"class_name": table["class"].tolist()} if are_named else {},
    )


def read_own_mentions(path: Path) -> "pd.DataFrame":
    """A run's mentions.csv, exactly as it was written."""
    import pandas as pd

    content, texts = read_text(path, "utf-8")[0], ["signal", "guess", "name"]
    counts = ["text", "clause", "referent", "class", "distance", "rivals", "same_class_rivals"]
    counts += ["length", "in_memory", "times_mentioned", "wug_understood"]
    codes = ["language", "role", "antecedent_role", "form", "split", "verb_bias", "last_verb"]
    if "human_form" in (header := content.partition("\n")[0].strip().split(",")):
        texts += [name for name in (*TEXT, "referent", "words") if name in header]
        counts += ["person"]
    texts += ["class_name"] * ("class_name" in header)
    types = dict.fromkeys(counts, "Int64") | dict.fromkeys([*codes, *texts], "str")
    exact = dict.fromkeys(["expected_length", "p_reduced"], float)  # pandas may miss the last digit
    table = pd.read_csv(
        io.StringIO(content), dtype=types, converters=exact, keep_default_na=False, na_values=[""]
    )
    if absent := types.keys() - set(header):
        raise KeyError(min(absent))
    return table.assign(**{name: table[name].fillna("").map(cell_text) for name in texts})
