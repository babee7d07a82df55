"""Settings as config.json holds them: written, read again, and described for a report."""

from dataclasses import replace
from typing import Any, NamedTuple

from ..flags import TRAINING, Values, flags_of
from .resolving import assemble, defaults, with_offspring
from .settings import GAMES, LearnSettings, Offspring, PlaySettings, Settings
from .world import World, language_names, world_class

# What config.json holds beside the settings.
_FACTS = {"format_version", "game", "given", "offspring", "plugins", "description", "roles"}
_FACTS |= {"n_meanings", "n_rows", "fingerprint", "plugin_digests", "versions"}


class Description(NamedTuple):
    """A run, as a report needs to know it. Making one needs no plugin."""

    settings: dict[str, Any]  # those that say which run it is
    chosen: list[str]  # those that are neither at their default nor inherited
    in_paper: bool  # but for its length cost or its language, it is one of the paper's conditions
    world: str  # in sentences
    agents: str  # likewise
    help: dict[str, str]  # of each flag
    paths: dict[str, str]  # the settings that name a file or a run


def to_config(settings: Settings) -> dict[str, Any]:
    config = {"game": settings.game, **settings.values(), "given": sorted(settings.chosen)}
    if isinstance(settings, PlaySettings) and settings.offspring:
        stages = settings.offspring._asdict().items()
        config["offspring"] = {name: to_config(stage) for name, stage in stages}
    return config


def from_config(config: Values) -> Settings:
    settings = assemble(GAMES[config["game"]], config)
    chosen = [name for name in settings.identity() if name in config["given"]]
    settings = replace(settings, chosen=tuple(chosen))
    if "offspring" not in config:
        return with_offspring(settings)
    lesson, play = (from_config(config["offspring"][stage]) for stage in Offspring._fields)
    assert isinstance(lesson, LearnSettings) and isinstance(play, PlaySettings)
    assert isinstance(settings, PlaySettings)
    return replace(settings, offspring=Offspring(lesson, play))


def stored_world(config: Values) -> type[World]:
    """The class of a run's world, or plain `World` if it is a user's own."""
    return World if "world" in config.get("plugins", {}) else world_class(config.get("world"))


def paths_of(values: Values, world: type[World]) -> dict[str, str]:
    """The settings that name a file or a run, the one that the world comes from first."""
    names = ["start_from", "language", world.file_flag or "", "load_from_checkpoint"]
    if values.get("language") in language_names():
        names.remove("language")
    return {name: values[name] for name in names if values.get(name)}


def describe(config: Values) -> Description:
    kind, world = GAMES[config["game"]], stored_world(config)
    flags = flags_of(kind) | flags_of(world)
    names = [name for name in config if name not in _FACTS] if world is World else flags
    incidental = [name for name, spec in flags.items() if spec.incidental]
    settings = {name: config[name] for name in names if name not in incidental}
    if "precision" not in config["given"] and config["format_version"] > 2:
        settings["precision"] = defaults(kind, world, settings)["precision"]  # not what auto chose
    paths, usual = paths_of(settings, world), defaults(kind, world, settings)
    if paths or world is World:
        chosen = [name for name in settings if name in config["given"]]
    else:  # by today's defaults, so that runs of several releases can be compared
        chosen = [name for name, value in settings.items() if value != usual[name]]
    # Epochs to 100% depend on how a receiver is optimised, but a language is just a language.
    free = [name for name, spec in flags.items() if spec.any_in_paper or name == kind.title_flag]
    if kind is PlaySettings:
        free += [name for name, spec in flags.items() if spec.about == TRAINING]
    return Description(
        settings,
        chosen,
        not paths and set(chosen) <= set(free),
        config.get("description") or assemble(kind, config).world.describe(),
        _describe_agents(settings),
        {name: spec.help for name, spec in flags.items()},
        paths,
    )


def _describe_agents(values: Values) -> str:
    roles = ["sender", "receiver"] if values.get("speaker", True) else ["receiver"]
    if "language" in values:
        parts = [f"A {' and a '.join(roles)} {'are' if values['speaker'] else 'is'} taught."]
    else:
        cost = values["length_cost"]
        parts = [
            "They begin with a language." if values["start_from"] else "They invent a language.",
            f"Signals have up to {values['max_len']} symbols, of {values['vocab_size'] - 1} kinds.",
            f"Each symbol costs α = {cost:g}." if cost else "Symbols cost nothing.",
        ]
        if values["channel_noise"]:
            parts.append(f"In training, {values['channel_noise']:.0%} of symbols are misheard.")
        if values["n_agents"] > 1:
            parts.append(
                f"There are {values['n_agents']} senders and as many receivers, and the measures "
                "are of a sender and a receiver that never met."
            )
        if values["generations"] > 1:
            parts.append(f"It is passed on until there are {values['generations']} generations.")
    for role in roles:
        if (name := values[f"{role}_agent"]) != "generic":
            parts.append(f"The {role} is of the kind “{name}”.")
    return " ".join(parts)
