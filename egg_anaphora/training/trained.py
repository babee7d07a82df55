"""The trained agents of a run folder, ready to speak and listen."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..agents.building import hear, say
from ..data import encode
from ..errors import InputError
from ..files import user_path
from ..languages.corpus import Language
from ..storage.checkpoints import load_weights, read_checkpoint
from ..storage.folder import RunFolder
from ..world.pairing import word_ranges
from ..world.roles import EOS
from .launch import EXPERIMENTS
from .planning import Plan
from .worlds import open_world


class Run:
    """A run as of its last checkpoint, on the CPU. Make one with `load_run`.

    `config` is its config.json and `words` its lexicon. `sender` and `receiver` are the engine's
    wrappers; a run of `learn` has no sender.
    """

    def __init__(self, path: str | Path) -> None:
        self._folder = folder = RunFolder(user_path(path))
        self.config, settings = folder.read_config(), folder.read_settings()
        state = read_checkpoint(folder.checkpoint_path, settings.identity())
        plan = Plan(*open_world(settings, folder, from_copy=True))
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's generator
            self._experiment = experiment = EXPERIMENTS[settings.game](plan)
        load_weights(experiment.game.eval(), state["game"])
        self._world, self._settings = plan.world, plan.settings
        self._lexicon = word_ranges(plan.world.roles, plan.world.meanings)
        self.words: tuple[str, ...] = plan.world.words
        self.sender, self.receiver = experiment.sender, experiment.receiver

    @property
    def result(self) -> dict[str, Any]:
        """result.json. An unfinished run has none, and raises InputError."""
        return self._folder.read_result()

    @property
    def language(self) -> Language:
        """language.csv, for `analyse_language`, with its words numbered as in `words`."""
        self._folder.read_result()
        read = self._folder.read_language(keep_case=True)
        if read.guesses is None or not set(read.words) <= set(self.words):
            raise InputError(f"{self._folder.language_path} is not this run's; restore it")
        numbers = np.array([self.words.index(word) for word in read.words])
        return dataclasses.replace(
            read, meanings=numbers[read.meanings], guesses=numbers[read.guesses], words=self.words
        )

    @torch.no_grad()
    def speak(self, sentence: str) -> list[int]:
        """The symbols before EOS that the sender uses for, say, "Mary sits and Mary reads"."""
        if self.sender is None:
            raise InputError(f"{self._folder.path} is a run of learn, which has no sender")
        meaning = np.array([self._read(sentence, self._world.roles.told)])
        signal = say(self.sender, encode(meaning, self._world)[0])[0].tolist()
        return signal[: signal.index(EOS)]

    @torch.no_grad()
    def listen(self, signal: Sequence[int]) -> str:
        """The sentence that the receiver takes these symbols to mean. EOS is added."""
        symbols = range(self._settings.vocab_size)
        if not all(symbol in symbols for symbol in signal):
            raise InputError(f"a signal is a list of numbers from 0 to {symbols[-1]}: {signal!r}")
        logits = hear(self.receiver, torch.tensor([[*map(int, signal), EOS]]), None)
        return " ".join(self.words[word] for word in logits.view(-1, len(self.words)).argmax(1))

    def _read(self, sentence: str, roles: list[str]) -> list[int]:
        given = sentence.strip().rstrip(".").split() if isinstance(sentence, str) else []
        if len(given) != len(roles):
            raise InputError(f"{sentence!r} must be {len(roles)} words: {', '.join(roles)}")
        meaning = []
        for word, role in zip(given, roles, strict=True):
            allowed = {self.words[n]: n for n in self._lexicon[self._world.roles.kinds[role]]}
            matches = [n for known, n in allowed.items() if known.casefold() == word.casefold()]
            if not matches:
                raise InputError(f"{word!r} can't be {role}; use one of {', '.join(allowed)}")
            meaning.append(allowed.get(word, matches[0]))
        return meaning


def load_run(path: str | Path) -> Run:
    """Open a run folder of `play` or `learn`."""
    return Run(path)
