"""`make setup`, with stand-ins for Python that install nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("make"), reason="no make")
# Like venv, it leaves an environment's Python alone unless it is told to clear it.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && exit {too_old}
[ "$2" = pip ] && echo "$*" >> pip.log && exit {too_old}
[ "$3" = --clear ] && rm -r .venv
mkdir -p .venv/bin && touch .venv/pyvenv.cfg
[ -e .venv/bin/python ] || cp "$0" .venv/bin/python
"""


@pytest.fixture
def make(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "Makefile", tmp_path)
    (tmp_path / "setup.py").touch()

    def make(*words, system="Linux"):
        programs = {"old": PYTHON.format(too_old=1), "new": PYTHON.format(too_old=0)}
        for name, text in (programs | {"uname": f"#!/bin/sh\necho {system}\n"}).items():
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o755)
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        command = ["make", "setup", *words]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return make


def test_an_old_python_is_refused_and_an_environment_that_it_made_is_replaced(make, tmp_path):
    assert "3.10 or later" in make("PYTHON=old").stderr and not (tmp_path / ".venv").exists()
    subprocess.run([tmp_path / "old", "-m", "venv", ".venv"], cwd=tmp_path, check=True)
    assert make("PYTHON=new").returncode == 0
    (tmp_path / ".venv" / ".installed").unlink()
    (tmp_path / ".venv" / "mine").touch()
    assert make("PYTHON=old").returncode == 0 and (tmp_path / ".venv" / "mine").exists()


@pytest.mark.parametrize(("system", "torch"), [("Linux", "torch==2.13.0"), ("Darwin", "torch")])
def test_torch_is_pinned_on_linux_only_and_may_have_its_own_index(make, tmp_path, system, torch):
    make("PYTHON=new", "TORCH_INDEX=cpu", system=system)
    assert (tmp_path / "pip.log").read_text().splitlines()[1:] == [
        f"-m pip install {torch} --index-url cpu",
        f"-m pip install {torch} -e .[test]",
    ]
