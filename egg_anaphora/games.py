"""The game, in EGG's sense: a module from a batch to a loss and an Interaction."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .engine import core
from .length_penalty import LengthPenalisedSender
from .losses import LeaveOneOut, RunningMean

Outcome = tuple[Tensor, Any]  # the loss to minimise, and the Interaction


class LengthPenalisedGame(nn.Module):
    """Replaces EGG's `SenderReceiverRnnReinforce`, with the length cost in the sender.

    `loss` has EGG's signature, and its `acc` drives the cost's schedule. A training
    batch has each meaning `samples` times in a row; if above 1, they are its baseline.
    """

    def __init__(
        self,
        sender: LengthPenalisedSender,
        receiver: nn.Module,
        loss: Callable[..., tuple[Tensor, dict[str, Tensor]]],
        sender_entropy_coeff: float = 0.0,
        receiver_entropy_coeff: float = 0.0,
        length_cost: float = 0.0,
        samples: int = 1,
    ) -> None:
        super().__init__()
        if not isinstance(sender, LengthPenalisedSender):
            raise ValueError("wrap the sender: LengthPenalisedSender(sender, cost)")
        if length_cost:
            raise ValueError("the sender charges for length; leave out length_cost")
        self.sender, self.receiver, self.loss = sender, receiver, loss
        self.channel: nn.Module = nn.Identity()
        self.sender_entropy_coeff = sender_entropy_coeff
        self.receiver_entropy_coeff = receiver_entropy_coeff
        self.loss_baseline, self.length_baseline = RunningMean(), RunningMean()
        self.advantages = LeaveOneOut(samples) if samples > 1 else None

    def forward(
        self,
        sender_input: Tensor,
        labels: Any,
        receiver_input: Any = None,
        aux_input: Any = None,
    ) -> Outcome:
        message, log_probs, entropies = self.sender(sender_input, aux_input)
        steps = core.find_lengths(message)  # EOS is a step
        spoken = torch.arange(message.shape[1], device=steps.device) < steps[:, None]
        message, said = message * spoken, (log_probs * spoken).sum(dim=1)
        heard = self.channel(message), receiver_input
        output, guessed, receiver_entropy = self.receiver(*heard, aux_input, steps)
        loss, aux = self.loss(sender_input, *heard, output, labels, aux_input)

        cost, penalty = loss.detach(), self.sender.penalty(message)
        if self.advantages and self.training:
            reinforce = self.advantages(cost + penalty) * (said + guessed)
        else:
            reinforce = (cost - self.loss_baseline.mean) * (said + guessed)
            reinforce = reinforce + (penalty - self.length_baseline.mean) * said
        entropy = (entropies * spoken).sum(dim=1) / steps
        objective = loss.mean() + reinforce.mean()
        objective = objective - self.sender_entropy_coeff * entropy.mean()
        objective = objective - self.receiver_entropy_coeff * receiver_entropy.mean()

        length = (message != 0).sum(dim=1)
        aux = aux | dict(receiver_loss=cost, length=length.float())
        aux |= dict(length_penalty=penalty, sender_entropy=entropy.detach())
        if self.training:
            self.remember(aux)
        given = sender_input, receiver_input, labels, aux_input
        logs = core.Interaction(*given, message, output.detach(), length, aux)
        return objective, logs

    def remember(self, aux: dict[str, Tensor]) -> None:
        """After a training batch, move the baselines and the cost's schedule on."""
        self.loss_baseline.update(aux["receiver_loss"])
        self.length_baseline.update(aux["length_penalty"])
        if self.advantages:
            self.advantages.update(aux["receiver_loss"] + aux["length_penalty"])
        self.sender.step(aux["acc"].float().mean().item() if "acc" in aux else 0.0)
