"""A language in the field's corpus formats, one JSON value a line and one line a row."""

import json
from collections.abc import Iterable
from typing import Any

from ..world.roles import EOS, ROLES
from .corpus import Language


def elcc_corpus(language: Language) -> str:
    """ELCC and XferBench: `[3, 14, 15]`."""
    return _lines(_integer_signals(language))


def csar_corpus(language: Language) -> str:
    """CSAR: `[[3, 14, 15], ["subj1=ann", "verb1=sings", ...]]`."""
    roles = [(at, role) for at, role in enumerate(ROLES) if language.has_conj or role != "conj"]
    return _lines(
        [signal, [f"{role}={language.words[meaning[at]]}" for at, role in roles]]
        for signal, meaning in zip(
            _integer_signals(language), language.meanings.tolist(), strict=True
        )
    )


def _integer_signals(language: Language) -> list[list[int]]:
    """Signals without EOS. Integer symbols keep their values, and others get their numbers."""
    signals = language.signals.tolist()
    if all(text.isdecimal() and len(text) < 19 for text in (language.symbols or [""])[1:]):
        return [[int(text) for text in language.spell(signal)] for signal in signals]
    return [signal[: [*signal, EOS].index(EOS)] for signal in signals]


def _lines(values: Iterable[Any]) -> str:
    return "".join(json.dumps(value) + "\n" for value in values)
