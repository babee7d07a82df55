"""Claims on a filesystem that has no flock, as some clusters mount theirs."""

import errno
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from egg_anaphora.errors import InputError
from egg_anaphora.runs import locks

fcntl = pytest.importorskip("fcntl")
LEASE = 1.0
ON_ANOTHER_NODE = f"""
import errno, fcntl, pathlib, socket, sys
def flock(*_):
    raise OSError(errno.ENOSYS, "no flock")
fcntl.flock, socket.gethostname = flock, lambda: "another-node"
from egg_anaphora.runs import locks
locks.LEASE_SECONDS = {LEASE}
with locks.claim(pathlib.Path(sys.argv[1])):
    print("claimed", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def holder(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(locks, "LEASE_SECONDS", LEASE)
    command, pipe = [sys.executable, "-c", ON_ANOTHER_NODE, tmp_path], subprocess.PIPE
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        assert process.stdout.readline() == b"claimed\n"
        assert socket.gethostname() not in (tmp_path / ".lease").read_text().split()
        yield process
        process.kill()


def test_a_living_run_keeps_its_folder_and_a_killed_one_does_not(holder, tmp_path):
    with pytest.raises(InputError, match="another process"), locks.claim(tmp_path):
        pass
    holder.kill()
    holder.wait()
    with locks.claim(tmp_path):
        assert "another-node" not in (tmp_path / ".lease").read_text()
    assert not (tmp_path / ".lease").exists()


def test_a_suspended_run_that_was_taken_over_stops_when_it_wakes(holder, tmp_path):
    os.kill(holder.pid, signal.SIGSTOP)
    with locks.claim(tmp_path):
        os.kill(holder.pid, signal.SIGCONT)
        assert holder.wait(60) == 1 and b"lost the lock" in holder.stderr.read()
