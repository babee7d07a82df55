"""A sender that weighs what it would say in context against what it would say out of it.

Out of context it sees only the referent's name, as it does for a new referent. In context it sees
all the cards. One network speaks both ways, and a gate that sees no name gives the chance of each.
Nothing says that the way in context must be short, or a pronoun.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ..engine.summed import SummedEndingGame, take_rows
from ..games import Outcome
from .card_layers import CardFeatures, rivals
from .worlds.memory import DISTANCE, NAME, NEW, Cast

FIRST_TEMPERATURE = 2.0  # so that both ways are tried until each has learned something
LEAST_WEIGHT = 0.1  # of a way's loss, so that neither dies


def both_ways(cards: Tensor) -> Tensor:
    """The sender's input (2, B, 1 + memory, 6), in context and out of it."""
    name_only = torch.zeros_like(cards)
    name_only[:, 0, NAME] = cards[:, 0, NAME]
    is_given = cards[:, :1, DISTANCE, None] != NEW
    return torch.stack([cards.where(is_given, name_only), name_only])


class Gate(nn.Module):
    """From the sender's cards to the log of each way's chance (2, B)."""

    def __init__(self, cast: Cast, hidden_size: int) -> None:
        super().__init__()
        self.features = CardFeatures(cast)
        self.own = nn.Linear(self.features.size, hidden_size)
        self.pair = nn.Linear(2 * self.features.size, hidden_size)
        self.output = nn.Linear(2 * hidden_size, 1)

    def forward(self, cards: Tensor) -> Tensor:
        features = self.features(cards)
        hidden = [self.own(features[:, 0]).relu(), rivals(self.pair, features, cards)]
        logit = self.output(torch.cat(hidden, dim=1))[:, 0] * (cards[:, 0, DISTANCE] != NEW)
        return nn.functional.logsigmoid(torch.stack([logit, -logit]))


class TwoWayGame(SummedEndingGame):
    """Plays every round both ways. The gate minimises Σ p (cost + T log p) over the two, so its
    chances tend to softmax(-cost / T). T falls to `temperature` within `cooling_steps`.
    """

    def __init__(self, *args: Any, temperature: float, cooling_steps: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.last_temperature, self.cooling_steps = temperature, cooling_steps

    @property
    def temperature(self) -> float:
        left = max(0, self.cooling_steps - self.sender.get_extra_state()["step"])
        extra = max(0, FIRST_TEMPERATURE - self.last_temperature)
        return self.last_temperature + extra * left / max(1, self.cooling_steps)

    def forward(
        self,
        sender_input: Tensor,
        labels: Tensor,
        receiver_input: Any = None,
        aux_input: Any = None,
    ) -> Outcome:
        speaker: Any = self.sender.sender
        inputs, rounds = both_ways(sender_input), torch.arange(len(labels), device=labels.device)
        if not self.training:
            likelier = speaker.gate(sender_input).argmax(dim=0)
            return super().forward(inputs[likelier, rounds], labels, receiver_input)

        # A new referent's two ways are the same, so it is played once.
        given = rounds[sender_input[:, 0, DISTANCE] != NEW]
        places = rounds.repeat(2, 1)  # of each way and round, among those that are played
        places[0, given] = len(rounds) + rounds[: len(given)]
        shown, rows = torch.cat([inputs[1], inputs[0, given]]), torch.cat([rounds, given])
        played = self.play(shown, labels[rows], receiver_input[rows], None)

        log_chances = speaker.gate(sender_input[:: self.samples])
        log_chances = log_chances.repeat_interleave(self.samples, dim=1)
        chances = log_chances.exp()
        choosing = chances * (played.cost[places] + self.temperature * log_chances)
        weights = LEAST_WEIGHT + (1 - 2 * LEAST_WEIGHT) * chances.detach()
        speaking = weights * played.objective[places]
        objective = (choosing - choosing.detach() + speaking).sum(dim=0).mean()

        # The log holds one way of each round, drawn as the sender would draw it.
        drawn = places[0].where(torch.rand_like(chances[0]) < chances[0], places[1])
        logs = type(played.logs)(**take_rows(vars(played.logs), drawn))
        self.remember(logs.aux)
        return objective, logs
