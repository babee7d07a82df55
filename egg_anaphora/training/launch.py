"""One run from start to finish, for `play` and `learn` alike: start or resume, train, measure."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from .. import engine
from ..analysis.measurement import core_measures, with_reasons
from ..config.settings import Settings
from ..data import InOrder, Shuffled
from ..errors import InputError, RunError, stoppable
from ..files import write_json
from ..languages.corpus import Language, read_language, write_language
from ..storage.checkpoints import read_checkpoint
from ..storage.folder import FORMAT_VERSION, RunFolder
from ..version import __version__
from ..world.paper import World
from .display import Display
from .evaluation import whole_language
from .experiments import Experiment, History
from .optimisation import Schedule, build_optimizer
from .recording import Recorder

# EGG starts distributed training, or calls scontrol, when it finds all of a set of variables.
_TASK_COUNTS = ("WORLD_SIZE", "SLURM_NTASKS")


def launch(settings: Settings, world: World, build: Callable[[Any, World], Experiment]) -> None:
    folder, display = RunFolder(settings.folder()), Display()
    engine_name, core = engine.select(settings.engine)
    folder.check(settings.identity())
    threads = settings.n_threads
    if not threads and folder.config_path.exists():  # rounding depends on the number of threads
        threads = min(folder.read_config().get("n_threads") or 0, os.cpu_count() or 1)
    threads = threads or settings.usual_threads or torch.get_num_threads()
    settings = dataclasses.replace(settings, engine=engine_name, n_threads=threads)

    with _started(core, settings) as device:
        experiment = build(settings, world)
        experiment.game.to(device)
        borrowed = None
        if settings.load_from_checkpoint and not folder.checkpoint_path.exists():
            borrowed = _borrow(settings, experiment)
        with contextlib.nullcontext() if folder.finished else folder.claim():
            folder.check(settings.identity())  # again: another process may have come and gone
            recipe = getattr(settings, "recipe", None)
            named = f"recipe {recipe}, " if recipe else ""
            display.say(
                f"Engine {engine_name}, {named}on {device}, in {folder.path}",
                engine=engine_name,
                recipe=recipe,
                device=str(device),
                run_dir=str(folder.path),
                mode="finished" if folder.finished else "start",
            )
            if folder.finished:
                if not display.is_piped:
                    display.say("This run has finished already.")
                result, language = folder.read_result(), read_language(folder.language_path)
            else:
                display.warn(experiment.cautions())
                result, language = _run(core, experiment, folder, display, borrowed)
    display.summary(result, language, folder.path, Path(settings.tensorboard_dir or folder.path))


@contextlib.contextmanager
def _started(core: Any, settings: Settings) -> Iterator[torch.device]:
    """Start the engine and tune PyTorch; afterwards, leave the process as it was."""
    for name in _TASK_COUNTS:
        if os.environ.get(name, "1") != "1":
            raise InputError(
                f"{name} is {os.environ[name]}, but a run is one process; use one task"
            )
    # Checkpoints and TensorBoard are ours, so the engine is not told of their flags.
    passed_on = "random_seed", "validation_freq", "update_freq"
    params = [f"--{name}={getattr(settings, name)}" for name in passed_on]
    hidden = {name: os.environ.pop(name) for name in _TASK_COUNTS if name in os.environ}
    try:
        device = core.init(params=params + ["--no_cuda"] * settings.no_cuda).device
    finally:
        os.environ.update(hidden)

    with contextlib.ExitStack() as undo:
        undo.callback(core.close)
        undo.callback(torch.set_flush_denormal, False)
        torch.set_flush_denormal(True)  # before any thread starts, since threads inherit it
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(settings.n_threads or 1)
        if device.type == "cuda" and not torch.are_deterministic_algorithms_enabled():
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            undo.callback(torch.use_deterministic_algorithms, False)
            torch.use_deterministic_algorithms(True, warn_only=True)
        yield device


def _borrow(settings: Settings, experiment: Experiment) -> dict[str, Any]:
    """The state that --load_from_checkpoint names, if it fits this run."""
    path = Path(str(settings.load_from_checkpoint)).expanduser()
    shape = {name: getattr(settings, name) for name in experiment.shaping_flags}
    state = read_checkpoint(RunFolder(path).checkpoint_path if path.is_dir() else path, shape)
    if state["epoch"] >= settings.n_epochs:
        raise InputError(
            f"--load_from_checkpoint {path} is at epoch {state['epoch']}; give a higher --n_epochs"
        )
    return state


def _run(
    core: Any, experiment: Experiment, folder: RunFolder, display: Display, borrowed: Any
) -> tuple[dict[str, Any], Language]:
    settings, world = experiment.settings, experiment.world
    own = None
    if folder.checkpoint_path.exists():
        own = read_checkpoint(folder.checkpoint_path, settings.identity())
    if not folder.config_path.exists():
        versions = {
            "egg_anaphora": __version__,
            "torch": str(torch.__version__),
            "egg": engine.egg_version(),
        }
        config = {"game": settings.game, **dataclasses.asdict(settings), "versions": versions}
        write_json(folder.config_path, {"format_version": FORMAT_VERSION, **config})

    recorder = Recorder(settings, folder, display, world.words, experiment.extra_scalars)

    def advice() -> str:
        return (
            f"stopped, with {recorder.saved_epoch} of {settings.n_epochs} epochs saved in "
            f"{folder.path}; run the same command again to resume"
        )

    try:
        with stoppable(advice):
            _train(core, experiment, recorder, own or borrowed, is_own=own is not None)
            result, language = _measure(experiment, folder, recorder.history)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(
            f"could not write to {error.filename or folder.path}: {error.strerror}. The last "
            "checkpoint is kept; fix that and run the same command again"
        ) from error
    return result, language


def _measure(
    experiment: Experiment, folder: RunFolder, history: History
) -> tuple[dict[str, Any], Language]:
    """Write the language, and then the result, which marks the run as finished."""
    language, ambiguity = whole_language(experiment.game, experiment.examples, experiment.world)
    write_language(folder.language_path, language)
    top = getattr(experiment.settings, "uniqueness_top", 100) or None
    result = core_measures(language, top=top) | {"predictive_ambiguity": ambiguity}
    result = with_reasons(result | experiment.conclude(language, result, history))
    result["warnings"] += experiment.cautions()
    write_json(folder.result_path, result)
    return result, language


def _train(core: Any, experiment: Experiment, recorder: Recorder, state: Any, is_own: bool) -> None:
    settings, world, examples = experiment.settings, experiment.world, experiment.examples
    optimizer = build_optimizer(settings.optimizer, experiment.groups())
    n_batches = settings.batches_per_epoch(world)
    schedule = Schedule(settings, n_batches, optimizer, experiment.prepare_step)
    if state:
        experiment.game.load_state_dict(state["game"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state["optimizer"]})
        recorder.restore(state, is_own)
        if not recorder.display.is_piped:
            recorder.display.say(f"Resuming after epoch {state['epoch']}.")
    else:
        recorder.rewind(0, 0)

    train_data = Shuffled(
        examples,
        world.rows("train"),
        world.frequencies,
        settings.epoch_rounds(world),
        settings.batch_size,
        experiment.samples,
        settings.random_seed,
    )
    trainer = core.Trainer(
        game=experiment.game,
        optimizer=optimizer,
        train_data=train_data,
        validation_data=InOrder(examples, world.rows("validation")),
        callbacks=[
            schedule,
            *experiment.callbacks(recorder.measured.update, recorder.history),
            recorder,
        ],
    )
    trainer.start_epoch = recorder.saved_epoch
    with recorder.display.progress(trainer.start_epoch, settings.n_epochs, n_batches):
        try:
            trainer.train(settings.n_epochs)
        except ValueError as error:  # the plain sender refuses to sample from NaN
            if "invalid values" not in str(error):
                raise
            raise recorder.diverged() from None
