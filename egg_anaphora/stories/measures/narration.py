"""A pair of agents tell stories, and each signal is classed by what the receiver does with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...roles import EOS
from ..worlds.chains import BIASES, ROLES
from ..worlds.memory import DISTANCE, FAVOUR, NAME, NEW, NOBODY, TIMES, TIMES_STEPS, Rounds
from ..worlds.story_dataset import StoryDataset
from .mentions import CONTEXT_COLUMNS, REDUCED, with_context

if TYPE_CHECKING:
    import pandas as pd

SILENCE = "[]"  # the empty signal, as in language.csv
MAX_STAND_INS = 48  # of a class, which bounds the swap test's time in a large world
_FAVOURS = np.array(["neutral", "favoured", "passed_over"])
_TIMES = np.array([1, *TIMES_STEPS])  # at least so many


class Options(NamedTuple):
    """What the sender would say for each of B mentions, in each of its K ways."""

    signals: np.ndarray  # (K, B, L)
    forms: np.ndarray  # (K, B)
    chances: np.ndarray  # (K, B)

    def chances_of(self, *forms: str) -> np.ndarray:
        """That the sender takes each way (K, B), and thereby says one of these forms."""
        return self.chances * np.isin(self.forms, forms)

    def chance_of(self, *forms: str) -> np.ndarray:
        return self.chances_of(*forms).sum(axis=0)


@dataclass(frozen=True)
class Narration:
    """A pair of agents, as the measures see them. Signals (B, L) are padded with EOS."""

    dataset: StoryDataset
    ways: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # see `Pair.ways`
    say: Callable[[np.ndarray], np.ndarray]  # from the input of one way, to its likeliest symbols
    listen: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from signals and cards, to names (B,)
    chances: Callable[[np.ndarray, np.ndarray], np.ndarray]  # or to their probabilities (B, names)
    symbols: Sequence[str]  # the text of each symbol number

    def speak(self, cards: np.ndarray, draws: np.ndarray | None = None) -> np.ndarray:
        """In the likelier way, or in the one that `draws` (B,), from 0 to 1, pick by its chance."""
        inputs, chances = self.ways(cards)
        return self.say(inputs[pick_ways(chances, draws)])

    def options(self, rounds: Rounds) -> Options:
        inputs, chances = self.ways(rounds.sender_input)
        signals = np.stack([self.say(way) for way in inputs])
        each = rounds.take(np.tile(np.arange(len(rounds.labels)), len(inputs)))
        forms = self.forms(np.concatenate(signals), each).reshape(chances.shape)
        return Options(signals, forms, chances)

    def understood(self, signals: np.ndarray, rounds: Rounds) -> np.ndarray:
        return self.listen(signals, rounds.receiver_input) == rounds.labels[:, 0]

    def forms(self, signals: np.ndarray, rounds: Rounds) -> np.ndarray:
        """The swap test, which says whether each signal (B,) is a name, a pronoun or a zero.

        The receiver hears it with the referent's card alone, once for each other name of its class
        on that card. For most of them a pronoun's reading follows to that name, and a name's stays.
        A zero is an empty pronoun. The rest are `other`, such as a nickname, which works only while
        its bearer is on a card. Whether a signal is understood among rivals is another question.
        """
        cast, names, own = self.dataset.cast, rounds.labels[:, 0], rounds.sender_input[:, :1]
        follows, stays = np.zeros((2, len(names)))
        for number, pool in enumerate(cast.pools):
            if len(rows := np.flatnonzero(cast.classes[names] == number)):
                stand_ins = pool[:MAX_STAND_INS]
                readings = self._readings(signals[rows], own[rows], stand_ins)
                is_other = stand_ins != names[rows, None]
                follows[rows] = np.mean(readings == stand_ins, axis=1, where=is_other)
                stays[rows] = np.mean(readings == names[rows, None], axis=1, where=is_other)
        is_reduced, is_empty = rounds.in_memory & (follows > 0.5), signals[:, 0] == EOS
        tests = [is_reduced & is_empty, is_reduced, stays > 0.5]
        return np.select(tests, ["zero", "pronoun", "name"], "other")

    def _readings(self, signals: np.ndarray, cards: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Whom (B, names) the receiver understands with each of these names on its one card."""
        cases = np.hstack([signals, cards[:, 0, DISTANCE:]])  # few differ, and each is heard once
        _, firsts, places = np.unique(cases, axis=0, return_index=True, return_inverse=True)
        each, width = firsts.repeat(len(names)), np.count_nonzero(signals.any(axis=0))
        cards, stand_ins = cards[each], np.tile(names, len(firsts))
        cards[:, 0, NAME] = np.where(cards[:, 0, DISTANCE] == NEW, NOBODY, stand_ins)
        readings = self.listen(signals[each, :width], cards)
        return readings.reshape(len(firsts), len(names))[places.ravel()]

    def wug_test(self, signals: np.ndarray, rounds: Rounds, draws: np.ndarray) -> np.ndarray:
        """Whether each mention (B,) is still understood if it is told with a name that training
        never had. NaN if its signal is not understood, it has no card, or its class no wug name.
        """
        cast, answers = self.dataset.cast, np.full(len(signals), np.nan)
        is_tested = rounds.in_memory & self.understood(signals, rounds)
        for number in np.unique(cast.classes[cast.wugs]):
            rows = np.flatnonzero(is_tested & (cast.classes[rounds.labels[:, 0]] == number))
            if len(rows):
                wugs = np.resize(cast.wugs[cast.classes[cast.wugs] == number], len(rows))
                renamed = rounds.take(rows).with_referents(wugs)
                said = self.speak(renamed.sender_input, draws[rows])
                answers[rows] = self.understood(said, renamed)
        return answers

    def mentions(self, rows: np.ndarray) -> "pd.DataFrame":
        """The table of these rows, which are whole texts. Its draws are the same for any pair."""
        import pandas as pd

        dataset, draws = self.dataset, self.dataset.draws[rows]
        chains, rounds = dataset.chains.take(rows), dataset.rounds.take(rows)
        names, options = np.array(dataset.cast.names), self.options(rounds)
        picked = pick_ways(options.chances, draws)
        signals = options.signals[picked]
        guesses = self.listen(signals, dataset.tested_rounds.receiver_input[rows])
        card, is_given = rounds.sender_input[:, 0], rounds.in_memory
        where = {"language": "agents", "text": chains.text, "clause": chains.clause}
        who = {"referent": chains.referent, "role": np.array(ROLES)[chains.role]}
        table = with_context(pd.DataFrame(where | who | {"class": chains.noun_class}))
        table = table[[*where, *who, "class", *CONTEXT_COLUMNS]].assign(
            form=options.forms[picked],
            signal=[self.spell(signal) for signal in signals.tolist()],
            guess=names[guesses],
            split=dataset.splits[rows],
            name=names[rounds.labels[:, 0]],
            length=(signals != EOS).sum(axis=1),
            in_memory=is_given.astype(int),
            verb_bias=np.array(BIASES)[chains.bias],
            last_verb=pd.Series(_FAVOURS[card[:, FAVOUR]]).where(is_given),
            times_mentioned=pd.Series(_TIMES[card[:, TIMES]], dtype="Int64").where(is_given),
            wug_understood=pd.array(self.wug_test(signals, rounds, draws), dtype="Int64"),
            p_reduced=options.chance_of(*REDUCED).round(6),
        )
        table = table.assign(
            **{k: [v[row] for row in rows] for k, v in dataset.annotations.items()}
        )
        if not dataset.has_people:
            return table
        lengths = options.chances * np.count_nonzero(options.signals, axis=2)
        return table.assign(expected_length=lengths.sum(axis=0).round(6))

    def spell(self, signal: Sequence[int]) -> str:
        return " ".join(self.symbols[symbol] for symbol in signal if symbol != EOS) or SILENCE


def pick_ways(chances: np.ndarray, draws: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """An index of arrays (K, B) that takes one way for each mention."""
    ways = chances.argmax(axis=0) if draws is None else (chances.cumsum(0)[:-1] <= draws).sum(0)
    return ways, np.arange(len(ways))
