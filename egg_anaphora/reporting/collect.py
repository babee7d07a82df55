"""Finding the runs under a folder, and reading each one or saying what is wrong with it."""

import contextlib
import os
import re
import typing
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..config.flags import flags_of
from ..config.settings import GAMES, departures
from ..errors import InputError
from ..files import is_number
from ..storage.folder import RunFolder
from ..world.roles import Roles
from .formats import Number
from .origins import find_origin, name_origins, paths_of

Setting = str | int | float | bool | None

ANAPHORIC = ("overt", "elided")
_RUN_FILES = {"config.json", "result.json", "metrics.jsonl", "sweep.log", "slurm_job_id"}
_GENERATION = re.compile(r"generation-\d+(-learning)?")
_NOT_SETTINGS = {"format_version", "game", "versions", "roles", "given", "random_seed"}
_MEASURE = re.compile(
    r"(false_pairs/)?(accuracy|signal_|uniqueness_|predictive_|ambiguity_|epochs_to_perfect"
    r"|train_loss|test_accuracy|(anaphora|links)/[^/]+/(p_value|effect)$)"
)
_TYPES = {game: typing.get_type_hints(kind) for game, kind in GAMES.items()}


class Remark(NamedTuple):
    """Something about one run that the reader should know."""

    run: str
    kind: str  # unfinished, damaged or duplicate if the run is left out; warning if it counts
    text: str


@dataclass(frozen=True, eq=False)
class FinishedRun:
    """A finished run. Its results go by their path in result.json, such as accuracy/test."""

    name: str
    folder: RunFolder
    game: str
    seed: int
    roles: Roles
    settings: dict[str, Setting]  # those that say which run it is, less the seed
    software: str
    numbers: dict[str, float]  # an undefined one is absent
    texts: dict[str, str]
    label: str | None
    chosen: list[str]  # the settings that are neither at their defaults nor taken from an origin
    paths: dict[str, str]  # of the files and runs that `settings` has short names for
    parent_seeds: tuple[int, ...] = ()  # of the run that it began from, and so on back

    @property
    def seed_cell(self) -> int | Number:
        if set(self.parent_seeds) <= {self.seed}:
            return self.seed
        return Number(self.seed, ", from ".join(map(str, (self.seed, *self.parent_seeds))))

    def series(self, key: str, ending: str = "") -> list[float]:
        """A list in result.json, such as test_accuracy, or one key of each item of a list."""
        values: list[float] = []
        while (value := self.numbers.get(f"{key}/{len(values)}{ending}")) is not None:
            values.append(value)
        return values

    def test_key(self, link: str) -> str:
        """Where the anaphora test of a link is. The paper's links have a place of their own."""
        is_papers = link in self.roles.links and f"anaphora/{link}/verdict" in self.texts
        return f"anaphora/{link}" if is_papers else f"links/{self.roles.links.get(link)}"

    def verdict(self, link: str, prefix: str = "") -> str | None:
        return self.texts.get(f"{prefix}{self.test_key(link)}/verdict")

    def fails_wug(self, link: str, prefix: str = "") -> bool:
        return self.texts.get(f"{prefix}wug/{self.roles.links.get(link)}/verdict") == "fails"

    def shown_verdict(self, link: str, prefix: str = "") -> str | None:
        verdict = self.verdict(link, prefix)
        return verdict and verdict + " (fails the wug test)" * self.fails_wug(link, prefix)

    def is_memorised(self, prefix: str = "") -> bool:
        """Whether a link that is overt or elided fails the wug test."""
        found = (link for link in self.roles.links if self.verdict(link, prefix) in ANAPHORIC)
        return any(self.fails_wug(link, prefix) for link in found)

    def forms(self, link: str) -> str | None:
        """Those that the wug test found for a link such as subj2=obj1."""
        forms: dict[str, list[str]] = {}
        for key, symbol in self.texts.items():
            if key.startswith(f"wug/{link}/forms/"):
                forms.setdefault(key.rpartition("/")[0], []).append(symbol)
        return ", ".join(map(" ".join, forms.values())) or None

    def outcome(self, prefix: str = "") -> str:
        """Anaphoric if any link is; failing that, inconclusive if any is; else none."""
        verdicts = {self.verdict(link, prefix) for link in self.roles.links}
        if verdicts.intersection(ANAPHORIC):
            return "anaphoric"
        return "inconclusive" if "inconclusive" in verdicts else "none"

    def shortening(self, prefix: str = "") -> float | None:
        """On the test split, symbols fewer in fully redundant meanings than in non-redundant."""
        plain, redundant = (
            self.numbers.get(f"{prefix}signal_length_by_split/test/{group}")
            for group in ("non_redundant", "fully_redundant")
        )
        return None if plain is None or redundant is None else plain - redundant


def collect(root: Path) -> tuple[list[FinishedRun], list[Remark]]:
    """The finished runs at any depth under `root`, and remarks on them and on the others."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; give the --run_dir of a sweep or a run")
    runs, remarks = [], []
    for path in _run_folders(root):
        name = as_text(root.resolve().name if path == root else path.relative_to(root).as_posix())
        folder = RunFolder(path)
        try:
            if not folder.finished:
                remarks.append(Remark(name, "unfinished", _how_far(folder)))
                continue
            runs.append(run := _read_run(name, folder))
        except (InputError, OSError, RecursionError) as error:
            remarks.append(damage(name, folder, error))
            continue
        warnings = (text for key, text in run.texts.items() if key.startswith("warnings/"))
        remarks += [Remark(name, "warning", text) for text in warnings]
    if not runs and not remarks:
        raise InputError(f"there is no run under {root}; give the --run_dir of a sweep or a run")
    return _with_short_names(runs), remarks


def damage(name: str, folder: RunFolder, error: Exception, kind: str = "damaged") -> Remark:
    """The error as a remark, without the path: the page may be passed on."""
    text = str(error).replace(f"{folder.path}{os.sep}", "")
    return Remark(name, kind, as_text(text.replace(f"{folder.path} ", "this ")))


def as_text(value: Any) -> Any:
    """A file name or a JSON string may hold what no page or figure can."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _with_short_names(runs: list[FinishedRun]) -> list[FinishedRun]:
    origins = [{f: find_origin(t, run.folder.path) for f, t in run.paths.items()} for run in runs]
    names = name_origins(origin for some in origins for origin in some.values())
    return [
        replace(
            run,
            settings=run.settings | {flag: as_text(names[one.key]) for flag, one in some.items()},
            parent_seeds=tuple(seed for origin in some.values() for seed in origin.seeds),
        )
        for run, some in zip(runs, origins, strict=True)
    ]


def _run_folders(root: Path) -> Iterator[Path]:
    seen = set()
    for path, folders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(path)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if _RUN_FILES.intersection(files):
            folders[:] = [name for name in folders if not _GENERATION.fullmatch(name)]
            yield Path(path)


def _how_far(folder: RunFolder) -> str:
    if not folder.config_path.exists():
        return "it has not begun to train; run its command again"
    stage = folder.latest()
    n_epochs, epoch = stage.read_config().get("n_epochs"), 0
    for line in stage.read_metrics():
        epoch = line.get("epoch", epoch)
    advice = "unless it is running or ended in an error, run its command again"
    where = f" in {stage.path.name}" * (stage is not folder)
    return f"it is at epoch {epoch!r:.20} of {n_epochs!r:.20}{where}; {advice}"


def _read_run(name: str, folder: RunFolder) -> FinishedRun:
    config = folder.read_config()
    game, seed = str(config.get("game")), config.get("random_seed")
    if game not in GAMES or type(seed) is not int:
        raise InputError("config.json names no known game, or no random_seed")
    known = flags_of(GAMES[game])
    skipped = _NOT_SETTINGS | {flag for flag, spec in known.items() if spec.incidental}
    settings = {as_text(key): as_text(value) for key, value in config.items() if key not in skipped}
    for key, value in ({GAMES[game].title_flag: None} | settings).items():
        hint = _TYPES[game][key] if key in known else Setting
        fits = isinstance(value, hint) or type(value) is int and isinstance(0.0, hint)
        if not fits or type(value) in (int, float) and not is_number(value):
            raise InputError(f"config.json has {value!r:.40} for {key}")

    numbers, texts = {}, {}
    for key, value in _leaves(folder.read_result()):
        if is_number(value):
            numbers[key] = float(value)
        elif _MEASURE.match(key):
            raise InputError(f"result.json has {str(value)[:40]!r} for {key}, which is a number")
        elif isinstance(value, str):
            texts[key] = value
    needed = "accuracy/test" if game == "play" else "test_accuracy/0"
    if needed not in numbers:
        raise InputError(f"result.json has no {needed.removesuffix('/0')}")
    used = [*_leaves(config.get("versions")), *_leaves(config.get("engine"), "engine")]
    software = ", ".join(f"{key} {value}" for key, value in used)
    label, paths = as_text(config["label"]), paths_of(settings)
    origin = [flag for flag in paths if flag != "load_from_checkpoint"][:1]
    chosen = [f for f in departures(game, settings) if not origin or f in origin + config["given"]]
    run = FinishedRun(
        name,
        folder,
        game,
        seed,
        folder.roles,
        settings,
        software,
        numbers,
        texts,
        label,
        chosen,
        paths,
    )
    _add_generations(run)
    return run


def _add_generations(run: FinishedRun) -> None:
    """Give each generation's verdicts and wug tests the keys of a run's, after a prefix."""
    for place in range(len(run.series("generations", "/generation"))):
        prefix = f"generations/{place}/"
        for name, link in run.roles.links.items():
            if verdict := run.texts.get(f"{prefix}links/{link}"):
                run.texts[f"{prefix}{run.test_key(name)}/verdict"] = verdict
        with contextlib.suppress(InputError):  # the subfolders may have been cleared away
            tests = run.folder.generation(place + 1).read_result().get("wug")
            run.texts.update((k, v) for k, v in _leaves(tests, f"{prefix}wug") if type(v) is str)


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}/{key}" if path else str(key))
    elif value is not None:
        yield as_text(path), as_text(value)
