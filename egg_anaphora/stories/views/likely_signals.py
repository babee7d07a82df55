"""What the sender might say for each mention, and what the receiver would make of it."""

from typing import NamedTuple

import numpy as np

from ...display.wording import spelt
from ...roles import EOS
from ..measures.mentions import FORMS
from ..measures.narration import pick_ways
from ..run import StoryRun
from ..worlds.memory import Rounds, blanked


class LikelySignal(NamedTuple):
    signal: str
    chance: float  # that the sender says it
    form: str  # one of FORMS
    heard: str  # whom the receiver understands
    confidence: float  # its probability for them
    if_forgotten: str  # whom it understands if it has forgotten the referent


class MentionSignals(NamedTuple):
    said: LikelySignal
    likely: list[LikelySignal]  # the likeliest first
    in_memory: bool

    @property
    def shares(self) -> dict[str, float]:
        """The chance of each form."""
        return {form: sum(s.chance for s in self.likely if s.form == form) for form in FORMS}

    def changes(self, other: "MentionSignals") -> dict[str, tuple[float, float]]:
        """Its chance and the other's of each form in use, unless all are alike as percentages."""
        pairs = {
            form: (round(p, 2), round(other.shares[form], 2)) for form, p in self.shares.items()
        }
        is_changed = any(before != after for before, after in pairs.values())
        return {form: pair for form, pair in pairs.items() if is_changed and any(pair)}


def likely_signals(
    run: StoryRun, rounds: Rounds, draws: np.ndarray | None = None
) -> list[MentionSignals]:
    """The signal of each of the sender's ways. `draws` pick what is said, as in `speak`."""
    pair, names = run.narration, np.array(run.words)
    options, forgotten = pair.options(rounds), blanked(rounds.receiver_input, rounds.own_card)
    by_way = []
    for signals, forms, chances in zip(*options, strict=True):
        beliefs = pair.chances(signals, rounds.receiver_input)
        texts = [spelt(pair.symbols[n] for n in signal if n != EOS) for signal in signals]
        heard, if_forgotten = names[beliefs.argmax(axis=1)], names[pair.listen(signals, forgotten)]
        columns = chances, forms, heard, beliefs.max(axis=1), if_forgotten
        by_way.append(map(LikelySignal, texts, *(column.tolist() for column in columns)))
    picked = pick_ways(options.chances, draws)[0]
    return [
        _merged(ways, ways[way].signal, bool(in_memory))
        for *ways, way, in_memory in zip(*by_way, picked, rounds.in_memory, strict=True)
    ]


def _merged(ways: list[LikelySignal], said: str, in_memory: bool) -> MentionSignals:
    """Two ways may give the same signal."""
    by_signal = {
        one.signal: one._replace(chance=sum(w.chance for w in ways if w.signal == one.signal))
        for one in ways
    }
    likely = sorted(by_signal.values(), key=lambda one: -one.chance)
    return MentionSignals(by_signal[said], likely, in_memory)
