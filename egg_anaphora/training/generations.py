"""A language handed down: new agents learn from a sample of their parents' speech, and then play.

Each of those is an ordinary run in a subfolder, so each resumes exactly as any run does.
"""

import json
from typing import Any

import numpy as np

from ..analysis.grammar import induce_grammar
from ..config.flags import GAME, PLACE, flags_of
from ..config.settings import LearnSettings, PlaySettings
from ..files import write_atomically, write_json
from ..measures.compositionality import topographic_similarity
from ..storage.folder import RunFolder
from .display import Display
from .launch import begin, launch, show
from .origins import is_for_new_agents
from .planning import Plan, plan_run

_OWN = "generations", "generation_sample", "generation_epochs", "label", "checkpoint_dir"
_COUNTS = "epoch", "rounds"  # which go on from one generation to the next in the log
LESSON = dict(speaker=True, rounds_per_epoch=12_800)


def hand_down(plan: Plan, engine_name: str) -> None:
    settings, folder = plan.settings, plan.folder
    if not folder.finished:
        with folder.claim():
            begin(plan, settings.but(engine=engine_name))
            for number in range(1, settings.generations + 1):
                for stage, place in _stages(settings, folder, number):
                    stage = stage.but(run_dir=str(place.path))
                    if not place.finished:
                        launch(plan_run(stage), engine_name, ends_in_summary=False)
            _gather(settings, folder)
    show(plan, Display())


def _stages(settings: Any, folder: RunFolder, number: int) -> list[tuple[Any, RunFolder]]:
    """The runs of one generation. Paths don't count as given, so the folder may be moved."""
    flags, values = flags_of(settings), vars(settings)
    given = {name: values[name] for name in settings.given.difference(_OWN)}
    place = {name: value for name, value in given.items() if flags[name].about == PLACE}
    if number == 1:
        first = {name: values[name] for name in flags if name not in _OWN}
        return [(PlaySettings(**first).but(given=settings.given - {*_OWN}), folder.generation(1))]

    seed = np.random.SeedSequence([settings.random_seed, number]).generate_state(1)
    child = place | {"random_seed": int(seed[0])}
    agents = [name for name in flags_of(LearnSettings) if name in flags and flags[name].shapes]
    lesson = LearnSettings(
        **{name: values[name] for name in agents if flags[name].about == GAME} | LESSON | child,
        language=str(folder.generation(number - 1).path),
        sample_size=settings.generation_sample,
        n_epochs=settings.generation_epochs,
    )
    given = {name: value for name, value in given.items() if not is_for_new_agents(name)}
    given.pop("load_from_checkpoint", None)
    pupils = folder.generation(number, "-learning")
    game = PlaySettings(**given | child | {"start_from": str(pupils.path), "mode": settings.mode})
    return [
        (lesson.but(given=lesson.given - {"language"}), pupils),
        (game.but(given=game.given - {"start_from"}), folder.generation(number)),
    ]


def _gather(settings: Any, folder: RunFolder) -> None:
    """The last generation's language and result stand for the whole, with the log of them all."""
    rows: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []
    for number in range(1, settings.generations + 1):
        run = folder.generation(number)
        result, language = run.read_result(), run.read_language()
        told = language.meanings[:, language.roles.n_known :]
        topsim = topographic_similarity(told, language.signals, np.random.default_rng(0))[1]
        rows.append(
            dict(
                generation=number,
                accuracy=result["accuracy"]["test"],
                length=result["signal_length"]["all"],
                topsim_unpadded=topsim,
                coverage=induce_grammar(language).coverage,
                inherited=_inherited(folder.generation(number - 1), run) if number > 1 else None,
                links={link: test["verdict"] for link, test in result["links"].items()},
            )
        )
        before = {key: max((line.get(key, 0) for line in lines), default=0) for key in _COUNTS}
        for line in run.read_metrics():
            line |= {key: line[key] + before[key] for key in _COUNTS if key in line}
            lines.append(line | {"generation": number})
    write_atomically(folder.metrics_path, "".join(json.dumps(line) + "\n" for line in lines))
    write_atomically(folder.language_path, run.language_path.read_bytes())
    first, last = rows[0]["accuracy"], rows[-1]["accuracy"]
    if last < first / 2:
        result["warnings"].append(
            f"test accuracy fell from {first:.0%} in the first generation to {last:.0%} in the "
            "last; to hand more down, raise --generation_sample or --generation_epochs"
        )
    write_json(folder.result_path, result | {"generations": rows})


def _inherited(parents: RunFolder, children: RunFolder) -> float:
    """The share of meanings that the two say alike. Their files list them in one order."""
    one, other = parents.read_language(), children.read_language()
    pairs = zip(map(one.spell, one.signals), map(other.spell, other.signals), strict=True)
    return float(np.mean([a == b for a, b in pairs]))
