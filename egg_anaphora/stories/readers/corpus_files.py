"""People's mentions of referents, from any corpus format, as one table."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...files import user_path
from ...files.spreadsheets import Sheet, files_in, read_sheet, read_text
from ..measures.mentions import CONTEXT_COLUMNS, with_context
from . import coreference, mention_tables, multicast
from .formats import CONLLU, MENTIONS, MULTICAST, corpus_format
from .texts import Mention, Text

COLUMNS = [
    "language",
    "text",
    "clause",
    "referent",
    "role",
    "class",
    *CONTEXT_COLUMNS,
    "form",
    "person",
]
_TEXT = ["language", "text"]
_FORMATS = (
    "Multi-CAST's tables, CoNLL-U with coreference, or a table of mentions with the columns "
    + ", ".join(mention_tables.COLUMNS)
)


def read_mentions(path: Path | str, *, encoding: str | None = None) -> pd.DataFrame:
    """A corpus, which is a file or a folder, with a row for each mention in the order of telling.

    docs/people.md explains the columns. `attrs["notes"]` names whatever was left out.
    """
    path, notes = user_path(path), list[str]()
    formats = {file: corpus_format(file) for file in files_in(path)}
    if not any(formats.values()):
        fault = "is not a corpus" if path.exists() else "was not found"
        raise InputError(f"{path} {fault}; give {_FORMATS}")
    if others := [file.name for file, kind in formats.items() if not kind]:
        notes.append(f"These files are no corpus, and were left out: {', '.join(others)}.")

    def sheets(kind: str, columns: list[str]) -> Iterable[Sheet]:
        def lacks(names: list[str]) -> list[str]:
            return [name for name in columns if name not in names]

        for file in (file for file in formats if formats[file] == kind):
            sheet = read_sheet(file, lacks, f"Give {_FORMATS}", encoding, "rows of a corpus")
            yield sheet
            notes.extend(sheet.notes)

    tables = [_table_of(multicast.read_texts(sheets(MULTICAST, multicast.COLUMNS)))]
    tables += map(mention_tables.read_table, sheets(MENTIONS, mention_tables.COLUMNS))
    for file in (file for file in formats if formats[file] == CONLLU):
        content, guessed = read_text(file, encoding)
        treebank = re.match(r"([a-z]{2,3})_\w+-", file.name)  # as in en_gum-ud-dev.conllu
        language = treebank[1] if treebank else path.resolve().stem
        tables.append(_table_of(coreference.read_texts(content, file, language)))
        notes += guessed

    mentions = _identified([table for table in tables if len(table)], path, notes)
    mentions = mentions[[*COLUMNS, *mentions.columns.difference(COLUMNS, sort=False)]]
    mentions.attrs["notes"] = notes
    return mentions


def _table_of(texts: Iterable[Text]) -> pd.DataFrame:
    """A text without mentions gets one row without a referent, so that it can be named."""
    rows, seen = [], set()
    for language, name, mentions in texts:
        while (language, name) in seen:  # two documents of one name share no referents
            name += "+"
        seen.add((language, name))
        rows += [
            (language, name, *one) for one in mentions or [Mention(0, "", "", "", 3, False, "")]
        ]
    table = pd.DataFrame(rows, columns=[*_TEXT, *Mention._fields]).astype({"is_human": float})
    # Annotators mark each mention, and may differ from one to the next. The majority decides.
    is_human = table.groupby([*_TEXT, "referent"])["is_human"].transform("mean") >= 0.5
    table["class"] = is_human.map({True: "human", False: "nonhuman"})
    return table.drop(columns="is_human")


def _identified(tables: list[pd.DataFrame], path: Path, notes: list[str]) -> pd.DataFrame:
    """The mentions that have a referent, each with its context."""
    texts = pd.concat([table[_TEXT].drop_duplicates() for table in tables])
    if texts.duplicated().any():
        raise InputError(
            f"{path} has the text {texts[texts.duplicated()]['text'].iloc[0]} in two files; keep "
            "one copy of each text, or give different texts different names"
        )
    kept, bare, n_left_out = [], [], 0
    for table in tables:
        has_id = table["referent"] != ""
        text_has_id = has_id.groupby([table["language"], table["text"]]).transform("any")
        for language, text in table.loc[~text_has_id, _TEXT].drop_duplicates().to_numpy():
            bare.append(f"{text} ({language})")
        n_left_out += int((text_has_id & ~has_id).sum())
        if has_id.any():
            table = table[has_id].reset_index(drop=True)
            kept.append(table if set(CONTEXT_COLUMNS) <= set(table) else with_context(table))
    if not kept:
        raise InputError(f"no text in {path} has referent ids; give {_FORMATS}")
    if bare:
        notes.append(f"These texts have no referent ids, and were left out: {', '.join(bare)}.")
    if n_left_out:
        notes.append(f"{n_left_out:,} mentions have no referent, and were left out.")
    return pd.concat(kept, ignore_index=True)
