"""What earlier formats stored, as today's code needs it. The files themselves stay as they are.

A setting that a folder lacks takes its flag's `before`, or else its default, which must then be how
the game behaved before that setting came.
"""

import dataclasses
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..flags import GAME, WORLD, checked, flags_of
from ..roles import PAPER
from .config import stored_world
from .resolving import defaults
from .settings import GAMES

FORMAT_VERSION = 4
FORMAT_1_EVENTS = "events.out.tfevents.0.egg_anaphora"
_PREFIXES = dict(sender=("sender.sender.", "speaker."), receiver=("receiver.",))  # until format 3


def check_version(stored: dict[str, Any], path: Path) -> None:
    if (version := stored.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format_version {version!r:.40}, and this release reads 1 to "
            f"{FORMAT_VERSION}; if a newer release wrote it, upgrade egg_anaphora"
        )


def complete_config(config: dict[str, Any]) -> dict[str, Any]:
    """With every setting of its game and its world, its roles, and what it needs to be given."""
    kind, world = GAMES[config["game"]], stored_world(config)
    flags, stored = flags_of(kind) | flags_of(world), checked(kind, config) | checked(world, config)
    usual = defaults(kind, world, stored)
    added = usual | {name: spec.before for name, spec in flags.items() if spec.before is not None}
    added |= {kind.title_flag: None, "roles": dataclasses.asdict(PAPER)}
    added["n_rows"] = config.get("n_meanings")
    # Format 1 does not say. The game's and the world's defaults, the paper's, never change.
    fixed = [name for name in stored if flags[name].about in (GAME, WORLD)]
    added["given"] = [name for name in fixed if stored[name] != usual[name]]
    config = config | {key: value for key, value in added.items() if key not in config}
    config["plugins"] = {kind: dict(homes) for kind, homes in config.get("plugins", {}).items()}
    config["plugin_digests"] = dict(config.get("plugin_digests", {}))
    if stages := config.get("offspring"):
        plugins = {"plugins": config["plugins"]}
        config["offspring"] = {name: complete_config(one | plugins) for name, one in stages.items()}
    return config


def complete_checkpoint(state: dict[str, Any]) -> dict[str, Any]:
    plugins = {key: state.get(key, {}) for key in ("plugins", "plugin_digests")}
    state = state | {"settings": complete_config(state["settings"] | plugins)}
    if state["format_version"] < 2:
        state = _from_format_1(state)
    if state["format_version"] < 3:
        state["agents"] = {}
        for role, prefixes in _PREFIXES.items():
            weights = {
                key.removeprefix(prefix): value
                for key, value in state["game"].items()
                for prefix in prefixes
                if key.startswith(prefix)
            }
            if weights:
                name = state["settings"][f"{role}_agent"]
                state["agents"][role] = dict(name=name, weights=weights)
    return state


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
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
