"""The one place where a run's settings are decided.

A value that is given comes first, then one that is inherited from the run or file that it starts
from, then the presets, then the flag's own default. The outcome depends only on the values, so a
default that is spelt out changes nothing.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import InputError
from ..flags import WORLD, Values, checked, declared_defaults, flags_of
from .parsing import flag_owners, flag_types, nearest_flags
from .presets import presets_of
from .settings import GAMES, GENERATION_FLAGS, LearnSettings, Offspring, PlaySettings, Settings
from .world import WORLDS, World, world_class

LESSON = dict(speaker=True, rounds_per_epoch=12_800)  # of each later generation
_EPOCH_SIZES = "rounds_per_epoch", "passes_per_epoch"  # one displaces the other


class Inheritance(NamedTuple):
    """What a run takes from the run or file that it starts from."""

    name: str = ""  # for messages, such as --start_from runs/a
    defaults: Values = {}
    fixed: Values = {}  # which a flag may repeat, but not change


NOTHING = Inheritance()


def resolve(game: str, given: Values, inheritance: Inheritance = NOTHING) -> Settings:
    """The checked settings of `play` or `learn`."""
    kind, inherited = GAMES[game], {**inheritance.defaults, **inheritance.fixed}
    given = with_world(given)
    world = world_class(inheritance.fixed.get("world") or {**inherited, **given}.get("world"))
    own = checked(kind, given) | checked(world, given)
    for name, value in given.items():
        if name not in own:
            _check_other_worlds_flag(game, name, value, world)
        elif value != inheritance.fixed.get(name, value):
            theirs = "the default" if inherited[name] is None else inherited[name]
            raise InputError(
                f"--{name} {value} does not fit {inheritance.name}, which has {theirs}; "
                "leave it out"
            )
    settings = _complete(kind, world, own, inherited)
    settings.check()
    if any(name in flags_of(world) for name in settings.chosen) or "world" not in inherited:
        settings.world.check()
    return with_offspring(settings)


def with_world(given: Values) -> Values:
    """A world's own flag for a file, such as --corpus, implies that world."""
    implied = [name for name, world in WORLDS.all().items() if given.get(world.file_flag or "")]
    return {"world": implied[0], **given} if implied else given


def defaults(kind: type[Settings], world: type[World], values: Values) -> dict[str, Any]:
    """What each setting is by default, when the others have these values."""
    usual = declared_defaults(kind) | declared_defaults(world)
    known = usual | world.presets.get(kind.game, {}) | dict(values)
    receiver_factor = 2.0
    for preset in presets_of(kind.game, world):
        if preset.applies(known):
            usual |= preset.values
            if "receiver_lr" in preset.values:  # a preset sets only its ratio to --lr
                receiver_factor = usual["receiver_lr"] / usual["lr"]
    known = usual | dict(values)
    if "receiver_lr" in usual:
        usual["receiver_lr"] = receiver_factor * known["lr"]
    return usual | {name: x for name, x in world.derived(known).items() if usual[name] is None}


def assemble(kind: type[Settings], values: Values) -> Settings:
    """The settings that have these values, whether they are new or were stored."""
    own = checked(kind, values)
    own["world"] = world_class(values["world"]).from_values(values)
    return kind(**own)


def with_offspring(first: Settings) -> Settings:
    """Later generations keep the world, the agents, the channel and whatever else was chosen.

    For the rest they have the defaults of `learn --speaker` and of `play --start_from`.
    """
    if not isinstance(first, PlaySettings) or first.generations == 1:
        return first
    flags, values, world = first.flags(), first.values(), type(first.world)
    kept = first.values_where(lambda spec: spec.inherited or spec.about == WORLD)
    chosen = {
        name: values[name]
        for name in first.chosen
        if name not in (*GENERATION_FLAGS, "load_from_checkpoint")
        and not flags[name].for_new_agents
    }
    taught = {name: value for name, value in chosen.items() if flags[name].in_lesson}
    taught |= dict(LESSON, sample_size=first.generation_sample, n_epochs=first.generation_epochs)
    lesson = _complete(LearnSettings, world, taught | {"language": "the parents'"}, kept)
    play = _complete(PlaySettings, world, chosen | {"start_from": "the lesson"}, kept)
    assert isinstance(lesson, LearnSettings) and isinstance(play, PlaySettings)
    return replace(first, offspring=Offspring(lesson, play))


def _complete(
    kind: type[Settings], world: type[World], given: Values, inherited: Values
) -> Settings:
    usual = defaults(kind, world, {**inherited, **given})
    usual |= {name: value for name, value in inherited.items() if name in usual}
    values = usual | dict(given)
    for size, other in (_EPOCH_SIZES, _EPOCH_SIZES[::-1]):
        if given.get(size) and other not in given:
            values[other] = 0
    if values[kind.title_flag] is None:
        raise InputError(f"--{kind.title_flag} is required; see --help")
    settings = assemble(kind, values)
    chosen = [name for name, value in settings.identity().items() if value != usual[name]]
    return replace(settings, chosen=tuple(chosen))


def _check_other_worlds_flag(game: str, name: str, value: Any, world: type[World]) -> None:
    """It may be given at the value that turns it off, so that a grid can cross worlds."""
    owners = [kind for kind in flag_owners(game) if name in flags_of(kind)]
    if not owners:
        near = nearest_flags(name, [*flag_types(game)])
        advice = f"did you mean {' or '.join(near)}?" if near else "its --help lists them"
        raise InputError(f"{game} has no setting {name}; {advice}")
    if value is not None and all(value != flags_of(kind)[name].off for kind in owners):
        names = " or ".join(kind.name for kind in owners if issubclass(kind, World))
        raise InputError(
            f"--{name} can't change the {world.name} world; leave it out, or use the {names} world"
        )
