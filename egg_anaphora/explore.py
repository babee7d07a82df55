"""Talk to a run's agents and read their language, on a page that only this computer can open."""

import socket
import sys

from .display.tables import console, printable
from .errors import InputError, command
from .files import user_path
from .runs.folder import RunFolder
from .runs.parsing import Parser

LOOPBACK = "127.0.0.1"


@command
def main(params: list[str]) -> None:
    parser = Parser("explore", __doc__)
    parser.add_argument("run", metavar="RUN", help="a run folder of play or learn")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="(default: a free one)")
    options = parser.parse_args(params)
    folder = RunFolder(user_path(options.run))
    folder.read_config()
    with _listening(options.port) as listener:
        from .display.explorer.server import server_for  # bad flags don't wait for PyTorch
        from .display.explorer.timeline import Timeline

        timeline = Timeline(folder)
        server = server_for(timeline, listener)
        answer = "This run has not finished."
        if timeline.last.is_final:
            answer = printable(timeline.last.summary)
        address = f"http://{LOOPBACK}:{server.port}/"
        console().print(f"{answer} Open {address} in a browser. Ctrl-C stops it.", soft_wrap=True)
        server.serve_forever()


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port {port} is no port; use 1 to 65535, or leave it out")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"--port {port} can't be used: {error.strerror}; leave it out for a free one"
        ) from error


if __name__ == "__main__":
    main(sys.argv[1:])
