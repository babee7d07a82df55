"""How long the explorer takes to answer a request over HTTP, for each run given.

    python benchmarks/explore_speed.py runs/my_run

The browser's own drawing is not included.
"""

import socket
import sys
import threading
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from egg_anaphora.explorer.server import open_timeline, server_for  # noqa: E402
from egg_anaphora.storage.folder import RunFolder  # noqa: E402
from egg_anaphora.training.run import load_run  # noqa: E402

N_ANSWERS = 50
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def time_run(path: str) -> None:
    run, rng = load_run(path), np.random.default_rng(0)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = server_for(open_timeline(RunFolder(path)), listener)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def row(work: str, queries: list[dict], **headers: str) -> None:
        times = []
        for query in queries:
            address = f"http://127.0.0.1:{server.port}/?{urlencode(query)}"
            cpu, wall = time.process_time(), time.perf_counter()
            DIRECT.open(urllib.request.Request(address, headers=headers)).read()
            times.append((time.process_time() - cpu, time.perf_counter() - wall))
        if times:
            cells = (f"{np.median(ms):,.0f} ({ms.max():,.0f})" for ms in 1000 * np.array(times).T)
            print(f"| {work} | {len(times)} | {' | '.join(cells)} |", flush=True)

    print(f"\n{path}\n\n| Work | n | CPU ms, median (most) | wall ms |\n|---|--:|--:|--:|")
    row("The first page", [{}])
    sentences = [{r: rng.choice(w) for r, w in run.lexicon.items()} for _ in range(N_ANSWERS)]
    row("Another sentence", sentences)
    language = run.language
    signals = rng.choice(language.signals, N_ANSWERS)
    row("An edited signal", [{"signal": " ".join(language.spell(one))} for one in signals])
    row("The lexicon", [{"view": "lexicon"}] * 5)
    row("Once: its verdicts", [{"view": "verdicts"}], Wait="yes")
    earlier = [{"epoch": epoch} for epoch in run.epochs[:-1]]
    row("Another checkpoint", earlier)
    row("Once: an earlier one's grammar", earlier[-1:], Wait="yes")
    server.shutdown()


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        time_run(path)
