"""What every world is: its flags, its presets, its meanings and its own tests."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from typing_extensions import dataclass_transform

from ..dataset import Dataset, draw_splits
from ..errors import InputError
from ..flags import MAX_SEED, Values, flag
from ..language import Language
from ..registry import Registry
from ..roles import Roles
from .subject import Subject, subject_named


class SpeakAndListen(NamedTuple):
    """The two agents, as a test sees them. Signals are padded with EOS."""

    speak: Callable[[np.ndarray], np.ndarray]  # meanings (N, roles) to signals (N, L)
    listen: Callable[[np.ndarray, np.ndarray], np.ndarray]  # signals and context to (N, told)


@dataclass(frozen=True, kw_only=True)
class World:
    """A subclass declares its flags as fields, and needs no method but `dataset`."""

    name: ClassVar[str] = ""
    presets: ClassVar[dict[str, Any]] = {}  # by game: its defaults for the flags of play or learn
    tells_mentions: ClassVar[bool] = False  # its dataset is a Storybook, and not one of sentences

    subject_name: ClassVar[str] = "sentences"

    @property
    def subject(self) -> Subject:
        return subject_named(self.subject_name)

    def __str__(self) -> str:
        """What --world is, for this one."""
        return self.name

    @classmethod
    def derived(cls, values: Values) -> dict[str, Any]:
        """The defaults that are worked out from other settings."""
        return {}

    def check(self) -> None:
        """Raise InputError if its flags don't go together."""

    def check_game(self, values: Values) -> None:
        """Raise InputError if it can't be played with these settings."""

    def dataset(self) -> Dataset:
        raise InputError(f"the world {self.name} needs a method dataset(); write one")

    def dataset_of(self, source: Language) -> Dataset:
        """Its dataset, with the rows of a language that was spoken in it."""
        return replace(self.dataset(), meanings=source.meanings, splits=np.asarray(source.splits))

    def tests(self, pair: SpeakAndListen, split: str) -> dict[str, Any]:
        """Its own tests of the agents. Their keys go into the log and into result.json."""
        return {}

    def control(self, language: Language) -> Language | None:
        """If this world is a control, the language with its frequent pairs counted as repeats."""
        return None

    def cautions(self) -> list[str]:
        """What a user should know before training."""
        return []

    def describe(self) -> str:
        """The world in a few sentences, for a report."""
        summary = (type(self).__doc__ or "").strip()
        is_generated = summary.startswith(f"{type(self).__name__}(")  # by dataclass
        return f"The {self.name} world." if is_generated else summary.partition("\n")[0]

    @staticmethod
    def split(roles: Roles, sentences: Iterable[Sequence[str]], seed: int = 0) -> Dataset:
        """The dataset of these sentences, each a word for each role, split 70 / 10 / 20."""
        rows = [tuple(sentence) for sentence in sentences]
        if {len(row) for row in rows} != {len(roles.names)}:
            raise InputError(f"each of a world's sentences needs a word for each of {roles.names}")
        words, meanings = np.unique(np.array(rows, dtype=str), return_inverse=True)
        meanings = meanings.reshape(len(rows), -1)
        splits = split_by_group(roles, meanings, seed)
        return Dataset(roles, tuple(words.tolist()), meanings, splits)


WORLDS: Registry[type[World]] = Registry("world", "worlds")
WorldClass = TypeVar("WorldClass", bound=type[World])


@dataclass_transform(frozen_default=True, kw_only_default=True)
def world(name: str) -> Callable[[WorldClass], WorldClass]:
    """Register a subclass of `World`. Its fields, made with `flag`, become its flags."""

    def register(kind: WorldClass) -> WorldClass:
        dataclass(frozen=True, kw_only=True)(kind).name = name
        WORLDS.add(name, kind, kind)
        return kind

    return register


def split_by_group(roles: Roles, meanings: np.ndarray, seed: int) -> np.ndarray:
    """Each redundancy group is split on its own, and all rows of a meaning stay together."""
    distinct, place = np.unique(meanings, axis=0, return_inverse=True)
    groups = np.array([*roles.groups(distinct).values()]).T
    strata = np.unique(groups, axis=0, return_inverse=True)[1].ravel()
    return draw_splits(strata, np.random.default_rng(seed))[place.ravel()]


def seed_flag() -> Any:
    return flag(0, "seed of the world and of its splits", (0, MAX_SEED), any_in_paper=True)


def lexicon_flag(default: int, kind: str) -> Any:
    return flag(default, f"{kind} in the lexicon", (2, 500), too_low="allows only repeats")


def context_flag(default: int) -> Any:
    return flag(default, "clauses that the listener knows already", (0, 4), off=0)
