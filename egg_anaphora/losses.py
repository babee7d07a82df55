"""The reconstruction loss, and the two ways to turn costs into REINFORCE's advantages."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def reconstruction_loss(
    _sender_input: Any,
    _message: Any,
    _receiver_input: Any,
    receiver_output: Tensor,
    labels: Tensor,
    _aux_input: Any,
) -> tuple[Tensor, dict[str, Tensor]]:
    """Cross-entropy (B,) in nats, the mean over roles, of logits (B, 5 × words)."""
    logits = receiver_output.view(labels.numel(), -1)
    loss = F.cross_entropy(logits, labels.flatten(), reduction="none").view_as(labels)
    return loss.mean(dim=1), accuracies(receiver_output.detach(), labels)


def accuracies(receiver_output: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """`acc` (B,) is 1 where all roles are right, and `role_acc` the share that are."""
    guesses = receiver_output.view(*labels.shape, -1).argmax(dim=2)
    share_right = (guesses == labels).sum(dim=1) / labels.shape[1]
    return {"acc": share_right.floor(), "role_acc": share_right}


class RunningMean(nn.Module):
    """EGG's baseline: the mean cost of all earlier batches. It is saved with the weights."""

    mean: Tensor
    count: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(()))
        self.register_buffer("count", torch.zeros((), dtype=torch.long))

    def update(self, costs: Tensor) -> None:
        self.count += 1
        self.mean += (costs.mean() - self.mean) / self.count


class LeaveOneOut(nn.Module):
    """Advantages from `samples` adjacent rounds of each meaning, in units of their recent spread.

    The spread is that of earlier batches, so a batch gives the same advantages whole or in
    pieces. One spread serves all meanings: scaling each by its own would weigh a saved symbol
    like a misheard word, and so change what is optimised.
    """

    spread: Tensor

    def __init__(self, samples: int) -> None:
        super().__init__()
        self.samples = samples
        self.register_buffer("spread", torch.zeros(()))

    def _differences(self, costs: Tensor) -> Tensor:
        """Each cost (B,) less the mean of its meaning's other rounds."""
        by_meaning = costs.view(-1, self.samples)
        others = (by_meaning.sum(dim=1, keepdim=True) - by_meaning) / (self.samples - 1)
        return (by_meaning - others).flatten()

    def forward(self, costs: Tensor) -> Tensor:
        return self._differences(costs) / torch.where(self.spread > 0, self.spread + 1e-6, 1.0)

    def update(self, costs: Tensor) -> None:
        latest = self._differences(costs).square().mean().sqrt()
        self.spread.copy_(torch.where(self.spread > 0, self.spread.lerp(latest, 0.2), latest))
