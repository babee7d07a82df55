"""Does anaphora emerge between neural agents? A game for EGG, and a test.

The public API is the names in `__all__` and each command's `main`; all else is private.
They are imported on first use, so that analysing a file never waits for PyTorch.
"""

import importlib
from typing import Any

from .version import __version__

_PUBLIC = {
    "runs.training.run": ["train", "load_run", "Run"],
    "runs.measuring": ["measure"],
    "sentences.analysis": ["analyse_arrays", "analyse_interaction", "analyse_language"],
    "runs.world": ["world"],
    "runs.plugins": ["accept_edit"],
    "sentences.worlds.base": ["World"],
    "sentences.readers.language_table": ["read_language"],
    "stories.readers.corpus_files": ["read_mentions"],
    "display.report.loading": ["load_results"],
    "registry": ["agent"],
    "flags": ["flag"],
    "dataset": ["Dataset"],
    "language": ["Language"],
    "roles": ["Roles", "Link"],
    "errors": ["InputError", "RunError"],
    "engine.agents": ["Sender", "Receiver", "AgentSettings"],
    "stories.card_layers": ["Cards", "StorySender", "StoryReceiver"],
    "engine.summed": ["SummedEndingGame"],
    "game_callbacks": ["PredictiveAmbiguity", "SignalLength", "SignalUniqueness"],
    "games": ["LengthPenalisedGame"],
    "length_penalty": ["CostSchedule", "LengthPenalisedSender"],
    "sentences.measures.equations": ["predictive_ambiguity", "signal_length", "signal_uniqueness"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = ["__version__", "experiment", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "experiment":  # a command's module, which can be called
        return importlib.import_module(".experiment", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
