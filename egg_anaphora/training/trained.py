"""The trained agents of a run folder, ready to speak and listen."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from ..agents.building import hear, say
from ..data import encode
from ..errors import InputError
from ..files import user_path
from ..storage.checkpoints import load_weights, read_checkpoint
from ..storage.folder import RunFolder
from ..world.language import Language
from ..world.pairing import word_ranges
from ..world.roles import EOS
from .launch import EXPERIMENTS, measure
from .origins import language_of
from .planning import open_plan

Text = str | Sequence[str]  # words with spaces between, or a list of them if they hold spaces
Signal = Sequence[Any]  # numbers, or the symbols of the file that the language came from


class Run:
    """A run as of a checkpoint, on the CPU. Make one with `load_run`; see docs/python.md."""

    def __init__(self, path: str | Path, epoch: int | None = None) -> None:
        self._folder = RunFolder(user_path(path))
        self.config, folder = self._folder.read_config(), self._folder.latest()
        plan = open_plan(folder.read_settings(), folder, from_copy=True)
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
            self._experiment = experiment = EXPERIMENTS[plan.settings.game](plan)
        load_weights(experiment.game.eval(), state["game"])
        experiment.history, self.epoch = state["history"], state["epoch"]
        self.sender, self.receiver = experiment.sender, experiment.receiver
        self._world, self.words, self.roles = plan.world, plan.world.words, plan.world.roles
        numbers = word_ranges(self.roles, plan.world.meanings)
        self.lexicon = {  # a table's empty cell is a word, which stands for no other role
            role: [w for w in map(self.words.__getitem__, numbers[kind]) if _fits(w, role)]
            for role, kind in self.roles.kinds.items()
        }
        self._symbols, self._are_numbers = plan.symbols, plan.spelling is None
        self._measured: tuple[dict[str, Any], Language] | None = None

    @property
    def result(self) -> dict[str, Any]:
        """result.json, which an unfinished run lacks; or the same for an earlier checkpoint."""
        return self._folder.read_result() if self._is_last else self.measure()[0]

    @property
    def language(self) -> Language:
        """language.csv, with its words numbered as in `words`; or an earlier checkpoint's."""
        if not self._is_last:
            return self.measure()[1]
        language = language_of(self._folder)
        return dataclasses.replace(language, symbols=None) if self._are_numbers else language

    def measure(self) -> tuple[dict[str, Any], Language]:
        """The result and the language of this checkpoint, worked out anew. It takes seconds."""
        with torch.random.fork_rng(devices=[]):
            self._measured = self._measured or measure(self._experiment)
        return self._measured

    @torch.no_grad()
    def speak(self, sentence: Text, context: Text | None = None) -> list[Any]:
        """The symbols before EOS that the sender uses for, say, "Mary sits and Mary reads"."""
        if self.sender is None:
            raise InputError(
                f"{self._folder.path} has no sender: it is of learn, without --speaker"
            )
        meaning = np.array([self._context(context) + self._read(sentence, self.roles.told)])
        signal = say(self.sender, encode(meaning, self._world)[0])[0].tolist()
        return [n if self._are_numbers else self._symbols[n] for n in signal if n != EOS]

    def listen(self, signal: Signal, context: Text | None = None) -> str:
        """The sentence that the receiver takes these symbols to mean. EOS is added."""
        return " ".join(self.words[word] for word in self._hear(signal, context).argmax(dim=1))

    def probabilities(self, signal: Signal, context: Text | None = None) -> dict[str, Any]:
        """The receiver's probability of each word, by role."""
        rows = zip(self.roles.told, self._hear(signal, context).softmax(1).tolist(), strict=True)
        return {role: dict(zip(self.words, row, strict=True)) for role, row in rows}

    @torch.no_grad()
    def _hear(self, signal: Signal, context: Text | None) -> Tensor:
        symbols: Any = range(len(self._symbols)) if self._are_numbers else self._symbols
        if not self._are_numbers:
            signal = signal.split() if isinstance(signal, str) else [*map(str, signal)]
        for symbol in (symbol for symbol in signal if symbol not in symbols):
            kinds = f"numbers from 0 to {symbols[-1]}" if self._are_numbers else str(symbols[1:])
            raise InputError(f"{symbol!r} is no symbol; a signal is a list of {kinds}")
        signals = torch.tensor([[*map(symbols.index, signal), EOS]])
        known = torch.tensor([self._context(context)], dtype=torch.long)
        return hear(self.receiver, signals, known).view(len(self.roles.told), -1)

    def _context(self, context: Text | None) -> list[int]:
        known = self.roles.names[: self.roles.n_known]
        if bool(known) != (context is not None):
            advice = f"needs a context: {', '.join(known)}" if known else "has no context"
            raise InputError(f"the world of {self._folder.path} {advice}")
        return [] if context is None else self._read(context, known)

    def _read(self, sentence: Text, roles: list[str]) -> list[int]:
        given = sentence if isinstance(sentence, list | tuple) else []
        if isinstance(sentence, str):
            given = [
                w if w in self.words else w.rstrip(".,;") for w in re.findall(r"\S+", sentence)
            ]
        if len(given) != len(roles):
            raise InputError(
                f"{sentence!r} must be {len(roles)} words: {', '.join(roles)}. Give a list if a "
                "word holds a space or a role is empty"
            )
        meaning = []
        for word, role in zip(given, roles, strict=True):
            allowed, word = self.lexicon[role], normalize("NFC", str(word)) or f"(no {role})"
            matches = [known for known in allowed if known.casefold() == word.casefold()]
            if not matches:
                raise InputError(f"{word!r} can't be {role}; use one of {', '.join(allowed)}")
            meaning.append(self.words.index(word if word in matches else matches[0]))
        return meaning


def _fits(word: str, role: str) -> bool:
    return not word.startswith("(no ") or word == f"(no {role})"


def load_run(path: str | Path, epoch: int | None = None) -> Run:
    """Open a run folder of `play` or `learn`, at its last checkpoint or at one that it kept."""
    return Run(path, epoch)
