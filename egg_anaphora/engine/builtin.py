"""The few names of `egg.core` that the game uses, for machines without EGG."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import torch
from torch import Tensor, nn

from .wrappers import RnnReceiverDeterministic as RnnReceiverDeterministic
from .wrappers import RnnReceiverGS as RnnReceiverGS
from .wrappers import RnnSenderGS as RnnSenderGS
from .wrappers import RnnSenderReinforce as RnnSenderReinforce
from .wrappers import find_lengths as find_lengths

_options = argparse.Namespace()


def init(*, params: list[str]) -> argparse.Namespace:
    """Read the flags that the trainer needs, and seed PyTorch."""
    parser = argparse.ArgumentParser()
    for flag, default in [("--random_seed", 0), ("--validation_freq", 1), ("--update_freq", 1)]:
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--no_cuda", action="store_true")
    vars(_options).update(vars(parser.parse_args(params)))
    _options.device = torch.device("cpu" if _options.no_cuda else "cuda")
    torch.manual_seed(_options.random_seed)
    return _options


def close() -> None:
    """Nothing is held open between runs."""


def _moved(value: Any, device: torch.device | str) -> Any:
    if isinstance(value, dict):
        return {key: _moved(item, device) for key, item in value.items()}
    return value.to(device) if isinstance(value, Tensor) else value


def _joined(values: Sequence[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: _joined([value[key] for value in values]) for key in values[0]}
    return None if values[0] is None else torch.cat(list(values))


@dataclass
class Interaction:
    """What happened in some rounds, a row for each."""

    sender_input: Tensor | None
    receiver_input: Tensor | None
    labels: Tensor | None
    aux_input: dict[str, Tensor] | None
    message: Tensor | None
    receiver_output: Tensor | None
    message_length: Tensor | None
    aux: dict[str, Tensor]

    def to(self, device: torch.device | str) -> "Interaction":
        return Interaction(**_moved(vars(self), device))

    @staticmethod
    def from_iterable(parts: Sequence["Interaction"]) -> "Interaction":
        return Interaction(
            *(_joined([getattr(p, f.name) for p in parts]) for f in fields(parts[0]))
        )


class Callback:
    def on_train_begin(self, trainer: "Trainer") -> None:
        self.trainer = trainer

    def _ignore(self, *_args: Any, **_kwargs: Any) -> None:
        """An event that this callback has no use for."""

    on_epoch_begin = on_batch_end = on_epoch_end = _ignore
    on_validation_begin = on_validation_end = on_early_stopping = on_train_end = _ignore


class Trainer:
    def __init__(
        self,
        game: nn.Module,
        optimizer: torch.optim.Optimizer,
        train_data: Iterable[Sequence[Any]],
        validation_data: Iterable[Sequence[Any]],
        callbacks: Sequence[Any] = (),
    ) -> None:
        self.device = _options.device
        self.game = game.to(self.device)
        self.optimizer = optimizer
        self.train_data, self.validation_data = train_data, validation_data
        self.callbacks = callbacks
        self.validation_freq, self.update_freq = _options.validation_freq, _options.update_freq
        self.start_epoch = 0

    def _tell(self, event: str, *args: Any, **kwargs: Any) -> None:
        for callback in self.callbacks:
            getattr(callback, event)(*args, **kwargs)

    def _sweep(self, data: Iterable[Sequence[Any]], learning: bool) -> tuple[float, Interaction]:
        """One pass over `data`: the mean loss of its batches, and all that they logged."""
        self.game.train(learning)
        self.optimizer.zero_grad()
        total, logs = torch.zeros((), device=self.device), []
        for number, batch in enumerate(data):
            with torch.set_grad_enabled(learning):
                loss, log = self.game(*(_moved(part, self.device) for part in batch))
            if learning:
                loss = loss / self.update_freq if self.update_freq > 1 else loss
                loss.backward()
                if (number + 1) % self.update_freq == 0:
                    self.optimizer.step()
                    self.optimizer.zero_grad()
            total += loss.detach()
            logs.append(log.to("cpu"))
            self._tell("on_batch_end", logs[-1], loss, number, is_training=learning)
        return (total / len(logs)).item(), Interaction.from_iterable(logs)

    def train(self, n_epochs: int) -> None:
        self._tell("on_train_begin", self)
        for epoch in range(self.start_epoch + 1, n_epochs + 1):
            self._tell("on_epoch_begin", epoch)
            self._tell("on_epoch_end", *self._sweep(self.train_data, learning=True), epoch)
            if self.validation_freq and epoch % self.validation_freq == 0:
                self._tell("on_validation_begin", epoch)
                outcome = self._sweep(self.validation_data, learning=False)
                self._tell("on_validation_end", *outcome, epoch)
        self._tell("on_train_end")
