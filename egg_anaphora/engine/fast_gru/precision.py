"""When a GRU trains in bfloat16, and how its matrix products stay fast there."""

import torch
from torch import Tensor
from torch.nn import functional as F

WORTH_NARROWING = 129  # hidden units; with fewer, the products are too small a part of a step
BLOCK, GRAIN = 256, 16  # nodes


def is_bfloat16_faster(hidden_size: int) -> bool:
    """Without the processor's own instructions it is far slower. An older torch doesn't tell."""
    has_them = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get(
        "avx512_bf16", False
    )
    return has_them and torch.backends.mkldnn.is_available() and hidden_size >= WORTH_NARROWING


def add_product(total: Tensor, nodes: Tensor, weights: Tensor) -> Tensor:
    """`total` (n, B) + `nodes` (n, A) @ `weights` (A, B), in place."""
    for part in _parts(nodes):
        rows = _whole(nodes[part])
        if len(rows) == len(total[part]):
            total[part].addmm_(rows, weights)
        else:
            total[part] += (rows @ weights)[: len(total[part])]
    return total


def product(nodes: Tensor, weights: Tensor) -> Tensor:
    return add_product(nodes.new_zeros(len(nodes), weights.shape[1]), nodes, weights)


def add_outer_products(total: Tensor, left: Tensor, right: Tensor) -> None:
    """`total` (A, B) + the outer products of the rows of `left` (n, A) and `right` (n, B)."""
    for part in _parts(left):
        total.addmm_(_whole(left[part]).T, _whole(right[part]))


def _parts(nodes: Tensor) -> list[slice]:
    """Whole blocks of rows, and then the rest.

    In bfloat16 a product of a new shape is compiled, which takes as long as ten products, and a
    megabyte is kept for it. So products come in few shapes: whole blocks, or whole grains.
    """
    rest = len(nodes) % BLOCK
    if nodes.dtype != torch.bfloat16 or rest in (0, len(nodes)):
        return [slice(None)]
    return [slice(-rest), slice(-rest, None)]


def _whole(nodes: Tensor) -> Tensor:
    extra = -len(nodes) % GRAIN if nodes.dtype == torch.bfloat16 else 0
    return F.pad(nodes, (0, 0, 0, extra)) if extra else nodes
