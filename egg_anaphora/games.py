"""The games, in EGG's sense: modules that turn a batch into a loss and an Interaction."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .engine import core
from .length_penalty import LengthPenalisedSender
from .losses import LeaveOneOut, RunningMean, accuracies, reconstruction_loss

Outcome = tuple[Tensor, Any]  # the loss to minimise, and the Interaction


class LengthPenalisedGame(nn.Module):
    """Takes the place of EGG's `SenderReceiverRnnReinforce`, with the length cost in the sender.

    `loss` has EGG's signature. If it reports `acc`, that drives the sender's cost schedule.
    """

    def __init__(
        self,
        sender: LengthPenalisedSender,
        receiver: nn.Module,
        loss: Callable[..., tuple[Tensor, dict[str, Tensor]]],
        sender_entropy_coeff: float = 0.0,
        receiver_entropy_coeff: float = 0.0,
        length_cost: float = 0.0,
    ) -> None:
        super().__init__()
        if not isinstance(sender, LengthPenalisedSender):
            raise ValueError("wrap the sender: LengthPenalisedSender(sender, length_cost)")
        if length_cost:
            raise ValueError("the sender already charges for length; leave out this length_cost")
        self.sender, self.receiver, self.loss = sender, receiver, loss
        self.sender_entropy_coeff = sender_entropy_coeff
        self.receiver_entropy_coeff = receiver_entropy_coeff
        self.loss_baseline, self.length_baseline = RunningMean(), RunningMean()

    def forward(
        self, sender_input: Tensor, labels: Any, receiver_input: Any = None, aux_input: Any = None
    ) -> Outcome:
        objective, logs = self._play(sender_input, labels, receiver_input, aux_input)
        if self.training:
            self._update_baselines(logs.aux["receiver_loss"], logs.aux["length_penalty"])
            self.sender.step(logs.aux["acc"].float().mean().item() if "acc" in logs.aux else 0.0)
        return objective, logs

    def _update_baselines(self, loss: Tensor, penalty: Tensor) -> None:
        self.loss_baseline.update(loss)
        self.length_baseline.update(penalty)

    def _reinforce(self, loss: Tensor, penalty: Tensor, said: Tensor, guessed: Tensor) -> Tensor:
        """Each round's surrogate loss, from the log-probabilities of the two agents' choices."""
        for_loss = (loss - self.loss_baseline.mean) * (said + guessed)
        return for_loss + (penalty - self.length_baseline.mean) * said

    def _play(
        self, sender_input: Tensor, labels: Any, receiver_input: Any, aux_input: Any
    ) -> Outcome:
        """Some rounds. No state changes here, so a batch may be played in pieces."""
        message, log_probs, entropies = self.sender(sender_input, aux_input)
        steps = core.find_lengths(message)  # EOS is a step
        counts = torch.arange(message.shape[1], device=message.device) < steps.unsqueeze(1)
        message = message * counts
        output, guessed, receiver_entropy = self.receiver(message, receiver_input, aux_input, steps)
        loss, aux = self.loss(sender_input, message, receiver_input, output, labels, aux_input)

        penalty = self.sender.penalty(message)
        entropy = (entropies * counts).sum(dim=1) / steps
        objective = (
            loss.mean()
            + self._reinforce(
                loss.detach(), penalty, (log_probs * counts).sum(dim=1), guessed
            ).mean()
            - self.sender_entropy_coeff * entropy.mean()
            - self.receiver_entropy_coeff * receiver_entropy.mean()
        )
        length = (message != 0).sum(dim=1)
        aux = aux | {
            "receiver_loss": loss.detach(),
            "length": length.float(),
            "length_penalty": penalty,
            "sender_entropy": entropy.detach(),
        }
        return objective, core.Interaction(
            sender_input, receiver_input, labels, aux_input, message, output.detach(), length, aux
        )


class AnaphoraGame(LengthPenalisedGame):
    """The paper's game.

    With `samples` above 1, a training batch has each meaning that many times in a row, and those
    rounds are each other's baseline. A batch above `piece` rounds is played a piece at a time,
    which keeps it in the processor's cache and gives the same gradient.
    """

    def __init__(
        self, sender: LengthPenalisedSender, receiver: nn.Module, samples: int, piece: int | None
    ) -> None:
        super().__init__(sender, receiver, reconstruction_loss)
        self.samples, self.piece = samples, piece
        self.advantages = LeaveOneOut(samples)

    def _update_baselines(self, loss: Tensor, penalty: Tensor) -> None:
        super()._update_baselines(loss, penalty)
        if self.samples > 1:
            self.advantages.update(loss + penalty)

    def _reinforce(self, loss: Tensor, penalty: Tensor, said: Tensor, guessed: Tensor) -> Tensor:
        if self.samples == 1 or not self.training:
            return super()._reinforce(loss, penalty, said, guessed)
        return self.advantages(loss + penalty) * said

    def _play(
        self, sender_input: Tensor, labels: Any, receiver_input: Any, aux_input: Any
    ) -> Outcome:
        rounds = len(labels)
        is_learning = self.training and torch.is_grad_enabled()
        if not is_learning or self.piece is None or rounds <= self.piece:
            return super()._play(sender_input, labels, receiver_input, aux_input)

        size = max(1, self.piece // self.samples) * self.samples
        weights = list(self.parameters())
        gradients = [torch.zeros_like(weight) for weight in weights]
        total, logs = sender_input.new_zeros(()), []
        for some_input, some_labels in zip(
            sender_input.split(size), labels.split(size), strict=True
        ):
            objective, log = super()._play(some_input, some_labels, None, None)
            objective = objective * (len(some_labels) / rounds)
            for gradient, part in zip(
                gradients, torch.autograd.grad(objective, weights), strict=True
            ):
                gradient += part
            total += objective.detach()
            logs.append(log)
        # The trainer calls backward, so give it a loss of this value and with these gradients.
        linear = torch.stack([(w * g).sum() for w, g in zip(weights, gradients, strict=True)]).sum()
        return total + (linear - linear.detach()), core.Interaction.from_iterable(logs)


class ListeningGame(nn.Module):
    """The receiver alone, taught a given language: the input of a batch is its signals."""

    def __init__(self, receiver: nn.Module) -> None:
        super().__init__()
        self.receiver = receiver

    def forward(
        self, signals: Tensor, labels: Tensor, receiver_input: Any = None, aux_input: Any = None
    ) -> Outcome:
        output = self.receiver(signals)[0]
        loss = F.cross_entropy(output.view(labels.numel(), -1), labels.flatten())
        output, length = output.detach(), signals.count_nonzero(dim=1)
        aux = accuracies(output, labels) | {"length": length.float()}
        return loss, core.Interaction(None, None, labels, None, signals, output, length, aux)
