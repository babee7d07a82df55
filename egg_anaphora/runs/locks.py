"""Keeping two processes from writing to one run folder."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import filelock

from ..errors import InputError, RunError

LEASE_SECONDS = 30.0
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder and keep other processes out. The claim ends with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _acquire(folder)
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


def _acquire(folder: Path) -> filelock.BaseFileLock:
    """A lock that the system keeps or, on a filesystem that has none, a lease.

    One node can't see that a process on another was killed. So the holder renews its lease, and
    a newcomer takes over one that it has watched go unrenewed.
    """

    def give_up(_loss: object) -> None:  # as after a long suspension
        print(f"error: lost the lock on {folder}, so this run stops", file=sys.stderr, flush=True)
        os._exit(1)  # from the lease's thread, and before anything more is written

    lock: filelock.BaseFileLock = filelock.FileLock(folder / ".lock", fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        lock = filelock.SoftFileLease(
            folder / ".lease", lease_duration=LEASE_SECONDS, on_compromise=give_up
        )
        lock.acquire(timeout=1.5 * LEASE_SECONDS)
    return lock
