"""A language as a table of sentences and signals, and its file, language.csv."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files import NO_VALUE, cell_text, csv_text, user_path, write_atomically
from ...files.limits import check_limit
from ...files.reading import Conditions, Reading, as_names
from ...files.responses import answered_rows, unwrap
from ...files.signals import (
    folded,
    literal,
    number_signals,
    plain_value,
    split_signals,
    split_tokens,
)
from ...files.spreadsheets import read_sheet
from ...language import Language
from ...roles import ALL_SPLITS, PAPER, Roles
from .columns import are_alike, in_order, infer_roles, with_context
from .selection import RESERVED, Layout, Selection, select

POOLED = (
    ". Such rows were pooled into one language. If they are of several, give analyse --by the "
    "column that names those, or choose one with --where."
)
_SPLIT_NAMES = {name: name for name in ALL_SPLITS} | dict(
    training="train", val="validation", valid="validation", dev="validation", testing="test"
)


def write_language(path: Path, language: Language) -> None:
    """Write a column for each role, the signal and, if known, the guess and the split."""
    words = np.array(language.words, dtype=object)
    columns = dict(zip(language.roles.names, words[language.meanings].T.tolist(), strict=True))
    if not language.has_conj:
        del columns["conj"]
    silence = "[]" if language.guesses is None else ""  # a guess shows that it was heard
    columns["signal"] = [" ".join(language.spell(row)) or silence for row in language.signals]
    if language.guesses is not None:
        told = words[language.guesses[:, language.roles.n_known :]].tolist()
        as_lists = any(len(word.split()) > 1 or word.startswith("[") for word in language.words)
        columns["guess"] = [repr(guess) if as_lists else " ".join(guess) for guess in told]
    if language.splits is not None:
        columns["split"] = list(language.splits)
    write_atomically(Path(path), csv_text([columns, *zip(*columns.values(), strict=True)]))


def read_language(
    path: Path | str,
    *,
    eos: str | int | None = None,
    symbol_separator: str | None = None,
    keep_case: bool = False,
    context: int = 0,
    empty_signal: str | None = None,
    encoding: str | None = None,
    roles: Roles | Sequence[str] | None = None,
    meaning: str | None = None,
    signal: str | Sequence[str] | None = None,
    where: Conditions | None = None,
    needs_signals: bool = True,
) -> Language:
    """Read a table, or a folder of tables, as one language. The options are those of `analyse`.

    `roles` names the columns that hold the meaning. A run gives its Roles instead, and its file is
    then read exactly as it was written. Without `needs_signals`, the table is a world: only its
    meanings and splits are read, and words that differ in case are different words.
    """
    if len(signals := as_names(signal) or ["signal"]) > 1:
        raise InputError(f"{' and '.join(signals)} are a language each; give --signal one of them")
    reading = Reading(eos, keep_case or not needs_signals, context, symbol_separator, empty_signal)
    if isinstance(roles, Roles):
        return _read_verbatim(user_path(path), roles, reading)
    signals = signals if needs_signals else []
    layout = Layout(as_names(roles), meaning, signals, where or (), (), encoding)
    selection = select(user_path(path), layout)
    if not needs_signals and not keep_case:
        _undo_sentence_case(selection)
    language, selection = from_selection(selection, layout, reading)
    conflicts = conflicting_rows(selection, language)
    return replace(language, notes=(*language.notes, conflicts + POOLED)) if conflicts else language


def conflicting_rows(selection: Selection, language: Language) -> str:
    """Name two rows that give one meaning different signals, if there are such rows."""
    firsts: dict[bytes, int] = {}
    earliest = [firsts.setdefault(m.tobytes(), row) for row, m in enumerate(language.meanings)]
    conflicts = np.flatnonzero((language.signals != language.signals[earliest]).any(axis=1))
    if not len(conflicts):
        return ""
    one, other = selection.table.index[[earliest[conflicts[-1]], conflicts[-1]]]
    return f"{one} and {other} give one meaning different signals"


def _read_verbatim(path: Path, roles: Roles, reading: Reading) -> Language:
    layout = Layout([role for role in roles.names if role != "conj"])
    sheet = read_sheet(path, layout.lacks, "Restore the run's own file")
    columns = {name: sheet.column(name) for name in (*roles.names, *RESERVED) if sheet.has(name)}
    return _from_cells(columns, reading._replace(verbatim=True, place=sheet.place), roles)


def from_selection(
    selection: Selection, layout: Layout, reading: Reading
) -> tuple[Language, Selection]:
    """The language, and the part of the selection that is in it: the rows with a signal."""
    columns = {name: cells.tolist() for name, cells in selection.table.items()}
    if layout.signal:
        place = selection.table.index.__getitem__
        columns["signal"] = unwrap(columns["signal"], [*selection.keys["--signal"]], place)
        rows, notes = answered_rows(columns, reading._replace(place=place))
        selection = selection.take(rows, *notes)
        columns = {name: [cells[row] for row in rows] for name, cells in columns.items()}
    columns.setdefault("signal", [""] * len(selection.table))
    language = _from_cells(columns, reading._replace(place=selection.table.index.__getitem__))
    all_notes = (*selection.notes, *language.notes)
    return replace(language, notes=all_notes, are_phrases=bool(layout.meaning)), selection


def _from_cells(
    columns: dict[str, list[str]], reading: Reading, roles: Roles | None = None
) -> Language:
    signals = split_signals(columns.pop("signal"), reading)
    guesses, splits = columns.pop("guess", []), columns.pop("split", [])
    guessed = [_guessed_words(cell, reading) for cell in guesses] if any(guesses) else None
    return from_tokens(columns, signals, guessed, splits if any(splits) else None, reading, roles)


def from_tokens(
    columns: dict[str, list[str]],
    signals: list[list[str]],
    guesses: list[list[str]] | None,
    splits: list[str] | None,
    reading: Reading,
    roles: Roles | None = None,
) -> Language:
    """Check and number a language given as text: a column of words for each role, and so on."""
    names = roles.names if roles else in_order(list(columns))
    has_conj = "conj" not in names or any(columns.get("conj", []))
    if not has_conj:
        columns = columns | {"conj": ["and"] * len(signals)}
    lexicon = _WordNumbers(reading)
    numbers = {role: lexicon.number(role, columns[role]) for role in names}
    check_limit("different words", len(lexicon.words))
    roles = roles or infer_roles(numbers, any(word.isdigit() for word in lexicon.words))
    if reading.context:
        roles = with_context(roles, reading.context)
    check_limit("links", len(roles.links))
    meanings = np.stack(list(numbers.values()), axis=1)
    padded, symbols, notes = number_signals(signals, reading)
    return Language(
        meanings=meanings,
        signals=padded,
        guesses=lexicon.number_guesses(guesses, meanings, roles, has_conj) if guesses else None,
        words=lexicon.words,
        splits=None if splits is None else _name_splits(splits, reading),
        symbols=symbols,
        has_conj=has_conj,
        notes=(*notes, *lexicon.notes[:1]),
        roles=roles,
    )


class _WordNumbers(dict[str, int]):
    """A number for each spelling. Spellings of one word share theirs."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.words: list[str] = []
        self.notes: list[str] = []
        self._by_key: dict[str, int] = {}

    def __missing__(self, spelling: str) -> int:
        word = cell_text(spelling)
        if word == spelling and not self.reading.verbatim:
            word = " ".join(plain_value(word).split())
        key = word if self.reading.keep_case else folded(word)
        number = self[spelling] = self._by_key.setdefault(key, len(self.words))
        if number == len(self.words):
            self.words.append(word)
        elif self.words[number] != word:
            self.notes.append(_case_note(self.words[number], word))
        return number

    def number(self, role: str, words: list[str]) -> np.ndarray:
        gaps = {""} if self.reading.verbatim else {"", *NO_VALUE}
        if role in PAPER.names and not gaps.isdisjoint(words):
            row = next(at for at, word in enumerate(words) if word in gaps)
            raise InputError(
                f"{self.reading.place(row)}: {role} is missing; fill it in or remove the row"
                + (f", or write '{words[row]} if that is a word" if words[row] else "")
            )
        # Other roles may be absent, as an object is after some verbs. That repeats nothing.
        return np.array([self[f"(no {role})" if word in gaps else word] for word in words])

    def number_guesses(
        self, guesses: list[list[str]], meanings: np.ndarray, roles: Roles, has_conj: bool
    ) -> np.ndarray:
        """Guesses (N, roles). The context needs no guess, nor does the conjunction."""
        self.update({word: number for number, word in enumerate(self.words)})
        names, guessed = roles.names, meanings.copy()
        layouts = {}  # the roles that a guess of each length is for
        for guessed_roles in (names, roles.told):
            for layout in ([role for role in guessed_roles if role != "conj"], guessed_roles):
                layouts[len(layout)] = [names.index(role) for role in layout]
        for row, guess in enumerate(guesses):
            if len(guess) not in layouts:
                raise InputError(
                    f"{self.reading.place(row)}: the guess has {len(guess)} words; give one for "
                    f"each of {', '.join(roles.told)}, as a list such as ['mary ann', ...] if "
                    "words hold spaces. If the first clauses are not guessed, give --context"
                )
            guessed[row, layouts[len(guess)]] = [self[word] for word in guess]
        known = [name not in roles.told or (name == "conj" and not has_conj) for name in names]
        guessed[:, known] = meanings[:, known]
        return guessed


def _guessed_words(cell: str, reading: Reading) -> list[str]:
    text = cell_text(cell)
    if text.startswith(("['", '["')) and isinstance(words := literal(text), list) and "," in text:
        return list(map(str, words))
    return split_tokens(text, "space" if reading.verbatim and not text.startswith("['") else None)


def _undo_sentence_case(selection: Selection) -> None:
    """Respell a word that has a capital only because it starts its sentences, and note that."""
    table, (first, *others) = selection.table, in_order(selection.roles)
    opening = set(table[first])
    later = {word for role in others if are_alike(first, role) for word in table[role]}
    spellings = {word.casefold(): word for word in sorted(later - opening)}
    respelt = {w: spellings[w.casefold()] for w in opening - later if w.casefold() in spellings}
    if respelt:
        table.loc[:, first] = [respelt.get(word, word) for word in table[first]]
        selection.notes.append(_case_note(*min(respelt.items())))


def _case_note(one: str, other: str) -> str:
    return (
        f"Words that differ only in case, such as {one!r} and {other!r}, were read as one word. "
        "--keep_case keeps them apart."
    )


def _name_splits(cells: list[str], reading: Reading) -> np.ndarray:
    names = [_SPLIT_NAMES.get(cell.casefold()) for cell in cells]
    if None in names:
        row = names.index(None)
        raise InputError(
            f"{reading.place(row)}: the split is {cells[row][:40]!r}; use one of "
            f"{', '.join(ALL_SPLITS)}"
        )
    return np.array(names)
