"""How long the explorer takes to answer a request over HTTP, for each run given.

    python benchmarks/explore_speed.py runs/my_run

The browser's own drawing is not included.
"""

import socket
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from egg_anaphora.display.explorer.server import server_for  # noqa: E402
from egg_anaphora.display.explorer.timeline import Timeline  # noqa: E402
from egg_anaphora.runs.folder import RunFolder  # noqa: E402
from egg_anaphora.runs.training.run import Run  # noqa: E402
from egg_anaphora.stories.run import StoryRun  # noqa: E402
from egg_anaphora.stories.views.editing import MAX_CLAUSES, draw_story, written  # noqa: E402

N_ANSWERS = 50
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

Work = Iterator[tuple[str, list[dict]]]


def story_work(run: StoryRun) -> Work:
    """Nothing is cached, so a story costs as much whether it was typed, drawn or changed."""
    stories = [draw_story(run.narration.dataset, turn) for turn in range(N_ANSWERS)]
    yield "A drawn story", [{"view": "story", "story": written(story)} for story in stories]
    longest = ((story * MAX_CLAUSES)[:MAX_CLAUSES] for story in stories)
    yield (
        f"A story of {MAX_CLAUSES} clauses",
        [{"view": "story", "story": written(one)} for one in longest],
    )
    if run.narration.dataset.has_people:
        yield "Once: another text", [{"view": "people", "text": 1}]
        yield "The next mention", [{"view": "people", "at": at} for at in range(N_ANSWERS)]


def sentence_work(run: Run) -> Work:
    rng, language = np.random.default_rng(0), run.language
    drawn = [{role: rng.choice(w) for role, w in run.lexicon.items()} for _ in range(N_ANSWERS)]
    yield "Another sentence", drawn
    signals = rng.choice(language.signals, N_ANSWERS)
    yield "An edited signal", [{"signal": " ".join(language.spell(one))} for one in signals]
    yield "Once: the lexicon", [{"view": "lexicon"}]


def time_run(path: str) -> None:
    timeline = Timeline(RunFolder(path))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = server_for(timeline, listener)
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
    row("Once: the first page", [{}])
    run = timeline.last.run
    works = [*story_work(run)] if isinstance(run, StoryRun) else [*sentence_work(run)]
    for work, queries in works:
        row(work, queries)
    row("Once: the verdicts", [{"view": "verdicts"}], Wait="yes")
    earlier = [{"epoch": epoch} for epoch in run.epochs[:-1]]
    row("Once: opening another checkpoint", earlier)
    row("Once: testing it", earlier[-1:], Wait="yes")
    if len(earlier) > 1:
        testing = threading.Thread(
            target=row, args=("Once: testing another", earlier[:1]), kwargs={"Wait": "yes"}
        )
        testing.start()
        row(f"Meanwhile: {works[0][0].lower()}", works[0][1][:10])
        testing.join()
    server.shutdown()


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        time_run(path)
