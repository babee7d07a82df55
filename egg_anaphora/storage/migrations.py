"""What earlier formats stored, as today's code needs it. The files themselves stay as they are.

A setting that a folder lacks takes its default, which must therefore be how the game behaved
before that setting came. If a default has to differ, fill in the old value here.
"""

import dataclasses
from pathlib import Path
from typing import Any

from ..config.flags import GAME, WORLD, check_values, flags_of
from ..config.recipes import UNTUNED
from ..config.settings import GAMES
from ..errors import InputError
from ..world.roles import PAPER

FORMAT_VERSION = 2
FORMAT_1_EVENTS = "events.out.tfevents.0.egg_anaphora"
_BEFORE_THEY_CAME = UNTUNED | dict(precision="float32")


def check_version(stored: dict[str, Any], path: Path) -> None:
    if (version := stored.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format_version {version!r:.40}, and this release reads 1 to "
            f"{FORMAT_VERSION}; if a newer release wrote it, upgrade egg_anaphora"
        )


def complete_config(config: dict[str, Any]) -> dict[str, Any]:
    """With every setting of its game, its roles, and the flags that were given."""
    added: dict[str, Any] = {"roles": dataclasses.asdict(PAPER), "given": []}
    if kind := GAMES.get(str(config.get("game"))):
        flags = flags_of(kind)
        stored = {name: config[name] for name in flags if name in config}
        check_values(kind, stored)
        added |= kind.defaults(stored) | {kind.title_flag: None}
        added |= {name: value for name, value in _BEFORE_THEY_CAME.items() if name in flags}
        # Format 1 does not say. The game's and the world's defaults, the paper's, never change.
        added["given"] = [n for n in kind.departures(stored) if flags[n].about in (GAME, WORLD)]
    return config | {key: value for key, value in added.items() if key not in config}


def complete_checkpoint(state: dict[str, Any]) -> dict[str, Any]:
    state = state | {"settings": complete_config(state["settings"])}
    if state["format_version"] > 1:
        return state
    if state["settings"]["optimizer"] == "adam":  # the step; each agent's means, then its squares
        step, *moments = state["optimizer"]
        pairs: list[Any] = []
        for agent in ("sender.sender.", "receiver."):
            count = sum(name.startswith(agent) for name in state["game"])
            pairs += zip(moments[:count], moments[count : 2 * count], strict=True)
            del moments[: 2 * count]
        state["optimizer"] = {
            number: dict(step=step.clone(), exp_avg=mean, exp_avg_sq=square)
            for number, (mean, square) in enumerate(pairs)
        }
    return state | {"events": {FORMAT_1_EVENTS: state["events_size"]}}
