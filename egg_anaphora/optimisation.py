"""The optimiser, and what moves with the step: learning rates and the entropy bonus."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import nn

from .engine import core
from .settings import Settings


def build_optimizer(
    settings: Settings, groups: Iterable[tuple[Iterable[nn.Parameter], float]]
) -> torch.optim.Optimizer:
    """An optimiser for (parameters, learning rate) pairs."""
    rated = [{"params": list(weights), "lr": rate} for weights, rate in groups]
    if settings.optimizer == "adam":
        return torch.optim.AdamW(rated, weight_decay=settings.weight_decay, fused=True)
    kind = torch.optim.SGD if settings.optimizer == "sgd" else torch.optim.Adagrad
    return kind(rated, weight_decay=settings.weight_decay)


class Schedule(core.Callback):
    """Before each batch, sets the learning rates and tells `also` the share of the run done.

    All that it sets is a function of the step, random numbers included, so a resumed run needs
    no state from it and nothing that happens between epochs can change training.
    """

    def __init__(
        self,
        settings: Settings,
        n_batches: int,
        optimizer: torch.optim.Optimizer,
        also: Callable[[float], None],
    ) -> None:
        self.settings, self.n_batches, self.optimizer = settings, n_batches, optimizer
        self.rates = [group["lr"] for group in optimizer.param_groups]
        self.also = also

    def on_epoch_begin(self, epoch: int) -> None:
        self.trainer.train_data.epoch = epoch
        # The CPU's generator reads only 32 bits of its seed, so mix the two numbers into those.
        mixed = np.random.SeedSequence([self.settings.random_seed, epoch]).generate_state(1)
        torch.manual_seed(int(mixed[0]))
        self.steps_before = (epoch - 1) * self.n_batches
        self._prepare(self.steps_before)

    def on_batch_end(self, logs: Any, loss: Any, batch_id: int, is_training: bool = True) -> None:
        if is_training:
            self._prepare(self.steps_before + batch_id + 1)

    def _prepare(self, step: int) -> None:
        done, decay = step / (self.n_batches * self.settings.n_epochs), self.settings.lr_decay
        factor = min(1.0, (1 - done) / decay) if decay else 1.0
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * factor
        self.also(done)
