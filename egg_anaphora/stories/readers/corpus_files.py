"""People's mentions of referents, from any corpus format, as one table."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...files import user_path
from ...files.spreadsheets import Sheet, files_in, lacking, read_sheet, read_text
from ..measures.mentions import (
    COLUMNS,
    SPEECH_PARTICIPANT,
    TEXT,
    as_text,
    commonest,
    in_text_order,
    with_context,
    with_own_columns,
)
from . import coreference, multicast
from .formats import CONLLU, MENTIONS, MULTICAST, corpus_format
from .mention_tables import TO_ANALYSE, read_table
from .transcripts import Transcripts

_FORMATS = (
    "Multi-CAST's tables, CoNLL-U with coreference, or a table of mentions with the columns "
    + ", ".join(TO_ANALYSE)
)


def read_mentions(path: Path | str, *, encoding: str | None = None) -> pd.DataFrame:
    """A corpus, which is a file or a folder, with a row for each mention in the order of telling.

    docs/people.md explains the columns. `attrs["notes"]` names whatever was left out.
    """
    return read_corpus(user_path(path), encoding)[0]


def read_corpus(path: Path, encoding: str | None) -> tuple[pd.DataFrame, Transcripts]:
    """Its mentions, and the words of each text that has more than those."""
    notes, transcripts = list[str](), Transcripts()
    formats = {file: corpus_format(file) for file in files_in(path)}
    if not any(formats.values()):
        fault = "is not a corpus" if path.exists() else "was not found"
        raise InputError(f"{path} {fault}; give {_FORMATS}")
    if others := [file.name for file, kind in formats.items() if not kind]:
        notes.append(f"These files are no corpus, and were left out: {', '.join(others)}.")

    def sheets(kind: str, columns: Sequence[str]) -> Iterator[Sheet]:
        lacks = lacking(columns)
        for file in (file for file in formats if formats[file] == kind):
            sheet = read_sheet(file, lacks, f"Give {_FORMATS}", encoding, "rows of a corpus")
            notes.extend(sheet.notes)
            yield sheet

    tables = [pd.DataFrame(multicast.read_rows(sheets(MULTICAST, multicast.COLUMNS), transcripts))]
    tables += [read_table(one, ["form", "person"], notes) for one in sheets(MENTIONS, TO_ANALYSE)]
    for file in (file for file in formats if formats[file] == CONLLU):
        content, guessed = read_text(file, encoding)
        notes += guessed
        treebank = re.match(r"([a-z]{2,3})_\w+-", file.name)  # as in en_gum-ud-dev.conllu
        language = treebank[1] if treebank else path.resolve().stem
        rows = coreference.read_rows(content, file, language, notes, transcripts)
        tables.append(pd.DataFrame(rows))

    read = _joined([table for table in tables if len(table)], path, notes)
    read["class"] = _classes(read, notes)
    if MENTIONS not in formats.values():  # no user's column, and now part of the class
        read = read.drop(columns="gender", errors="ignore")
    mentions = with_own_columns(with_context(read)[COLUMNS], read)
    for name in mentions.columns.difference([*COLUMNS, *read]):
        notes.append(f"The table's {name[4:]} differs from ours. It is kept, unused, as {name}.")
    mentions.attrs["notes"] = notes
    return mentions, transcripts


def _joined(tables: list[pd.DataFrame], path: Path, notes: list[str]) -> pd.DataFrame:
    """The mentions that have a referent."""
    texts = pd.concat([table[TEXT].drop_duplicates() for table in tables])
    if texts.duplicated().any():
        raise InputError(
            f"{path} has the text {texts[texts.duplicated()]['text'].iloc[0]} in two files; keep "
            "one copy of each text, or give different texts different names"
        )
    table = in_text_order(pd.concat(tables, ignore_index=True))
    has_id = table["referent"] != ""
    if not has_id.any():
        raise InputError(
            f"no text in {path} has referent ids. Tags, trees and named entities don't say which "
            f"mentions have one referent; give {_FORMATS}"
        )
    text_has_id = has_id.groupby([table["language"], table["text"]]).transform("any")
    if len(bare := table.loc[~text_has_id, TEXT].drop_duplicates().to_numpy()):
        names = ", ".join(f"{text} ({language})" for language, text in bare)
        notes.append(f"These texts have no referent ids, and were left out: {names}.")
    if n_left_out := (text_has_id & ~has_id).sum():
        notes.append(f"{n_left_out:,} mentions have no referent, and were left out.")
    return table[has_id].reset_index(drop=True).astype({"clause": int, "person": int})


def _classes(mentions: pd.DataFrame, notes: list[str]) -> pd.Series:
    """One for each referent, though annotators mark each mention and may differ between them."""
    referents = mentions.groupby([*TEXT, "referent"]).ngroup()
    genders = commonest(as_text(mentions, "gender").str.casefold(), referents)
    if n_gendered := referents[genders != ""].nunique():
        notes.append(f"{n_gendered:,} referents have a gender, which is taken as their class.")
    classes = genders.where(genders != "", commonest(mentions["class"], referents))
    is_participant = (mentions["person"] < 3).groupby(referents).transform("mean") > 0.5
    return classes.mask(is_participant, SPEECH_PARTICIPANT)
