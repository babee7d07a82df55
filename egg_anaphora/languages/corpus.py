"""A language as a table of sentences and signals, and its file, language.csv."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from ..world.roles import CONJ, EOS, PAPER, ROLES, SPLITS, Roles, cut_at_eos
from .spreadsheets import read_table
from .tokens import plain_number, split_tokens

MAX_ROWS = 1_000_000
MAX_SIGNAL_LENGTH = 1_000
MAX_TOKENS = 20_000  # different words, and different symbols
MAX_CELLS = 30_000_000  # rows times the longest signal

_REQUIRED = ("subj1", "verb1", "subj2", "verb2", "signal")
_MISSING = {"", "NA", "NaN", "<NA>", "#N/A"}
_END_MARKS = {"<eos>", "[eos]", "</s>", "eos", "<pad>", "[pad]"}
_SPLIT_NAMES = {name: name for name in SPLITS} | {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
    "testing": "test",
}
_INTEGER = re.compile(r"[0-9]{1,18}")

Where = Callable[[int], str]  # names a row in an error message


@dataclass(frozen=True, eq=False)
class Language:
    """Sentences with their signals. A meaning may come more than once."""

    meanings: np.ndarray  # (N, 5) word numbers
    signals: np.ndarray  # (N, L) symbol numbers, padded with EOS
    words: Sequence[str]  # the text of each word number
    guesses: np.ndarray | None = None  # (N, 5) word numbers: what the receiver understood
    splits: np.ndarray | None = None  # (N,) names from SPLITS
    symbols: Sequence[str] | None = None  # the text of each symbol number, if not the number
    has_conj: bool = True  # if not, the conj column is a constant "and"
    notes: tuple[str, ...] = ()  # choices made in reading it, which the user should hear of
    roles: Roles = PAPER

    def spell(self, signal: Sequence[int] | np.ndarray) -> list[str]:
        """The text of each symbol of a signal, up to EOS."""
        spoken = [*signal, EOS]
        name = str if self.symbols is None else self.symbols.__getitem__
        return [name(symbol) for symbol in spoken[: spoken.index(EOS)]]


def write_language(path: Path, language: Language) -> None:
    """Write the columns subj1, verb1, conj, subj2, verb2, signal and, if known, guess and split."""
    words = np.array(language.words, dtype=object)
    columns = dict(zip(ROLES, words[language.meanings].T.tolist(), strict=True))
    if not language.has_conj:
        del columns["conj"]
    columns["signal"] = [" ".join(language.spell(row)) for row in language.signals.tolist()]
    if language.guesses is not None:
        columns["guess"] = [" ".join(row) for row in words[language.guesses].tolist()]
    if language.splits is not None:
        columns["split"] = list(language.splits)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    write_atomically(Path(path), text.getvalue())


def read_language(
    path: Path | str,
    *,
    eos: str | int | None = None,
    symbol_separator: str | None = None,
    keep_case: bool = False,
) -> Language:
    """Read a language file. The options are those of `analyse`; see docs/analyse.md."""
    table = read_table(Path(path), _REQUIRED, ("conj", "guess", "split"), MAX_ROWS)
    columns = table.columns

    def where(row: int) -> str:
        return f"{path}, line {table.lines[row]}"

    if symbol_separator is None and (gaps := (_MISSING - {""}).intersection(columns["signal"])):
        raise InputError(
            f"{where(min(map(columns['signal'].index, gaps)))}: the signal is missing; fill it in "
            "or remove the row. If that is a symbol, give --symbol_separator"
        )
    guesses = columns.get("guess", [])
    return from_tokens(
        {role: columns[role] for role in ROLES if role in columns},
        split_signals(columns["signal"], symbol_separator, where),
        [split_tokens(cell) for cell in guesses] if any(guesses) else None,
        columns["split"] if any(columns.get("split", [])) else None,
        eos=eos,
        keep_case=keep_case,
        where=where,
    )


def from_tokens(
    roles: dict[str, list[str]],
    signals: list[list[str]],
    guesses: list[list[str]] | None,
    splits: list[str] | None,
    *,
    eos: str | int | None,
    keep_case: bool,
    where: Where,
) -> Language:
    """Check and number a language given as text: a column of words for each role, and so on."""
    has_conj = any(roles.get("conj", []))
    if not has_conj:
        roles = roles | {"conj": ["and"] * len(signals)}
    lexicon = _WordNumbers(keep_case)
    for role in ROLES:
        if gaps := _MISSING.intersection(roles[role]):
            row = min(map(roles[role].index, gaps))
            raise InputError(f"{where(row)}: {role} is missing; fill it in or remove the row")
    meanings = np.array([[lexicon[word] for word in roles[role]] for role in ROLES]).T
    check_variety(len(lexicon.words), "words")
    guessed = None if guesses is None else _number_guesses(guesses, meanings, lexicon, where)
    if guessed is not None and not has_conj:  # there is no conjunction to get wrong
        guessed[:, CONJ] = meanings[:, CONJ]
    numbers, symbols, notes = _number_signals(signals, None if eos is None else str(eos), where)
    named_splits = None if splits is None else _name_splits(splits, where)
    notes += lexicon.notes[:1]
    return Language(
        meanings, numbers, lexicon.words, guessed, named_splits, symbols, has_conj, tuple(notes)
    )


def check_size(n_rows: int, longest: int) -> None:
    """Refuse a language that would take too long or too much memory to analyse."""
    if n_rows > MAX_ROWS:
        raise InputError(f"{n_rows:,} rows are over the limit of {MAX_ROWS:,}; use a sample")
    if n_rows * longest > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows with signals of up to {longest:,} symbols are over the limit of "
            f"{MAX_CELLS:,} for rows times length; use a sample"
        )


def check_variety(count: int, things: str) -> None:
    if count > MAX_TOKENS:
        raise InputError(
            f"{count:,} different {things} are over the limit of {MAX_TOKENS:,}; "
            "check that the columns hold what their names say, or use a sample"
        )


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


def _number_guesses(
    guesses: list[list[str]], meanings: np.ndarray, lexicon: _WordNumbers, where: Where
) -> np.ndarray:
    numbers = []
    for row, guess in enumerate(guesses):
        if len(guess) not in (4, 5):
            raise InputError(
                f"{where(row)}: the guess has {len(guess)} words; give one for each role, "
                "as a list such as ['mary ann', 'sings', ...] if words hold spaces"
            )
        numbers.append([lexicon[word] for word in guess])
        if len(guess) == 4:
            numbers[-1].insert(CONJ, meanings[row, CONJ])
    return np.array(numbers)


def _name_splits(cells: list[str], where: Where) -> np.ndarray:
    names = [_SPLIT_NAMES.get(cell.casefold()) for cell in cells]
    if None in names:
        row = names.index(None)
        raise InputError(
            f"{where(row)}: the split is {cells[row][:40]!r}; use one of {', '.join(SPLITS)}"
        )
    return np.array(names)


def split_signals(cells: list[str], separator: str | None, where: Where) -> list[list[str]]:
    if separator == "":
        raise InputError("--symbol_separator is empty; use none for one symbol a character")
    shared: dict[str, str] = {}  # one string for each token keeps a large file small in memory
    signals = []
    for cell in cells:
        signals.append([shared.setdefault(token, token) for token in split_tokens(cell, separator)])
        check_size(len(cells), min(len(signals[-1]), MAX_SIGNAL_LENGTH))  # refuse early
    if separator is None and max(map(len, signals)) == 1:
        for row, (cell, signal) in enumerate(zip(cells, signals, strict=True)):
            if signal == [cell] and len(plain_number(cell)) > 2:
                raise InputError(
                    f"{where(row)}: can't tell where the symbols of {cell[:40]!r} begin and end; "
                    "give --symbol_separator: none for one symbol a character, space if this is "
                    "one symbol, or the character between symbols"
                )
    return signals


def _number_signals(
    signals: list[list[str]], eos: str | None, where: Where
) -> tuple[np.ndarray, list[str] | None, list[str]]:
    """Signals (N, L) cut at EOS, the text of their symbols if they are not integers, and notes."""
    lengths = np.array([len(signal) for signal in signals])
    if lengths.max() > MAX_SIGNAL_LENGTH:
        raise InputError(
            f"{where(int(lengths.argmax()))}: the signal has {lengths.max():,} symbols, over the "
            f"limit of {MAX_SIGNAL_LENGTH:,}; shorten or remove it"
        )
    check_size(len(signals), int(lengths.max()))
    uses = Counter(token for signal in signals for token in signal)
    text = {token: plain_number(unicodedata.normalize("NFC", token)) for token in uses}
    numeric = 2 * sum(n for token, n in uses.items() if _INTEGER.fullmatch(text[token]))
    zero_ends = eos is None and numeric > uses.total()

    notes = []
    if eos is None:
        ends = {token for token in uses if token.casefold() in _END_MARKS}
        if ends:
            notes.append(f"{min(ends)!r} was read as EOS. --eos none keeps it as a symbol.")
        ends |= {token for token in uses if zero_ends and set(text[token]) == {"0"}}
    else:
        ends = {token for token in uses if eos != "none" and text[token] == plain_number(eos)}
        if not ends and eos != "none":
            notes.append(f"No signal holds {eos!r}, which --eos names.")

    symbols = ["", *dict.fromkeys(text[token] for token in uses if token not in ends)]
    place = {symbol: number for number, symbol in enumerate(symbols) if number}
    number = {token: EOS if token in ends else place[text[token]] for token in uses}
    whole = np.zeros((len(signals), max(lengths.max(), 1)), dtype=np.int64)
    whole[np.arange(whole.shape[1]) < lengths[:, None]] = [
        number[token] for signal in signals for token in signal
    ]
    cut = cut_at_eos(whole)
    if n_cut := int((cut != whole).any(axis=1).sum()):
        notes.append(
            f"Symbols after EOS were ignored in {n_cut:,} of {len(cut):,} signals. "
            "If that symbol does not end a signal, use --eos none."
        )

    check_variety(len(symbols) - 1, "symbols")
    odd = np.array([not _INTEGER.fullmatch(symbol) for symbol in symbols])[cut] & (cut != EOS)
    if zero_ends and odd.any():
        row, column = np.argwhere(odd)[0]
        raise InputError(
            f"{where(row)}: the signal holds {symbols[cut[row, column]][:40]!r}, but the other "
            "symbols are integers from 0 up; correct it, or say what ends a signal with --eos "
            "(0, none or another token)"
        )
    values = [int(symbol) if _INTEGER.fullmatch(symbol) else EOS for symbol in symbols]
    if odd.any() or any(set(symbol) == {"0"} for symbol in symbols):
        return cut, symbols, notes
    return np.array(values)[cut], None, notes
