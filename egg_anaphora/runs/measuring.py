"""Take every measure whose needs are at hand. Nothing here knows which measures there are.

A measure's parameters name what it needs: what the caller gives, such as `language`, or what
another measure found, such as `links`.
"""

import copy
import functools
import json
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..language import Language
from ..registry import MEASURES, Measure, Result, describe_failure
from ..sentences.measures.ambiguity import predictive_ambiguity
from ..sentences.measures.rows import rows_in
from ..sentences.measures.uniqueness import TOP
from ..sentences.printing import result_tables
from ..sentences.readers.arrays import language_from_arrays
from ..sentences.readers.interactions import unpack_interaction
from ..sentences.readers.language_table import Reading
from ..sentences.verdict import judge

# What only a run's agents could measure, and its language can't give again.
_RECORDED = "predictive_ambiguity", "epochs_to_perfect", "train_loss", "swap", "stories", "measures"
_RECORDED_OF_STORIES = "whole_stories", "experiments"
_NEVER_PERFECT = "the receiver never got the whole test split right"


def measure_run(**given: Any) -> Result:
    """All the measures of a run's result.json, with `summary` and `reasons`."""
    return _concluded(_take([one for one in _measures() if not one.slow], given))


def measure_validation(**given: Any) -> Result:
    """The numbers to log at a validation, as nested dicts."""
    logged = [one for one in _measures() if one.logged and not one.slow]
    found = _take(logged, {"held_out": "validation", "measured_on": "validation", **given})
    log = {"measures": found["measures"]} if "measures" in found else {}
    for one in logged:
        if one.name in found and _is_built_in(one):
            log[one.name] = one.logged(found[one.name]) if callable(one.logged) else found[one.name]
    return log


def core_measures(language: Language, seed: int = 0, top: int | None = TOP) -> Result:
    """The package's own measures of a result.json, as far as a language alone gives them."""
    measures = [one for one in _measures() if _is_built_in(one) and not one.slow]
    return _concluded(_take(measures, dict(language=language, seed=seed, top=top)))


def analyse(recorded: Result | None = None, **given: Any) -> Result:
    """Every measure, with the evidence. `recorded` has what can't be measured again."""
    found, recorded = _take(_measures(), {"with_evidence": True, **given}), dict(recorded or {})
    for name, value in recorded.pop("measures", {}).items():
        if value is not None and found.setdefault("measures", {}).get(name) is None:
            found["measures"][name] = value
            found["reasons"].pop(f"measures.{name}", None)
    return _concluded(found | recorded)


def analyse_language(
    language: Language, seed: int = 0, top: int | None = TOP, recorded: Result | None = None
) -> Result:
    """Every measure that the language allows, with the evidence. Keys: docs/measures.md."""
    if not isinstance(language, Language):
        raise InputError("analyse_language needs a Language; for a file, call read_language first")
    if seed < 0:
        raise InputError(f"the seed is {seed}; use 0 or more")
    result = analyse(recorded, language=language, seed=seed, top=top)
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
    return {"predictive_ambiguity": predictive_ambiguity(language.meanings, logits, language.roles)}


def recorded_measures(result: Result) -> Result:
    """What an analysis takes over from a run's result.json. A damaged one makes this raise."""
    recorded = {key: result[key] for key in (*_RECORDED, *_RECORDED_OF_STORIES) if key in result}
    json.dumps(recorded, allow_nan=False)
    list(result_tables(recorded))
    for name, value in recorded.items():
        if name != "train_loss":
            _as_numbers(value, lists=name == "stories")
    return recorded


def with_reasons(result: Result) -> Result:
    """The result with `reasons` last: why each null measure is null, under its dotted key."""
    kept = {key: value for key, value in result.items() if key != "reasons"}
    reasons = dict(result.get("reasons", {}))
    whys = {one.name: one.why_null for one in _measures()} | {"epochs_to_perfect": _NEVER_PERFECT}
    for key, value in kept.items():
        if why := whys.get(key):
            reasons |= dict.fromkeys(_null_paths(key, value), why)
    for key in ("anaphora", "links"):
        for name, test in kept.get(key, {}).items():
            if test["p_value"] is None:
                reasons[f"{key}.{name}"] = test["reason"]
    return kept | {"reasons": reasons}


def _concluded(found: Result) -> Result:
    answer = judge(found)
    return with_reasons({"summary": answer.sentence, "summary_kind": answer.kind} | found)


def _measures() -> list[Measure]:
    return sorted(MEASURES.all().values(), key=lambda one: (one.place, one.name))


def _is_built_in(measure: Measure) -> bool:
    return MEASURES.homes[measure.name] is None


def _take(measures: list[Measure], given: dict[str, Any]) -> Result:
    found: Result = {"reasons": {}}
    if "language" in given:  # the paper takes its measures on the training split
        has_train = rows_in(given["language"], "train").any()
        found["measured_on"] = given.get("measured_on", "train" if has_train else "all")
    given = {"seed": 0, "top": TOP, "held_out": "test", "with_evidence": False} | found | given

    # A measure that may use another's result waits for it, and users' measures come last.
    for one in sorted(measures, key=lambda m: (not _is_built_in(m), not m.takes <= given.keys())):
        at_hand = found | given
        arguments = {name: at_hand[name] for name in one.takes if name in at_hand}
        lacking = [name for name in one.needs if name not in at_hand]
        if not _is_built_in(one):
            value, why = _take_users(one, arguments, lacking)
            found.setdefault("measures", {})[one.name] = value
            found["reasons"] |= dict.fromkeys(_null_paths(f"measures.{one.name}", value), why)
        elif not lacking and (value := one.compute(**arguments)) is not None:
            for key, part in (value if one.merged else {one.name: value}).items():
                found[key] = part
                if one.why_null:
                    found["reasons"] |= dict.fromkeys(_null_paths(key, part), one.why_null)
    return found


def _take_users(measure: Measure, arguments: dict[str, Any], lacking: list[str]) -> tuple[Any, str]:
    """Its value, and why any of that is null. It gets copies, so that it can spoil nothing."""
    if lacking:
        return None, f"it needs {' and '.join(lacking)}, which is not at hand here"
    copies = {name: x if callable(x) else copy.deepcopy(x) for name, x in arguments.items()}
    try:
        return _as_numbers(measure.compute(**copies)), measure.why_null or "it gave no number"
    except Exception as error:  # the user's code can raise anything, and a run must outlast it
        why = describe_failure(error, MEASURES.homes[measure.name])
        _warn_once(f"the measure {measure.name} failed, and is left empty: {why}")
        return None, why


def _as_numbers(value: object, lists: bool = False) -> Any:
    """A number or a dict of them, as JSON holds it. NaN and infinity become None."""
    if isinstance(value, Mapping):
        return {str(key): _as_numbers(part, lists) for key, part in value.items()}
    if lists and isinstance(value, list):
        return [_as_numbers(part) for part in value]
    if getattr(value, "shape", None) == ():  # a scalar of NumPy's or PyTorch's
        value = value.item()  # type: ignore[attr-defined]
    if value is None or isinstance(value, numbers.Integral):
        return None if value is None else int(value)
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else None
    raise TypeError(f"a measure gives a number or a dict of numbers, not {type(value).__name__}")


@functools.cache
def _warn_once(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr, flush=True)


def _null_paths(path: str, value: object) -> Iterator[str]:
    if value is None:
        yield path
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _null_paths(f"{path}.{key}", part)
