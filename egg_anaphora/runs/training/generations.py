"""A language handed down: new agents learn from a sample of their parents' speech, and then play.

Each of those is an ordinary run in a subfolder, so each resumes exactly as any run does.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...files import write_atomically, write_json
from ...language import Language
from ...registry import Result
from ...sentences.grammar import induce_grammar
from ...sentences.measures.compositionality import topographic_similarity
from ...stories.measures.mentions import FORMS
from ..config.settings import PlaySettings, Settings
from ..planning.inheriting import agents_of, language_of
from ..planning.plan import Plan, stored_plan
from ..planning.request import placed_like
from ..storage.folder import RunFolder
from .launch import begin, launch
from .machine import settled
from .progress import Display

_OWN = "generations", "generation_sample", "generation_epochs"  # of the whole, and of no stage
_COUNTS = "epoch", "rounds"  # which go on from one generation to the next in the log


def hand_down(plan: Plan, display: Display) -> None:
    assert isinstance(plan.settings, PlaySettings)
    with plan.folder.claim():
        begin(plan)
        for stage in _stages(plan):
            whole = replace(plan.settings, run_dir=str(stage.folder.path), label=None)
            settings = placed_like(stage.settings, replace(whole, checkpoint_dir=None))
            launch(replace(stage, settings=settled(settings, whole.engine)[0]), display)
        _gather(plan.settings.generations, plan.folder)


def _stages(plan: Plan) -> Iterator[Plan]:
    """The unfinished stages. Each is planned only when the one before it has finished."""
    whole, folder = plan.settings, plan.folder
    assert isinstance(whole, PlaySettings) and whole.offspring
    alone = {name: getattr(PlaySettings, name) for name in _OWN}
    chosen = tuple(name for name in whole.chosen if name not in _OWN)
    first = replace(whole, **alone, offspring=None, chosen=chosen)
    yield from _stage(first, folder.generation(1), plan.source, plan.weights)
    for number in range(2, whole.generations + 1):
        parents, pupils = folder.generation(number - 1), folder.generation(number, "-learning")
        if folder.generation(number).finished:
            continue
        seed = int(np.random.SeedSequence([whole.random_seed, number]).generate_state(1)[0])
        lesson = replace(whole.offspring.lesson, random_seed=seed, language=str(parents.path))
        yield from _stage(lesson, pupils, language_of(parents).source, None)
        play = replace(whole.offspring.play, random_seed=seed, start_from=str(pupils.path))
        taught = agents_of(pupils)
        yield from _stage(play, folder.generation(number), taught.source, taught.weights)


def _stage(
    settings: Settings, folder: RunFolder, source: Language | None, weights: Path | None
) -> Iterator[Plan]:
    if not folder.has_begun:
        yield Plan(settings, folder, source, weights, is_new=True)
    elif not folder.finished:
        stored = stored_plan(folder)
        yield replace(stored, weights=stored.weights or weights)


def _gather(count: int, folder: RunFolder) -> None:
    """The last generation's language and result stand for the whole, with the log of them all."""
    rows: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []
    for number in range(1, count + 1):
        run = folder.generation(number)
        result = run.read_result()
        rows.append(
            dict(
                generation=number,
                accuracy=result["accuracy"]["test"],
                length=result["signal_length"]["all"],
                inherited=_inherited(folder.generation(number - 1), run) if number > 1 else None,
                **_structure(run, result),
            )
        )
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
            "last; to hand more down, raise --generation_sample or --generation_epochs"
        )
    write_json(folder.result_path, result | {"generations": rows})


def _structure(run: RunFolder, result: Result) -> Result:
    if run.tells_mentions:
        return {form: result["choice"]["all"][form] for form in FORMS}
    language = run.read_language()
    told = language.meanings[:, language.roles.n_known :]
    return dict(
        topsim_unpadded=topographic_similarity(told, language.signals, np.random.default_rng(0))[1],
        coverage=induce_grammar(language).coverage,
        links={link: test["verdict"] for link, test in result["links"].items()},
    )


def _inherited(parents: RunFolder, children: RunFolder) -> float:
    """The share of meanings that the two say alike. Their files list them in one order."""
    if parents.tells_mentions:
        return float(
            (parents.read_mentions()["signal"] == children.read_mentions()["signal"]).mean()
        )
    one, other = parents.read_language(), children.read_language()
    pairs = zip(map(one.spell, one.signals), map(other.spell, other.signals), strict=True)
    return float(np.mean([a == b for a, b in pairs]))
