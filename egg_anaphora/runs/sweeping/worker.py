"""A local worker: a process that runs one job after another, so that torch is imported once.

It reads a JSON line for each job on stdin, and prints a line on stdout when the job has finished.
A job that fails ends the worker, with its exit status. When stdin closes, as it does however the
sweep ends, the worker ends at once. Every epoch is saved.
"""

import importlib
import json
import os
import queue
import signal
import sys
import threading

PACKAGE = __package__.partition(".")[0]


def environment(n_threads: int) -> dict[str, str]:
    """What a job needs in order to import what this process does and to keep to its threads."""
    pools = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return {"PYTHONPATH": path} | dict.fromkeys(pools, str(n_threads))


def run_game(game: str, params: list[str]) -> None:
    print(f"# {game} {json.dumps(params)}", flush=True)
    importlib.import_module(f"{PACKAGE}.{game}").main(params)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the sweep to handle
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # On Windows, loading NumPy or SciPy looks at stdin, and hangs if that pipe is being read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    jobs: queue.Queue[str] = queue.Queue()

    def read_jobs() -> None:
        for line in requests:
            jobs.put(line)
        os._exit(0)

    threading.Thread(target=read_jobs, daemon=True).start()
    while True:
        game, params, log = json.loads(jobs.get())
        with open(log, "ab") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        run_game(game, params)
        print("finished", file=replies, flush=True)


if __name__ == "__main__":
    _serve()
