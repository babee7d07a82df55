"""Which of the corpus formats a file is in, judged by its first lines."""

import os
import re
import zipfile
from pathlib import Path

from ...errors import InputError
from ...files.spreadsheets import HEADER_WITHIN, files_in
from ...files.workbooks import read_sheets

CONLLU, MULTICAST, MENTIONS = "CoNLL-U", "Multi-CAST", "mentions"
_CONLL_COMMENT = re.compile(r"# ?(global\.Entity|begin document|sent_id)")
_ROLE_COLUMN = re.compile(r"(subj|obj|verb)_?[0-9]+")
_KEY_COLUMNS = {MENTIONS: {"clause", "referent", "form"}, MULTICAST: {"gword", "graid"}}


def is_corpus(path: Path) -> bool:
    return any(map(corpus_format, files_in(path)))


def corpus_format(path: Path) -> str | None:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    if zipfile.is_zipfile(path):
        sheets = read_sheets(path, HEADER_WITHIN) if path.suffix == ".xlsx" else iter([])
        lines = [" ".join(row.cells) for rows in sheets for row in rows]
    else:
        with path.open("rb") as file:  # the names are ASCII, which UTF-16 only spaces out
            lines = file.read(20_000).replace(b"\0", b"").decode("ascii", "ignore").splitlines()
    if path.suffix == ".conllu" or any(map(_CONLL_COMMENT.match, lines)):
        return CONLLU
    for line in lines[:HEADER_WITHIN]:
        words = set(re.findall(r"\w+", line.lower()))
        for name, columns in _KEY_COLUMNS.items():
            if not columns <= words:
                continue
            if "signal" in words and any(map(_ROLE_COLUMN.fullmatch, words)):
                raise InputError(
                    f"{path} has the columns of a corpus and of a table of sentences; give "
                    "--signal signal to read its sentences, or rename the roles' columns"
                )
            return name
    return None
