"""A language in the field's corpus formats, one JSON value a line and one line a row."""

import json

from ...language import Language


def elcc_corpus(language: Language) -> str:
    """ELCC and XferBench: `[3, 14, 15]`."""
    return "".join(json.dumps(signal) + "\n" for signal in _integer_signals(language))


def csar_corpus(language: Language) -> str:
    """CSAR: `[[3, 14, 15], ["subj1=ann", "verb1=sings", ...]]`."""
    return "".join(
        json.dumps([signal, list(map("=".join, language.sentence(row).items()))]) + "\n"
        for row, signal in enumerate(_integer_signals(language))
    )


def _integer_signals(language: Language) -> list[list[int]]:
    """Signals without EOS. Distinct integers keep their values, and other symbols get numbers."""
    symbols = (language.symbols or [""])[1:]
    values = {int(text) for text in symbols if text.isdecimal() and len(text) < 19}
    numbers = {} if len(values) == len(symbols) else {s: at for at, s in enumerate(symbols, 1)}
    return [[numbers.get(s) or int(s) for s in language.spell(row)] for row in language.signals]
