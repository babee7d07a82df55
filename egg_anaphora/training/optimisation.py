"""The optimiser, and what moves with the step: learning rates and the entropy bonus."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from ..config.settings import Settings
from ..engine import core


class Group(NamedTuple):
    """An agent, and how fast it learns and forgets."""

    agent: nn.Module
    lr: float
    weight_decay: float


class FusedAdamW:
    """`torch.optim.AdamW(fused=True)`, as much of it as a trainer uses.

    PyTorch's class imports its compiler, which slows the start, and its bookkeeping around
    the same kernel would be a large part of each of `learn`'s steps.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        self.param_groups = groups
        self.state: dict[str, Any] = {}  # for EGG, which moves it; ours is made on the device
        self._weights = [weight for group in groups for weight in group["params"]]
        self._count = self._weights[0].new_zeros((), dtype=torch.float32)
        self._moments = [
            [[torch.zeros_like(weight) for weight in group["params"]] for _ in range(2)]
            for group in groups
        ]

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        self._count += 1
        for group, (means, squares) in zip(self.param_groups, self._moments, strict=True):
            weights = group["params"]
            torch._fused_adamw_(
                weights,
                [weight.grad for weight in weights],
                means,
                squares,
                [],
                [self._count] * len(weights),
                lr=group["lr"],
                beta1=0.9,
                beta2=0.999,
                weight_decay=group["weight_decay"],
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )

    def state_dict(self) -> dict[str, Any]:
        return {"state": [self._count, *(m for pair in self._moments for ms in pair for m in ms)]}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for mine, theirs in zip(self.state_dict()["state"], saved["state"], strict=True):
            mine.copy_(theirs)


def build_optimizer(name: str, groups: Iterable[Group]) -> Any:
    kinds = {"adam": FusedAdamW, "sgd": torch.optim.SGD, "adagrad": torch.optim.Adagrad}
    return kinds[name](
        [
            {"params": list(agent.parameters()), "lr": lr, "weight_decay": weight_decay}
            for agent, lr, weight_decay in groups
        ]
    )


class Schedule(core.Callback):
    """Before each batch, sets the learning rates and tells `also` the share of the run done.

    All that it sets is a function of the step, random numbers included, so a resumed run needs
    no state from it and nothing that happens between epochs can change training.
    """

    def __init__(
        self,
        settings: Settings,
        n_batches: int,
        optimizer: Any,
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
