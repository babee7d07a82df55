"""The trained agents of a run folder, ready to speak and listen."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..config.settings import from_config
from ..data import one_hot
from ..errors import InputError
from ..languages.corpus import Language, read_language
from ..storage.checkpoints import read_checkpoint
from ..storage.folder import RunFolder
from ..world.roles import EOS, ROLES
from .experiments import Communication, Learning


class Run:
    """A run as of its last checkpoint, on the CPU. Make one with `load_run`.

    `config` is its config.json and `words` its lexicon. `sender` and `receiver` are modules with
    the weight names of EGG's wrappers; a run of `learn` has no sender.
    """

    def __init__(self, path: str | Path) -> None:
        self._folder = RunFolder(Path(path).expanduser())
        self.config = self._folder.read_config()
        self._settings = settings = from_config(self.config, self._folder.config_path)
        state = read_checkpoint(self._folder.checkpoint_path, settings.identity())
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's generator
            kind: Any = Communication if settings.game == "play" else Learning
            self._experiment = kind(settings, settings.world())
        game = self._experiment.game.eval()
        game.load_state_dict(state["game"])
        self.words: tuple[str, ...] = self._experiment.world.words
        self.sender = game.sender.sender if settings.game == "play" else None
        self.receiver = game.receiver

    @property
    def result(self) -> dict[str, Any]:
        """result.json. An unfinished run has none, and raises InputError."""
        return self._folder.read_result()

    @property
    def language(self) -> Language:
        """language.csv, for `analyse_language`, with its words numbered as in `words`."""
        self._folder.read_result()
        read = read_language(self._folder.language_path)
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
        meaning = torch.tensor([self._read(sentence)])
        signal = self.sender(one_hot(meaning, len(self.words)))[0][0].tolist()
        return signal[: signal.index(EOS)]

    @torch.no_grad()
    def listen(self, signal: Sequence[int]) -> str:
        """The sentence that the receiver takes these symbols to mean. EOS is added."""
        vocab_size = self.receiver.encoder.embedding.num_embeddings
        if not all(symbol in range(vocab_size) for symbol in signal):
            raise InputError(
                f"a signal is a list of numbers from 0 to {vocab_size - 1}: {signal!r}"
            )
        logits = self.receiver(torch.tensor([[*map(int, signal), EOS]]))[0]
        return " ".join(self.words[word] for word in logits.view(len(ROLES), -1).argmax(dim=1))

    def _read(self, sentence: str) -> list[int]:
        given = sentence.strip().rstrip(".").split() if isinstance(sentence, str) else []
        if len(given) != len(ROLES):
            raise InputError(f"{sentence!r} must be five words, as in 'Mary sits and Mary reads'")
        n_subjects = self._settings.n_subjects
        subjects, verbs = self.words[1 : 1 + n_subjects], self.words[1 + n_subjects : -1]
        meaning = []
        for word, role, allowed in zip(
            given, ROLES, [subjects, verbs, ["and"], subjects, verbs], strict=True
        ):
            matches = [known for known in allowed if known.casefold() == word.casefold()]
            if not matches:
                raise InputError(f"{word!r} can't be {role}; use one of {', '.join(allowed)}")
            meaning.append(self.words.index(matches[0]))
        return meaning


def load_run(path: str | Path) -> Run:
    """Open a run folder of `play` or `learn`."""
    return Run(path)
