"""One run from start to finish, for `play` and `learn` alike: start or resume, train, measure."""

import dataclasses
from typing import Any

import torch

from ... import engine
from ...archs import build_optimizer
from ...engine import core
from ...errors import InputError, RunError, stoppable
from ...files import write_atomically, write_json
from ...game_callbacks import Schedule
from ...stories.pair import StoryCommunication, StoryLearning
from ...version import __version__
from ..config.stored import plugins_used
from ..planning.plan import Plan
from ..storage.checkpoints import load_weights, read_checkpoint
from ..storage.sources import write_source
from .communication import Communication
from .experiment import Experiment
from .lesson import Learning
from .machine import started
from .progress import Display
from .recording import Recorder

State = dict[str, Any]  # of a checkpoint


def experiment_of(plan: Plan) -> Experiment:
    kinds: dict[str, type[Experiment]] = dict(play=Communication, learn=Learning)
    if plan.settings.world.tells_mentions:
        kinds = dict(play=StoryCommunication, learn=StoryLearning)
    return kinds[plan.settings.game](plan)


def launch(plan: Plan, display: Display) -> None:
    """Train a run that is unfinished, once its settings are settled on this machine."""
    with started(plan.settings):
        experiment = experiment_of(plan)
        experiment.game.to(plan.settings.device)
        is_own = plan.folder.checkpoint_path.exists()
        borrowed = None if is_own else _borrow(experiment)
        with plan.folder.claim():
            if plan.folder.finished:  # by another process, since this one was planned
                return
            own = None
            if plan.folder.checkpoint_path.exists():
                own = read_checkpoint(plan.folder.checkpoint_path, plan.settings.identity())
            begin(plan)
            display.opening(plan, experiment.is_tuned)
            display.warn(experiment.cautions())
            _run(experiment, Recorder(experiment, display), own or borrowed, own is not None)


def begin(plan: Plan) -> None:
    """Write what a new run's folder starts with. After that, it needs nothing outside."""
    folder, settings = plan.folder, plan.settings
    if not plan.is_new:
        folder.relabel(settings.label)
        return
    if folder.has_begun:
        raise InputError(f"another run has just begun in {folder.path}; use another folder")
    if plan.source:
        write_source(folder.source_path, plan.source)
    if plan.weights:
        write_atomically(folder.origin_path, plan.weights.read_bytes())
    versions = dict(
        egg_anaphora=__version__, torch=str(torch.__version__), egg=engine.egg_version()
    )
    facts: dict[str, Any] = dict(
        n_meanings=len(plan.dataset.meanings),
        description=settings.world.describe(),
        roles=dataclasses.asdict(plan.dataset.roles),
        plugins=plugins_used(settings),
        versions=versions,
    )
    if "world" in facts["plugins"]:
        facts["fingerprint"] = plan.fingerprint()
    folder.write_config(settings, facts)


def train(experiment: Experiment, recorder: Recorder, state: State | None) -> None:
    settings, pieces = experiment.plan.settings, experiment.pieces
    optimizer = build_optimizer(settings, *experiment.learners)
    if state:
        load_weights(experiment.game, state["game"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state["optimizer"]})
    batches = experiment.training_batches()
    trainer = core.Trainer(
        game=experiment.game,
        optimizer=optimizer,
        train_data=batches,
        validation_data=experiment.validation_batches(),
        callbacks=[Schedule(settings, optimizer, pieces), recorder],  # in any order
    )
    trainer.start_epoch, trainer.update_freq = recorder.epoch, settings.update_freq * pieces
    with recorder.display.progress(trainer.start_epoch, settings.n_epochs, len(batches) * pieces):
        try:
            trainer.train(settings.n_epochs)
        except ValueError as error:  # a plain sender refuses to sample from NaN
            if "invalid values" not in str(error):
                raise
            raise recorder.diverged() from None


def _borrow(experiment: Experiment) -> State | None:
    """Take the agents of --start_from, or return the whole state of --load_from_checkpoint."""
    plan, settings = experiment.plan, experiment.plan.settings
    if not (settings.load_from_checkpoint or settings.values().get("start_from")):
        return None
    state = read_checkpoint(plan.weights or plan.folder.origin_path, {})
    for role, agent in experiment.agents.items():
        load_weights(agent, state["agents"][role]["weights"])
    if not settings.load_from_checkpoint:
        return None
    if state["epoch"] >= settings.n_epochs:
        raise InputError(
            f"--load_from_checkpoint {settings.load_from_checkpoint} is at epoch {state['epoch']}; "
            "give a higher --n_epochs"
        )
    return state


def _run(experiment: Experiment, recorder: Recorder, state: State | None, is_own: bool) -> None:
    settings, folder = experiment.plan.settings, experiment.plan.folder

    def advice() -> str:
        return (
            f"stopped, with {recorder.saved_epoch} of {settings.n_epochs} epochs saved in "
            f"{folder.path}; run the same command again to resume"
        )

    try:
        with stoppable(advice):
            recorder.begin(state, is_own)
            train(experiment, recorder, state)
            result, table = experiment.measure()
            experiment.save_table(table)
            write_json(folder.result_path, result)  # last, since it marks the run as finished
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(
            f"could not write to {error.filename or folder.path}: {error.strerror}. The last "
            "checkpoint is kept; fix that and run the same command again"
        ) from error
