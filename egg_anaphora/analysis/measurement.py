"""All the measures of one language, as plain values that JSON can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..errors import InputError
from ..languages.arrays import language_from_arrays, unpack_interaction
from ..languages.corpus import Language
from ..measures import compositionality
from ..measures.ambiguity import predictive_ambiguity
from ..measures.anaphora import RoleTest, Statistic, anaphora_test
from ..measures.evidence import candidate_anaphors, minimal_pairs
from ..measures.false_pairing import uniqueness_control
from ..measures.length import signal_length
from ..measures.uniqueness import signal_uniqueness
from ..world.roles import CONJ, SPLITS, group_masks

_NO_SENTENCES = "there are no such sentences"
_NO_SAMPLES = "there are too few sentences with or without a repeat, or no signal is that long"
_NO_FALSE_PAIRS = "too few sentences fall under a false pairing, or no signal is that long"
_WHY_NULL = {
    "accuracy": _NO_SENTENCES,
    "accuracy_by_group": _NO_SENTENCES,
    "signal_length": _NO_SENTENCES,
    "signal_length_by_split": _NO_SENTENCES,
    "predictive_ambiguity": "there are no such sentences, or no guess for that role",
    "signal_uniqueness": _NO_SAMPLES,
    "uniqueness_at_control_size": _NO_SAMPLES,
    "uniqueness_control": _NO_FALSE_PAIRS,
    "uniqueness_control_sd": _NO_FALSE_PAIRS,
    "compositionality": "the signals, or the distances between sentences, never vary",
    "epochs_to_perfect": "the receiver never got the whole test split right",
}


def analyse_language(language: Language, seed: int = 0, top: int | None = 100) -> dict[str, Any]:
    """Every measure that the language allows, with the evidence. Keys: docs/analyse.md."""
    if not isinstance(language, Language):
        raise InputError("analyse_language needs a Language; for a file, call read_language first")
    result = core_measures(language, seed, top)
    meanings, signals = language.meanings, language.signals
    rng = np.random.default_rng(seed)
    return with_reasons(
        {"n_rows": len(meanings)}
        | result
        | {
            "evidence": {
                role: _evidence(language, role, test["verdict"])
                for role, test in result["anaphora"].items()
            },
            "compositionality": {
                "topsim": compositionality.topographic_similarity(meanings, signals, rng),
                "posdis": compositionality.positional_disentanglement(meanings, signals),
                "bosdis": compositionality.bag_of_symbols_disentanglement(meanings, signals),
            },
            "notes": list(language.notes),
        }
    )


def analyse_arrays(
    meanings: Any,
    signals: Any,
    *,
    guesses: Any = None,
    splits: Any = None,
    eos: str | int | None = None,
    seed: int = 0,
    top: int | None = 100,
) -> dict[str, Any]:
    """`analyse_language` for meanings (N, 5), or (N, 4) with no conj, and N signals.

    Each may be an array, a tensor or nested lists, of any tokens; signals may differ in length.
    """
    language = language_from_arrays(meanings, signals, guesses, splits, eos)
    return analyse_language(language, seed, top)


def analyse_interaction(
    interaction: Any,
    *,
    words: Sequence[str] | None = None,
    seed: int = 0,
    top: int | None = 100,
) -> dict[str, Any]:
    """`analyse_language` for an EGG Interaction. `words` names the word numbers in the evidence."""
    language, logits = unpack_interaction(interaction, words)
    result = analyse_language(language, seed, top)
    if logits is not None:
        result["predictive_ambiguity"] = predictive_ambiguity(language.meanings, logits)
    return with_reasons(result)


def core_measures(language: Language, seed: int = 0, top: int | None = 100) -> dict[str, Any]:
    """The measures that go in a run's result.json. See docs/analyse.md for the keys."""
    if seed < 0:
        raise InputError(f"the seed is {seed}; use 0 or more")
    if top is not None and top < 1:
        raise InputError(f"top is {top}, which keeps no n-gram; use 1 or more, or None for all")
    meanings, signals = language.meanings, language.signals
    splits = _split_masks(language)
    measured_on = "train" if "train" in splits and splits["train"].any() else "all"
    rows = splits["train"] if measured_on == "train" else slice(None)
    uniqueness_rng, control_rng, test_rng = np.random.default_rng(seed).spawn(3)
    control = uniqueness_control(meanings[rows], signals[rows], control_rng, top)

    result: dict[str, Any] = {}
    if language.guesses is not None:
        right = (language.guesses == meanings).all(axis=1)
        groups = group_masks(meanings)
        by_group = {
            split: {group: _share(right[mask & members]) for group, members in groups.items()}
            for split, mask in splits.items()
        }
        result["accuracy"] = {split: shares["all"] for split, shares in by_group.items()}
        result["accuracy_by_group"] = by_group
    result |= {
        "measured_on": measured_on,
        "signal_length": signal_length(meanings[rows], signals[rows]),
        "signal_length_by_split": {
            split: signal_length(meanings[mask], signals[mask]) for split, mask in splits.items()
        },
        "signal_uniqueness": signal_uniqueness(meanings[rows], signals[rows], uniqueness_rng, top),
        "uniqueness_control": {name: one and one.mean for name, one in control.items()},
        "uniqueness_control_sd": {name: one and one.sd for name, one in control.items()},
        "uniqueness_at_control_size": {
            name: one and one.true_repeats for name, one in control.items()
        },
        "anaphora": {
            role: _plain(test) for role, test in anaphora_test(meanings, signals, test_rng).items()
        },
    }
    return with_reasons(result)


def with_reasons(result: dict[str, Any]) -> dict[str, Any]:
    """The result with `reasons` last: why each null measure is null, under its dotted key."""
    reasons = {
        path: why
        for key, why in _WHY_NULL.items()
        if key in result
        for path in _null_paths(key, result[key])
    }
    for role, test in result["anaphora"].items():
        if test["p_value"] is None:
            reasons[f"anaphora.{role}"] = test["reason"]
    return {key: value for key, value in result.items() if key != "reasons"} | {"reasons": reasons}


def _null_paths(path: str, value: Any) -> Iterator[str]:
    if value is None:
        yield path
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _null_paths(f"{path}.{key}", part)


def _evidence(language: Language, role: str, verdict: str) -> dict[str, Any]:
    def sentence(row: int) -> dict[str, list[str]]:
        meaning = language.meanings[row]
        meaning = meaning if language.has_conj else np.delete(meaning, CONJ)
        return {
            "meaning": [language.words[word] for word in meaning],
            "signal": language.spell(language.signals[row]),
        }

    candidates = candidate_anaphors(language.meanings, language.signals, role)
    forms = [candidate.form for candidate in candidates]
    return {
        "anaphors": [one._asdict() | {"form": language.spell(one.form)} for one in candidates],
        "minimal_pairs": [
            {"repeat": sentence(repeat), "other": sentence(other), "span": span and list(span)}
            for repeat, other, span in minimal_pairs(
                language.meanings, language.signals, role, verdict, forms
            )
        ],
    }


def _split_masks(language: Language) -> dict[str, np.ndarray]:
    if language.splits is None:
        return {"all": np.ones(len(language.meanings), dtype=bool)}
    return {split: np.asarray(language.splits) == split for split in SPLITS}


def _share(hits: np.ndarray) -> float | None:
    return float(hits.mean()) if len(hits) else None


def _plain(test: RoleTest) -> dict[str, Any]:
    return {
        key: value._asdict() if isinstance(value, Statistic) else value
        for key, value in asdict(test).items()
    }
