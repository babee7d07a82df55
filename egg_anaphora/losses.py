"""The reconstruction loss, and two ways to turn costs into REINFORCE's advantages."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def reconstruction_loss(*egg_arguments: Any) -> tuple[Tensor, dict[str, Tensor]]:
    """Cross-entropy (B,) in nats, the mean over roles; `acc` needs all roles right."""
    _input, _message, _receiver_input, output, labels, _aux_input = egg_arguments
    logits = output.reshape(labels.numel(), -1)
    loss = F.cross_entropy(logits, labels.flatten(), reduction="none").view_as(labels)
    right = (logits.argmax(dim=1).view_as(labels) == labels).sum(1) / labels.shape[1]
    return loss.mean(dim=1), {"acc": right.floor(), "role_acc": right}


class RunningMean(nn.Module):
    """EGG's baseline, the mean cost of earlier batches, but saved with the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(()))
        self.count = nn.Buffer(torch.tensor(0))

    def update(self, costs: Tensor) -> None:
        self.count.add_(1)
        self.mean.add_((costs.mean() - self.mean) / self.count)


class LeaveOneOut(nn.Module):
    """Advantages among a meaning's `samples` rounds, over the spread of past ones.

    One spread serves all meanings: scaling each by its own would weigh a saved symbol
    like a misheard word, and so change what is optimised.
    """

    def __init__(self, samples: int) -> None:
        super().__init__()
        self.samples, self.spread = samples, nn.Buffer(torch.zeros(()))

    def _differences(self, costs: Tensor) -> Tensor:
        own = costs.view(-1, self.samples)
        others = (own.sum(dim=1, keepdim=True) - own) / (self.samples - 1)
        return (own - others).flatten()

    def forward(self, costs: Tensor) -> Tensor:
        return self._differences(costs) / (self.spread + 1e-6).where(self.spread > 0, 1)

    def update(self, costs: Tensor) -> None:
        latest = self._differences(costs).square().mean().sqrt()
        self.spread.copy_(self.spread.lerp(latest, 0.2).where(self.spread > 0, latest))
