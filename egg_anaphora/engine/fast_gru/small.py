"""The receiver's GRU for batches so small that calling an operation costs more than doing it.

The maths is that of `tree.py`. Here every row takes every step, so that all views can be made
once and a step is five calls forward and three back.
"""

from typing import Any

import torch
from torch import Tensor

from ...roles import EOS

SMALL = 4096  # rows × hidden units, up to which this beats the tree


def _slopes_in_place(
    gates: Tensor, new: Tensor, after: Tensor, direct: Tensor, spare: Tensor
) -> None:
    """For all steps at once, turn what the forward pass kept into the slopes of h' (`after`).

    `gates` (N, 3H), which held r, z and W_hn h + b_hn, gets the slopes in the three blocks of
    W_hh h. `new`, which held n, gets the slope in tanh's input. `direct` gets z, the slope in h.
    """
    reset, update, recalled = gates.chunk(3, dim=1)
    z = direct.copy_(update)
    kept = torch.sub(after, new, out=spare)  # z (h - n)
    torch.addcmul(kept, kept, z, value=-1, out=update)
    torch.ops.aten.tanh_backward.grad_input(torch.sub(1, z, out=spare), new, grad_input=new)
    through_reset = torch.mul(new, recalled, out=spare)
    torch.mul(new, reset, out=recalled)
    torch.ops.aten.sigmoid_backward.grad_input(through_reset, reset, grad_input=reset)


class Steps:
    """Memory for T steps of B rows, with the views of each step."""

    def __init__(self, shape: torch.Size, like: Tensor) -> None:
        (n_rows, n_steps), size = shape, like.shape[1]
        self.key = shape, like.dtype, like.device
        state, grad = like.new_zeros(2, n_steps + 1, n_rows, size).unbind()
        new, direct, spare = like.new_empty(3, n_steps, n_rows, size).unbind()
        gates = like.new_empty(n_steps, n_rows, 3 * size)
        sigmoids, thirds = gates[..., : 2 * size], gates.chunk(3, dim=2)
        self.ahead = list(zip(state, state[1:], gates, sigmoids, *thirds, new, strict=False))
        by_gate = gates.unflatten(2, (3, size))
        behind = zip(grad, grad[1:], grad[1:].unsqueeze(2), gates, by_gate, direct, strict=False)
        self.behind = list(behind)[::-1]
        # The same memory with a row for each (step, row).
        self.before, self.after, self.grad, self.gates, self.new, self.direct, self.spare = (
            block.flatten(0, 1)
            for block in (state[:-1], state[1:], grad[1:], gates, new, direct, spare)
        )
        self.factors = self.gates[n_rows:].T, self.before[n_rows:]  # of W_hh's gradient
        self.rows = torch.arange(n_rows, device=like.device)

    def read(self, signals: Tensor, weights: tuple[Tensor, ...]) -> None:
        embedding, w_ih, w_hh, b_ih, b_hh = weights
        self.symbols, table = signals.T.flatten(), torch.addmm(b_ih, embedding, w_ih.T)
        new_table = table[:, 2 * w_hh.shape[1] :]
        torch.index_select(new_table.contiguous(), 0, self.symbols, out=self.new)
        new_table.zero_()
        torch.index_select(table.add_(b_hh), 0, self.symbols, out=self.gates)
        transposed = w_hh.T.contiguous()
        for step, views in enumerate(self.ahead):
            before, after, gates, sigmoids, reset, update, recalled, new = views
            if step:  # the first state is zero
                gates.addmm_(before, transposed)
            sigmoids.sigmoid_()
            torch.lerp(new.addcmul_(reset, recalled).tanh_(), before, update, out=after)
        last_steps = (signals[:, :-1] != EOS).cumprod(dim=1).sum(dim=1)
        self.ends = torch.add(self.rows, last_steps, alpha=signals.shape[0])

    def read_back(self, grad_heard: Tensor, w_hh: Tensor) -> None:
        """Leaves the gradients of W_hh h in `gates`, and of tanh's input in `new`."""
        _slopes_in_place(self.gates, self.new, self.after, self.direct, self.spare)
        self.grad.zero_().index_copy_(0, self.ends, grad_heard)
        for outgoing, incoming, for_gates, gates, by_gate, direct in self.behind[:-1]:
            by_gate.mul_(for_gates)
            outgoing.addcmul_(incoming, direct).addmm_(gates, w_hh)
        _, _, for_gates, _, by_gate, _ = self.behind[-1]
        by_gate.mul_(for_gates)
        self.new.mul_(self.grad)


class SmallGRU(torch.autograd.Function):
    """The states (B, H) after each signal's first EOS. `spares` is a list of unused `Steps`.

    They are made and changed in inference mode, where each call costs less.
    """

    @staticmethod
    def forward(context: Any, spares: list[Steps], signals: Tensor, *weights: Tensor) -> Tensor:
        w_hh = weights[2]
        steps = spares.pop() if spares else None
        with torch.inference_mode():
            if steps is None or steps.key != (signals.shape, w_hh.dtype, w_hh.device):
                steps = Steps(signals.shape, w_hh)
            steps.read(signals, weights)
        context.kept = spares, steps
        context.save_for_backward(*weights[:3])
        return steps.after.index_select(0, steps.ends)

    @staticmethod
    def backward(context: Any, grad_heard: Tensor) -> tuple[Tensor | None, ...]:
        if context.kept is None or torch.is_grad_enabled():
            raise RuntimeError("the tuned GRU can be differentiated only once for each forward")
        (spares, steps), context.kept = context.kept, None
        embedding, w_ih, w_hh = context.saved_tensors
        with torch.inference_mode():
            steps.read_back(grad_heard, w_hh)
            reads = grad_heard.new_zeros(embedding.shape[0], steps.symbols.shape[0])
            reads.scatter_(0, steps.symbols[None], 1.0)
        table = reads.mm(steps.gates)
        grad_b_hh = table.sum(dim=0)
        table[:, 2 * w_hh.shape[1] :] = reads.mm(steps.new)
        grad_w_hh = torch.mm(*steps.factors)
        spares.append(steps)
        return None, None, table.mm(w_ih), table.T.mm(embedding), grad_w_hh, table.sum(0), grad_b_hh
