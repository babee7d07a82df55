"""A pair of agents tell stories, and each signal is classed by what the listener does with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...roles import EOS
from ..worlds.cards import FAVOUR, TIMES, TIMES_STEPS, Rounds
from ..worlds.chains import BIASES, ROLES
from ..worlds.story_dataset import Storybook
from .mentions import CONTEXT_COLUMNS, with_context

if TYPE_CHECKING:
    import pandas as pd

SILENCE = "[]"  # the empty signal, as in language.csv
_FAVOURS = np.array(["neutral", "favoured", "passed_over"])
_TIMES = np.array([1, *TIMES_STEPS])  # at least so many


@dataclass(frozen=True)
class Narration:
    """Signals (B, L) are padded with EOS."""

    book: Storybook
    speak: Callable[[np.ndarray], np.ndarray]  # from the sender's cards
    listen: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from signals and cards, to names (B,)
    chances: Callable[[np.ndarray, np.ndarray], np.ndarray]  # or to their probabilities (B, names)
    symbols: Sequence[str]  # the text of each symbol number
    lengths: Callable[[np.ndarray], np.ndarray]  # expected of the sender, from its cards

    def understood(self, signals: np.ndarray, rounds: Rounds) -> np.ndarray:
        return self.listen(signals, rounds.receiver_input) == rounds.labels[:, 0]

    def forms(self, signals: np.ndarray, rounds: Rounds, rng: np.random.Generator) -> np.ndarray:
        """The swap test, which says whether each signal (B,) is a name, a pronoun or a zero.

        The listener, who forgets nothing here, hears the signal again with another name of the
        same class on the referent's card. A pronoun's reading follows to that name, and a zero is
        an empty pronoun. A name's reading stays. Anything else is `other`: a signal that is
        misunderstood, or a nickname that works only while its bearer is on a card.
        """
        stand_ins = self.book.cast.stand_ins(rounds, rng)
        understood = self.understood(signals, rounds)
        reading = self.listen(signals, rounds.recast(stand_ins).receiver_input)
        follows = understood & rounds.in_memory & (reading == stand_ins)
        stays = understood & (reading == rounds.labels[:, 0])
        is_empty = signals[:, 0] == EOS
        return np.select([follows & is_empty, follows, stays], ["zero", "pronoun", "name"], "other")

    def wug_test(self, rounds: Rounds, rng: np.random.Generator) -> np.ndarray:
        """Whether each referent (B,) is understood when it bears a name that training never had.

        The answer is NaN for a referent without a card, or of a class without a wug name.
        """
        cast, answers = self.book.cast, np.full(len(rounds.labels), np.nan)
        for number in np.unique(cast.classes[cast.wugs]):
            rows = np.flatnonzero(rounds.in_memory & (cast.classes[rounds.labels[:, 0]] == number))
            if len(rows):
                wugs = rng.choice(cast.wugs[cast.classes[cast.wugs] == number], len(rows))
                recast = rounds.take(rows).recast(wugs)
                answers[rows] = self.understood(self.speak(recast.sender_input), recast)
        return answers

    def mentions(self, rows: np.ndarray) -> "pd.DataFrame":
        """The table of these rows, which are whole texts. Its chances are the same for any pair."""
        import pandas as pd

        book, rng = self.book, np.random.default_rng(0)
        chains, rounds = book.chains.take(rows), book.rounds.take(rows)
        names, signals = np.array(book.cast.names), self.speak(rounds.sender_input)
        guesses = self.listen(signals, book.tested_rounds.receiver_input[rows])
        card = rounds.sender_input[:, 0]
        where = {"language": "agents", "text": chains.text, "clause": chains.clause}
        who = {"referent": chains.referent, "role": np.array(ROLES)[chains.role]}
        table = with_context(pd.DataFrame(where | who | {"class": chains.noun_class}))
        table = table[[*where, *who, "class", *CONTEXT_COLUMNS]].assign(
            form=self.forms(signals, rounds, rng),
            signal=[self.spell(signal) for signal in signals.tolist()],
            guess=names[guesses],
            split=book.splits[rows],
            name=names[rounds.labels[:, 0]],
            length=(signals != EOS).sum(axis=1),
            in_memory=rounds.in_memory.astype(int),
            verb_bias=np.array(BIASES)[chains.bias],
            last_verb=pd.Series(_FAVOURS[card[:, FAVOUR]]).where(rounds.in_memory),
            times_mentioned=pd.Series(_TIMES[card[:, TIMES]], dtype="Int64").where(
                rounds.in_memory
            ),
            wug_understood=pd.array(self.wug_test(rounds, rng), dtype="Int64"),
        )
        if not book.annotations:
            return table
        annotations = pd.DataFrame(book.annotations).iloc[rows].reset_index(drop=True)
        return table.assign(**annotations, expected_length=self.lengths(rounds.sender_input))

    def spell(self, signal: Sequence[int]) -> str:
        return " ".join(self.symbols[symbol] for symbol in signal if symbol != EOS) or SILENCE
