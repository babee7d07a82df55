"""Multi-CAST's tables: a row a word, annotated with GRAID and, for referents, RefIND."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...errors import InputError
from ...files import NO_VALUE
from ...files.signals import plain_number, plain_text
from ...files.spreadsheets import Sheet
from .transcripts import ZERO, Transcript, Transcripts

_CODES = ["corpus", "text", "graid", "gform", "ganim", "gfunc", "refind"]
COLUMNS = ["gword", *_CODES]
_ROLES = {"s": "subject", "a": "subject", "ncs": "subject", "p": "object"}
_FORMS = {"np": "name", "pn": "name", "pro": "pronoun", "0": "zero"}
# Not considered by the annotators; and relative, indefinite and interrogative forms.
_NO_CHOICE = {"nc", "rel", "indef", "intrg"}
_CROSS_INDEX = re.compile(r"pro_[a-z0-9_]+$")  # -pro_1_s agrees with an argument annotated apart


class Token(NamedTuple):
    text: str
    gloss: str
    annotation: str
    form: str
    animacy: str
    function: str
    referent: str


def read_rows(sheets: Iterable[Sheet], transcripts: Transcripts) -> Iterator[dict[str, Any]]:
    """A row for each mention. A text without any gets one row without a referent.

    A long text is published in parts, kent02_a and kent02_b, which are joined here.
    """
    texts: dict[tuple[str, str], list[Token]] = {}
    files: dict[tuple[str, str, str], object] = {}  # by utterance
    for sheet in sheets:
        languages, names, *columns = (_plain(sheet.column(name)) for name in _CODES)
        glosses = sheet.column("gloss") if sheet.has("gloss") else [""] * len(names)
        words = map(Token, sheet.column("gword"), glosses, *columns)
        for row, (language, name, word) in enumerate(zip(languages, names, words, strict=True)):
            if word.referent and not (name and re.fullmatch("[0-9]{1,18}", word.referent)):
                raise InputError(
                    f"{sheet.place(row)}: the refind is {word.referent[:40]!r} in the text "
                    f"{name[:40]!r}; give the referent's number and the text's name"
                )
            texts.setdefault((language, name), []).append(word)
        if sheet.has("uid"):
            for key in sorted(set(zip(languages, names, sheet.column("uid"), strict=True))):
                if files.setdefault(key, sheet.path) != sheet.path:
                    raise InputError(
                        f"utterance {key[2]} of {key[1]} is in both {files[key]} and {sheet.path}; "
                        "keep one copy of each text"
                    )
    for (language, name), text in texts.items():
        transcripts[language, name] = transcript = Transcript([], [])
        for mention in list(_mentions(text, transcript)) or [{"referent": ""}]:
            yield {"language": language, "text": name} | mention


def _plain(cells: list[str]) -> list[str]:
    """Undo what saving the table again does: R writes NA in empty cells, and pandas 7.0 for 7."""
    plain = {cell: plain_number(plain_text(cell)).lower() for cell in set(cells) - NO_VALUE}
    return [plain.get(cell, "") for cell in cells]


def _mentions(words: list[Token], transcript: Transcript) -> Iterator[dict[str, Any]]:
    """Each # opens a clause, and % closes an embedded one. What #nc opens is no clause.

    In "When he came, she left", the main clause opens first but has to wait for the other to
    close. A clause that had begun before it was interrupted goes on under the latest number.
    """
    clause, n_waiting, has_begun, in_nc = 0, 0, True, False
    for word in words:
        # On a row that opens a clause, the referent is that clause.
        if is_mention := word.referent and (word.function or not _CROSS_INDEX.search(word.form)):
            yield _mention(word, clause, in_nc)
            transcript.mentions.append([len(transcript.words)])
            has_begun = has_begun or not in_nc
        if not word.annotation.startswith(("#", "%")):
            text = ZERO if word.form.endswith("0") else word.text
            transcript.words.append((clause, text, word.gloss))
        elif is_mention:
            transcript.words.append((clause, "[the next clause]", ""))
        if word.annotation == "#nc":
            in_nc = True
        elif word.annotation == "%" and in_nc:
            in_nc = False
        elif word.annotation.startswith("##"):
            clause, n_waiting, has_begun, in_nc = clause + 1, 0, False, False
        elif word.annotation.startswith("#"):
            clause, n_waiting = (clause + 1, n_waiting) if has_begun else (clause, n_waiting + 1)
            has_begun, in_nc = False, False
        elif word.annotation == "%" and n_waiting:
            clause, n_waiting, has_begun = clause + 1, n_waiting - 1, False
        elif word.function or (word.annotation == "nc" and not in_nc):
            has_begun = True


def _mention(word: Token, clause: int, in_nc: bool) -> dict[str, Any]:
    """A zero that the grammar forces, f0, is no choice of the speaker's, so its form is `other`."""
    parts = re.findall(r"[^\W_]+", word.form)  # as in =pro, ln_pro and pn_np
    form = next((_FORMS[part] for part in parts if part in _FORMS), "other")
    return {
        "clause": clause,
        "referent": str(int(word.referent)),
        "role": _ROLES.get(word.function.partition("_")[0], "other"),
        "class": "human" if word.animacy in ("1", "2", "h", "d") else "nonhuman",
        "form": "other" if in_nc or _NO_CHOICE.intersection(parts) else form,
        "person": {"1": 1, "2": 2}.get(word.animacy, 3),
        "words": word.text,
    }
