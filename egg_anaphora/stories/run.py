"""A narrative run in Python, whose agents speak of one name at a time."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..roles import EOS
from ..runs.training.run import Run, Signal, Text
from .measures.narration import Narration
from .pair import StoryPair
from .readers.written_stories import StoryReader, rounds_in
from .worlds.corpus import beside_corpus, retold
from .worlds.memory import Rounds


class StoryRun(Run):
    """A run that tells stories. Its agents speak of one name, and the context is the story so far.

    If the story's last clause is unfinished, as in "Ada greets Omar. Vera sees", the mention is
    that clause's object, and else the subject of a new one. The receiver forgets nothing.
    """

    @property
    def pair(self) -> StoryPair:
        assert isinstance(self.task.pair, StoryPair)
        return self.task.pair

    @functools.cached_property
    def lexicon(self) -> dict[str, list[str]]:
        """The names and the verbs that a story may use. The first verb has no bias."""
        return {"name": list(self.words[1:]), "verb": list(self.pair.dataset.verbs)}

    @property
    def narration(self) -> Narration:
        """The pair, as the measures see it."""
        return self.pair.narration

    @property
    def classes(self) -> dict[str, int]:
        classes = self.pair.dataset.cast.classes.tolist()
        return dict(zip(self.words[1:], classes[1:], strict=True))

    @property
    def wug_words(self) -> list[str]:
        """The names that training never had."""
        return [self.words[name] for name in self.pair.dataset.cast.wugs]

    def to_frame(self) -> pd.DataFrame:
        """A row for each mention: mentions.csv, or the same for an earlier checkpoint."""
        if not self._is_last:
            return self.measured[1].copy()
        self._folder.read_result()
        return self._folder.subject.read_table(self._folder)

    def retell(self, corpus: pd.DataFrame) -> pd.DataFrame:
        """As `to_frame`, for the chains of a corpus from `read_mentions`. No text that the agents
        have trained on is in its test split.
        """
        dataset = retold(self.narration.dataset, corpus, self.plan.settings.values()["data_seed"])
        narration = dataclasses.replace(self.narration, dataset=dataset)
        return beside_corpus(narration.mentions(np.arange(len(corpus))), corpus)

    def probabilities(
        self, signal: Signal, context: Text | None = None
    ) -> dict[str, dict[str, float]]:
        """The receiver's probability of each name, the likeliest first."""
        chances = super().probabilities(signal, context)["name"]
        names = sorted(self.lexicon["name"], key=chances.__getitem__, reverse=True)
        return {"name": {name: chances[name] for name in names}}

    def form(self, signal: Signal, name: str, context: Text | None = None) -> str:
        """Whether the receiver takes a signal for this name as a name, a pronoun or a zero."""
        signals = np.array([[*self._numbered(signal), EOS]])
        return str(self.narration.forms(signals, self._round(name, context))[0])

    @functools.cached_property
    def reader(self) -> StoryReader:
        return StoryReader(self.lexicon["name"], self.lexicon["verb"])

    def _round(self, name: Text, context: Text | None) -> Rounds:
        story = self.reader.ending_in(_joined(context or ""), _joined(name))
        return rounds_in([story], self.pair.dataset).take(np.array([-1]))

    def _meaning(self, sentence: Text, context: Text | None) -> Sequence[Any]:
        return self._round(sentence, context).sender_input[0].tolist()

    def _context(self, context: Text | None) -> Sequence[Any]:
        anyone = self.words[1]  # the receiver's cards don't depend on who comes
        return self._round(anyone, context).receiver_input[0].tolist()


def _joined(text: Text) -> str:
    words = text if isinstance(text, list | tuple) else [text]
    return " ".join(map(str, words))
