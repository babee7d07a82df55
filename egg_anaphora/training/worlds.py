"""The built-in world that the flags ask for."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ..world import World
from ..world.discourse import Discourse
from ..world.levers import build_world

# A sweep asks for one world many times.
_paper, _stories = functools.lru_cache(4)(build_world), functools.lru_cache(4)(Discourse.world)


def _arguments(function: Callable[..., Any], settings: Any) -> dict[str, Any]:
    return {name: vars(settings)[name] for name in inspect.signature(function).parameters}


def discourse_of(settings: Any) -> Discourse:
    return Discourse(**_arguments(Discourse, settings))


WORLDS: dict[str, Callable[[Any], World]] = {
    "paper": lambda settings: _paper(**_arguments(build_world, settings)),
    "discourse": lambda settings: _stories(discourse_of(settings)),
}
