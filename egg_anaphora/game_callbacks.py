"""The paper's three measures as EGG callbacks, taken at each validation, by meaning group.

They read `labels` (B, 5) of word numbers, `message` (B, T) and `receiver_output` (B, 5 × words).
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .engine import core
from .measures.ambiguity import predictive_ambiguity
from .measures.length import signal_length
from .measures.uniqueness import signal_uniqueness

Scalars = dict[str, float | None]


def flatten(name: str, value: Any) -> Scalars:
    """Nested dicts as one, with keys such as predictive_ambiguity/all/subj1."""
    if not isinstance(value, Mapping):
        return {name: value}
    return {k: v for key in value for k, v in flatten(f"{name}/{key}", value[key]).items()}


class _Measure(core.Callback):
    """Prints a JSON line, as EGG's own measures do, or else hands the numbers to `log`."""

    name: str

    def __init__(self, log: Callable[[Scalars], None] | None = None) -> None:
        self.log = log

    def measure(self, logs: Any) -> Mapping[str, Any]:
        raise NotImplementedError

    def on_validation_end(self, loss: float, logs: Any, epoch: int) -> None:
        scalars = flatten(self.name, self.measure(logs))
        if self.log:
            self.log(scalars)
        else:
            print(json.dumps({**scalars, "mode": "test", "epoch": epoch}), flush=True)


class SignalLength(_Measure):
    """Logs the mean number of symbols before EOS."""

    name = "signal_length"

    def measure(self, logs: Any) -> Mapping[str, Any]:
        return signal_length(logs.labels.numpy(), logs.message.numpy())


class SignalUniqueness(_Measure):
    """Logs Eq. 3 on the `top` most frequent n-grams, or on all if that is None."""

    name = "signal_uniqueness"

    def __init__(
        self, log: Callable[[Scalars], None] | None = None, top: int | None = 100, seed: int = 0
    ) -> None:
        super().__init__(log)
        self.top, self.seed = top, seed

    def measure(self, logs: Any) -> Mapping[str, Any]:
        rng = np.random.default_rng(self.seed)
        return signal_uniqueness(logs.labels.numpy(), logs.message.numpy(), rng, top=self.top)


class PredictiveAmbiguity(_Measure):
    """Logs Eq. 1, in nats, for each role."""

    name = "predictive_ambiguity"

    def measure(self, logs: Any) -> Mapping[str, Any]:
        logits = logs.receiver_output.reshape(*logs.labels.shape, -1)
        return predictive_ambiguity(logs.labels.numpy(), logits.numpy())
