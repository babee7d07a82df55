"""A run's TensorBoard file, which can be wound back to a checkpoint."""

import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary


class EventFile:
    """Written in step with training, unlike `SummaryWriter`, whose thread hides a full disk."""

    def __init__(self, run_dir: Path, tensorboard_dir: str | None) -> None:
        folder = run_dir
        if tensorboard_dir:  # shared by many runs, some perhaps of one name
            digest = hashlib.sha256(bytes(run_dir.resolve())).hexdigest()[:6]
            folder = Path(tensorboard_dir).expanduser() / f"{run_dir.resolve().name}-{digest}"
        self.path = folder / "events.out.tfevents.0.egg_anaphora"

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def rewind(self, size: int) -> None:
        """Keep the first `size` bytes. A file that lacks them starts afresh."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.truncate(size if size <= self.size else 0)
        if not self.size:
            self._append([Event(wall_time=time.time(), file_version="brain.Event:2")])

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
