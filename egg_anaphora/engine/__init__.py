"""Picks what the game runs on: EGG where it is installed, and else the built-in stand-in.

`core` stands for the engine in use, so no other module imports `egg` or asks which one runs.
"""

import contextlib
import contextvars
import functools
import importlib
import importlib.metadata
import importlib.util
from collections.abc import Iterator
from typing import Any

from ..errors import InputError

_EGG_LINK = "https://github.com/facebookresearch/EGG"
_wanted = contextvars.ContextVar("engine", default="auto")


@functools.cache
def _import_egg() -> Any:
    """EGG's core, or None where there is no EGG. A folder that is merely named egg is none."""
    spec = importlib.util.find_spec("egg")
    try:
        if spec is None or (spec.origin is None and importlib.util.find_spec("egg.core") is None):
            return None
        return importlib.import_module("egg.core")
    except Exception as error:
        raise InputError(
            f"the package egg at {spec and spec.origin} is installed, but egg.core fails to import "
            f"({type(error).__name__}: {error}). Repair it, uninstall it or use --engine builtin. "
            f"EGG comes from {_EGG_LINK}; PyPI's egg is something else"
        ) from error


def _egg_in_use() -> Any:
    return None if _wanted.get() == "builtin" else _import_egg()


class _Core:
    def __getattr__(self, name: str) -> Any:
        return getattr(_egg_in_use() or importlib.import_module(".builtin", __name__), name)


core: Any = _Core()


@contextlib.contextmanager
def using(name: str) -> Iterator[str]:
    """Make `core` what `--engine name` asks for, and tell which that is."""
    if name == "egg" and _import_egg() is None:
        raise InputError(f"--engine egg needs EGG ({_EGG_LINK}); install it or use --engine auto")
    token = _wanted.set(name)
    try:
        yield "egg" if _egg_in_use() else "builtin"
    finally:
        _wanted.reset(token)


def egg_version() -> str | None:
    try:
        return _egg_in_use() and importlib.metadata.version("egg")
    except importlib.metadata.PackageNotFoundError:
        return "unknown"  # a checkout on the path
