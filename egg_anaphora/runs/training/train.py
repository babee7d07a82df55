"""One run from start to finish, for `play` and `learn` alike: start or resume, train, measure."""

import contextlib
from typing import Any

import torch

from ... import engine
from ...archs import Schedule, build_optimizer
from ...engine import core
from ...errors import InputError
from ...files import write_json
from ...version import __version__
from ..checkpoints import load_weights, read_checkpoint
from ..plan import Plan
from .communication import Communication
from .community import Community
from .device import engine_started
from .lesson import Lesson
from .progress import Display
from .recording import Recorder
from .task import Task

State = dict[str, Any]  # of a checkpoint


def train(plan: Plan, display: Display) -> None:
    """Start or resume one run, train it to its last epoch, and write its table and result."""
    settings, folder = plan.settings, plan.folder
    with contextlib.ExitStack() as stack:
        stack.enter_context(engine_started(settings))
        task = build_task(plan)  # the agents, and the game that gives their loss
        task.game.to(settings.device)
        state = None if folder.checkpoint_path.exists() else load_parent(task)

        stack.enter_context(folder.claim())
        if folder.finished:  # by another process, since this one was planned
            return
        if is_resumed := folder.checkpoint_path.exists():
            state = read_checkpoint(folder.checkpoint_path, settings.identity())
        start_folder(plan)
        display.opening(plan, task.is_tuned)
        display.warn(task.cautions())

        recorder = Recorder(task, display)  # writes the log and the checkpoints
        stack.enter_context(recorder.reporting_interruptions())
        recorder.begin(state, is_resumed)
        optimizer = build_optimizer(settings, *task.learners)
        if state:
            load_weights(task.game, state["game"])
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state["optimizer"]})

        batches = task.training_batches()
        trainer = core.Trainer(
            game=task.game,
            optimizer=optimizer,
            train_data=batches,
            validation_data=task.validation_batches(),
            callbacks=[Schedule(settings, optimizer, task.pieces), recorder],
        )
        trainer.start_epoch = recorder.epoch
        trainer.update_freq = settings.update_freq * task.pieces
        with display.progress(recorder.epoch, settings.n_epochs, len(batches) * task.pieces):
            trainer.train(settings.n_epochs)

        result, table = task.measure()
        settings.world.subject.write_table(folder.table_path, table)
        write_json(folder.result_path, result)  # last, since it marks the run as finished


def build_task(plan: Plan) -> Task:
    if plan.settings.game == "learn":
        return Lesson(plan)
    return Community(plan) if plan.settings.values()["n_agents"] > 1 else Communication(plan)


def load_parent(task: Task) -> State | None:
    """Load the agents of --start_from. For --load_from_checkpoint, return its whole state too."""
    plan, settings = task.plan, task.plan.settings
    if not (settings.load_from_checkpoint or settings.values().get("start_from")):
        return None
    state = read_checkpoint(plan.weights or plan.folder.origin_path, {})
    parents = [state["agents"], *state.get("other_members", [])]
    if len(parents) != 1 + len(task.others):
        raise InputError("a community can't start from one pair; leave out --n_agents")
    for member, parent in zip([task, *task.others], parents, strict=True):
        for role, agent in member.agents.items():
            load_weights(agent, parent[role]["weights"])
    if not settings.load_from_checkpoint:
        return None
    if state["epoch"] >= settings.n_epochs:
        raise InputError(
            f"--load_from_checkpoint {settings.load_from_checkpoint} is at epoch {state['epoch']}; "
            "give a higher --n_epochs"
        )
    return state


def start_folder(plan: Plan) -> None:
    torch_version, egg_version = str(torch.__version__), engine.egg_version()
    plan.start_folder(dict(egg_anaphora=__version__, torch=torch_version, egg=egg_version))
