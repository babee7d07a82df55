"""A run's checkpoints, and what takes seconds to work out about each, which is done once."""

import functools

import numpy as np

from ..analysis.grammar import Grammar, induce_grammar
from ..analysis.measurement import analyse_language, recorded_measures
from ..analysis.verdict import Answer, judge
from ..errors import InputError
from ..registry import Result
from ..storage.folder import RunFolder, blaming
from ..training.run import Run, load_run
from ..world.language import Language
from ..world.roles import EOS

MAX_OPEN = 32  # earlier checkpoints that stay in memory


class Checkpoint:
    def __init__(self, run: Run, is_final: bool = False) -> None:
        self.run, self.plan, self._is_final = run, run.plan, is_final

    def knows(self, part: str) -> bool:
        """Whether `grammar` or `verdicts` is at hand."""
        return part in vars(self)

    @functools.cached_property
    def _measured(self) -> tuple[Result, Language]:
        return (self.run.result, self.run.language) if self._is_final else self.run.measured

    @functools.cached_property
    def grammar(self) -> Grammar:
        return induce_grammar(self._measured[1])

    @functools.cached_property
    def verdicts(self) -> Result:
        """What `analyse` gives, with the run's warnings."""
        result, language = self._measured
        with blaming(self.plan.folder.result_path):
            recorded, warnings = recorded_measures(result), [*result["warnings"]]
        more: Result = dict(warnings=warnings, columns=[*language.sentence(0)])
        more["is_control"] = "false_pairs" in result
        return analyse_language(language, recorded=recorded) | more

    @functools.cached_property
    def answer(self) -> Answer:
        with blaming(self.plan.folder.result_path):
            return judge(self._measured[0])

    def say(self, words: list[str]) -> list[str] | None:
        """The sender's signal for a word in each role, or else the taught language's, if any."""
        plan, known = self.plan, self.run.roles.n_known
        if self.run.sender is not None:
            return [*map(str, self.run.speak(words[known:], words[:known] or None))]
        meaning = np.array([[*map(plan.dataset.words.index, words)]])
        if plan.source and not plan.is_handcrafted:
            signals = plan.source.signals[(plan.dataset.meanings == meaning).all(axis=1)]
        else:
            signals = plan.handcrafted_signals(meaning)
        return [plan.symbols[n] for n in signals[0] if n != EOS] if len(signals) else None

    def hear(self, signal: list[str], context: list[str]) -> dict[str, dict[str, float]]:
        symbols = signal if self.plan.spelling else [*map(int, signal)]
        return self.run.probabilities(symbols, context or None)


class Timeline:
    """The checkpoints that a run had when it was opened, even if it goes on training."""

    def __init__(self, given: RunFolder) -> None:
        folder = given.latest()
        self.name = str(folder.path.resolve().relative_to(given.path.resolve().parent))
        self.is_finished, run = folder.finished, load_run(folder.path)
        self.plan = run.plan
        self.epochs, self.last = run.epochs, Checkpoint(run, self.is_finished)
        self._open = functools.lru_cache(MAX_OPEN)(
            lambda epoch: Checkpoint(load_run(folder.path, epoch))
        )

    def at(self, epoch: str | None) -> Checkpoint:
        if epoch in (None, str(self.last.run.epoch)):
            return self.last
        if epoch not in (kept := [*map(str, self.epochs)]):
            raise InputError(f"there is no checkpoint of epoch {epoch}, only of {', '.join(kept)}")
        return self._open(int(epoch))
