"""A run's TensorBoard files, which can be wound back to a checkpoint."""

import hashlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from ...files import user_path

_NAME = "events.out.tfevents.{}.egg_anaphora"


class EventFile:
    """Written in step with training, unlike `SummaryWriter`, whose thread hides a full disk."""

    def __init__(self, run_dir: Path, tensorboard_dir: str | None) -> None:
        self.folder = run_dir
        if tensorboard_dir:  # shared by many runs, some perhaps of one name
            digest = hashlib.sha256(bytes(run_dir.resolve())).hexdigest()[:6]
            self.folder = user_path(tensorboard_dir) / f"{run_dir.resolve().name}-{digest}"

    def sizes(self) -> dict[str, int]:
        return {path.name: path.stat().st_size for path in self.folder.glob(_NAME.format("*"))}

    def restart(self, sizes: dict[str, int], epoch: int) -> None:
        """Wind the files back to these sizes, and log from `epoch` on in a new one.

        A running TensorBoard never reads a file's bytes twice, but it moves on to a later name.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, size in self.sizes().items():
            os.truncate(self.folder / name, min(size, sizes.get(name, 0)))
        self.path = self.folder / _NAME.format(time.time_ns())
        # A start makes it forget from that step on, but it ignores the first that it sees.
        start = Event(step=epoch, session_log=SessionLog(status=SessionLog.START))
        self._append([Event(wall_time=time.time(), file_version="brain.Event:2"), start, start])

    def add_scalars(self, scalars: dict[str, float], epoch: int) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._append([Event(wall_time=time.time(), step=epoch, summary=Summary(value=values))])

    def add_text(self, tag: str, lines: Iterable[str], epoch: int) -> None:
        """Indented, the lines are a code block, and Markdown leaves them as they are."""
        text = summary.text(tag, "\n".join(f"    {line}" for line in lines))
        self._append([Event(wall_time=time.time(), step=epoch, summary=text)])

    def _append(self, events: list[Event]) -> None:
        with self.path.open("ab") as file:
            for event in events:
                RecordWriter(file).write(event.SerializeToString())
