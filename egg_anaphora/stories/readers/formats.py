"""Which of the corpus formats a file is in, judged by its first lines."""

import os
import re
import zipfile
from pathlib import Path

from ...files.spreadsheets import HEADER_WITHIN, files_in
from ...files.workbooks import read_sheets

CONLLU, MULTICAST, MENTIONS = "CoNLL-U", "Multi-CAST", "mentions"
_CONLL_COMMENT = re.compile(r"# ?(global\.Entity|begin document|sent_id)")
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
        for name, columns in _KEY_COLUMNS.items():
            if columns <= set(re.findall(r"\w+", line.lower())):
                return name
    return None
