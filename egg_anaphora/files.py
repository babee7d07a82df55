"""Users' paths, and writing a file so that a kill or a full disk leaves the old one whole."""

import json
import os
from pathlib import Path
from typing import Any

from .errors import InputError, RunError


def user_path(text: str | Path) -> Path:
    """A path as a user gives it, with ~ expanded."""
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise InputError(f"the ~ in {text} names no user; correct the path") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` (text as UTF-8), all at once or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise RunError(
            f"could not write {path}: {error.strerror}. What was there is kept; "
            "fix that and run the same command again"
        ) from error
    finally:
        if draft.is_file():
            draft.unlink()


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def is_number(value: Any) -> bool:
    """Whether a value from JSON is a number that a measure could have. NaN is not."""
    return type(value) in (int, float) and abs(value) < 1e15
