"""The command line: its parser, and the flags and help of `play` and `learn`."""

import argparse
import difflib
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from ..errors import InputError
from ..flags import HEADINGS, flags_of, types_of
from ..registry import load_plugins
from .presets import presets_of
from .settings import GAMES, Settings
from .world import WORLDS, World

# Likely guesses that spelling alone would lead to the wrong flag, or to none.
_ALIASES = dict(seed="random_seed", alpha="length_cost", n_nouns="n_subjects", epoch="n_epochs")


def nearest_flags(guess: str, names: Sequence[str]) -> list[str]:
    """The flag, if any, that an unknown one was meant to be. Names are without their dashes."""
    guess = guess.lstrip("-").lower().replace("-", "_")
    if (meant := _ALIASES.get(guess) or _ALIASES.get(guess.removesuffix("s"))) in names:
        return [str(meant)]
    # A slip changes a letter or two. A flag that only shares one word with the guess is another.
    near = difflib.get_close_matches(guess, names, n=1, cutoff=0.85)
    return near or [name for name in names if f"_{guess}_" in f"_{name}_"][:2]


class Parser(argparse.ArgumentParser):
    """A command's flags, --plugin among them. A bad one gets one message, without the usage."""

    def __init__(self, command: str, description: str | None, add_help: bool = True) -> None:
        prog = f"python -m egg_anaphora.{command}"
        super().__init__(prog, description=description, add_help=add_help)
        text = "a Python file with your own measures, agents or worlds; may be repeated"
        self.add_argument("--plugin", type=_run_plugin, action="append", metavar="FILE", help=text)

    def error(self, message: str) -> NoReturn:
        advice = "see --help"
        if unknown := re.match(r"unrecognized arguments: .*?(--[\w-]+)", message):
            known = [flag.lstrip("-") for flag in self._option_string_actions]
            if near := nearest_flags(unknown[1], known):
                advice = f"did you mean --{' or --'.join(near)}?"
            elif "world" in known:
                advice += ", and give the --plugin if it is a flag of your own world"
        raise InputError(f"{message}; {advice}")


def _run_plugin(path: str) -> str:
    """Each file is run as soon as its flag is read."""
    try:
        load_plugins(path)
    except InputError as error:  # argparse would hide its message
        raise argparse.ArgumentTypeError(str(error).removeprefix("--plugin ")) from None
    return path


def flag_owners(game: str) -> list[type[Settings] | type[World]]:
    """All that declares flags of this game: its settings, and each world."""
    return [GAMES[game], *_worlds()]


def _worlds() -> list[type[World]]:
    """The default one first, and the others by name, whichever was loaded first."""
    return sorted(WORLDS.all().values(), key=lambda world: (world.name != "paper", world.name))


def flag_types(game: str) -> dict[str, type]:
    owners: list[type] = [*flag_owners(game)]
    return {name: one for kind in owners for name, one in types_of(kind).items()}


def read_flags(game: str, params: list[str]) -> dict[str, Any]:
    """The values that were typed, by name. Plugins are run first, since worlds bring flags."""
    _, others = Parser(game, None, add_help=False).parse_known_args(params)
    given = vars(game_parser(game).parse_args(others))
    del given["plugin"]
    return given


def game_parser(game: str) -> Parser:
    parser = Parser(game, GAMES[game].__doc__)
    groups = {heading: parser.add_argument_group(heading) for heading in HEADINGS}
    for name, value_type in flag_types(game).items():
        owners = [kind for kind in flag_owners(game) if name in flags_of(kind)]
        spec = flags_of(owners[0])[name]
        options: dict[str, Any] = {"action": "store_true"}
        if value_type is not bool:
            metavar = {int: "N", float: "X"}.get(value_type, spec.metavar)
            options = dict(type=value_type, choices=spec.choices)
            options["metavar"] = None if spec.choices else metavar
        if spec.many:
            options |= dict(nargs="+", action="extend")
        text = _help(game, name, owners).replace("%", "%%")
        spellings = [f"--{one}" for one in (spec.alias, name) if one]
        groups[spec.about].add_argument(
            *spellings, dest=name, default=argparse.SUPPRESS, help=text, **options
        )
    return parser


def _help(game: str, name: str, owners: list[type[Settings] | type[World]]) -> str:
    """What the flag does, with its default in each world and under each preset."""
    notes_by_text: dict[str, list[str]] = {}
    for kind in owners:
        spec, default = flags_of(kind)[name], getattr(kind, name, None)
        notes = notes_by_text.setdefault(spec.help, [])
        is_shown = default is not None and default is not False
        if issubclass(kind, World):
            notes.append(f"{kind.name}: {default}" if is_shown else f"{kind.name} world")
        elif is_shown:
            notes.append(f"default: {default}")
    for preset in presets_of(game, *_worlds()):
        if name in preset.values:
            notes.append(f"{preset.name}: {preset.values[name]}")
    if spec.within:
        notes.append("from {} to {}".format(*spec.within))
    return "; or ".join(
        f"{text} ({'; '.join(said)})" if said else text for text, said in notes_by_text.items()
    )
