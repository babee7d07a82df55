"""Starting the engine on this machine's device and threads, and leaving the process as it was."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace

import torch

from ...engine import core
from ...engine.fast_gru.precision import is_bfloat16_faster
from ...errors import InputError
from ..settings import Settings

# EGG starts distributed training, or calls scontrol, when it finds all of a set of variables.
_TASK_COUNTS = ("WORLD_SIZE", "SLURM_NTASKS")


def for_this_machine(settings: Settings, engine_name: str) -> tuple[Settings, list[str]]:
    """Choose the device, threads and precision. Return those settings, and any warnings."""
    device, warnings = choose_device(settings)
    # The batches of `learn` are too small to repay a second thread.
    threads = settings.n_threads or (1 if settings.game == "learn" else torch.get_num_threads())
    settings = replace(settings, engine=engine_name, device=device, n_threads=threads)
    if settings.precision == "auto":
        is_faster = settings.may_be_tuned and is_bfloat16_faster(settings.hidden_size)
        settings = replace(settings, precision="bfloat16" if is_faster else "float32")
    return settings, warnings


def choose_device(settings: Settings) -> tuple[str, list[str]]:
    """cpu or cuda, and warnings. A GPU can be there and yet be too old or new for this torch."""
    if settings.no_cuda or settings.device == "cpu":
        return "cpu", []
    problem = "this torch finds no CUDA device"
    if is_there := torch.cuda.is_available():
        try:
            (torch.ones(2, 2, device="cuda") @ torch.ones(2, device="cuda")).cpu()
            return "cuda", []
        except RuntimeError as error:
            problem = f"this torch can't use the CUDA device ({str(error).splitlines()[0]})"
    if settings.device == "cuda":
        raise InputError(f"--device cuda: {problem}; install a build that can, or use the CPU")
    return "cpu", [f"{problem}, so the run is on the CPU"] if is_there else []


@contextlib.contextmanager
def engine_started(settings: Settings) -> Iterator[None]:
    """Call `core.init`, which seeds PyTorch. Checkpoints and TensorBoard are not left to it."""
    if (size := os.environ.get("WORLD_SIZE", "1")) != "1":
        raise InputError(f"WORLD_SIZE is {size}, but a run is one process; don't use torchrun")
    passed_on = "random_seed", "validation_freq", "update_freq"
    params = [f"--{name}={getattr(settings, name)}" for name in passed_on]
    if settings.device == "cpu":
        params.append("--no_cuda")
    hidden = {name: os.environ.pop(name) for name in _TASK_COUNTS if name in os.environ}
    try:
        core.init(params=params)
    finally:
        os.environ.update(hidden)

    with contextlib.ExitStack() as undo:
        undo.callback(core.close)
        undo.callback(torch.set_flush_denormal, False)
        torch.set_flush_denormal(True)  # before any thread starts, since threads inherit it
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(settings.n_threads or 1)
        if settings.device == "cuda" and not torch.are_deterministic_algorithms_enabled():
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            undo.callback(torch.use_deterministic_algorithms, False)
            torch.use_deterministic_algorithms(True, warn_only=True)
        yield
