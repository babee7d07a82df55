"""What a pair of agents make of an experiment's items, with no blur, cue or forgetting."""

from typing import TYPE_CHECKING

import numpy as np

from ...roles import EOS
from ..worlds.chains import SUBJECT
from ..worlds.memory import Rounds
from .mentions import FORMS, REDUCED
from .narration import Narration, pick_ways

if TYPE_CHECKING:
    import pandas as pd

MIN_OVERT = 0.1  # of a class's reduced forms, for a pronoun to be heard instead of its zero
N_SAMPLED = 500  # mentions of a class, at most, in which its commonest pronoun is sought


def respond(narration: Narration, rounds: Rounds, rng: np.random.Generator) -> "pd.DataFrame":
    """For each round: the chance of each form, the expected length, one drawn form and signal, and
    the receiver's probability for the referent after its class's pronoun and after silence.
    """
    import pandas as pd

    def belief(signal: np.ndarray, rounds: Rounds) -> np.ndarray:
        chances = narration.chances(np.tile(signal, (len(rounds.labels), 1)), rounds.receiver_input)
        return np.take_along_axis(chances, rounds.labels, axis=1)[:, 0].astype(float)

    classes = narration.dataset.cast.classes[rounds.labels[:, 0]]
    interpretation = np.full(len(classes), np.nan)
    for number in np.unique(classes):
        if (pronoun := _commonest_pronoun(narration, number)) is not None:
            interpretation[classes == number] = belief(pronoun, rounds.take(classes == number))
    options = narration.options(rounds)
    picked = pick_ways(options.chances, rng.random(len(classes)))
    return pd.DataFrame({f"p_{form}": options.chance_of(form) for form in FORMS}).assign(
        form=options.forms[picked],
        signal=[*map(narration.spell, options.signals[picked].tolist())],
        interpretation=interpretation,
        expectation=belief(np.array([EOS]), rounds),
        length=(options.chances * np.count_nonzero(options.signals, axis=2)).sum(axis=0),
    )


def _commonest_pronoun(narration: Narration, noun_class: int) -> np.ndarray | None:
    """The overt pronoun that subjects of this class get most in the run's own stories, or the zero
    if they have hardly another reduced form.
    """
    chains, rounds = narration.dataset.chains, narration.dataset.rounds
    is_subject = (chains.role == SUBJECT) & (chains.noun_class == noun_class)
    if not len(rows := np.flatnonzero(is_subject & rounds.in_memory)):
        return None
    options = narration.options(rounds.take(rows[:: 1 + len(rows) // N_SAMPLED]))
    signals, places = np.unique(np.concatenate(options.signals), axis=0, return_inverse=True)
    expected_uses = np.bincount(places.ravel(), options.chances_of(*REDUCED).ravel())
    overt_uses = expected_uses * signals.any(axis=1)
    if overt_uses.max() >= MIN_OVERT * expected_uses.sum():
        expected_uses = overt_uses
    return signals[expected_uses.argmax()] if expected_uses.max() >= 1 else None
