"""The callback that keeps a run's record: its log lines, TensorBoard events and checkpoints."""

import contextlib
import json
import math
from collections.abc import Iterator
from typing import Any

import torch

from ...engine import core
from ...errors import RunError, stoppable
from ..checkpoints import write_checkpoint
from ..plugins import plugin_facts
from ..results import flat
from .events import EventFile
from .progress import Display
from .task import Task


class Recorder(core.Callback):
    """It takes the measures itself, so no other callback has to come before it.

    It empties each training batch's Interaction, which the trainer keeps until the epoch ends, so
    that memory stays flat. To read those, add to the game's `aux`, which is logged.
    """

    def __init__(self, task: Task, display: Display) -> None:
        self.task, self.display = task, display
        self.settings, self.folder = task.plan.settings, task.plan.folder
        self.events = EventFile(self.folder.path, self.settings.tensorboard_dir)
        self.saved_epoch = self.epoch = self.rounds = 0

    def begin(self, state: dict[str, Any] | None, is_resumed: bool) -> None:
        """Go on from the run's own checkpoint, from another's, or from nothing."""
        if state:
            self.saved_epoch = self.epoch = state["epoch"]
            self.rounds, self.task.history = state["rounds"], state["history"]
            self.display.say(f"Resuming after epoch {self.epoch}.")
        if state and is_resumed:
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
        _free_tensors(logs)

    def on_epoch_end(self, loss: float, logs: Any, epoch: int) -> None:
        means = dict(zip(self.names, (self.sums / self.count).tolist(), strict=True))
        loss *= self.trainer.update_freq  # by which the trainer has divided it
        extra = self.task.after_epoch(loss)
        self._log("train", {"loss": loss, **means, **extra, "rounds": self.rounds})

    def on_validation_end(self, loss: float, logs: Any, epoch: int) -> None:
        scalars = {name: values.double().mean().item() for name, values in logs.aux.items()}
        numbers, table = self.task.validate(logs)
        for name, value in flat(numbers, "/").items():
            if not isinstance(value, list | str):  # those are only for result.json
                scalars[name] = value
        self._log("test", {"loss": loss, **scalars})
        self.events.add_text("examples", self.settings.world.subject.examples(table), epoch)

    def on_train_end(self) -> None:
        self._save()

    @contextlib.contextmanager
    def reporting_interruptions(self) -> Iterator[None]:
        """Whatever stops training, say what is saved and how to go on."""

        def advice() -> str:
            return (
                f"stopped, with {self.saved_epoch} of {self.settings.n_epochs} epochs saved in "
                f"{self.folder.path}; run the same command again to resume"
            )

        try:
            with stoppable(advice):
                yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise RunError(
                f"could not write to {error.filename or self.folder.path}: {error.strerror}. The "
                "last checkpoint is kept; fix that and run the same command again"
            ) from error
        except ValueError as error:  # a plain sender refuses to sample from NaN
            if "invalid values" not in str(error):
                raise
            raise self.diverged() from None

    def diverged(self) -> RunError:
        kept = f"The checkpoint of epoch {self.saved_epoch} is kept. " if self.saved_epoch else ""
        return RunError(
            f"the loss or the weights stopped being finite (NaN) in epoch {self.epoch}. {kept}"
            "Start a new run with a lower --lr"
        )

    def _log(self, mode: str, scalars: dict[str, Any]) -> None:
        numbers = {f"{mode}/{name}": value for name, value in scalars.items() if value is not None}
        if not all(map(math.isfinite, numbers.values())):
            raise self.diverged()
        line = json.dumps({**scalars, "mode": mode, "epoch": self.epoch})
        with self.folder.metrics_path.open("a") as file:
            print(line, file=file)
        self.events.add_scalars(numbers, self.epoch)
        self.display.log(line)

    def _agents_of(self, member: Task) -> dict[str, Any]:
        return {
            role: dict(name=self.settings.agents()[role], weights=agent.state_dict())
            for role, agent in member.agents.items()
        }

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
            **plugin_facts(self.settings),
            "agents": self._agents_of(self.task),
            "other_members": [*map(self._agents_of, self.task.others)],
            "game": self.trainer.game.state_dict(),
            "optimizer": self.trainer.optimizer.state_dict()["state"],
            "history": self.task.history,
            "events": self.events.sizes(),
        }
        write_checkpoint(paths, state)
        self.saved_epoch = self.epoch


def _free_tensors(logs: Any) -> None:
    for name in vars(logs):
        setattr(logs, name, {} if name == "aux" else None)
