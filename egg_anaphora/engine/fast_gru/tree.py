"""A one-layer GRU over symbols, unrolled as a tree, with its backward pass written by hand.

Signals that share a prefix share a state, and a finished signal has no more states, so a batch
is a tree. Its nodes are numbered level by level, roots first. A node's state is PyTorch's GRU
update of its parent's state h by one symbol x:

    r = σ(W_ir x + b_ir + W_hr h + b_hr)        n = tanh(W_in x + b_in + r (W_hn h + b_hn))
    z = σ(W_iz x + b_iz + W_hz h + b_hz)        h' = z h + (1 - z) n

Everything that depends on x alone is a row of a table. The shape of the tree is kept in NumPy,
on the host; all arithmetic stays on the device of the weights. A tree may work in a narrower type
than theirs, but what it hands to autograd has their type.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional as F

from .precision import add_outer_products, add_product, product
from .workspace import Workspace

ALIGNMENT = 16  # states are padded to whole vector registers; the extra units stay at zero
WORTH_SHARING = 1 << 21  # multiplications that siblings must save to repay an extra gather


class Weights(NamedTuple):
    """A GRU's weights, arranged for `Tree`. P is the padded hidden size."""

    gate_table: Tensor  # (V, 3P): what each symbol adds to r and z, and then b_hn
    new_table: Tensor  # (V, P): W_in x + b_in
    recurrent: Tensor  # (3H, H): W_hh, which the tree pads in its own memory


def arrange(inputs: Tensor, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor, b_hh: Tensor) -> Weights:
    """Weights from the symbols' embeddings (V, E) and a GRU's parameters, differentiably."""
    size = w_hh.shape[1]
    gates, new = F.linear(inputs, w_ih, b_ih).split([2 * size, size], dim=1)
    gates = F.pad(gates, (0, size)) + b_hh
    if extra := -size % ALIGNMENT:
        gates = F.pad(gates.view(-1, 3, size), (0, extra)).flatten(1)
        new = F.pad(new, (0, extra))
    return Weights(gates, new, w_hh)


class _Kept(NamedTuple):
    """What a level's forward pass leaves in the tree's memory, (n, P) each but for `gates`."""

    gates: Tensor  # (n, 3P): the next three, side by side
    reset: Tensor  # r
    update: Tensor  # z
    recalled: Tensor  # W_hn h + b_hn
    new: Tensor  # n
    after: Tensor  # h'


def _step_back(incoming: Tensor, kept: _Kept, spare: Tensor, other: Tensor) -> None:
    """Turn what a level kept into gradients, in place, given that of its states (`incoming`).

    `gates` gets the gradient of W_hh h, `new` that of tanh's input, and `incoming` what reaches
    h directly.
    """
    _, reset, update, recalled, new, after = kept
    to_new = torch.addcmul(incoming, incoming, update, value=-1, out=spare)
    incoming.mul_(update)
    torch.mul(torch.sub(after, new, out=other), to_new, out=update)  # h' - n is z (h - n)
    torch.ops.aten.tanh_backward.grad_input(to_new, new, grad_input=new)
    to_reset = torch.mul(new, recalled, out=spare)
    torch.mul(new, reset, out=recalled)
    torch.ops.aten.sigmoid_backward.grad_input(to_reset, reset, grad_input=reset)


class _Level(NamedTuple):
    start: int
    stop: int
    parents: slice | Tensor
    # Where siblings share one product: the distinct parents, and each node's place among them.
    shared: tuple[Tensor, Tensor] | None


class Tree:
    """Grown a level at a time, outside autograd; `states_at` or `read_out` then joins it in.

    `roots` (R, H) are the initial states, and `capacity` bounds the number of other nodes.
    """

    @torch.inference_mode()
    def __init__(self, weights: Weights, roots: Tensor, capacity: int, space: Workspace) -> None:
        self._outer = roots.dtype
        like = roots.new_empty(0, dtype=space.dtype)
        self._inputs: tuple[Tensor, ...] = (*weights, roots)
        self._gate_table = weights.gate_table.to(like)
        self._new_table = 2 * weights.new_table.to(like)  # see `grow`
        self._width = width = self._new_table.shape[1]
        self._n_roots, self._hidden_size = roots.shape
        self._space = space
        rows = self._n_roots + capacity
        heights = [3 * width, 3 * width, 3 * rows, rows, rows, rows, rows]
        self._memory: Tensor | None = space.take(sum(heights) * width, like)
        blocks = self._memory[: sum(heights) * width].view(-1, width).split(heights)
        self._recurrent, self._grad_recurrent, gates = blocks[:3]
        self._state, self._before, self._new, self._grad = blocks[3:]
        self._gates, self._transposed = gates.view(rows, 3 * width), self._recurrent.T
        self._unpadded(self._recurrent.zero_()).copy_(weights.recurrent.unflatten(0, (3, -1)))
        self._state[: len(roots)] = self._padded(roots)
        self._minus_one = self._recurrent.new_full((), -1.0)
        self._levels: list[tuple[_Level, _Kept]] = []
        self._parents = np.zeros(rows, dtype=np.int64)
        self._symbols = np.zeros(rows, dtype=np.int64)
        self.size = self._n_roots

    def _index(self, numbers: np.ndarray) -> Tensor:
        return torch.from_numpy(numbers).to(self._state.device)

    def _plan(self, parents: np.ndarray) -> _Level:
        """The cheapest way to reach these parents: a slice, a gather, or one product for many."""
        count, first = len(parents), int(parents[0])
        start, stop = self.size, self.size + count
        changes = parents[1:] != parents[:-1]
        n_repeats = count - 1 - np.count_nonzero(changes)
        if n_repeats == 0 and parents[-1] - first == count - 1:
            return _Level(start, stop, slice(first, first + count), None)
        shared = None
        if n_repeats * 4 > count and n_repeats * 3 * self._width**2 > WORTH_SHARING:
            is_first = np.concatenate([[True], changes])
            shared = self._index(parents[is_first]), self._index(is_first.cumsum() - 1)
        return _Level(start, stop, self._index(parents), shared)

    @torch.inference_mode()
    def grow(self, parents: np.ndarray, symbols: np.ndarray) -> Tensor:
        """Add a node for each (parent, symbol), parents ascending. Returns their states (n, P)."""
        level, read = self._plan(parents), self._index(symbols)
        rows, width = slice(level.start, level.stop), self._width
        if isinstance(level.parents, slice):
            before = self._state[level.parents]
        else:
            before = torch.index_select(self._state, 0, level.parents, out=self._before[rows])

        gates = torch.index_select(self._gate_table, 0, read, out=self._gates[rows])
        if level.shared:
            distinct, place = level.shared
            once = self._state.index_select(0, distinct)
            gates += product(once, self._transposed).index_select(0, place)
        else:
            add_product(gates, before, self._transposed)
        gates.narrow(1, 0, 2 * width).sigmoid_()
        reset, update, recalled = gates.chunk(3, dim=1)

        # tanh a = 2 σ(2a) - 1, and on AMD processors PyTorch's σ is four times as fast.
        new = torch.index_select(self._new_table, 0, read, out=self._new[rows])
        new.addcmul_(reset, recalled, value=2).sigmoid_()
        torch.add(self._minus_one, new, alpha=2, out=new)
        after = torch.lerp(new, before, update, out=self._state[rows])

        self._levels.append((level, _Kept(gates, reset, update, recalled, new, after)))
        self._parents[rows], self._symbols[rows] = parents, symbols
        self.size = level.stop
        return after

    def states_at(self, nodes: np.ndarray) -> Tensor:
        """The states (n, H) of these nodes, differentiably. This ends the tree."""
        return self._join(_StatesAt, self._index(nodes))

    def read_out(self, layer: nn.Linear) -> Tensor:
        """`layer` of every node's state, differentiably. This ends the tree."""
        return self._join(_ReadOut, layer.weight, layer.bias)

    def _join(self, function: Any, *arguments: Tensor) -> Tensor:
        result = function.apply(self, *arguments, *self._inputs)
        self._inputs = ()
        if not result.requires_grad:
            self._release()
        return result

    def _padded(self, rows: Tensor) -> Tensor:
        return F.pad(rows, (0, self._width - self._hidden_size))

    def _unpadded(self, recurrent: Tensor) -> Tensor:
        """The part (3, H, H) of a matrix (3P, P) that stands for W_hh."""
        return recurrent.unflatten(0, (3, -1))[:, : self._hidden_size, : self._hidden_size]

    def _release(self) -> None:
        if self._memory is None:
            raise RuntimeError("the tuned GRU can be differentiated only once for each forward")
        self._space.give(self._memory)
        self._memory = None

    def _start_backward(self) -> Tensor:
        """Where the caller must put the gradient (size, P) of the states, before `_backward`."""
        self._release()
        return self._grad[: self.size]

    def _add_weight_gradient(self, total: Tensor, nodes: slice) -> None:
        """One product for all these nodes, whatever their levels."""
        parents = self._parents[nodes]
        if not len(parents):
            return
        if (np.diff(parents) == 1).all():
            before = self._state[parents[0] : parents[-1] + 1]
        else:
            before = torch.index_select(
                self._state, 0, self._index(parents), out=self._before[nodes]
            )
        add_outer_products(total, self._gates[nodes], before)

    @torch.inference_mode()
    def _descend(self) -> None:
        """Carry the gradient from the last level to the roots, and sum that of W_hh."""
        grad, grad_recurrent, width = self._grad, self._grad_recurrent.zero_(), self._width
        unsummed = self.size  # the weights' gradient is owed for the nodes from here on back
        scratch = grad.new_empty(2, max(len(kept.new) for _, kept in self._levels), width)

        for (start, stop, parents, shared), kept in reversed(self._levels):
            direct, gates = grad[start:stop], kept.gates
            _step_back(direct, kept, *scratch[:, : stop - start].unbind())
            if isinstance(parents, slice):
                add_product(grad[parents].add_(direct), gates, self._recurrent)
            elif shared is None:
                grad[:start].index_add_(0, parents, add_product(direct, gates, self._recurrent))
            else:
                distinct, place = shared
                summed = gates.new_zeros(len(distinct), 3 * width).index_add_(0, place, gates)
                grad[:start].index_add_(0, parents, direct)
                grad.index_add_(0, distinct, product(summed, self._recurrent))
                once = self._state.index_select(0, distinct)
                add_outer_products(grad_recurrent, summed, once)
                self._add_weight_gradient(grad_recurrent, slice(stop, unsummed))
                unsummed = start
        self._add_weight_gradient(grad_recurrent, slice(self._n_roots, unsummed))

    def _backward(self) -> tuple[Tensor, ...]:
        self._descend()
        nodes = slice(self._n_roots, self.size)
        # A bag for each symbol, of the nodes that read it, is the quickest way to sum their rows.
        order = np.argsort(self._symbols[nodes], kind="stable")
        starts = self._symbols[nodes][order].searchsorted(np.arange(len(self._new_table)))
        members, offsets = self._index(order), self._index(starts)
        gradients = (
            F.embedding_bag(members, self._gates[nodes], offsets, mode="sum"),
            F.embedding_bag(members, self._new[nodes], offsets, mode="sum"),
            self._unpadded(self._grad_recurrent).flatten(0, 1),
            self._grad[: self._n_roots, : self._hidden_size],
        )
        return tuple(gradient.to(self._outer, copy=True) for gradient in gradients)


class _StatesAt(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tree: Tree, nodes: Tensor, *_inputs: Tensor) -> Tensor:
        context.tree, context.nodes = tree, nodes
        states = tree._state.index_select(0, nodes)[:, : tree._hidden_size]
        return states.contiguous().to(tree._outer)

    @staticmethod
    @once_differentiable
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        tree = context.tree
        with torch.inference_mode():
            states = tree._start_backward().zero_()
            states.index_add_(0, context.nodes, tree._padded(grad).to(states))
        return None, None, *tree._backward()


class _ReadOut(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tree: Tree, weight: Tensor, bias: Tensor, *_inputs: Tensor) -> Tensor:
        context.tree = tree
        context.save_for_backward(weight)
        context.states = tree._state[: tree.size].to(weight)
        return F.linear(context.states, tree._padded(weight), bias)

    @staticmethod
    @once_differentiable
    def backward(context: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        tree, (weight,) = context.tree, context.saved_tensors
        with torch.inference_mode():
            tree._start_backward().copy_(grad @ tree._padded(weight))
        grad_weight = (grad.T @ context.states)[:, : tree._hidden_size].contiguous()
        return None, grad_weight, grad.sum(dim=0), *tree._backward()
