"""The callback that keeps a run's record: its log lines, TensorBoard events and checkpoints."""

import json
import math
from typing import Any

import torch

from ...engine import core
from ...errors import RunError
from ...game_callbacks import Scalars, flatten
from ..config.stored import plugins_used
from ..storage.checkpoints import write_checkpoint
from .events import EventFile
from .experiment import Experiment
from .progress import Display


class Recorder(core.Callback):
    """It takes the experiment's measures itself, so no other callback has to come before it.

    It empties each training batch's Interaction, which the trainer keeps until the epoch ends, so
    that memory stays flat. To read those, add to the game's `aux`, which is logged.
    """

    def __init__(self, experiment: Experiment, display: Display) -> None:
        self.experiment, self.display = experiment, display
        self.settings, self.folder = experiment.plan.settings, experiment.plan.folder
        self.events = EventFile(self.folder.path, self.settings.tensorboard_dir)
        self.saved_epoch = self.epoch = self.rounds = 0

    def begin(self, state: dict[str, Any] | None, is_own: bool) -> None:
        """Go on from the run's own checkpoint, from another's, or from nothing."""
        if state:
            self.saved_epoch = self.epoch = state["epoch"]
            self.rounds, self.experiment.history = state["rounds"], state["history"]
            self.display.say(f"Resuming after epoch {self.epoch}.")
        if state and is_own:
            self.folder.rewind_metrics(self.epoch)
            self.events.restart(state["events"], self.epoch + 1)
        else:
            self.folder.rewind_metrics(0)
            self.events.restart({}, 0)
            values = self.settings.values().items()
            self.events.add_text("settings", (f"{name}: {value}" for name, value in values), 0)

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
        self.sums += sums
        self.count += rounds
        self.rounds += rounds
        means = dict(zip(self.names, sums / rounds, strict=True))
        self.display.advance(self.epoch, means["acc"], means["length"])
        vars(logs).update(dict.fromkeys(vars(logs)), aux={})

    def on_epoch_end(self, loss: float, logs: Any, epoch: int) -> None:
        means = dict(zip(self.names, (self.sums / self.count).tolist(), strict=True))
        loss *= self.trainer.update_freq  # by which the trainer has divided it
        extra = self.experiment.after_epoch(loss)
        self._log("train", {"loss": loss, **means, **extra, "rounds": self.rounds})

    def on_validation_end(self, loss: float, logs: Any, epoch: int) -> None:
        scalars = {name: values.double().mean().item() for name, values in logs.aux.items()}
        numbers, examples = self.experiment.validate(logs)
        for name, figures in numbers.items():
            scalars |= flatten(name, figures)
        # Lists and words, which a world's test may have too, are only for result.json.
        scalars = {name: x for name, x in scalars.items() if not isinstance(x, list | str)}
        self._log("test", {"loss": loss, **scalars})
        self.events.add_text("examples", examples, epoch)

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
            paths.insert(0, self.folder.kept_path(self.epoch))
        state = {
            "epoch": self.epoch,
            "rounds": self.rounds,
            "settings": {"game": self.settings.game, **self.settings.identity()},
            "plugins": plugins_used(self.settings),
            "agents": {
                role: dict(name=self.settings.agents()[role], weights=agent.state_dict())
                for role, agent in self.experiment.agents.items()
            },
            "game": self.trainer.game.state_dict(),
            "optimizer": self.trainer.optimizer.state_dict()["state"],
            "history": self.experiment.history,
            "events": self.events.sizes(),
        }
        write_checkpoint(paths, state)
        self.saved_epoch = self.epoch
