"""From text to signals: `1 2 3`, `[1., 2., 3.]`, `c(1L, 2L, 3L)` and `1:3` are one signal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np

from ..errors import InputError
from ..world.roles import EOS
from .limits import LIMITS, check_limit

Where = Callable[[int], str]  # names a row in an error message

MISSING = {"", "NA", "NaN", "<NA>", "#N/A", "#NAME?", "#VALUE!", "#REF!"}
_END_MARKS = {"<eos>", "[eos]", "</s>", "eos", "<pad>", "[pad]"}
_INTEGER = re.compile(r"[0-9]{1,18}")
_PLAIN = re.compile(r"(?:(?:0|[1-9][0-9]*)(?: |$))*")
_WHOLE = re.compile(r"(-?[0-9]+)(?:\.0*|L)|-?[0-9](?:\.[0-9]*)?[eE]\+[01]?[0-9]")

_CALL = r"(?:c|list|(?:\w+\.)?(?:[tT]ensor|[aA]rray)|np\.\w+)\("
_LIST = re.compile(rf"(?:{_CALL}|[\[(]){{1,3}}[^\[\]()]*[\])]{{1,3}}")
_INNER = re.compile(rf"""'[^']*'|"[^"]*"|(?<=.){_CALL}[^()\[\]]*\)""")  # an item may hold brackets
_KEYWORD = re.compile(r",\s*[a-z_]+=(?:<[^>]*>|\([^)]*\)|'[^']*'|[\w.]+)")
_ITEM = re.compile(rf"""{_CALL}|'([^']*)'|"([^"]*)"|([^\s,;\[\]()]+)""")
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
}
_DAMAGED = re.compile("|".join(_DAMAGE), re.DOTALL)
_DEBRIS = re.compile(r"(?i:nan?|<na>|none|null)|.*(?:[0-9][-/.:,\])]|[\[(.][0-9]|\w=).*")


def plain_number(token: str) -> str:
    """`3` for pandas' `3.0`, NumPy's `3.0e+00` and R's `3L`; any other token as it is."""
    if (whole := _WHOLE.fullmatch(token)) and (whole[1] or float(token).is_integer()):
        return "0" if whole[1] == "-0" else whole[1] or str(int(float(token)))
    return token


def split_tokens(cell: str, separator: str | None = None) -> list[str]:
    """The tokens of a cell. `separator` is "space", "none", some text, or None to recognise it."""
    if separator == "space" or (separator is None and cell.replace(" ", "").isalnum()):
        return cell.split()
    if separator == "none":
        return list("".join(plain_number(cell).split()))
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


def split_signals(cells: list[str], separator: str | None, where: Where) -> list[list[str]]:
    if separator == "":
        raise InputError("--symbol_separator is empty; use none for one symbol a character")
    if all(re.match(rf"(?:{_CALL}|\[)+(?:\s*[0-9].*\]|\]|$)", cell) for cell in cells if cell):
        separator = None  # printed arrays, whatever the flag says
    signals: dict[str, list[str]] = {}
    shared: dict[str, str] = {}  # one string for each token keeps a large file small in memory
    for cell in dict.fromkeys(cells):
        tokens = signals[cell] = [shared.setdefault(t, t) for t in split_tokens(cell, separator)]
        # 1-7-2007 is no date if - stands between symbols.
        is_plain, fault = _PLAIN.fullmatch(cell.replace(separator or " ", " ")), None
        if cell in MISSING - {"", "NA" if separator else ""}:
            fault = "marks a missing value; fill the signal in or remove the row"
        elif not is_plain and _DAMAGED.fullmatch(cell):
            fault = next(why for sign, why in _DAMAGE.items() if re.fullmatch(sign, cell, re.S))
        if fault:
            raise InputError(f"{where(cells.index(cell))}: the signal {cell[:40]!r} {fault}")
        longest = min(len(tokens), LIMITS["symbols in a signal"])
        check_limit("rows times the longest signal", len(cells) * longest)  # refuse early
    if separator is None and max(map(len, signals.values())) == 1:
        for cell, tokens in signals.items():
            if tokens == [cell] and len(plain_number(cell)) > 2:
                raise InputError(
                    f"{where(cells.index(cell))}: can't tell where the symbols of {cell[:40]!r} "
                    "begin and end; give --symbol_separator: none for one symbol a character, "
                    "space if this is one symbol, or the character between symbols"
                )
    return [signals[cell] for cell in cells]


def number_signals(
    signals: list[list[str]], eos: str | None, where: Where
) -> tuple[np.ndarray, list[str] | None, list[str]]:
    """Signals (N, L) cut at EOS, the text of their symbols unless they are integers, and notes."""
    longest = max(signals, key=len)
    check_limit("symbols in a signal", len(longest), f"{where(signals.index(longest))}: the signal")
    check_limit("rows times the longest signal", len(signals) * len(longest))
    uses = Counter(token for signal in signals for token in signal)
    text = {token: plain_number(unicodedata.normalize("NFC", token)) for token in uses}
    numbers = (n for token, n in uses.items() if re.fullmatch(r"[0-9]+(\.[-+e0-9]+)?", text[token]))
    numeric = 2 * sum(numbers) > uses.total()
    ends, notes = _end_marks(text, eos, numeric)
    spoken = [s if ends.isdisjoint(s) else s[: min(map(s.index, ends & {*s}))] for s in signals]
    cuts = zip(signals, spoken, strict=True)
    if n_cut := sum(not ends.issuperset(whole[len(part) :]) for whole, part in cuts):
        notes.append(
            f"Symbols after EOS were ignored in {n_cut:,} of {len(signals):,} signals. "
            "If that symbol does not end a signal, use --eos none."
        )

    flat = [text[token] for signal in spoken for token in signal]
    symbols = ["", *dict.fromkeys(flat)]
    check_limit("different symbols", len(symbols) - 1)
    for symbol in symbols[1:] if numeric else []:
        if advice := _not_a_symbol(symbol, eos):
            row = next(at for at, signal in enumerate(spoken) if symbol in map(text.get, signal))
            raise InputError(f"{where(row)}: the signal holds {symbol[:40]!r}, {advice}")
    are_integers = all(re.fullmatch("[1-9][0-9]{0,17}", symbol) for symbol in symbols[1:])
    number = {s: int(s or EOS) if are_integers else at for at, s in enumerate(symbols)}
    lengths = np.array([len(signal) for signal in spoken])
    shape = len(spoken), max(len(longest), 1)
    # A few long signals make the array nearly all padding, which then gets the smallest type.
    is_sparse = shape[0] * shape[1] > 50 * max(len(flat), len(spoken))
    padded = np.zeros(shape, np.min_scalar_type(-max(number.values()) - 1) if is_sparse else int)
    padded[np.arange(shape[1]) < lengths[:, None]] = [number[symbol] for symbol in flat]
    return padded, None if are_integers else symbols, notes


def _end_marks(text: dict[str, str], eos: str | None, numeric: bool) -> tuple[set[str], list[str]]:
    """The tokens that end a signal, and notes."""
    if eos is not None:
        ends = {token for token in text if eos != "none" and text[token] == plain_number(eos)}
        return ends, [] if ends or eos == "none" else [f"No signal holds {eos!r}, as --eos says."]
    named = {token for token in text if token.casefold() in _END_MARKS}
    zeros = {token for token in text if numeric and set(text[token]) == {"0"}}
    if len({text[token] for token in zeros}) > 1:
        raise InputError(
            f"the signals hold {' and '.join(sorted(zeros)[:2])}; say which ends a signal with "
            "--eos, or give --eos none if they are codewords"
        )
    notes = [f"{token!r} was read as EOS. --eos none keeps it as a symbol." for token in named]
    return named | zeros, sorted(notes)[:1]


def _not_a_symbol(symbol: str, eos: str | None) -> str | None:
    """Why a token can't stand among numbers, if it can't."""
    if _DEBRIS.fullmatch(symbol):
        return "which is no whole number; correct it, and use one separator throughout"
    if eos is None and not _INTEGER.fullmatch(symbol):
        return (
            "but the other symbols are integers from 0 up; correct it, or name what ends a "
            "signal with --eos (0, none or the padding)"
        )
    return None
