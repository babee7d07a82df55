"""Does anaphora emerge between neural agents? A game for EGG, and a test.

The public API is the names in `__all__` and each command's `main`; all else is private.
They are imported on first use, so that analysing a file never waits for PyTorch.
"""

import importlib
from typing import Any

from .version import __version__

# The folder world/ has the decorator's name, which it would take over if it were loaded later.
world = importlib.import_module(".world.base", __name__).world

_PUBLIC = {
    "training.notebook": ["train", "load_run"],
    "training.run": ["Run"],
    "analysis.measurement": ["analyse_arrays", "analyse_interaction", "analyse_language"],
    "languages.sentences": ["read_language"],
    "languages.corpus_files": ["read_mentions"],
    "world.language": ["Language"],
    "reporting.results": ["load_results"],
    "registry": ["measure", "agent"],
    "flags": ["flag"],
    "world": ["Dataset"],
    "world.base": ["World"],
    "world.roles": ["Roles", "Link"],
    "agents.parts.interface": ["Sender", "Receiver", "AgentSettings"],
    "errors": ["InputError", "RunError"],
    "game_callbacks": ["PredictiveAmbiguity", "SignalLength", "SignalUniqueness"],
    "games": ["LengthPenalisedGame"],
    "agents.parts.endings": ["SummedEndingGame"],
    "length_penalty": ["CostSchedule", "LengthPenalisedSender"],
    "measures.ambiguity": ["predictive_ambiguity"],
    "measures.length": ["signal_length"],
    "measures.uniqueness": ["signal_uniqueness"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = ["__version__", "world", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
