"""Measures, agents and worlds by name. Built-in ones and plugins register in the same way."""

import functools
import importlib
import pkgutil
import runpy
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Literal, TypeVar

from .errors import InputError
from .files import user_path

Entry = TypeVar("Entry")
Function = TypeVar("Function", bound=Callable[..., Any])
Result = dict[str, Any]  # as result.json and `analyse --json` hold it; see docs/measures.md

SUBJECTS = "sentences", "stories"
_loaded: dict[Path, bytes] = {}  # each plugin's source, as it was when it ran


@functools.cache
def modules_in(package: str) -> list[ModuleType]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return [importlib.import_module(f"{package}.{module.name}") for module in found]


class Registry(Generic[Entry]):
    """The modules in the subjects' `folder` register themselves when first asked for."""

    def __init__(self, kind: str, folder: str) -> None:
        self.kind, self.folder = kind, folder
        self.entries: dict[str, Entry] = {}
        self.definitions: dict[str, object] = {}  # the class or function of each
        self.homes: dict[str, str | None] = {}  # the plugin that has each; None if it is built in

    def add(self, name: str, entry: Entry, definition: object) -> None:
        """A user's entry may be defined again, as when a notebook's cell is run twice."""
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f'give the {self.kind} a name of one word: @{self.kind}("my_name")')
        home = getattr(definition, "__module__", "")
        is_built_in = home.startswith(f"{__package__}.")
        if not is_built_in and name in self.all() and self.homes[name] is None:
            raise InputError(f"{name} is a built-in {self.kind}; give yours another name")
        self.entries[name], self.definitions[name] = entry, definition
        self.homes[name] = None if is_built_in else home

    def all(self) -> dict[str, Entry]:
        for subject in SUBJECTS:
            modules_in(f"{__package__}.{subject}.{self.folder}")
        return self.entries


def describe_failure(error: Exception, plugin: str | None) -> str:
    """An error in a user's code, with its last line in the plugin of that name."""
    lines = [
        f" ({plugin}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == plugin
    ]
    return f"{type(error).__name__}: {error}{''.join(lines[-1:])}"


AgentBuilder = Callable[..., Any]  # from a Dataset and the Settings to a torch module
AGENTS: dict[str, Registry[AgentBuilder]] = {
    role: Registry("agent", "agents") for role in ("sender", "receiver")
}


def agent(
    name: str, role: Literal["sender", "receiver"] = "sender"
) -> Callable[[Function], Function]:
    """Register a class or function that makes an agent of a dataset and a run's settings."""
    if role not in AGENTS:
        raise InputError(f'the role of agent {name} is {role!r}; use "sender" or "receiver"')

    def register(builder: Function) -> Function:
        AGENTS[role].add(name, builder, builder)
        return builder

    return register


def agent_names(role: str) -> list[str]:
    """Each built-in agent has a file of its name, so that this need not wait for PyTorch."""
    modules = pkgutil.iter_modules(str(Path(__file__).parent / one / "agents") for one in SUBJECTS)
    return sorted({*AGENTS[role].entries, *(one.name for one in modules if not one.ispkg)})


def load_plugins(files: str | Path | Iterable[str | Path]) -> None:
    """Run each file that the user names, unless it has run already and is unchanged."""
    for file in [files] if isinstance(files, str | Path) else files:
        path = user_path(file).resolve()
        if not path.is_file():
            raise InputError(f"--plugin {path} was not found; give the path of a Python file")
        if _loaded.get(path) == (source := path.read_bytes()):
            continue
        try:
            runpy.run_path(str(path), run_name=path.name)
        except Exception as error:  # the user's code can raise anything
            raise InputError(f"--plugin {path}: {describe_failure(error, path.name)}") from error
        _loaded[path] = source
