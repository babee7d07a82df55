"""The callback that keeps a run's record: its log lines, TensorBoard events and checkpoints."""

import json
import math
from collections.abc import Callable
from typing import Any

import torch

from ..config.settings import Settings
from ..engine import core
from ..errors import RunError
from ..game_callbacks import Scalars
from ..storage.checkpoints import write_checkpoint
from ..storage.folder import RunFolder
from .display import Display, example_lines
from .events import EventFile


class Recorder(core.Callback):
    """Goes last among the callbacks, since it empties each training batch's Interaction.

    The trainer keeps those until the epoch ends, so emptying them keeps memory flat.
    """

    def __init__(
        self,
        settings: Settings,
        folder: RunFolder,
        display: Display,
        words: tuple[str, ...],
        extra_scalars: Callable[[], Scalars],
    ) -> None:
        self.settings, self.folder, self.display, self.words = settings, folder, display, words
        self.extra_scalars = extra_scalars
        self.events = EventFile(folder.path, settings.tensorboard_dir)
        self.measured: Scalars = {}  # what the measuring callbacks add to the next line
        self.history: list[dict[str, Any]] = []  # what else must outlive a restart
        self.saved_epoch = self.epoch = self.rounds = 0

    def restore(self, state: dict[str, Any], is_own: bool) -> None:
        self.saved_epoch = self.epoch = state["epoch"]
        self.rounds = state["rounds"]
        self.history[:] = state["history"]
        self.rewind(*((self.epoch, state["events_size"]) if is_own else (0, 0)))

    def rewind(self, epoch: int, events_size: int) -> None:
        self.folder.rewind_metrics(epoch)
        self.events.rewind(events_size)
        if not epoch:
            config = self.folder.read_config()
            self.events.add_text("settings", (f"{k}: {v}" for k, v in config.items()), 0)

    def on_epoch_begin(self, epoch: int) -> None:
        self._save()  # not at the end of the last epoch, which comes before its validation
        self.epoch, self.count = epoch, 0
        self.sums: Any = 0.0

    def on_batch_end(self, logs: Any, loss: Any, batch_id: int, is_training: bool = True) -> None:
        if not is_training:
            return
        if not math.isfinite(loss.item()):
            raise self.diverged()
        self.names, rounds = list(logs.aux), len(logs.labels)
        sums = torch.stack(list(logs.aux.values())).numpy().sum(axis=1, dtype=float)
        self.sums, self.count, self.rounds = (
            self.sums + sums,
            self.count + rounds,
            self.rounds + rounds,
        )
        means = dict(zip(self.names, sums / rounds, strict=True))
        self.display.advance(self.epoch, means["acc"], means["length"])
        vars(logs).update(dict.fromkeys(vars(logs)), aux={})

    def on_epoch_end(self, loss: float, logs: Any, epoch: int) -> None:
        means = dict(zip(self.names, (self.sums / self.count).tolist(), strict=True))
        loss *= self.settings.update_freq  # the trainer has divided by it
        self._log("train", {"loss": loss, **means, **self.extra_scalars(), "rounds": self.rounds})

    def on_validation_end(self, loss: float, logs: Any, epoch: int) -> None:
        means = {name: values.double().mean().item() for name, values in logs.aux.items()}
        self._log("test", {"loss": loss, **means, **self.measured})
        lines = example_lines(self.words, logs.labels.numpy(), logs.message.numpy())
        self.events.add_text("examples", lines, epoch)

    def on_train_end(self) -> None:
        self._save()

    def diverged(self) -> RunError:
        kept = f"The checkpoint of epoch {self.saved_epoch} is kept. " if self.saved_epoch else ""
        return RunError(
            f"the loss or the weights stopped being finite (NaN) in epoch {self.epoch}. {kept}"
            "Start a new run with a lower --lr"
        )

    def _log(self, mode: str, scalars: Scalars) -> None:
        numbers = {f"{mode}/{name}": value for name, value in scalars.items() if value is not None}
        if not all(map(math.isfinite, numbers.values())):
            raise self.diverged()
        line = json.dumps({**scalars, "mode": mode, "epoch": self.epoch})
        with self.folder.metrics_path.open("a") as file:
            print(line, file=file)
        self.events.add_scalars(numbers, self.epoch)
        self.display.log(line)

    def _save(self) -> None:
        if self.epoch == self.saved_epoch:
            return
        if not all(weight.isfinite().all() for weight in self.trainer.game.parameters()):
            raise self.diverged()
        paths, every = [self.folder.checkpoint_path], self.settings.checkpoint_freq
        if every and self.epoch % every == 0:
            paths.insert(0, self.folder.path / f"checkpoint-{self.epoch}.pt")
        state = {
            "epoch": self.epoch,
            "rounds": self.rounds,
            "settings": self.settings.identity(),
            "game": self.trainer.game.state_dict(),
            "optimizer": self.trainer.optimizer.state_dict()["state"],
            "history": self.history,
            "events_size": self.events.size,
        }
        write_checkpoint(paths, state)
        self.saved_epoch = self.epoch
