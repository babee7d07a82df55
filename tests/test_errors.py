import importlib
import io
import sys
from types import SimpleNamespace

import pytest

from egg_anaphora import errors


@pytest.mark.parametrize(
    ("word", "posix", "windows"),
    [
        ("--run_dir=runs/a-0.15", "--run_dir=runs/a-0.15", "--run_dir=runs/a-0.15"),
        (r"C:\runs", r"'C:\runs'", r"C:\runs"),
        ("R&D(1)", "'R&D(1)'", '"R&D(1)"'),
        ("my runs\\", "'my runs\\'", r'"my runs\\"'),
        (r"a\"b", r"""'a\"b'""", r'"a\\\"b"'),
        ("", "''", '""'),
    ],
)
def test_suggested_commands_are_quoted_for_the_system(monkeypatch, word, posix, windows):
    for name, quoted in [("posix", posix), ("nt", windows)]:
        monkeypatch.setattr(errors, "os", SimpleNamespace(name=name))
        assert errors.shell_line("report", word) == f"report {quoted}"


@pytest.mark.parametrize(
    "name", ["play", "learn", "analyse", "experiment", "sweep", "report", "to_zoo"]
)
def test_help_prints_where_stdout_is_not_utf_8(monkeypatch, name):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    with pytest.raises(SystemExit) as stop:
        importlib.import_module(f"egg_anaphora.{name}").main(["--help"])
    assert stop.value.code == 0 and b"usage" in sys.stdout.buffer.getvalue()


def test_what_stdout_cannot_encode_is_escaped_and_not_lost(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    errors.command(lambda params: print(*params, end=""))(["é", "猫"])
    assert sys.stdout.buffer.getvalue() == b"\xe9 \\u732b"
