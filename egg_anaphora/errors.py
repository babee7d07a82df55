"""The two ways in which a command ends badly, and the exit status of each."""

import functools
import os
import sys
from collections.abc import Callable


class InputError(ValueError):
    """A flag, file or line that can't be used. The message says what to change. Status 2."""


class RunError(RuntimeError):
    """Work that began and could not finish. The message says how to go on. Status 1."""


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
