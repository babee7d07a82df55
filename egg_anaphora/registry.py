"""Measures, agents and worlds by name. The built-in ones and users' own come in by one door."""

import importlib
import inspect
import pkgutil
import runpy
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from .errors import InputError
from .files import user_path

Entry = TypeVar("Entry")
Function = TypeVar("Function", bound=Callable[..., Any])

_loaded: dict[Path, bytes] = {}  # each plugin's source, as it was when it ran


class Registry(Generic[Entry]):
    """The modules of one of the package's folders register themselves when first asked for."""

    def __init__(self, kind: str, folder: str) -> None:
        self.kind, self._package = kind, f"{__package__}.{folder}"
        self.entries: dict[str, Entry] = {}
        self.homes: dict[str, str | None] = {}  # the plugin that has each; None if it is built in

    def add(self, name: str, entry: Entry, source: object) -> None:
        """A user's entry may be defined again, as when a notebook's cell is run twice."""
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f'give the {self.kind} a name of one word: @{self.kind}("my_name")')
        home = getattr(source, "__module__", "")
        is_built_in = home.startswith(f"{__package__}.")
        if not is_built_in and name in self.all() and self.homes[name] is None:
            raise InputError(f"{name} is a built-in {self.kind}; give yours another name")
        self.entries[name], self.homes[name] = entry, None if is_built_in else home

    def all(self) -> dict[str, Entry]:
        for module in pkgutil.iter_modules(importlib.import_module(self._package).__path__):
            importlib.import_module(f"{self._package}.{module.name}")
        return self.entries


@dataclass(frozen=True)
class Measure:
    name: str
    compute: Callable[..., Any]
    title: str
    format: str  # of its numbers, such as .1%
    logged: bool  # at each validation, and not only at the end

    @property
    def needs(self) -> list[str]:
        """Its parameters without a default. It is taken wherever all of them are at hand."""
        parameters = inspect.signature(self.compute).parameters.values()
        return [one.name for one in parameters if one.default is one.empty]


MEASURES: Registry[Measure] = Registry("measure", "measures")


def measure(
    name: str, *, title: str | None = None, format: str = ".3f", logged: bool = True
) -> Callable[[Function], Function]:
    """Register a function that returns a number, or a dict of them. Its parameters name what it
    needs, such as `language`.
    """

    def register(function: Function) -> Function:
        MEASURES.add(name, Measure(name, function, title or name, format, logged), function)
        return function

    return register


def load_plugins(files: Iterable[str | Path]) -> None:
    """Run each file that the user names, unless it has run already and is unchanged."""
    for path in (user_path(file).resolve() for file in files):
        if not path.is_file():
            raise InputError(f"--plugin {path} was not found; give the path of a Python file")
        if _loaded.get(path) == (source := path.read_bytes()):
            continue
        try:
            runpy.run_path(str(path), run_name=path.name)
        except Exception as error:  # the user's code can raise anything
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {one.lineno}" for one in frames if one.filename == str(path)]
            raise InputError(
                f"--plugin {path}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
            ) from error
        _loaded[path] = source
