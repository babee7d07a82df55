"""One run from start to finish, for `play` and `learn` alike: start or resume, train, measure."""

import contextlib
import dataclasses
from typing import Any

import numpy as np
import torch

from .. import engine
from ..analysis.measurement import core_measures, with_reasons
from ..archs import build_optimizer
from ..config.flags import flags_of
from ..engine import core
from ..errors import InputError, RunError, stoppable
from ..fast_gru.pieces import ShuffledInPieces
from ..files import user_path, write_json
from ..game_callbacks import Schedule
from ..languages.sentences import write_language
from ..measures.ambiguity import mean_by_group
from ..measures.uniqueness import TOP
from ..storage.checkpoints import load_weights, read_checkpoint
from ..storage.folder import RunFolder, blaming
from ..storage.sources import write_source
from ..version import __version__
from ..world.language import Language
from .communication import Communication
from .display import Display
from .experiments import Experiment
from .machine import choose_device, started
from .planning import Plan
from .probes import probe
from .recording import Recorder
from .teaching import Learning

EXPERIMENTS = {"play": Communication, "learn": Learning}
_AGENTS = ("sender.sender.", "speaker."), ("receiver.",)  # how their weights' names begin


def launch(plan: Plan, engine_name: str, ends_in_summary: bool = True) -> None:
    settings, folder, display = plan.settings, plan.folder, Display()
    device, warnings = choose_device(settings)
    # The batches of `learn` are too small to repay a second thread.
    threads = settings.n_threads or (1 if settings.game == "learn" else torch.get_num_threads())
    settings = settings.but(engine=engine_name, device=device, n_threads=threads)

    with started(settings):
        experiment = EXPERIMENTS[settings.game](dataclasses.replace(plan, settings=settings))
        experiment.game.to(device)
        borrowed = None if folder.checkpoint_path.exists() else _borrow(experiment)
        with contextlib.nullcontext() if folder.finished else folder.claim():
            if folder.adopt(settings).identity() != settings.identity():
                raise InputError(f"another run has just begun in {folder.path}; use another folder")
            display.opening(settings, folder, experiment.is_tuned)
            if not folder.finished:
                display.warn(warnings + experiment.cautions())
                _run(experiment, display, borrowed)
    if ends_in_summary:
        show(plan, display)


def begin(plan: Plan, settings: Any) -> None:
    """Write what a new run's folder starts with."""
    if not plan.folder.config_path.exists():
        if plan.source:
            write_source(plan.folder.source_path, plan.source)
        versions = dict(egg_anaphora=__version__, torch=str(torch.__version__))
        plan.folder.write_config(
            settings, plan.world.roles, versions | {"egg": engine.egg_version()}
        )
    plan.folder.relabel(settings.label)


def show(plan: Plan, display: Display) -> None:
    plan.folder.relabel(plan.settings.label)
    result, language = plan.folder.read_result(), plan.folder.read_language()
    with blaming(plan.folder.result_path):
        display.summary(result, language, plan.folder.path, plan.settings.tensorboard_dir)


def train(experiment: Experiment, recorder: Recorder, state: dict[str, Any] | None) -> None:
    settings, world, pieces = experiment.settings, experiment.world, experiment.pieces
    optimizer = build_optimizer(settings, *experiment.agents)
    if state:
        load_weights(experiment.game, state["game"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state["optimizer"]})
    sizes = experiment.plan.epoch_rounds, settings.batch_size, experiment.samples
    batches = ShuffledInPieces(world, experiment.batch_of, *sizes, settings.random_seed)
    trainer = core.Trainer(
        game=experiment.game,
        optimizer=optimizer,
        train_data=batches,
        validation_data=list(experiment.in_order(world.rows("validation"))),
        callbacks=[Schedule(settings, optimizer, pieces), recorder],  # in any order
    )
    batches.pieces, trainer.update_freq = pieces, settings.update_freq * pieces
    trainer.start_epoch = recorder.epoch
    with recorder.display.progress(trainer.start_epoch, settings.n_epochs, len(batches) * pieces):
        try:
            trainer.train(settings.n_epochs)
        except ValueError as error:  # a plain sender refuses to sample from NaN
            if "invalid values" not in str(error):
                raise
            raise recorder.diverged() from None


def measure(experiment: Experiment) -> tuple[dict[str, Any], Language]:
    """The result, and every meaning with its greedy signal and the guess."""
    world, rows = experiment.world, experiment.world.rows("train")
    signals, guesses, entropies = experiment.greedy(np.arange(len(world.meanings)))
    language = Language(
        world.meanings,
        signals,
        world.words,
        guesses,
        world.splits,
        experiment.plan.spelling,
        roles=world.roles,
    )
    top = getattr(experiment.settings, "uniqueness_top", TOP) or None
    result: Any = core_measures(language, top=top)
    result["predictive_ambiguity"] = mean_by_group(
        world.meanings[rows], entropies[rows], world.roles
    )
    result |= probe(experiment, "test")
    result = with_reasons(result | experiment.conclude(language, result))
    result["warnings"] += experiment.cautions()
    return result, language


def _borrow(experiment: Experiment) -> dict[str, Any] | None:
    """Take the agents of --start_from, or return the state of --load_from_checkpoint if it fits."""
    settings = experiment.settings
    if parent := vars(settings).get("start_from"):
        saved = read_checkpoint(RunFolder(user_path(parent)).latest().checkpoint_path, {})["game"]
        for agent, starts in zip(experiment.agents, _AGENTS, strict=True):
            mine = [(name, start) for name in saved for start in starts if name.startswith(start)]
            agent.load_state_dict({name.removeprefix(start): saved[name] for name, start in mine})
    if not settings.load_from_checkpoint:
        return None
    path = user_path(settings.load_from_checkpoint)
    names = ["game", "optimizer", *(n for n, spec in flags_of(settings).items() if spec.shapes)]
    names += ["random_seed"] * (settings.game == "learn")  # which draws the lexicon
    shape = {name: getattr(settings, name) for name in names}
    state = read_checkpoint(
        RunFolder(path).latest().checkpoint_path if path.is_dir() else path, shape
    )
    if state["epoch"] >= settings.n_epochs:
        raise InputError(
            f"--load_from_checkpoint {path} is at epoch {state['epoch']}; give a higher --n_epochs"
        )
    return state


def _run(experiment: Experiment, display: Display, borrowed: Any) -> None:
    settings, folder = experiment.settings, experiment.plan.folder
    own = None
    if folder.checkpoint_path.exists():
        own = read_checkpoint(folder.checkpoint_path, settings.identity())
    begin(experiment.plan, settings)
    recorder = Recorder(experiment, display)

    def advice() -> str:
        return (
            f"stopped, with {max(0, recorder.saved_epoch)} of {settings.n_epochs} epochs saved in "
            f"{folder.path}; run the same command again to resume"
        )

    try:
        with stoppable(advice):
            recorder.begin(own, borrowed)
            train(experiment, recorder, own or borrowed)
            result, language = measure(experiment)
            write_language(folder.language_path, language)
            write_json(folder.result_path, result)  # last, since it marks the run as finished
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(
            f"could not write to {error.filename or folder.path}: {error.strerror}. The last "
            "checkpoint is kept; fix that and run the same command again"
        ) from error
