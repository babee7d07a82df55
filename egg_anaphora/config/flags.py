"""Command-line flags from a dataclass: a field gives the flag, its help and its check."""

import argparse
import dataclasses
import difflib
import re
import typing
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from ..errors import InputError

# Likely guesses that spelling alone would lead to the wrong flag, or to none.
_ALIASES = {"seed": "random_seed", "alpha": "length_cost", "n_nouns": "n_subjects"}


def nearest_flags(guess: str, names: Sequence[str]) -> list[str]:
    """The flag, if any, that an unknown one was meant to be. Names are without their dashes."""
    guess = guess.lstrip("-").lower()
    meant = _ALIASES.get(guess) or _ALIASES.get(guess.removesuffix("s"), "")
    return [meant] if meant in names else difflib.get_close_matches(guess, names, n=1)


class Parser(argparse.ArgumentParser):
    """Reports a bad flag as one message, without the usage."""

    def error(self, message: str) -> NoReturn:
        advice = "see --help"
        if unknown := re.match(r"unrecognized arguments: .*?(--[\w-]+)", message):
            known = [flag.lstrip("-") for flag in self._option_string_actions]
            if near := nearest_flags(unknown[1], known):
                advice = f"did you mean --{near[0]}?"
        raise InputError(f"{message}; {advice}")


@dataclasses.dataclass(frozen=True)
class Flag:
    help: str
    within: tuple[float, float] | None = None
    choices: Sequence[str] | None = None
    too_low: str = "is too low"  # why a value under the range can't work
    incidental: bool = False  # says where or how a run is carried out, not which run it is
    about: str = "optimisation"  # or "the game" or "the world": its heading in the help


def flag(default: Any, help: str, within: tuple[float, float] | None = None, **more: Any) -> Any:
    """A settings field. Without a default, the flag is required."""
    return dataclasses.field(default=default, metadata={"flag": Flag(help, within, **more)})


def flags_of(settings: Any) -> dict[str, Flag]:
    return {field.name: field.metadata["flag"] for field in dataclasses.fields(settings)}


def check_values(settings: Any) -> None:
    """Refuse any value outside its flag's range or choices."""
    for name, spec in flags_of(settings).items():
        value = getattr(settings, name)
        if value is None:
            continue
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
    kind: type, params: list[str], parser: Parser, presets: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The values that `params` gives, by field. Help also shows what each preset changes."""
    hints = typing.get_type_hints(kind)
    headings = "the game", "the world", "optimisation", "where and how"
    groups = {heading: parser.add_argument_group(heading) for heading in headings}
    for field in dataclasses.fields(kind):
        name, spec = field.name, field.metadata["flag"]
        value_type = (typing.get_args(hints[name]) or [hints[name]])[0]
        options: dict[str, Any] = {"action": "store_true"}
        notes = []
        if value_type is not bool:
            options = {"type": value_type, "choices": spec.choices}
            if not spec.choices:
                options["metavar"] = {int: "N", float: "X", str: "PATH"}[value_type]
            if field.default is dataclasses.MISSING:
                options["required"] = True
            elif field.default is not None:
                notes.append(f"default: {field.default}")
        notes += [f"{key}: {values[name]}" for key, values in presets.items() if name in values]
        if spec.within:
            notes.append("from {} to {}".format(*spec.within))
        text = spec.help + (f" ({'; '.join(notes)})" if notes else "")
        groups["where and how" if spec.incidental else spec.about].add_argument(
            f"--{name}", default=argparse.SUPPRESS, help=text.replace("%", "%%"), **options
        )
    return vars(parser.parse_args(params))
