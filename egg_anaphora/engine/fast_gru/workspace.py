"""The memory in which the tuned GRU works, kept from one batch to the next."""

import threading
from typing import Any

import numpy as np
import torch
from torch import Tensor

CACHE_LINE = 64  # bytes


def _allocate(size: int, like: Tensor) -> Tensor:
    """On a CPU the memory is NumPy's, which asks Linux for huge pages where PyTorch does not."""
    if not like.is_cpu:
        return like.new_empty(size)
    n_bytes = size * like.itemsize
    raw = np.empty(n_bytes + CACHE_LINE, dtype=np.uint8)
    start = -raw.ctypes.data % CACHE_LINE  # BLAS's speed and rounding depend on the alignment
    return torch.from_numpy(raw[start : start + n_bytes]).view(like.dtype)


class Workspace(threading.local):
    """Memory that one tree hands on to its thread's next, which spares a page fault a row."""

    def __init__(self) -> None:
        self.dtype: torch.dtype | None = None  # of the next tree, if not that of its weights
        self._spare: Tensor | None = None
        self.steps: list[Any] = []  # the small kernel's unused memory

    def __reduce__(self) -> tuple[Any, ...]:
        return Workspace, ()  # a copy of an agent needs none of it

    def take(self, size: int, like: Tensor) -> Tensor:
        spare, self._spare = self._spare, None
        if spare is None or (spare.dtype, spare.device) != (like.dtype, like.device):
            return _allocate(size, like)
        return spare if len(spare) >= size else _allocate(size, like)

    def give(self, memory: Tensor) -> None:
        self._spare = memory
