"""A language as a table of sentences and signals, and its file, language.csv."""

import csv
import io
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..files import user_path, write_atomically
from ..world.language import Language
from ..world.roles import ALL_SPLITS, PAPER, SPLITS, Roles
from .columns import in_order, infer_roles, is_role, with_context
from .limits import check_limit
from .signals import MISSING, Where, number_signals, plain_number, split_signals, split_tokens
from .spreadsheets import read_columns

_SPLIT_NAMES = {name: name for name in ALL_SPLITS} | dict(
    training="train", val="validation", valid="validation", dev="validation", testing="test"
)


def write_language(path: Path, language: Language) -> None:
    """Write a column for each role, the signal and, if known, the guess and the split."""
    words = np.array(language.words, dtype=object)
    columns = dict(zip(language.roles.names, words[language.meanings].T.tolist(), strict=True))
    if not language.has_conj:
        del columns["conj"]
    columns["signal"] = [" ".join(language.spell(row)) for row in language.signals]
    if language.guesses is not None:
        told = words[language.guesses[:, language.roles.n_known :]].tolist()
        has_spaces = any(len(word.split()) > 1 for word in language.words)
        columns["guess"] = [repr(guess) if has_spaces else " ".join(guess) for guess in told]
    if language.splits is not None:
        columns["split"] = list(language.splits)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    write_atomically(Path(path), text.getvalue())


def read_language(
    path: Path | str,
    *,
    eos: str | int | None = None,
    symbol_separator: str | None = None,
    keep_case: bool = False,
    context: int = 0,
    roles: Roles | None = None,
    needs_signals: bool = True,
) -> Language:
    """Read a language file. The options are those of `analyse`; see docs/analyse.md.

    The roles are inferred unless given. Without `needs_signals`, only meanings and splits are read.
    """
    used = ["signal", "guess", "split"] if needs_signals else ["split"]
    required = [] if roles is None else [role for role in roles.names if role != "conj"]
    columns, lines, ignored = read_columns(
        user_path(path),
        required + ["signal"] * needs_signals,
        is_role if roles is None else roles.kinds.__contains__,
        used,
    )

    def where(row: int) -> str:
        return f"{path}, line {lines[row]}"

    signals, guesses, splits = (columns.pop(name, []) for name in ("signal", "guess", "split"))
    language = from_tokens(
        columns,
        split_signals(signals or [""] * len(lines), symbol_separator, where),
        [split_tokens(cell) for cell in guesses] if any(guesses) else None,
        splits if any(splits) else None,
        Reading(eos, keep_case, context, roles, where),
    )
    note = f"Ignored columns: {', '.join(ignored)}. A role needs words and a clause number (obj1)."
    return replace(language, notes=(note, *language.notes)) if ignored else language


class Reading(NamedTuple):
    """How to read tokens; see `read_language`."""

    eos: str | int | None = None
    keep_case: bool = True
    context: int = 0
    roles: Roles | None = None
    where: Where = "row {}".format


def from_tokens(
    columns: dict[str, list[str]],
    signals: list[list[str]],
    guesses: list[list[str]] | None,
    splits: list[str] | None,
    reading: Reading,
) -> Language:
    """Check and number a language given as text: a column of words for each role, and so on."""
    eos, keep_case, context, roles, where = reading
    names = in_order(list(columns)) if roles is None else roles.names
    has_conj = "conj" not in names or any(columns.get("conj", []))
    lexicon = _WordNumbers(keep_case)
    numbers = {}
    for role in names:
        words = columns[role] if has_conj or role != "conj" else ["and"] * len(signals)
        if role in PAPER.names and (gaps := MISSING.intersection(words)):
            row = min(map(words.index, gaps))
            raise InputError(f"{where(row)}: {role} is missing; fill it in or remove the row")
        # Other roles may be absent, as an object is after some verbs. That repeats nothing.
        numbers[role] = np.array([lexicon[f"(no {role})" if w in MISSING else w] for w in words])
    check_limit("different words", len(lexicon.words))
    roles = roles or infer_roles(numbers, any(word.isdigit() for word in lexicon.words))
    roles = with_context(roles, context) if context else roles
    check_limit("links", len(roles.links))
    meanings = np.stack(list(numbers.values()), axis=1)

    guessed = None
    if guesses is not None:
        guessed = meanings.copy()  # the context needs no guess, nor does a conj that isn't there
        spans = range(len(names)), range(roles.n_known, len(names))
        layouts = [[at for at in span if names[at] != no] for span in spans for no in ("conj", "")]
        places = {len(layout): layout for layout in layouts}
        for row, guess in enumerate(guesses):
            if len(guess) not in places:
                raise InputError(
                    f"{where(row)}: the guess has {len(guess)} words; give one for each of "
                    f"{', '.join(roles.told)}, as a list such as ['mary ann', ...] if words hold "
                    "spaces. If the first clauses are not guessed, give --context"
                )
            guessed[row, places[len(guess)]] = [lexicon[word] for word in guess]
        known = [at < roles.n_known or not (has_conj or n != "conj") for at, n in enumerate(names)]
        guessed[:, known] = meanings[:, known]
    padded, symbols, notes = number_signals(signals, None if eos is None else str(eos), where)
    named = None if splits is None else _name_splits(splits, where)
    notes += lexicon.notes[:1]
    words = lexicon.words
    return Language(meanings, padded, words, guessed, named, symbols, has_conj, (*notes,), roles)


class _WordNumbers(dict[str, int]):
    """A number for each spelling. Spellings of one word share theirs."""

    def __init__(self, keep_case: bool) -> None:
        self.keep_case = keep_case
        self.words: list[str] = []
        self.notes: list[str] = []
        self._by_key: dict[str, int] = {}

    def __missing__(self, spelling: str) -> int:
        word = plain_number(" ".join(unicodedata.normalize("NFC", spelling).split()))
        key = word if self.keep_case else unicodedata.normalize("NFKC", word).casefold()
        number = self[spelling] = self._by_key.setdefault(key, len(self.words))
        if number == len(self.words):
            self.words.append(word)
        elif self.words[number] != word:
            self.notes.append(
                f"Words that differ only in case, such as {self.words[number]!r} and {word!r}, "
                "were read as one word. --keep_case keeps them apart."
            )
        return number


def _name_splits(cells: list[str], where: Where) -> np.ndarray:
    names = [_SPLIT_NAMES.get(cell.casefold()) for cell in cells]
    if None in names:
        row = names.index(None)
        raise InputError(
            f"{where(row)}: the split is {cells[row][:40]!r}; use {', '.join(SPLITS)} or wug"
        )
    return np.array(names)
