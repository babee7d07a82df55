"""Agents that read a story's cards (see world/memory.py).

Neither compares or copies words. The sender may describe a referent's name, its status, both or
neither, and the receiver weighs the two alike. No symbol has a use before training.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ...dataset import Dataset
from ...engine.agents import AgentSettings
from ...engine.recurrent import recurrent_receiver, recurrent_sender
from ...errors import InputError
from ...registry import agent
from ..worlds.cards import COMING_ROLE, DISTANCE, N_VALUES, NAME, NOBODY, Cast
from ..worlds.story_dataset import Storybook

# The initial spread of a class's embedding, and of each part of a status, beside a name's of 1.
# With much less, agents learn names alone and later clip them into nicknames. With more, some
# pairs keep a pronoun from their first epoch even in the control, where it saves nothing.
CLASS_STD, PART_STD, INNER_STD = 0.2, 0.33, 0.3
SCORE_GAIN = 24.0
RULED_OUT = -1e4  # the logit of a name that can't be meant


class _Cards(nn.Module):
    """Embeddings of names, which include their class's, and of a card's status."""

    def __init__(self, cast: Cast, hidden_size: int) -> None:
        super().__init__()
        sizes = torch.tensor([*N_VALUES, len(cast.pools)])
        self.n_features, self.n_own = int(sizes.sum()), sum(N_VALUES[:-1])
        self.starts = nn.Buffer(sizes.cumsum(0) - sizes, persistent=False)
        self.classes = nn.Buffer(torch.tensor(cast.classes), persistent=False)
        self.names = nn.Parameter(torch.randn(len(cast.names), hidden_size))
        self.class_embedding = nn.Parameter(torch.randn(len(cast.pools), hidden_size) * CLASS_STD)
        self.parts = nn.Parameter(torch.randn(self.n_own, hidden_size) * PART_STD)
        inner = nn.Linear(self.n_features, hidden_size)
        nn.init.normal_(inner.weight, std=INNER_STD)
        self.mlp = nn.Sequential(inner, nn.ReLU(), nn.Linear(hidden_size, hidden_size))

    def embed(self, names: Tensor) -> Tensor:
        return self.names[names] + self.class_embedding[self.classes[names]]

    def features(self, cards: Tensor) -> Tensor:
        """All that cards (..., 6) say but the name, and the name's class, each one-hot."""
        values = torch.cat([cards[..., DISTANCE:], self.classes[cards[..., :DISTANCE]]], dim=-1)
        features = self.parts.new_zeros(*cards.shape[:-1], self.n_features)
        return features.scatter_(-1, values + self.starts, 1)

    def status(self, features: Tensor) -> Tensor:
        return features[..., : self.n_own] @ self.parts + self.mlp(features)


class CardsIn(_Cards):
    """The referent's card and the others (B, 1 + memory, 6), to the sender's first state."""

    def __init__(self, cast: Cast, hidden_size: int) -> None:
        super().__init__(cast, hidden_size)
        self.pair = nn.Linear(2 * self.n_features, hidden_size)
        self.fc = nn.LayerNorm(hidden_size)  # an LSTM's start finds the last layer by this name

    def forward(self, cards: Tensor, aux_input: Any = None) -> Tensor:
        features = self.features(cards)
        own, others = features[:, :1], features[:, 1:]
        pairs = self.pair(torch.cat([own.expand_as(others), others], dim=2)).relu()
        rivals = (pairs * (cards[:, 1:, NAME, None] != NOBODY)).amax(dim=1)
        return self.fc(self.embed(cards[:, 0, NAME]) + self.status(own[:, 0]) + rivals)


class CardsOut(_Cards):
    """The receiver's state and its cards (B, memory, 6), to logits over the names."""

    shares_input = True  # a row of cards may serve several states in a row

    def __init__(self, cast: Cast, hidden_size: int) -> None:
        super().__init__(cast, hidden_size)
        self.scale = SCORE_GAIN / hidden_size
        self.is_trained = nn.Buffer(torch.tensor(cast.is_trained), persistent=False)

    def forward(self, state: Tensor, cards: Tensor, aux_input: Any = None) -> Tensor:
        states = self.scale * state.unflatten(0, (len(cards), -1))  # (B, states, hidden)
        as_new = cards.clone()
        as_new[..., DISTANCE:COMING_ROLE] = 0
        status, if_new = self.status(self.features(torch.stack([cards, as_new])))
        names = cards[..., NAME].long()
        logits = states @ (self.names + self.class_embedding[self.classes]).T
        bonus = states @ (status - if_new).mT  # (B, states, memory)
        logits = logits.scatter_add(2, names[:, None].expand_as(bonus), bonus)
        # A wug name can be meant only while it is on a card.
        can_be = self.is_trained.repeat(len(cards), 1).scatter_(1, names, names != NOBODY)
        return logits.where(can_be[:, None], RULED_OUT).flatten(0, 1)


@agent("cards", "sender")
def sender(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    return recurrent_sender(CardsIn(_cast_of(dataset), settings.hidden_size), settings)


@agent("cards", "receiver")
def receiver(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    return recurrent_receiver(CardsOut(_cast_of(dataset), settings.hidden_size), settings)


def _cast_of(dataset: Dataset) -> Cast:
    if not isinstance(dataset, Storybook):
        raise InputError("the cards agents read stories; use --world narrative, or other agents")
    return dataset.cast
