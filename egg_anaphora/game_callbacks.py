"""EGG callbacks: the paper's three measures at each validation."""

import json
from typing import Any

import numpy as np
import torch

from .engine import core
from .roles import EOS, PAPER, Roles
from .sentences.measures.equations import (
    TOP,
    predictive_ambiguity,
    signal_length,
    signal_uniqueness,
)

Scalars = dict[str, float | None]


def flatten(name: str, value: Any) -> Scalars:
    """Nested dicts as one, with keys such as predictive_ambiguity/all/subj1."""
    if not isinstance(value, dict):
        return {name: value}
    parts = (flatten(f"{name}/{key}", value[key]) for key in value)
    return {key: number for part in parts for key, number in part.items()}


class MeasureCallback(core.Callback):
    """Prints a JSON line, as EGG's measures do, or else hands the numbers to `log`."""

    def __init__(self, log: Any = None, roles: Roles = PAPER) -> None:
        self.log, self.roles = log, roles

    def scalars(self, logs: Any) -> Scalars:
        meanings, signals, output = logs.labels, logs.message, logs.receiver_output
        if self.roles.n_known:
            meanings = torch.cat([logs.receiver_input, meanings], dim=1)
        if signals.ndim == 3:  # Gumbel-Softmax, which may log a guess after each step
            signals = signals.argmax(dim=2)
            if output is not None and output.shape[:-1][:2] == signals.shape:
                ends = (signals[:, :-1] != EOS).cumprod(dim=1).sum(dim=1)
                output = output[torch.arange(len(ends)), ends]
        return self.measure(meanings.numpy(), signals.numpy(), output)

    def on_validation_end(self, loss: float, logs: Any, epoch: int) -> None:
        scalars = self.scalars(logs)
        if self.log:
            self.log(scalars)
        else:
            print(json.dumps({**scalars, "mode": "test", "epoch": epoch}), flush=True)


class SignalLength(MeasureCallback):
    """Logs the mean number of symbols before EOS."""

    def measure(self, meanings: Any, signals: Any, output: Any) -> Scalars:
        return flatten("signal_length", signal_length(meanings, signals, self.roles))


class SignalUniqueness(MeasureCallback):
    """Logs Eq. 3 on the `top` most frequent n-grams, or on all if that is None."""

    def __init__(
        self,
        log: Any = None,
        top: int | None = TOP,
        seed: int = 0,
        roles: Roles = PAPER,
    ) -> None:
        super().__init__(log, roles)
        self.top, self.seed = top, seed

    def measure(self, meanings: Any, signals: Any, output: Any) -> Scalars:
        rng = np.random.default_rng(self.seed)
        values = signal_uniqueness(meanings, signals, rng, self.top, roles=self.roles)
        return flatten("signal_uniqueness", values)


class PredictiveAmbiguity(MeasureCallback):
    """Logs Eq. 1, in nats, for each role."""

    def measure(self, meanings: Any, signals: Any, output: Any) -> Scalars:
        logits = output.reshape(len(meanings), len(self.roles.told), -1).numpy()
        values = predictive_ambiguity(meanings, logits, self.roles)
        return flatten("predictive_ambiguity", values)
