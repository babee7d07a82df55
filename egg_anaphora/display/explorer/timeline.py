"""A run's checkpoints, and what takes seconds to work out about each, which is done once."""

import functools
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from ...errors import InputError
from ...registry import Result
from ...runs.folder import RunFolder
from ...runs.training.run import Run, load_run

MAX_OPEN = 32  # earlier checkpoints that stay in memory

Query = Mapping[str, str]


class View(NamedTuple):
    """One tab of the page. Its template has its name."""

    needs: str  # the checkpoint's slowest property that it shows
    # More variables for the template, from the address's query and the timeline's `opening`.
    variables: Callable[[Query, Query], dict[str, object]] = lambda query, opening: {}
    opens_at_once: bool = False  # it is of use before that property has been worked out


class Checkpoint:
    """The agents as of one epoch. Each subject has a subclass, which gives the page its views."""

    template_folder: ClassVar[Path]  # has each view, example.html.jinja and views.css
    template_helpers: ClassVar[dict[str, object]]
    edits: ClassVar[tuple[str, ...]] = ()  # how the query's keys begin that most links drop

    def __init__(self, run: Run, is_final: bool) -> None:
        self.run, self.is_final = run, is_final

    @property
    def views(self) -> dict[str, View]:
        """By name. The page opens with the first."""
        raise NotImplementedError

    def knows(self, *names: str) -> bool:
        """Whether those cached properties have been worked out."""
        return set(names) <= set(vars(self))

    @functools.cached_property
    def result(self) -> Result:
        if self.is_final:
            return self.run.result
        result = dict(self.run.measured[0])
        if result.get("epochs_to_perfect") is None:  # "never", though training went on
            result.pop("epochs_to_perfect", None)
        return result

    @functools.cached_property
    def summary(self) -> str:
        """The answer to "is there an anaphor?", at the head of every view."""
        raise NotImplementedError

    @functools.cached_property
    def example(self) -> object:
        """What example.html.jinja shows under the summary."""
        raise NotImplementedError

    @property
    def opening(self) -> Query:
        """The query that shows that example."""
        raise NotImplementedError


class Timeline:
    """The checkpoints that a run had when it was opened, even if it goes on training."""

    def __init__(self, given: RunFolder) -> None:
        folder, kind = given.latest(), given.subject.explorer()
        self.name = given.path.resolve().name
        if folder is not given:
            self.name += f"/{folder.path.name}"
        is_finished, run = folder.finished, load_run(folder.path)
        self.epochs, self.last = run.epochs, kind(run, is_finished)
        self._lock = threading.Lock()
        if is_finished:  # its first page is made whole now, so that nothing moves once it is shown
            self.prepare(self.last, next(iter(self.last.views)))
        self.opening = self.last.opening if is_finished else {}
        self._open = functools.lru_cache(MAX_OPEN)(
            lambda epoch: kind(load_run(folder.path, epoch), False)
        )

    def prepare(self, checkpoint: Checkpoint, view: str) -> None:
        """Work out all that a view shows, which may take seconds, while other pages go on.

        It does nothing if a later checkpoint has been asked for before its turn comes.
        """
        self._wanted = checkpoint
        with self._lock:
            if self._wanted is checkpoint:
                for name in ("summary", "example", checkpoint.views[view].needs):
                    getattr(checkpoint, name)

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
