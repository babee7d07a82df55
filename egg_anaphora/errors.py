"""The ways in which a command ends early, and the exit status of each."""

import contextlib
import functools
import io
import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator


class InputError(ValueError):
    """A flag, file or line that can't be used. The message says what to change. Status 2."""


class RunError(RuntimeError):
    """Work that began and could not finish. The message says how to go on. Status 1."""


@functools.cache
def warn_once(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr, flush=True)


def shell_line(*words: object) -> str:
    """A command to suggest, quoted for this system's shell."""
    return " ".join(map(_windows_quote if os.name == "nt" else shlex.quote, map(str, words)))


def _windows_quote(word: str) -> str:
    """For cmd and PowerShell alike, though no quoting stops both %NAME% and $NAME.

    subprocess.list2cmdline is for no shell, and leaves the & of R&D bare.
    """
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # A backslash is an escape only in a run that ends at a quotation mark.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '\\"') + '"'


def drop_output() -> None:
    """Send stdout nowhere, once its reader has gone, as under `| head`."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def command(main: Callable[[list[str]], None]) -> Callable[[list[str]], None]:
    """Make a command's expected failures one line on stderr and an exit status."""

    @functools.wraps(main)
    def guarded(params: list[str]) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may have no α
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            main(params)
        except BrokenPipeError:
            drop_output()  # keeps Python's last flush quiet too
            raise SystemExit(1) from None
        except (InputError, RunError, OSError) as error:
            print(f"error: {error}", file=sys.stderr, flush=True)
            raise SystemExit(2 if isinstance(error, InputError) else 1) from None
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr, flush=True)
            raise SystemExit(130) from None

    return guarded


@contextlib.contextmanager
def stoppable(advice: Callable[[], str]) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, unwind, print how to go on, and exit with the signal's status."""

    def stop(number: int, _frame: object) -> None:
        raise KeyboardInterrupt(number)

    # A handler that is already there, such as submitit's, stays.
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, stop)
    try:
        yield
    except KeyboardInterrupt as interrupt:
        print(advice(), file=sys.stderr)
        raise SystemExit(128 + next(iter(interrupt.args), signal.SIGINT)) from None
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
