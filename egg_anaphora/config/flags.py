"""Command-line flags from a dataclass: a field gives the flag, its help and its check."""

import argparse
import dataclasses
import difflib
import functools
import re
import typing
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from ..errors import InputError
from ..registry import load_plugins
from .recipes import Preset

GAME, WORLD, OPTIMISATION, PLACE = HEADINGS = (
    "the game",
    "the world",
    "optimisation",
    "where and how",
)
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
    """Reports a bad flag as one message, without the usage."""

    def add_plugin_flag(self) -> None:
        """Each file is run as soon as its flag is read."""

        def loaded(path: str) -> str:
            try:
                load_plugins([path])
            except InputError as error:  # argparse would hide its message
                raise argparse.ArgumentTypeError(str(error).removeprefix("--plugin ")) from None
            return path

        text = "a Python file with your own measures, agents or worlds; may be repeated"
        self.add_argument("--plugin", type=loaded, action="append", metavar="FILE", help=text)

    def error(self, message: str) -> NoReturn:
        advice = "see --help"
        if unknown := re.match(r"unrecognized arguments: .*?(--[\w-]+)", message):
            known = [flag.lstrip("-") for flag in self._option_string_actions]
            if near := nearest_flags(unknown[1], known):
                advice = f"did you mean --{' or --'.join(near)}?"
        raise InputError(f"{message}; {advice}")


@dataclasses.dataclass(frozen=True)
class Flag:
    help: str
    within: tuple[float, float] | None = None
    choices: Sequence[str] | None = None
    too_low: str = "is too low"  # why a value under the range can't work
    about: str = OPTIMISATION  # its heading in the help
    needs: tuple[str, Any] | None = None  # another flag's value, without which it does nothing
    shapes: bool = False  # weights fit only a run that agrees on it
    any_in_paper: bool = False  # whatever its value, a condition can be one of the paper's
    metavar: str = "PATH"  # if it is free text

    def is_heeded(self, values: Mapping[str, Any]) -> bool:
        return self.needs is None or values[self.needs[0]] == self.needs[1]

    @property
    def incidental(self) -> bool:
        """It says where or how a run is carried out, not which run it is."""
        return self.about == PLACE


def flag(default: Any, help: str, within: tuple[float, float] | None = None, **more: Any) -> Any:
    """A settings field. Without a default, the flag is required."""
    return dataclasses.field(default=default, metadata={"flag": Flag(help, within, **more)})


def flags_of(settings: Any) -> dict[str, Flag]:
    return {field.name: field.metadata["flag"] for field in dataclasses.fields(settings)}


@functools.cache
def types_of(kind: type) -> dict[str, type]:
    hints = typing.get_type_hints(kind)
    return {name: (typing.get_args(hints[name]) or [hints[name]])[0] for name in flags_of(kind)}


def check_values(kind: type, values: Mapping[str, Any]) -> None:
    """Refuse any value that is not of its flag's type, range or choices."""
    flags = flags_of(kind)
    for name, value in values.items():
        spec, wanted = flags[name], types_of(kind)[name]
        if value is None and getattr(kind, name, "required") is None:
            continue
        if type(value) not in (wanted, int if wanted is float else wanted):
            raise InputError(f"--{name} can't be {value!r:.40}; give a value of {wanted.__name__}")
        if spec.choices and value not in spec.choices:
            raise InputError(f"--{name} {value} is unknown; use one of {', '.join(spec.choices)}")
        if spec.within and not spec.within[0] <= value <= spec.within[1]:
            low, high = spec.within
            fault = (
                spec.too_low if value < low else "is too high" if value > high else "is no number"
            )
            raise InputError(f"--{name} {value} {fault}; use {low} to {high}")
        if value == "":
            raise InputError(f"--{name} is empty; give it a value or leave it out")


def read_flags(
    kind: type, params: list[str], parser: Parser, presets: Sequence[Preset]
) -> dict[str, Any]:
    """The values that `params` gives, by field. Help also shows what each preset changes."""
    groups = {heading: parser.add_argument_group(heading) for heading in HEADINGS}
    for field in dataclasses.fields(kind):
        name, spec, value_type = field.name, field.metadata["flag"], types_of(kind)[field.name]
        options: dict[str, Any] = {"action": "store_true"}
        notes = []
        if value_type is not bool:
            options = {"type": value_type, "choices": spec.choices}
            if not spec.choices:
                options["metavar"] = {int: "N", float: "X"}.get(value_type, spec.metavar)
            if field.default is dataclasses.MISSING:
                options["required"] = True
            elif field.default is not None:
                notes.append(f"default: {field.default}")
        notes += [f"{one.name}: {one.values[name]}" for one in presets if name in one.values]
        if spec.within:
            notes.append("from {} to {}".format(*spec.within))
        text = spec.help + (f" ({'; '.join(dict.fromkeys(notes))})" if notes else "")
        groups[spec.about].add_argument(
            f"--{name}", default=argparse.SUPPRESS, help=text.replace("%", "%%"), **options
        )
    return vars(parser.parse_args(params))
