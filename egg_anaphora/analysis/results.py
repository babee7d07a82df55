"""The shape of an analysis: plain values that JSON can hold. docs/analyse.md explains each key."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from ..measures.anaphora import LinkTest
from ..measures.wug import WugTest

Numbers = dict[str, float | None]


class Measures(TypedDict, total=False):
    """A key is absent if the language does not allow it."""

    n_rows: int
    accuracy: Numbers
    accuracy_by_group: dict[str, Numbers]
    measured_on: str
    signal_length: Numbers
    signal_length_by_split: dict[str, Numbers]
    signal_uniqueness: Numbers
    uniqueness_control: Numbers
    uniqueness_control_sd: Numbers
    uniqueness_at_control_size: Numbers
    predictive_ambiguity: dict[str, Numbers]
    anaphora: dict[str, LinkTest]
    links: dict[str, LinkTest]
    wug: dict[str, WugTest]
    evidence: dict[str, dict[str, Any]]
    compositionality: Numbers
    notes: list[str]
    reasons: dict[str, str]


_WHY_NULL = {  # by the start of a key; the first that fits
    ("accuracy", "signal_length"): "there are no such sentences",
    ("predictive_ambiguity",): "there are no such sentences, or no guess for that role",
    ("uniqueness_control",): (
        "too few sentences fall under a false pairing, or no signal is that long"
    ),
    ("signal_uniqueness", "uniqueness_at"): (
        "there are too few sentences with or without a repeat, or no signal is that long"
    ),
    ("compositionality",): "the signals, or the distances between sentences, never vary",
    ("epochs_to_perfect",): "the receiver never got the whole test split right",
}


def with_reasons(result: Mapping[str, Any]) -> Any:
    """The result with `reasons` last: why each null measure is null, under its dotted key."""
    kept = {key: value for key, value in result.items() if key != "reasons"}
    reasons = {
        path: why
        for starts, why in _WHY_NULL.items()
        for key in kept
        if key.startswith(starts)
        for path in _null_paths(key, kept[key])
    }
    for key in ("anaphora", "links"):
        tests = kept.get(key, {}).items()
        reasons |= {f"{key}.{name}": t["reason"] for name, t in tests if t["p_value"] is None}
    return kept | {"reasons": reasons}


def _null_paths(path: str, value: Any) -> Iterator[str]:
    if value is None:
        yield path
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _null_paths(f"{path}.{key}", part)
