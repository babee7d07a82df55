"""Every measure of a language of sentences, given as a `Language`, arrays or an Interaction."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..language import Language
from ..registry import Result
from ..runs.measuring import measure_all
from .measures.ambiguity import Ambiguity
from .measures.equations import TOP, predictive_ambiguity
from .readers.arrays import language_from_arrays
from .readers.interactions import unpack_interaction
from .readers.language_table import Reading


def analyse_language(
    language: Language, seed: int = 0, top: int | None = TOP, recorded: Result | None = None
) -> Result:
    """Every measure that the language allows, with the evidence. Keys: docs/measures.md."""
    if not isinstance(language, Language):
        raise InputError("analyse_language needs a Language; for a file, call read_language first")
    if seed < 0:
        raise InputError(f"the seed is {seed}; use 0 or more")
    result = measure_all(recorded, language=language, seed=seed, top=top)
    return {**result, "n_rows": len(language.meanings), "notes": list(language.notes)}


def analyse_arrays(
    meanings: ArrayLike,
    signals: ArrayLike,
    *,
    guesses: ArrayLike | None = None,
    splits: ArrayLike | None = None,
    eos: str | int | None = None,
    roles: Sequence[str] | None = None,
    context: int = 0,
    seed: int = 0,
    top: int | None = TOP,
) -> Result:
    """`analyse_language` for meanings (N, roles) and N signals, which may differ in length.

    Each may be an array, a tensor or nested lists, of any tokens. `roles` names the columns.
    """
    reading = Reading(eos, context=context)
    language = language_from_arrays(meanings, signals, guesses, splits, roles, reading)
    return analyse_language(language, seed, top)


def analyse_interaction(
    interaction: object,
    *,
    words: Sequence[str] | None = None,
    roles: Sequence[str] | None = None,
    context: int = 0,
    seed: int = 0,
    top: int | None = TOP,
) -> Result:
    """`analyse_language` for an EGG Interaction. `words` names the word numbers in the evidence."""
    language, logits = unpack_interaction(interaction, words, roles, Reading(context=context))
    return analyse_language(language, seed, top, ambiguity_of(language, logits))


def ambiguity_of(language: Language, logits: np.ndarray | None) -> Result:
    if logits is None:
        return {}
    return Ambiguity(predictive_ambiguity(language.meanings, logits, language.roles)).to_json()
