"""How much a language changes as it is handed down, and how many signals it keeps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ...language import Language
from ...runs.measuring import measure
from ...runs.results import MeasureResult

Signal = tuple[str, ...]


@dataclass(frozen=True)
class Expressivity(MeasureResult):
    place = 81

    expressivity: int  # the number of different signals


@measure("expressivity", slow=True)
def expressivity(language: Language) -> Expressivity:
    return Expressivity(len(set(map(tuple, map(language.spell, language.signals)))))


def transmission_error(parent: Language, child: Language) -> float | None:
    """The edit distance between the two's signals for a meaning, over the longer one's length.

    It is the mean over the meanings that both have, and None if there are none. Where a meaning
    has several signals, each of the one's is compared with each of the other's.
    """
    earlier, errors = _signals_by_meaning(parent), []
    for meaning, later in _signals_by_meaning(child).items():
        if before := earlier.get(meaning):
            distances = cdist(list(before), list(later), scorer=Levenshtein.normalized_distance)
            weights = np.outer(list(before.values()), list(later.values()))
            errors.append(float(np.vdot(distances, weights) / weights.sum()))
    return float(np.mean(errors)) if errors else None


def _signals_by_meaning(language: Language) -> dict[tuple[str, ...], Counter[Signal]]:
    """As text, since two languages need not number their words or symbols alike."""
    found: dict[tuple[str, ...], Counter[Signal]] = {}
    meanings = np.array(language.words, dtype=object)[language.meanings].tolist()
    for meaning, signal in zip(meanings, language.signals, strict=True):
        found.setdefault(tuple(meaning), Counter())[tuple(language.spell(signal))] += 1
    return found
