"""What `analyse` does for both subjects: it reads a run's record, and writes files."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..display.printing import result_tables
from ..errors import InputError
from ..files import write_atomically
from ..registry import Result
from .folder import RunFolder, report_as_damaged

_ALWAYS_RECORDED = "epochs_to_perfect", "train_loss", "measures", "measures_on", "community"


class RunRecord(NamedTuple):
    table: Any  # the language, or the mentions
    recorded: Result  # what can't be measured again from that
    notes: list[str]


def read_record(run: RunFolder, epoch: int | None) -> RunRecord:
    """Of the finished run, or of the checkpoint that it kept at this epoch."""
    if epoch is None:
        result, table = run.read_result(), run.subject.read_table(run)
    else:
        result, table = run.subject.open_run(run.path, epoch).measured
    with report_as_damaged(run.result_path):
        notes = [f"The run ended with a warning: {text}." for text in result.get("warnings", [])]
        return RunRecord(table, recorded_measures(result, run.subject.recorded), notes)


def recorded_measures(result: Result, keys: Iterable[str]) -> Result:
    """Users' measures, how `learn` went, and `keys`. A damaged result makes this raise."""
    recorded = {key: result[key] for key in (*keys, *_ALWAYS_RECORDED) if key in result}
    check_result(recorded)
    return recorded


def check_result(result: Result) -> None:
    """Raise if it is not strict JSON, or if any of its measures can't be shown."""
    json.dumps(result, allow_nan=False)
    result_tables(result)


def print_json(result: Result) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def check_output(flag: str, path: Path, taken: Iterable[Path], overwrite: bool) -> None:
    if path.resolve() in map(Path.resolve, taken):
        raise InputError(f"--{flag} {path} is the input or another output; name another file")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"--{flag} {path} is not a file in an existing folder; name one")
    if path.exists() and not overwrite:
        raise InputError(f"--{flag} {path} exists; name another file, or add --overwrite")


def write_output(path: Path, content: str | bytes) -> None:
    write_atomically(path, content)
    print(f"wrote {path}", file=sys.stderr)
