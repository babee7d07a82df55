"""From the flags that are given to all of a run's settings, and from those to its name."""

import copy
import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from ..errors import InputError
from .flags import OPTIMISATION, Parser, check_values, flags_of, read_flags
from .recipes import Preset

Some = TypeVar("Some", bound="Resolved")
LONGEST_NAME = 100


@dataclasses.dataclass(frozen=True, init=False)
class Resolved:
    """Settings: what is given, over its presets, over the flags' defaults. Checked when made."""

    game: ClassVar[str]
    title_flag: ClassVar[str]  # always part of a run's name
    presets: ClassVar[list[Preset]]
    given: ClassVar[frozenset[str]]  # of each instance: the flags that were not left to default

    def __init__(self, **given: Any) -> None:
        check_values(type(self), given)
        usual = self.defaults(given)
        vars(self).update(values := usual | given, given=frozenset(given))
        for name, spec in flags_of(self).items():
            if spec.needs and not spec.is_heeded(values) and values[name] != usual[name]:
                raise InputError("--{} works only with --{} {}".format(name, *spec.needs))
        for message in (message for message, applies in self.refusals().items() if applies):
            raise InputError(message)

    @classmethod
    def parse(cls: type[Some], params: list[str]) -> Some:
        parser = Parser(prog=f"python -m egg_anaphora.{cls.game}", description=cls.__doc__)
        return cls(**read_flags(cls, params, parser, cls.presets))

    @classmethod
    def defaults(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """What each setting is by default, when the others are as given."""
        usual = {name: getattr(cls, name, None) for name in flags_of(cls)}
        for preset in cls.presets:
            if preset.applies(usual | dict(given)):
                usual |= preset.values
        ways = "rounds_per_epoch", "passes_per_epoch"  # to size an epoch; one displaces the other
        usual |= {other: 0 for way, other in (ways, ways[::-1]) if given.get(way)}
        derived = cls.derived(usual | dict(given))
        return usual | {name: value for name, value in derived.items() if usual[name] is None}

    @classmethod
    def derived(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The defaults that are worked out from other settings."""
        return {}

    def refusals(self) -> dict[str, bool]:
        """Messages about settings that don't go together, and whether each applies."""
        return {}

    @classmethod
    def departures(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a run's settings that are not at their defaults."""
        usual = cls.defaults({k: v for k, v in values.items() if not k.endswith("_per_epoch")})
        return {name: value for name, value in values.items() if value != usual.get(name)}

    @classmethod
    def is_in_paper(cls, values: Mapping[str, Any]) -> bool:
        """Whether, but for its title flag, a run is of one of the paper's conditions.

        `play` may be optimised in any way. Epochs to 100% depend on that, so `learn` may not.
        """
        free = {cls.title_flag}
        for name, spec in flags_of(cls).items():
            if spec.any_in_paper or (cls.game, spec.about) == ("play", OPTIMISATION):
                free.add(name)
        return set(cls.departures(values)) <= free

    def but(self: Some, **values: Any) -> Some:
        """These settings with other values, which don't count as given."""
        changed = copy.copy(self)
        vars(changed).update(values)
        return changed

    def identity(self) -> dict[str, Any]:
        """The settings that say which run of its game this is."""
        return {name: vars(self)[name] for name, f in flags_of(self).items() if not f.incidental}

    def name(self) -> str:
        """Such as play-length_cost=0.15-seed0: the flags that are not at their defaults."""
        mine = self.identity()
        changed = self.departures(mine)
        changed.pop("random_seed", None)
        titles = [name for name in ("recipe", "world") if name in changed] + [self.title_flag]
        parts = {name: mine[name] for name in titles} | changed
        words = {k: k if value is True else f"{k}={value}" for k, value in parts.items()}
        texts = [k for k in parts if isinstance(parts[k], str) and not flags_of(self)[k].choices]
        paths = [k for k in texts if not (k in titles and parts[k].isidentifier())]
        name = "-".join([self.game, *words.values()])
        if len(name) > LONGEST_NAME or paths:
            digest = hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()
            name = "-".join([self.game, *(words[k] for k in titles if k not in paths), digest[:10]])
        return f"{name}-seed{mine['random_seed']}"
