"""Register measures, and run each one whose arguments are available.

A measure's parameters name what it needs: what the caller gives, such as `language`, or what
another measure found. A built-in measure gets another's dataclass by that measure's name, or all
that has been found as `result`. A user's measure gets any key of result.json.
"""

import copy
import functools
import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ..display.tables import format_cell
from ..errors import InputError, warn_once
from ..registry import Registry, Result, describe_failure
from .results import MeasureResult, null_paths

Function = TypeVar("Function", bound=Callable[..., Any])
_NEVER_PERFECT = "the receiver never got the whole test split right"


@dataclass(frozen=True)
class MeasureSpec:
    name: str
    compute: Callable[..., Any]
    title: str
    format: str
    logged: bool
    slow: bool

    @property
    def is_built_in(self) -> bool:
        return MEASURES.homes[self.name] is None

    @functools.cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.compute).parameters

    def arguments(self, available: Mapping[str, Any]) -> dict[str, Any]:
        return {name: available[name] for name in self.parameters if name in available}

    def missing(self, available: Mapping[str, Any]) -> list[str]:
        required = (name for name, one in self.parameters.items() if one.default is one.empty)
        return [name for name in required if name not in available]


MEASURES: Registry[MeasureSpec] = Registry("measure", "measures")


def measure(
    name: str,
    *,
    title: str | None = None,
    format: str = ".3f",
    logged: bool = True,
    slow: bool = False,
) -> Callable[[Function], Function]:
    """Register a function that returns a number, or a dict of them, for result["measures"][name].

    Its parameters name what it needs, such as `language`. It is shown under `title`, with its
    numbers in `format`, such as ".1%". It runs at each validation too if it is `logged`, and only
    in `analyse` if it is `slow`. A built-in measure returns a `MeasureResult` instead, or None.
    """
    try:
        format_cell(0.5, format)
    except (TypeError, ValueError):
        raise InputError(f'{format!r} is no format for numbers; use one like ".2f"') from None

    def register(function: Function) -> Function:
        entry = MeasureSpec(name, function, title or name, format, logged, slow)
        MEASURES.add(name, entry, function)
        return function

    return register


def measure_run(with_users: bool = True, **given: Any) -> Result:
    """All the measures of a run's result.json."""
    measures = [one for one in MEASURES.all().values() if with_users or one.is_built_in]
    return _measure([one for one in measures if not one.slow], given, {})


def measure_all(recorded: Result | None = None, **given: Any) -> Result:
    """For `analyse`: the slow measures too. `recorded` has what can't be measured again."""
    return _measure([*MEASURES.all().values()], {"with_evidence": True, **given}, recorded or {})


def measure_validation(**given: Any) -> Result:
    """The numbers to log at a validation, as nested dicts."""
    measures = [one for one in MEASURES.all().values() if one.logged and not one.slow]
    given = {"held_out": "validation", "seed": 0, **given}
    found, result = _run_built_in(measures, given, {})
    own = run_users_measures(measures, given, result)
    log = {"measures": own["measures"]} if own else {}
    for one in found:
        log |= one.logged()
    return log


def run_users_measures(
    measures: list[MeasureSpec], given: Mapping[str, Any], result: Result
) -> Result:
    """The keys `measures`, `measures_on` and `reasons`, or none if all `measures` are built in.

    Where the built-in measures take held-out rows, `given["held_out_data"]` has the arguments that
    a user's measure gets in place of the whole ones.
    """
    held_out_data = given.get("held_out_data", {})
    available = {"seed": 0, "held_out": "test", **result, **given, **held_out_data}
    values, rows, reasons = {}, {}, dict[str, str]()
    for one in sorted(measures, key=lambda one: one.name):
        if not one.is_built_in:
            values[one.name], why = _run_safely(one, available)
            data = one.parameters.keys() - {"seed", *result}
            rows[one.name] = "test" if data & held_out_data.keys() else "all" if data else "results"
            reasons |= dict.fromkeys(null_paths({f"measures.{one.name}": values[one.name]}), why)
    return {"measures": values, "measures_on": rows, "reasons": reasons} if values else {}


def stored_results(result: Result) -> list[MeasureResult]:
    """Each typed result that a result.json or an analysis has, in the order to show them."""
    MEASURES.all()  # imports the modules that define them
    kinds = sorted(MeasureResult.__subclasses__(), key=lambda kind: kind.place)
    return [found for kind in kinds if (found := kind.read(result))]


def with_reasons(result: Result) -> Result:
    """The result with `reasons` last: why each null measure is null, under its dotted key."""
    kept = {key: value for key, value in result.items() if key != "reasons"}
    reasons = dict(result.get("reasons", {}))
    if kept.get("epochs_to_perfect", 1) is None:
        reasons["epochs_to_perfect"] = _NEVER_PERFECT
    return kept | {"reasons": reasons}


def _measure(measures: list[MeasureSpec], given: dict[str, Any], recorded: Result) -> Result:
    given = {"seed": 0, **given}
    result = _run_built_in(measures, given, recorded)[1]
    result |= run_users_measures(measures, given, result)
    for name, value in recorded.get("measures", {}).items():  # whose plugin may not be loaded
        if value is not None and result["measures"].get(name) is None:
            rows = recorded.get("measures_on", {}).get(name, "all")
            result["measures"] = result["measures"] | {name: value}
            result["measures_on"] = result.get("measures_on", {}) | {name: rows}
            result.get("reasons", {}).pop(f"measures.{name}", None)
    reasons = {path: why for one in stored_results(result) for path, why in one.reasons().items()}
    return with_reasons(result | {"reasons": reasons | result.get("reasons", {})})


def _run_built_in(
    measures: list[MeasureSpec], given: dict[str, Any], recorded: Result
) -> tuple[list[MeasureResult], Result]:
    """What they found, and the same as JSON together with `recorded`."""
    built_in = {one.name: one for one in measures if one.is_built_in}

    def order(one: MeasureSpec) -> tuple[bool, bool]:
        """A measure runs after those whose results it takes."""
        return "result" in one.parameters, not built_in.keys().isdisjoint(one.parameters)

    found: dict[str, MeasureResult] = {}
    result = dict(recorded)
    for one in sorted(built_in.values(), key=order):
        available = {**result, **given, **found, "result": result}
        if not one.missing(available) and (value := one.compute(**one.arguments(available))):
            found[one.name] = value
            result |= value.to_json()
    ordered = sorted(found.values(), key=lambda value: value.place)
    return ordered, {key: result[key] for one in ordered for key in one.to_json()} | result


def _run_safely(measure: MeasureSpec, available: Mapping[str, Any]) -> tuple[Any, str]:
    """A user's value, and why any of it is null. It gets copies, which it may change."""
    if missing := measure.missing(available):
        return None, f"it needs {' and '.join(missing)}, which is not available here"
    arguments = measure.arguments(available).items()
    copies = {name: value if callable(value) else copy.deepcopy(value) for name, value in arguments}
    try:
        return _as_numbers(measure.compute(**copies)), "it gave no number"
    except Exception as error:  # the user's code can raise anything, and the run must go on
        why = describe_failure(error, MEASURES.homes[measure.name])
        warn_once(f"the measure {measure.name} failed, and is left empty: {why}")
        return None, why


def _as_numbers(value: object) -> Any:
    """A number or a dict of them, as JSON holds it. NaN and infinity become None."""
    if isinstance(value, Mapping):
        return {str(key): _as_numbers(part) for key, part in value.items()}
    if getattr(value, "shape", None) == ():  # a scalar of NumPy's or PyTorch's
        value = value.item()  # type: ignore[attr-defined]
    if value is None or isinstance(value, numbers.Integral):
        return None if value is None else int(value)
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else None
    raise TypeError(f"a measure gives a number or a dict of numbers, not {type(value).__name__}")
