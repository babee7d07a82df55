"""Several senders and receivers. A member's own two never meet, so they test each other as
strangers.
"""

import itertools
from statistics import fmean
from typing import Any

import torch
from torch import nn

from ...engine import core
from ...games import Outcome
from ...registry import Result
from ..plan import Plan
from ..results import CommunityScores
from .communication import Communication


class CommunityGame(nn.Module):
    """In training every sender plays the batch with the receiver k members on, for one random k.
    So each agent has as many updates as in a pair. Validation is the first member's own game.
    """

    def __init__(self, games: list[nn.Module]) -> None:
        super().__init__()
        self.games: Any = nn.ModuleList(games)
        self.sender_entropy_coeff = 0.0  # which the schedule sets

    @property
    def sender(self) -> nn.Module:
        return self.games[0].sender

    def forward(self, *batch: Any) -> Outcome:
        if not self.training:
            return self.games[0](*batch)
        receivers = [game.receiver for game in self.games]
        shift, outcomes = int(torch.randint(1, len(receivers), ())), []
        for number, game in enumerate(self.games):
            game.sender_entropy_coeff = self.sender_entropy_coeff
            game.receiver = receivers[(number + shift) % len(receivers)]
            outcomes.append(game(*batch))
            game.receiver = receivers[number]
        losses = torch.stack([loss for loss, _ in outcomes])
        loss = (losses - losses.detach()).sum() + losses.detach().mean()  # logged as the mean
        return loss, core.Interaction.from_iterable([logs for _, logs in outcomes])


class Community(Communication):
    """It is its own first member, whose language and measures stand for the run."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.others = [Communication(plan) for _ in range(self.settings.n_agents - 1)]
        members = [self, *self.others]
        self.game = CommunityGame([member.game for member in members])
        roles = "sender", "receiver"
        self.learners = [nn.ModuleList(one.agents[role] for one in members) for role in roles]

    def conclude(self, result: Result) -> Result:
        pairs, rows = [one.pair for one in (self, *self.others)], self.dataset.rows("test")
        signals = [pair.say_rows(rows) for pair in pairs]
        partners = list(itertools.permutations(range(len(pairs)), 2))
        alike = [(signals[a] == signals[b]).all(axis=1).mean() for a, b in partners]
        found = CommunityScores(
            partners=fmean(pairs[b].accuracy(rows, signals[a]) for a, b in partners),
            strangers=fmean(pairs[a].accuracy(rows, signals[a]) for a in range(len(pairs))),
            same_signal=fmean(alike),
            same_pronoun=self.pair.shared_pronouns(pairs, rows),
        )
        return super().conclude(result) | found.to_json()
