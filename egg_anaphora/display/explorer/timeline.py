"""A run's checkpoints, and what takes seconds to work out about each, which is done once."""

import functools
from collections.abc import Mapping
from typing import ClassVar

from ...errors import InputError
from ...registry import Result
from ...runs.storage.folder import RunFolder, blaming
from ...runs.training.notebook import load_run
from ...runs.training.run import Run
from ...sentences.verdict import Answer, judge

MAX_OPEN = 32  # earlier checkpoints that stay in memory

Query = Mapping[str, str]


class Checkpoint:
    """The agents as of one epoch. There is a subclass for each kind of table that a run has."""

    kind: ClassVar[str]  # which names the templates of its example and its verdicts

    def __init__(self, run: Run, is_final: bool) -> None:
        self.run, self.is_final = run, is_final

    @property
    def views(self) -> dict[str, str]:
        """Each with the slowest property that it shows."""
        raise NotImplementedError

    def knows(self, part: str) -> bool:
        """Whether that property has been worked out."""
        return part in vars(self)

    @functools.cached_property
    def result(self) -> Result:
        if self.is_final:
            return self.run.result
        result = dict(self.run.measured[0])
        if result.get("epochs_to_perfect") is None:  # "never", though training went on
            result.pop("epochs_to_perfect", None)
        return result

    @functools.cached_property
    def answer(self) -> Answer:
        with blaming(self.run.plan.folder.result_path):
            return judge(self.result)

    @property
    def example(self) -> object:
        """What illustrates the answer at the head of every page."""
        raise NotImplementedError

    @property
    def opening(self) -> Query:
        """The query that shows that example."""
        raise NotImplementedError


class Timeline:
    """The checkpoints that a run had when it was opened, even if it goes on training."""

    def __init__(self, given: RunFolder, kind: type[Checkpoint]) -> None:
        folder = given.latest()
        self.name = given.path.resolve().name
        if folder is not given:
            self.name += f"/{folder.path.name}"
        is_finished, run = folder.finished, load_run(folder.path)
        self.epochs, self.last = run.epochs, kind(run, is_finished)
        # A finished run's first page is made whole now, so that nothing moves once it is shown.
        self.opening = self.last.opening if is_finished and self.last.answer else {}
        self._open = functools.lru_cache(MAX_OPEN)(
            lambda epoch: kind(load_run(folder.path, epoch), False)
        )

    def at(self, epoch: str | None) -> Checkpoint:
        if epoch in (None, str(self.last.run.epoch)):
            return self.last
        if epoch not in (kept := [*map(str, self.epochs)]):
            raise InputError(f"there is no checkpoint of epoch {epoch}, only of {', '.join(kept)}")
        return self._open(int(epoch))


def number_in(query: Query, name: str, default: int = 0) -> int:
    text = query.get(name) or str(default)
    if not text.isdecimal() or len(text) > 9:
        raise InputError(f"{name} is “{text[:40]}” in this address, and must be a whole number")
    return int(text)
