"""A run in Python: train or open one, talk to its agents, and get its tables as DataFrames."""

import copy
import dataclasses
import functools
import html
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from typing_extensions import Self

from ...display.tables import Table
from ...engine.agents import likeliest
from ...errors import InputError
from ...files import user_path
from ...registry import Result, load_plugins
from ...roles import EOS
from ..checkpoints import load_weights, read_checkpoint
from ..folder import RunFolder
from ..plan import stored_plan
from ..planning import plan_run
from . import finish_run
from .train import build_task

Text = str | Sequence[str]  # words with spaces between, or a list of them if they hold spaces
Signal = Sequence[Any]  # numbers, or the symbols of the file that the language came from
Plugins = str | Path | Iterable[str | Path]


class Run(ABC):
    """A run as of a checkpoint, on the CPU. `train` and `load_run` make one."""

    def __init__(self, path: str | Path, epoch: int | None = None) -> None:
        self._folder = RunFolder(user_path(path))
        self.path, self.config = self._folder.path, self._folder.read_config()
        folder = self._folder.latest()
        plan = stored_plan(folder)
        plan = dataclasses.replace(plan, settings=dataclasses.replace(plan.settings, device="cpu"))
        state = read_checkpoint(folder.checkpoint_path, plan.settings.identity())
        self.epochs = sorted({*folder.kept_epochs(), state["epoch"]})
        self._is_last = epoch in (None, state["epoch"])
        if not self._is_last:
            if epoch not in self.epochs:
                raise InputError(
                    f"{folder.path} has no checkpoint of epoch {epoch}, only of "
                    f"{', '.join(map(str, self.epochs))}; --checkpoint_freq keeps more"
                )
            state = read_checkpoint(folder.kept_path(epoch), plan.settings.identity())
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's generator
            self.task = task = build_task(plan)
        load_weights(task.game.eval(), state["game"])
        task.history, self.epoch = state["history"], state["epoch"]
        self.sender, self.receiver = task.agents.get("sender"), task.agents["receiver"]
        self.plan, self.words, self.roles = plan, plan.dataset.words, plan.dataset.roles

    @property
    @abstractmethod
    def lexicon(self) -> dict[str, list[str]]:
        """The words that a sentence or a story may use, by their role."""

    @functools.cached_property
    def members(self) -> list[Self]:
        """Each member of a community, with its own sender and receiver; or else the run itself."""
        members = [self]
        for task in self.task.others:
            members.append(member := copy.copy(self))
            vars(member).pop("measured", None)
            member.task, member.members, member._is_last = task, [member], False  # so not the files
            member.sender, member.receiver = task.agents["sender"], task.agents["receiver"]
        return members

    @property
    def result(self) -> Result:
        """result.json, which an unfinished run lacks; or the same for an earlier checkpoint."""
        return self._folder.read_result() if self._is_last else self.measured[0]

    @functools.cached_property
    def measured(self) -> tuple[Result, Any]:
        """The result and the table of this checkpoint, worked out anew. It takes seconds."""
        with torch.random.fork_rng(devices=[]):
            result, table = self.task.measure()
        if self.epoch < self.plan.settings.n_epochs:  # they are about how the run ended
            result["warnings"] = []
        return result, table

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """A row for each meaning or mention."""

    def metrics(self) -> pd.DataFrame:
        """A row for each line of the log."""
        return pd.DataFrame(self._folder.read_metrics())

    def speak(self, sentence: Text, context: Text | None = None) -> list[Any]:
        """The symbols before EOS that the sender uses for, say, "Mary sits and Mary reads"."""
        return self.speak_batch([sentence], [context])[0]

    def speak_batch(
        self, sentences: Iterable[Text], contexts: Iterable[Text | None] | None = None
    ) -> list[list[Any]]:
        meanings = [self._meaning(*pair) for pair in _paired(sentences, contexts)]
        if not meanings:
            return []
        return [*map(self._spelt, self.task.pair.speak(np.array(meanings)).tolist())]

    @torch.no_grad()
    def signals(
        self, sentence: Text, context: Text | None = None, top: int = 5
    ) -> list[tuple[list[Any], float]]:
        """The sender's likeliest signals with their probabilities, the likeliest first."""
        if top < 1:
            raise InputError(f"top is {top}; ask for 1 or more signals")
        pair = self.task.pair
        inputs, weights = pair.ways(np.array([self._meaning(sentence, context)]))
        found = likeliest(self.sender, pair.encode(inputs[:, 0]), torch.tensor(weights[:, 0]), top)
        return [(self._spelt(said), chance) for said, chance in found]

    def listen(self, signal: Signal, context: Text | None = None) -> str:
        """The sentence that the receiver takes these symbols to mean. EOS is added."""
        return self.listen_batch([signal], [context])[0]

    def listen_batch(
        self, signals: Iterable[Signal], contexts: Iterable[Text | None] | None = None
    ) -> list[str]:
        guesses = [row for part in self._logits(signals, contexts) for row in part.argmax(dim=2)]
        return [" ".join(self.words[word] for word in guess) for guess in guesses]

    def probabilities(
        self, signal: Signal, context: Text | None = None
    ) -> dict[str, dict[str, float]]:
        """The receiver's probability of each word, by role."""
        chances = self._logits([signal], [context])[0][0].softmax(dim=1).tolist()
        rows = zip(self.roles.told, chances, strict=True)
        return {role: dict(zip(self.words, row, strict=True)) for role, row in rows}

    def __repr__(self) -> str:
        answer, facts = self._overview()
        return f"<Run {self.path}: {answer} {', '.join(f'{k}: {v}' for k, v in facts.items())}>"

    def _repr_html_(self) -> str:
        answer, facts = self._overview()
        table = Table("", [facts | {"Folder": str(self.path)}])
        return f"<p><b>{html.escape(answer)}</b></p>{table.to_html()}"

    def _overview(self) -> tuple[str, dict[str, str]]:
        facts = {"Epoch": f"{self.epoch} of {self.plan.settings.n_epochs}"}
        if not (self._is_last and self._folder.finished):
            return "This checkpoint is from before the run's end.", facts
        result = self.result
        facts["Test accuracy"] = f"{result['accuracy']['test']:.1%}"
        facts["Signal length"] = f"{result['signal_length']['all']:.2f}"
        return self._folder.subject.answer(result).sentence, facts

    def _logits(
        self, signals: Iterable[Signal], contexts: Iterable[Text | None] | None
    ) -> list[Tensor]:
        pairs = _paired(signals, contexts)
        numbers = [self._numbered(signal) for signal, _ in pairs]
        width = max(map(len, numbers), default=0)
        padded = np.array([signal + [EOS] * (width - len(signal)) for signal in numbers])
        known = np.array([self._context(context) for _, context in pairs])
        return [*self.task.pair.logits(padded, known)] if pairs else []

    def _spelt(self, signal: list[int]) -> list[Any]:
        spelling = self.plan.spelling
        return [spelling[symbol] if spelling else symbol for symbol in signal if symbol != EOS]

    def _numbered(self, signal: Signal) -> list[int]:
        symbols: Sequence[Any] = range(len(self.plan.symbols))
        kinds = f"numbers from 1 to {symbols[-1]}"
        if spelling := self.plan.spelling:
            symbols, kinds = spelling, str(spelling[1:])
            signal = signal.split() if isinstance(signal, str) else [*map(str, signal)]
        elif isinstance(signal, str):
            signal = [int(text) if text.isdecimal() else text for text in signal.split()]
        if unknown := [symbol for symbol in signal if symbol not in symbols]:
            raise InputError(f"{unknown[0]!r} is no symbol; a signal is a list of {kinds}")
        return [*map(symbols.index, signal)]

    @abstractmethod
    def _meaning(self, sentence: Text, context: Text | None) -> Sequence[Any]:
        """One row of what `Pair.speak` takes."""

    @abstractmethod
    def _context(self, context: Text | None) -> Sequence[Any]:
        """One row of the context that `Pair.listen` takes."""


def load_run(path: str | Path, epoch: int | None = None, plugin: Plugins = ()) -> Run:
    """Open a run folder of `play` or `learn`, at its last checkpoint or at one that it kept."""
    load_plugins(plugin)
    return RunFolder(user_path(path)).subject.open_run(path, epoch)


def train(plugin: Plugins = (), **settings: object) -> Run:
    """Train or resume a run. The keywords are `play`'s flags or, with `language`, `learn`'s."""
    load_plugins(plugin)
    given = {name: _plain(value) for name, value in settings.items()}
    plan = plan_run("learn" if "language" in given else "play", given)
    finish_run(plan, is_quiet=True)
    return load_run(plan.folder.path)


def _plain(value: object) -> object:
    """A path or a run as its text, and NumPy's numbers as Python's."""
    if isinstance(value, Run):
        return str(value.path)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _paired(items: Iterable[Any], contexts: Iterable[Text | None] | None) -> list[tuple[Any, Any]]:
    if isinstance(items, str) or isinstance(contexts, str):
        raise InputError("a batch is a list; for a single sentence, use speak or listen")
    items = list(items)
    contexts = [None] * len(items) if contexts is None else list(contexts)
    if len(contexts) != len(items):
        raise InputError(f"there are {len(contexts)} contexts for {len(items)}; give one for each")
    return list(zip(items, contexts, strict=True))
