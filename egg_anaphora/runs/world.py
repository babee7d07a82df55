"""What every world is: its flags, its presets and its dataset."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from typing_extensions import dataclass_transform

from ..dataset import Dataset
from ..errors import InputError
from ..flags import MAX_SEED, Preset, Values, checked, flag
from ..language import Language
from ..registry import Registry
from ..roles import Roles
from .subject import Subject, subject_named

if TYPE_CHECKING:
    from .plan import Plan
    from .settings import Settings

FILE = "FILE"  # the name under which the world of a user's table is registered
Rows = TypeVar("Rows", Dataset, Language)


@dataclass(frozen=True, kw_only=True)
class World:
    """A subclass declares its flags as fields, and needs no method but `dataset`."""

    name: ClassVar[str] = ""
    subject_name: ClassVar[str] = "sentences"
    presets: ClassVar[dict[str, Any]] = {}  # by game: its defaults for the flags of play or learn
    conditional_presets: ClassVar[dict[str, list[Preset]]] = {}  # by game
    language_names: ClassVar[Sequence[str]] = ()  # those that `language_named` knows
    file_flag: ClassVar[str | None] = None  # the flag that can give it a file's rows

    def __str__(self) -> str:
        """What --world is, for this one."""
        return self.name

    @property
    def subject(self) -> Subject:
        return subject_named(self.subject_name)

    @classmethod
    def from_values(cls, values: Values) -> "World":
        return cls(**checked(cls, values))

    @classmethod
    def derived(cls, values: Values) -> dict[str, Any]:
        """The defaults that are worked out from other settings."""
        return {}

    def check(self) -> None:
        """Raise InputError if its flags don't go together."""

    def check_run(self, plan: "Plan") -> None:
        """Raise InputError if a new run has settings that can't work here, or change nothing."""

    def dataset(self) -> Dataset:
        raise InputError(f"the world {self.name} needs a method dataset(); write one")

    def dataset_of(self, source: Language) -> Dataset:
        """Its dataset, with the rows of a file or of a language that was spoken in it."""
        return replace(self.dataset(), meanings=source.meanings, splits=source.splits)  # type: ignore[arg-type]

    def read_file(self, path: Path, settings: "Settings", with_signals: bool) -> Language:
        """The rows of a user's file, with their splits. Only a world with a `file_flag` has it."""
        raise NotImplementedError

    def language_named(self, plan: "Plan") -> Language:
        """The built-in language that this run of `learn` names, for each row of its dataset."""
        raise NotImplementedError

    def without_leaks(self, rows: Rows) -> Rows:
        """Drop the rows that an earlier release held out, although training had them in effect."""
        return rows

    def pack(self, dataset: Any) -> dict[str, Any]:
        """A dataset as arrays and JSON values, for the run folder."""
        parts = {field.name: getattr(dataset, field.name) for field in fields(Dataset)}
        return parts | {"roles": asdict(dataset.roles)}

    def unpack(self, parts: dict[str, Any]) -> Dataset:
        parts.update(roles=Roles(**parts["roles"]), words=tuple(parts["words"]))
        return Dataset(**parts)

    def cautions(self) -> list[str]:
        """What a user should know before training."""
        return []

    def describe(self) -> str:
        """The world in a few sentences, for a report."""
        summary = (type(self).__doc__ or "").strip()
        is_generated = summary.startswith(f"{type(self).__name__}(")  # by dataclass
        return f"The {self.name} world." if is_generated else summary.partition("\n")[0]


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


def world_class(text: object) -> type[World]:
    """A name that no world has is the path of a table."""
    return WORLDS.all().get(str(text or "paper")) or WORLDS.entries[FILE]


def language_names() -> list[str]:
    return [*dict.fromkeys(name for one in WORLDS.all().values() for name in one.language_names)]


def seed_flag() -> Any:
    return flag(0, "seed of the world and of its splits", (0, MAX_SEED), any_in_paper=True)
