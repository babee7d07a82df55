"""The game with Gumbel-Softmax, in which gradients pass through the signal."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..games import Outcome
from ..length_penalty import LengthPenalisedSender
from ..losses import reconstruction_loss
from ..roles import EOS
from . import core


class GumbelGame(nn.Module):
    """The loss of EGG's `SenderReceiverRnnGS`, with our schedule for the length cost.

    It logs what the other game logs: symbols, and the guess at their first EOS.
    """

    def __init__(self, sender: LengthPenalisedSender, receiver: nn.Module) -> None:
        super().__init__()
        self.sender, self.receiver = sender, receiver
        self.channel: nn.Module = nn.Identity()

    def forward(
        self, sender_input: Tensor, labels: Any, receiver_input: Any = None, aux_input: Any = None
    ) -> Outcome:
        mixtures = self.sender.sender(sender_input, aux_input)  # (B, T, vocab_size)
        outputs = self.receiver(self.channel(mixtures), receiver_input, aux_input)
        n_rounds, n_steps = mixtures.shape[:2]
        goes_on = F.pad((1 - mixtures[:, :-1, EOS]).cumprod(dim=1), (1, 0), value=1)
        ends = mixtures[..., EOS] * goes_on  # the chance that a signal ends at each step

        def expected(values: Tensor) -> Tensor:
            return (values.view(-1, n_steps) * ends).sum(dim=1)

        at_each_step = labels.repeat_interleave(n_steps, dim=0)
        loss, aux = reconstruction_loss(None, None, None, outputs, at_each_step, None)
        steps = expected(torch.arange(1, n_steps + 1, device=ends.device))
        loss, penalty = expected(loss), self.sender.alpha * steps
        aux = {name: expected(values) for name, values in aux.items()}
        aux |= dict(receiver_loss=loss, length=steps - 1, length_penalty=penalty)
        aux = {name: values.detach() for name, values in aux.items()}
        if self.training:
            self.sender.step(aux["acc"].mean().item())

        message = mixtures.argmax(dim=2)
        length = core.find_lengths(message) - 1
        message = message * (torch.arange(n_steps, device=ends.device) < length[:, None])
        output = outputs.detach()[torch.arange(n_rounds), length]
        given = sender_input, receiver_input, labels, aux_input
        return (loss + penalty).mean(), core.Interaction(*given, message, output, length, aux)
