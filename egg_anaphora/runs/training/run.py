"""A run in Python: talk to its agents, and get its tables as DataFrames."""

import dataclasses
import functools
import html
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from ...display.tables import Table
from ...engine.agents import likeliest
from ...errors import InputError
from ...files import user_path
from ...language import Language
from ...registry import Result
from ...roles import EOS
from ...sentences.verdict import judge
from ...sentences.worlds.pairing import word_ranges
from ..planning.plan import spoken_language, stored_plan
from ..storage.checkpoints import load_weights, read_checkpoint
from ..storage.folder import RunFolder
from .launch import experiment_of

if TYPE_CHECKING:
    import pandas as pd

Text = str | Sequence[str]  # words with spaces between, or a list of them if they hold spaces
Signal = Sequence[Any]  # numbers, or the symbols of the file that the language came from


class Run:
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
            self._experiment = experiment = experiment_of(plan)
        load_weights(experiment.game.eval(), state["game"])
        experiment.history, self.epoch = state["history"], state["epoch"]
        self.sender, self.receiver = experiment.agents.get("sender"), experiment.agents["receiver"]
        self.plan, self.words, self.roles = plan, plan.dataset.words, plan.dataset.roles

    @functools.cached_property
    def lexicon(self) -> dict[str, list[str]]:
        """The words that each role takes."""
        numbers = word_ranges(self.roles, self.plan.dataset.meanings)
        return {  # a table's empty cell is a word, which stands for no other role
            role: [w for w in map(self.words.__getitem__, numbers[kind]) if _fits(w, role)]
            for role, kind in self.roles.kinds.items()
        }

    @property
    def result(self) -> Result:
        """result.json, which an unfinished run lacks; or the same for an earlier checkpoint."""
        return self._folder.read_result() if self._is_last else self.measured[0]

    @property
    def language(self) -> Language:
        """language.csv, with its words numbered as in `words`; or an earlier checkpoint's."""
        if not self._is_last:
            return self.measured[1]
        language = spoken_language(dataclasses.replace(self.plan, folder=self._folder))
        return dataclasses.replace(language, symbols=self.plan.spelling)

    @functools.cached_property
    def measured(self) -> tuple[Result, Any]:
        """The result and the table of this checkpoint, worked out anew. It takes seconds."""
        with torch.random.fork_rng(devices=[]):
            result, language = self._experiment.measure()
        if self.epoch < self.plan.settings.n_epochs:  # they are about how the run ended
            result["warnings"] = []
        return result, language

    def to_frame(self) -> "pd.DataFrame":
        """A row for each meaning: language.csv's columns, the signal's `length`, whether the
        guess is `correct`, and whether each link holds.
        """
        import pandas as pd

        language, known = self.language, self.roles.n_known
        assert language.guesses is not None
        words = np.array(self.words, dtype=object)
        frame = pd.DataFrame(words[language.meanings], columns=self.roles.names)
        frame["signal"] = [" ".join(language.spell(signal)) for signal in language.signals]
        frame["guess"] = [*map(" ".join, words[language.guesses[:, known:]])]
        frame["split"] = language.splits
        frame["length"] = np.count_nonzero(language.signals, axis=1)
        frame["correct"] = (language.guesses == language.meanings).all(axis=1)
        for link in self.roles.links.values():
            frame[str(link)] = self.roles.holds(link, language.meanings)
        return frame

    def metrics(self) -> "pd.DataFrame":
        """A row for each line of the log."""
        import pandas as pd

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
        return [*map(self._spelt, self._experiment.speak(np.array(meanings)).tolist())]

    @torch.no_grad()
    def signals(
        self, sentence: Text, context: Text | None = None, top: int = 5
    ) -> list[tuple[list[Any], float]]:
        """The sender's likeliest signals with their probabilities, the likeliest first."""
        if top < 1:
            raise InputError(f"top is {top}; ask for 1 or more signals")
        codes = self._experiment.codes(np.array([self._meaning(sentence, context)]))
        return [(self._spelt(said), chance) for said, chance in likeliest(self.sender, codes, top)]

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
        return judge(result).sentence, facts

    def _logits(
        self, signals: Iterable[Signal], contexts: Iterable[Text | None] | None
    ) -> list[Tensor]:
        pairs = _paired(signals, contexts)
        numbers = [self._numbered(signal) for signal, _ in pairs]
        width = max(map(len, numbers), default=0)
        padded = np.array([signal + [EOS] * (width - len(signal)) for signal in numbers])
        known = np.array([self._context(context) for _, context in pairs])
        return [*self._experiment.logits(padded, known)] if pairs else []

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

    def _meaning(self, sentence: Text, context: Text | None) -> Sequence[Any]:
        if self.sender is None:
            raise InputError(f"{self.path} has no sender: it is of learn, without --speaker")
        return [*self._context(context), *self._read(sentence, self.roles.told)]

    def _context(self, context: Text | None) -> Sequence[Any]:
        known = self.roles.names[: self.roles.n_known]
        if bool(known) != (context is not None):
            advice = f"needs a context: {', '.join(known)}" if known else "has no context"
            raise InputError(f"the world of {self.path} {advice}")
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


def _paired(items: Iterable[Any], contexts: Iterable[Text | None] | None) -> list[tuple[Any, Any]]:
    if isinstance(items, str) or isinstance(contexts, str):
        raise InputError("a batch is a list; for a single sentence, use speak or listen")
    items = list(items)
    contexts = [None] * len(items) if contexts is None else list(contexts)
    if len(contexts) != len(items):
        raise InputError(f"there are {len(contexts)} contexts for {len(items)}; give one for each")
    return list(zip(items, contexts, strict=True))
