"""Starting the engine on this machine's device and threads, and leaving the process as it was."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import torch

from ..engine import core
from ..errors import InputError

# EGG starts distributed training, or calls scontrol, when it finds all of a set of variables.
_TASK_COUNTS = ("WORLD_SIZE", "SLURM_NTASKS")


def choose_device(settings: Any) -> tuple[str, list[str]]:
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
    return "cpu", [f"{problem}, so the run is on the CPU"] * is_there


@contextlib.contextmanager
def started(settings: Any) -> Iterator[None]:
    """Call `core.init`, which seeds PyTorch. Checkpoints and TensorBoard are not left to it."""
    if (size := os.environ.get("WORLD_SIZE", "1")) != "1":
        raise InputError(f"WORLD_SIZE is {size}, but a run is one process; don't use torchrun")
    passed_on = "random_seed", "validation_freq", "update_freq"
    params = [f"--{name}={getattr(settings, name)}" for name in passed_on]
    hidden = {name: os.environ.pop(name) for name in _TASK_COUNTS if name in os.environ}
    try:
        core.init(params=params + ["--no_cuda"] * (settings.device == "cpu"))
    finally:
        os.environ.update(hidden)

    with contextlib.ExitStack() as undo:
        undo.callback(core.close)
        undo.callback(torch.set_flush_denormal, False)
        torch.set_flush_denormal(True)  # before any thread starts, since threads inherit it
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(settings.n_threads)
        if settings.device == "cuda" and not torch.are_deterministic_algorithms_enabled():
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            undo.callback(torch.use_deterministic_algorithms, False)
            torch.use_deterministic_algorithms(True, warn_only=True)
        yield
