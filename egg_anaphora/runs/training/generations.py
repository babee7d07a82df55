"""Generations: new agents learn from a sample of their parents' speech, and then play.

Each of those is an ordinary run in a subfolder, so each resumes exactly as any run does.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from operator import eq
from statistics import fmean
from typing import Any

import numpy as np

from ...files import write_atomically, write_json
from ..folder import RunFolder
from ..parents import Start, agents_of, language_of
from ..plan import Plan, stored_plan
from ..settings import GENERATION_FLAGS, PlaySettings, Settings
from .device import for_this_machine
from .progress import Display
from .train import start_folder, train

_COUNTS = "epoch", "rounds"  # which go on from one generation to the next in the log


def train_generations(plan: Plan, display: Display) -> None:
    assert isinstance(plan.settings, PlaySettings)
    with plan.folder.claim():
        start_folder(plan)
        for stage in _stages(plan):
            place = plan.settings.values_where(lambda spec: spec.incidental)
            place |= dict(run_dir=str(stage.folder.path), label=None, checkpoint_dir=None)
            settings = for_this_machine(replace(stage.settings, **place), plan.settings.engine)[0]
            train(replace(stage, settings=settings), display)
        _write_summary(plan.settings.generations, plan.folder)


def _stages(plan: Plan) -> Iterator[Plan]:
    """The unfinished stages. Each is planned only when the one before it has finished."""
    whole, folder = plan.settings, plan.folder
    assert isinstance(whole, PlaySettings) and whole.offspring
    alone = {name: getattr(PlaySettings, name) for name in GENERATION_FLAGS}
    chosen = tuple(name for name in whole.chosen if name not in GENERATION_FLAGS)
    first = replace(whole, **alone, offspring=None, chosen=chosen)
    start = Start(source=plan.source, weights=plan.weights, dataset=plan.whole_dataset)
    yield from _stage(first, folder.generation(1), start)
    for number in range(2, whole.generations + 1):
        parents, learners = folder.generation(number - 1), folder.generation(number, "-learning")
        if folder.generation(number).finished:
            continue
        seed = int(np.random.SeedSequence([whole.random_seed, number]).generate_state(1)[0])
        lesson = replace(whole.offspring.lesson, random_seed=seed, language=str(parents.path))
        yield from _stage(lesson, learners, language_of(parents))
        play = replace(whole.offspring.play, random_seed=seed, start_from=str(learners.path))
        taught = agents_of(learners)._replace(dataset=plan.whole_dataset)
        yield from _stage(play, folder.generation(number), taught)


def _stage(settings: Settings, folder: RunFolder, start: Start) -> Iterator[Plan]:
    if not folder.has_begun:
        yield start.plan(settings, folder)
    elif not folder.finished:
        stored = stored_plan(folder)
        yield replace(stored, weights=stored.weights or start.weights)


def _write_summary(count: int, folder: RunFolder) -> None:
    """The last generation's language and result stand for the whole, with the log of them all."""
    rows: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []
    subject, signals = folder.subject, list[str]()
    for number in range(1, count + 1):
        run = folder.generation(number)
        result, table = run.read_result(), subject.read_table(run)
        parents, signals = signals, subject.signals_in(table)  # in the same order of rows
        row = dict(
            generation=number,
            accuracy=result["accuracy"]["test"],
            length=result["signal_length"]["all"],
            inherited=fmean(map(eq, parents, signals)) if parents else None,
        )
        rows.append(row | subject.structure(table, result))
        before = {key: max((line.get(key, 0) for line in lines), default=0) for key in _COUNTS}
        for line in run.read_metrics():
            line |= {key: line[key] + before[key] for key in _COUNTS if key in line}
            lines.append(line | {"generation": number})
    write_atomically(folder.metrics_path, "".join(json.dumps(line) + "\n" for line in lines))
    write_atomically(folder.table_path, run.table_path.read_bytes())
    first, last = rows[0]["accuracy"], rows[-1]["accuracy"]
    if last < first / 2:
        result["warnings"].append(
            f"test accuracy fell from {first:.0%} in the first generation to {last:.0%} in the "
            "last; to pass more on, raise --generation_sample or --generation_epochs"
        )
    write_json(folder.result_path, result | {"generations": rows})
