"""Picks what the game runs on: EGG where it is installed, and else the built-in stand-in.

`core` is the default engine, and the source of the classes that the game extends. No other module
imports `egg`.
"""

import importlib
import importlib.metadata
import importlib.util
from typing import Any

from ..errors import InputError
from . import builtin

_EGG_LINK = "https://github.com/facebookresearch/EGG"


def _import_egg() -> Any:
    """EGG's core, or None where there is no EGG. A folder that is merely named egg is none."""
    spec = importlib.util.find_spec("egg")
    if spec is None:
        return None
    try:
        if spec.origin is None and importlib.util.find_spec("egg.core") is None:
            return None
        return importlib.import_module("egg.core")
    except Exception as error:
        raise InputError(
            f"the package egg at {spec.origin} is installed, but egg.core fails to import "
            f"({type(error).__name__}: {error}). Repair it or uninstall it. EGG comes from "
            f"{_EGG_LINK}; PyPI's egg is something else"
        ) from error


_egg = _import_egg()
core: Any = _egg or builtin


def select(name: str) -> tuple[str, Any]:
    """The name and the core of the engine that `--engine name` asks for."""
    if name == "egg" and _egg is None:
        raise InputError(f"--engine egg needs EGG ({_EGG_LINK}); install it or use --engine auto")
    return ("builtin", builtin) if name == "builtin" or _egg is None else ("egg", _egg)


def egg_version() -> str | None:
    if _egg is None:
        return None
    try:
        return importlib.metadata.version("egg")
    except importlib.metadata.PackageNotFoundError:
        return "unknown"  # a checkout on the path
