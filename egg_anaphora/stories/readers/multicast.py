"""Multi-CAST's tables: a row a word, annotated with GRAID and, for referents, RefIND."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...errors import InputError
from ...files import NO_VALUE
from ...files.signals import plain_number, plain_text
from ...files.spreadsheets import Sheet
from .texts import Mention, Text

_CODES = ["corpus", "text", "graid", "gform", "ganim", "gfunc", "refind"]
COLUMNS = ["gword", *_CODES]
_ROLES = {"s": "subject", "a": "subject", "ncs": "subject", "p": "object"}
# A zero that the grammar forces, f0, is no choice of the speaker's, so its form is `other`.
_FORMS = {"np": "name", "pn": "name", "pro": "pronoun", "0": "zero"}


class Word(NamedTuple):
    text: str
    annotation: str
    form: str
    animacy: str
    function: str
    referent: str


def read_texts(sheets: Iterable[Sheet]) -> Iterator[Text]:
    """A long text is published in parts, kent02_a and kent02_b, which are joined here."""
    texts: dict[tuple[str, str], list[Word]] = {}
    homes: dict[tuple[str, str, str], object] = {}  # the file that each utterance is in
    for sheet in sheets:
        languages, names, *columns = (_plain(sheet.column(name)) for name in _CODES)
        words = map(Word, sheet.column("gword"), *columns)
        for row, (language, name, word) in enumerate(zip(languages, names, words, strict=True)):
            if word.referent and not (name and re.fullmatch("[0-9]{1,18}", word.referent)):
                raise InputError(
                    f"{sheet.place(row)}: the refind is {word.referent[:40]!r} in the text "
                    f"{name[:40]!r}; give the referent's number and the text's name"
                )
            texts.setdefault((language, name), []).append(word)
        if sheet.has("uid"):
            for key in sorted(set(zip(languages, names, sheet.column("uid"), strict=True))):
                if homes.setdefault(key, sheet.path) != sheet.path:
                    raise InputError(
                        f"utterance {key[2]} of {key[1]} is in both {homes[key]} and {sheet.path}; "
                        "keep one copy of each text"
                    )
    for (language, name), text in texts.items():
        yield Text(language, name, list(_mentions(text)))


def _plain(cells: list[str]) -> list[str]:
    """Undo what saving the table again does: R writes NA in empty cells, and pandas 7.0 for 7."""
    plain = {cell: plain_number(plain_text(cell)).lower() for cell in set(cells) - NO_VALUE}
    return [plain.get(cell, "") for cell in cells]


def _mentions(words: list[Word]) -> Iterator[Mention]:
    """Each # opens a clause, and % closes an embedded one.

    In "When he came, she left", the main clause opens first but has to wait for the other to
    close. A clause that had begun before it was interrupted goes on under the latest number.
    """
    clause, n_waiting, has_begun = 0, 0, True
    for word in words:
        if word.referent:  # on a row that opens a clause, it is that clause as a referent
            yield _mention(word, clause)
            has_begun = True
        if word.annotation.startswith("##"):
            clause, n_waiting, has_begun = clause + 1, 0, False
        elif word.annotation.startswith("#"):
            if has_begun:
                clause += 1
            else:
                n_waiting += 1
            has_begun = False
        elif word.annotation == "%" and n_waiting:
            clause, n_waiting, has_begun = clause + 1, n_waiting - 1, False
        elif word.function or word.annotation == "nc":
            has_begun = True


def _mention(word: Word, clause: int) -> Mention:
    parts = re.findall(r"[^\W_]+", word.form)  # as in =pro, ln_pro and pn_np
    return Mention(
        clause=clause,
        referent=str(int(word.referent)),
        role=_ROLES.get(word.function.partition("_")[0], "other"),
        form=next((_FORMS[part] for part in parts if part in _FORMS), "other"),
        person={"1": 1, "2": 2}.get(word.animacy, 3),
        is_human=word.animacy in ("1", "2", "h", "d"),
        words=word.text,
    )
