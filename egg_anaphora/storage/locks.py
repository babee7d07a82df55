"""Keeping two processes from writing to one run folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from ..errors import InputError, RunError


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder and keep other processes out. The claim ends with its process."""
    lock = filelock.FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"another process is using {folder}; wait for it, or use another --run_dir"
        ) from None
    except OSError as error:
        raise RunError(
            f"could not write to {folder}: {error.strerror}; choose another --run_dir"
        ) from error
    try:
        yield
    finally:
        lock.release()
