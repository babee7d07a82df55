"""All that runs, reports and the explorer ask of sentences or of stories.

Each of those two folders has a `subject.py` with one such object. Its methods load PyTorch and
pandas only when they need them.
"""

import importlib
from abc import ABC, abstractmethod
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from ..language import Language
from ..registry import Result, modules_in
from ..roles import Roles
from .answer import Answer

if TYPE_CHECKING:
    from torch import nn

    from ..display.explorer.timeline import Checkpoint
    from ..display.report.conditions import Columns
    from .folder import RunFolder
    from .plan import Plan
    from .training.pair import Pair
    from .training.run import Run

_PACKAGE = __package__.partition(".")[0]


class Subject(ABC):
    """A run's *table* has a row for each meaning or mention, with its signal and the guess."""

    name: ClassVar[str]  # of its folder
    table_name: ClassVar[str]  # its file in a run folder
    row_name: ClassVar[str]  # what its rows are, in the plural
    recorded: ClassVar[tuple[str, ...]]  # the keys of result.json that only agents can measure

    @abstractmethod
    def pair(self, plan: "Plan", agents: "dict[str, nn.Module]") -> "Pair":
        """What makes these agents' batches, and observes them for the measures."""

    @abstractmethod
    def open_run(self, path: str | Path, epoch: int | None) -> "Run":
        """A run folder, for use in Python."""

    @abstractmethod
    def explorer(self) -> "type[Checkpoint]":
        """What gives the explorer its views."""

    @abstractmethod
    def read_table(self, folder: "RunFolder") -> Any:
        """A finished run's table."""

    @abstractmethod
    def spoken_language(self, plan: "Plan") -> Language:
        """A finished run's table, with words and symbols numbered as its agents have them."""

    @abstractmethod
    def write_table(self, path: Path, table: Any) -> None:
        """Write it whole or not at all."""

    @abstractmethod
    def signals_in(self, table: Any) -> list[str]:
        """The signal of each row, as text."""

    @abstractmethod
    def examples(self, table: Any, with_glosses: bool = False) -> list[str]:
        """A few rows as lines of text, for the log and the summary."""

    @abstractmethod
    def structure(self, table: Any, result: Result) -> Result:
        """The figures by which generations are compared, besides accuracy and length."""

    @abstractmethod
    def measure_arguments(self, table: Any) -> dict[str, Any]:
        """What a table alone gives the measures."""

    @abstractmethod
    def answer(self, result: Result, roles: Roles | None = None) -> Answer:
        """Whether there is an anaphor, by a result.json of any release, in a world of `roles`."""

    def headlines(self, result: Result) -> list[str]:
        """The sentences with which a summary opens."""
        return [self.answer(result).sentence]

    def terms(self, roles: Roles) -> dict[str, str]:
        """What a report has to explain of a world's roles."""
        return {}

    def sections(self) -> list[ModuleType]:
        """Its sections of a report."""
        return modules_in(f"{_PACKAGE}.{self.name}.sections")

    def main_measures(self) -> "Columns":
        """Those by which a report compares conditions."""
        return importlib.import_module(f"{_PACKAGE}.{self.name}.sections").MAIN_MEASURES


def subject_named(name: str) -> Subject:
    return importlib.import_module(f"{_PACKAGE}.{name}.subject").SUBJECT
