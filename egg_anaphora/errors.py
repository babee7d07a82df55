"""The ways in which a command ends early, and the exit status of each."""

import contextlib
import functools
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator


class InputError(ValueError):
    """A flag, file or line that can't be used. The message says what to change. Status 2."""


class RunError(RuntimeError):
    """Work that began and could not finish. The message says how to go on. Status 1."""


def shell_line(*words: object) -> str:
    """A command to suggest, quoted for this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(map(str, words))


def command(main: Callable[[list[str]], None]) -> Callable[[list[str]], None]:
    """Make a command's expected failures one line on stderr and an exit status."""

    @functools.wraps(main)
    def guarded(params: list[str]) -> None:
        try:
            main(params)
        except BrokenPipeError:  # as under `| head`; keep Python's last flush quiet too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
