"""From text to signals: `1 2 3`, `[1., 2., 3.]`, `c(1L, 2L, 3L)` and `1:3` are one signal."""

import ast
import contextlib
import itertools
import json
import re
import sys
import unicodedata
from collections import Counter

import numpy as np

from ..errors import InputError
from . import cell_text
from .limits import LIMITS, check_limit
from .reading import Reading

_END_MARKS = {"<eos>", "[eos]", "</s>", "<pad>", "[pad]"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad"))
_PLAIN = re.compile(r"(?:(?:0|[1-9][0-9]*)(?: |$))*")
_WHOLE = re.compile(r"(-?[0-9]+)(?:\.0*|L)|-?[0-9](?:\.[0-9]*)?[eE]\+[01]?[0-9]")

_CALL = r"(?:c|list|(?:\w+\.)?(?:[tT]ensor|[aA]rray)|np\.\w+)\("
_LIST = re.compile(rf"(?:{_CALL}|[\[(]){{1,3}}[^\[\]()]*[\])]{{1,3}}")
_INNER = re.compile(rf"""'[^']*'|"[^"]*"|(?<=.){_CALL}[^()\[\]]*\)""")  # an item may hold brackets
_KEYWORD = re.compile(r",\s*[a-z_]+=(?:<[^>]*>|\([^)]*\)|'[^']*'|[\w.]+)")
_ITEM = re.compile(rf"""{_CALL}|'([^']*)'|"([^"]*)"|([^\s,;\[\]()]+)""")
_PRINTED = re.compile(rf"""(?:{_CALL}|\[)+\s*(?:[0-9].*[\])]|['"\])].*)""", re.DOTALL)
_JOINED = re.compile(r"[^\s,;|]+([,;|])\s*[^\s,;|]+(?:\1\s*[^\s,;|]+)*")

# What programs make of a signal, and no flag can undo.
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAMAGE = {
    r".*[0-9][.\]),\s]*(?:\.\.\.|…).*|[\w.]*[\[(].*[\s,](?:\.\.\.|…)(?:[\s,\]].*)?": (
        "was printed with ... in place of symbols; write it in full, as with .tolist()"
    ),
    rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?: [0-9:]+)?|[0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}"
    rf"|[0-9]{{1,2}}([-/.])[0-9]{{1,2}}\1(?:19|20)[0-9]{{2}}"
    rf"|[0-9]+-{_MONTH}(?:-[0-9]+)?|{_MONTH}-[0-9]+": (
        "is a date or a time: a spreadsheet turned signals into dates. Import the original "
        "again with that column as text"
    ),
    r"[0-9](?:[.,][0-9]+)?[eE]\+(?:0[5-9]|[1-9][0-9]+)": (
        "was rounded as a number, and has lost symbols; import the original again as text"
    ),
    r"[\w.(]*\[\s*\[.*\],?\s*\[.*": "is a table; give one symbol a step, as with argmax",
    r"#(?:NAME\?|VALUE!|REF!|DIV/0!)": (
        "is a spreadsheet's error, and the signal is missing; import the original again as text"
    ),
}
_DEBRIS = re.compile(r"(?i:nan?|<na>|none|null)|.*(?:[0-9][-/.:,\])]|[\[(.][0-9]|\w=).*")


def plain_text(text: str) -> str:
    """One spelling for all that look alike, such as é in one code point and in two."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def folded(text: str) -> str:
    """What all spellings share that differ only in the case or the width of their letters."""
    return unicodedata.normalize("NFKC", text).casefold()


def plain_number(token: str) -> str:
    """`3` for pandas' `3.0`, NumPy's `3.0e+00` and R's `3L`; any other token as it is."""
    if (whole := _WHOLE.fullmatch(token)) and (whole[1] or float(token).is_integer()):
        return "0" if whole[1] == "-0" else whole[1] or str(int(float(token)))
    return token


def plain_value(cell: str) -> str:
    """A cell in the spelling by which it is compared with others."""
    return plain_number(plain_text(cell_text(cell.strip())))


def literal(cell: str) -> object:
    """What a cell says in JSON or in Python, or None if it is neither."""
    for parse in json.loads, ast.literal_eval:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return None


def split_tokens(cell: str, separator: str | None = None) -> list[str]:
    """The tokens of a cell. `separator` is "space", "none", some text, or None to recognise it."""
    if separator == "space" or (separator is None and cell.replace(" ", "").isalnum()):
        return cell.split()
    if separator == "none":
        letters = "".join(plain_number(cell).split())
        starts = [at for at, c in enumerate(letters) if at == 0 or not unicodedata.combining(c)]
        return [letters[a:b] for a, b in itertools.pairwise([*starts, len(letters)])]  # ɛ̃ is one
    if separator is not None:
        return [token.strip() for token in cell.split(separator) if token.strip()]
    listed = _KEYWORD.sub("", cell) if cell.endswith(("]", ")")) else ""
    if listed and _LIST.fullmatch(_INNER.sub("", listed)):
        return [token for token in map("".join, _ITEM.findall(listed)) if token]
    if joined := _JOINED.fullmatch(cell):
        return [token.strip() for token in cell.split(joined[1])]
    if ends := re.fullmatch(r"(\d{1,3}):(\d{1,3})", cell):  # how R writes consecutive integers
        first, last = int(ends[1]), int(ends[2])
        step = 1 if first <= last else -1
        return [str(number) for number in range(first, last + step, step)]
    return [] if cell in ("integer(0)", "numeric(0)", "character(0)") else cell.split()


def split_signals(cells: list[str], reading: Reading) -> list[list[str]]:
    """The symbols of each cell."""
    if reading.verbatim:
        return [cell_text(cell).split() for cell in cells]
    separator, place = reading.symbol_separator, reading.place
    if separator == "":
        raise InputError("--symbol_separator is empty; use none for one symbol a character")
    signals: dict[str, list[str]] = {}
    for cell in dict.fromkeys(cells):
        try:
            signals[cell] = _symbols(cell, separator)
        except InputError as fault:
            row = cells.index(cell)
            raise InputError(f"{place(row)}: the signal {cell[:40]!r} {fault}") from None
        longest = min(len(signals[cell]), LIMITS["symbols in a signal"])
        check_limit("rows times the longest signal", len(cells) * longest)  # refuse early
    if separator is None and max(map(len, signals.values())) == 1:
        for cell, tokens in signals.items():
            if tokens == [cell] and len(plain_number(cell)) > 2:
                raise InputError(
                    f"{place(cells.index(cell))}: can't tell where the symbols of {cell[:40]!r} "
                    "begin and end; give --symbol_separator: none for one symbol a character, "
                    "space if this is one symbol, or the character between symbols"
                )
    return [signals[cell] for cell in cells]


def _symbols(cell: str, separator: str | None) -> list[str]:
    # 1-7-2007 is no date if - stands between symbols.
    if not _PLAIN.fullmatch(cell.replace(separator or " ", " ")):
        for sign, fault in _DAMAGE.items():
            if re.fullmatch(sign, cell, re.DOTALL):
                raise InputError(fault)
    text = plain_text(cell_text(cell))
    is_list = separator is not None and _PRINTED.fullmatch(text)  # whatever the separator is
    symbols = split_tokens(text, None if is_list else separator)
    words = (symbol for symbol in symbols if symbol[0].isalpha() or symbol[:2] in ('["', "['"))
    if is_list and any(len(split_tokens(word, separator)) > 1 for word in words):
        raise InputError(
            "is a list. If its items are symbols, leave --symbol_separator out; if they are "
            "answers, name one after its column, as in --signal response.1"
        )
    return list(map(sys.intern, symbols))  # equal symbols share their memory


def number_signals(
    signals: list[list[str]], reading: Reading
) -> tuple[np.ndarray, list[str] | None, list[str]]:
    """Signals (N, L) padded with 0, the text of their symbols unless those are integers, notes."""
    longest, place = max(signals, key=len), reading.place
    check_limit("symbols in a signal", len(longest), f"{place(signals.index(longest))}: the signal")
    check_limit("rows times the longest signal", len(signals) * len(longest))
    uses = Counter(token for signal in signals for token in signal)
    text = {token: token if reading.verbatim else plain_number(plain_text(token)) for token in uses}
    numbers = (n for token, n in uses.items() if re.fullmatch(r"[0-9]+(\.[-+e0-9]+)?", text[token]))
    numeric = not reading.verbatim and 2 * sum(numbers) > uses.total()
    ends, notes = _end_marks(signals, text, numeric, reading)
    spoken = _cut(signals, ends)
    if n_cut := _n_with_more(signals, spoken, ends):
        notes.append(
            f"Symbols after EOS were ignored in {n_cut:,} of {len(signals):,} signals. "
            "If that symbol does not end a signal, use --eos none."
        )

    flat = [text[token] for signal in spoken for token in signal]
    symbols = ["", *dict.fromkeys(flat)]
    check_limit("different symbols", len(symbols) - 1)
    for symbol in symbols[1:] if numeric else []:
        # With --eos, a word may stand among numbers. What is left of a printed array never may.
        if _DEBRIS.fullmatch(symbol) or (reading.eos is None and not symbol.isdecimal()):
            row = next(at for at, signal in enumerate(spoken) if symbol in map(text.get, signal))
            raise InputError(
                f"{place(row)}: the signal holds {symbol[:40]!r}, which is no whole number from 0 "
                "up, as the other symbols are; correct it, and use one separator throughout. If "
                "it ends a signal, name it with --eos"
            )
    are_integers = all(re.fullmatch("[1-9][0-9]{0,17}", symbol) for symbol in symbols[1:])
    number = {s: int(s or 0) if are_integers else at for at, s in enumerate(symbols)}
    lengths = np.array([len(signal) for signal in spoken])
    padded = np.zeros((len(spoken), max(len(longest), 1)), int)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = [number[symbol] for symbol in flat]
    return padded, None if are_integers else symbols, notes


def _cut(signals: list[list[str]], ends: set[str]) -> list[list[str]]:
    return [s if ends.isdisjoint(s) else s[: min(map(s.index, ends & {*s}))] for s in signals]


def _n_with_more(signals: list[list[str]], spoken: list[list[str]], ends: set[str]) -> int:
    """How many signals have more than padding after their end."""
    cuts = zip(signals, spoken, strict=True)
    return sum(not ends.issuperset(whole[len(part) :]) for whole, part in cuts)


def _end_marks(
    signals: list[list[str]], text: dict[str, str], numeric: bool, reading: Reading
) -> tuple[set[str], list[str]]:
    """The tokens that end a signal, and notes."""
    if reading.eos == "none":
        return set(), []
    if reading.eos is not None:
        ends = {token for token in text if text[token] == plain_number(str(reading.eos))}
        return ends, [] if ends else [f"No signal holds '{reading.eos}', as --eos says."]
    named = {token for token in text if token.casefold() in _END_MARKS}
    zeros = {token for token in text if numeric and set(text[token]) == {"0"}}
    if len({text[token] for token in zeros}) > 1:
        raise InputError(
            f"the signals hold {' and '.join(sorted(zeros)[:2])}; say which ends a signal with "
            "--eos, or give --eos none if they are codewords"
        )
    # These two could as well be symbols of the language, even its pronoun.
    words = {token for token in text if token.casefold() == "eos"}
    ends = named | zeros | words
    doubtful = words if reading.is_padded else zeros | words
    if doubtful and not _are_ends(signals, doubtful, ends):
        row = next(at for at, signal in enumerate(signals) if doubtful.intersection(signal))
        mark = text[min(doubtful.intersection(signals[row]))]
        raise InputError(
            f"{reading.place(row)}: can't tell whether {mark} ends a signal or is a symbol of the "
            f"language; give --eos {mark} if it ends one, or --eos {min(named, default='none')}"
        )
    noted = named | words
    if doubtful and not any(doubtful.intersection(signal[:-1]) for signal in signals):
        noted = ends  # one step of padding looks just like a last symbol
    notes = [f"{token!r} was read as EOS. --eos none keeps it as a symbol." for token in noted]
    return ends, sorted(notes)[:1]


def _are_ends(signals: list[list[str]], marks: set[str], ends: set[str]) -> bool:
    """Whether the signals show that these marks end them: all have one, or they fill the rows."""
    filled = [signal for signal in signals if signal]
    spoken = _cut(filled, ends)
    in_all = not any(marks.isdisjoint(signal) for signal in filled)
    is_padded = len(set(map(len, filled))) == 1
    if not _n_with_more(filled, spoken, ends):
        return in_all or is_padded or any(len(s) > 1 and marks >= {*s[-2:]} for s in filled)
    # EGG's senders run on after EOS, and a last EOS is added. What they say there tells nothing.
    if is_padded and all(signal[-1] in marks for signal in filled):
        return True
    loses_nothing = len(set(map(tuple, spoken))) == len(set(map(tuple, filled)))
    return (in_all or is_padded) and loses_nothing
