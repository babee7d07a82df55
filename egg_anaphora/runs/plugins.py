"""The users' own code that a run was trained with, and whether it has been edited since."""

import contextlib
import dataclasses
import dis
import hashlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import Any

from ..errors import InputError, warn_once
from ..flags import Values
from ..registry import AGENTS, Registry
from .measuring import MEASURES
from .settings import Settings
from .world import WORLDS

_REGISTRIES: dict[str, Registry[Any]] = dict(AGENTS, world=WORLDS, measure=MEASURES)
_harmless_edits: set[tuple[str, str]] = set()
# Each function's and value's text as first seen, by its id. So a file that is saved during a run,
# or a list that a measure appends to, is not taken for other code. The value keeps its id in use.
_texts: dict[int, tuple[object, str]] = {}


def accept_edit(old: str, new: str) -> None:
    """Let runs that were trained with one version of a plugin go on with another.

    The error about an edited plugin gives the two digests.
    """
    _harmless_edits.add((old, new))


def plugin_facts(settings: Settings) -> dict[str, Any]:
    """For each plugin of a run, by kind and name: where it was defined, and its code's digest."""
    names = {role: [name] for role, name in settings.agents().items()}
    names |= dict(world=[str(settings.world)], measure=[*MEASURES.entries])
    homes: dict[str, dict[str, str]] = {}
    for kind, some in names.items():
        for name in some:
            if home := _REGISTRIES[kind].homes.get(name):
                homes.setdefault(kind, {})[name] = home
    digests = {f"{kind} {name}": _digest(kind, name) for kind in homes for name in homes[kind]}
    return {"plugins": homes, "plugin_digests": digests}


def require_plugins(config: Values, where: object, with_measures: bool) -> None:
    """A folder never makes us run code. It can only say what the user has to load."""
    for kind, homes in config["plugins"].items():
        is_needed = with_measures or kind != "measure"
        for name, home in homes.items():
            if name in _REGISTRIES[kind].entries:
                _check_unedited(kind, name, config["plugin_digests"], where, is_needed)
            elif is_needed:
                remedy = f"give --plugin {home}" if home.endswith(".py") else "give its --plugin"
                raise InputError(
                    f"{where} needs the {kind} {name}; {remedy}, or in Python define it first"
                )


def _check_unedited(kind: str, name: str, digests: Values, where: object, is_needed: bool) -> None:
    new = _digest(kind, name)
    old = digests.get(f"{kind} {name}", new)  # before format 4, a run kept none
    if old == new or (old, new) in _harmless_edits:
        return
    edited = f"the {kind} {name} has been edited since {where} began"
    if is_needed:
        raise InputError(
            f"{edited}; restore it, or start a new run. If the edit does not change what it does, "
            f'add this line after it: ea.accept_edit("{old}", "{new}")'
        )
    warn_once(f"{edited}, and the run's files have the earlier one's values")


def _digest(kind: str, name: str) -> str:
    registry = _REGISTRIES[kind]
    texts = _code_of(registry.definitions[name], registry.homes[name], seen=set())
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:10]


def _code_of(value: Any, module: str | None, seen: set[int]) -> Iterator[str]:
    """The text of a class or function, and of all that it uses in its own module or notebook."""
    if isinstance(value, property):
        value = value.fget
    value = inspect.unwrap(getattr(value, "__func__", value))  # past decorators
    if not (inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)):
        yield _text_of(value)
    elif getattr(value, "__module__", None) != module or id(value) in seen:
        yield getattr(value, "__name__", "")
    else:
        seen.add(id(value))
        yield value.__name__ if inspect.isclass(value) else _text_of(value)
        for name, part in _parts_of(value):
            yield name
            yield from _code_of(part, module, seen)


def _parts_of(definition: Any) -> Iterator[tuple[str, object]]:
    """A class's bases and attributes, or a function's defaults and outside variables."""
    if inspect.isclass(definition):
        yield from (("base", base) for base in definition.__bases__)
        written = () if dataclasses.is_dataclass(definition) else ("__init__", "__call__")
        attributes = vars(definition).items()
        yield from ((k, part) for k, part in attributes if k in written or not k.startswith("__"))
        return
    code, variables = definition.__code__, definition.__globals__
    yield from (("default", default) for default in definition.__defaults__ or ())
    for name, cell in zip(code.co_freevars, definition.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            yield name, cell.cell_contents
    names = {one.argval for one in _instructions(code) if one.opname == "LOAD_GLOBAL"}
    yield from ((name, variables[name]) for name in sorted(names & variables.keys()))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for one in dis.get_instructions(code):
        yield from _instructions(one.argval) if isinstance(one.argval, CodeType) else [one]


def _text_of(value: Any) -> str:
    if id(value) not in _texts:
        text = repr(sorted(map(repr, value)) if isinstance(value, set | frozenset) else value)
        if inspect.isfunction(value):
            try:
                text = textwrap.dedent(inspect.getsource(value))
            except OSError:  # it was typed at Python's prompt
                text = repr([(one.opname, one.argrepr) for one in _instructions(value.__code__)])
        _texts[id(value)] = value, re.sub(r" at 0x\w+", "", text)
    return _texts[id(value)][1]
