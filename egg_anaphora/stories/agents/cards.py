"""Agents that read a story's cards (see worlds/memory.py).

Neither compares or copies words. The sender may describe a referent's name, its status, both or
neither. No symbol has a use before training.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...dataset import Dataset
from ...engine.recurrent import recurrent_receiver, recurrent_sender
from ...errors import InputError
from ...registry import agent
from ..card_layers import CardFeatures, rivals
from ..worlds.chains import ROLES
from ..worlds.memory import COMING_ROLE, DISTANCE, N_VALUES, NAME, NEW, NOBODY, Cast
from ..worlds.narrative import Narrative
from ..worlds.story_dataset import StoryDataset

INNER_SHARE = 0.6  # of --status_init_std, for the layer that combines the parts of a status
# In context the sender starts with the class louder than the name. Otherwise some senders say the
# name in context too wherever a pronoun is risky, and so follow a hard rule.
CLASS_GAIN = 2.5
SCORE_GAIN = 24.0
RULED_OUT = -1e4  # the logit of a name that can't be meant


class _CardEmbeddings(nn.Module):
    """Embeddings of names, which include their class's, and of a card's status."""

    def __init__(self, cast: Cast, hidden_size: int, world: Narrative) -> None:
        super().__init__()
        class_std, part_std = world.class_init_std, world.status_init_std
        self.features, self.n_own = CardFeatures(cast), sum(N_VALUES[:-1])
        self.names = nn.Parameter(torch.randn(len(cast.names), hidden_size))
        self.class_embedding = nn.Parameter(torch.randn(len(cast.pools), hidden_size) * class_std)
        self.parts = nn.Parameter(torch.randn(self.n_own, hidden_size) * part_std)
        inner = nn.Linear(self.features.size, hidden_size)
        nn.init.normal_(inner.weight, std=INNER_SHARE * part_std)
        self.mlp = nn.Sequential(inner, nn.ReLU(), nn.Linear(hidden_size, hidden_size))

    def embed(self, names: Tensor) -> Tensor:
        return self.names[names] + self.class_embedding[self.features.classes[names]]

    def status(self, features: Tensor) -> Tensor:
        return features[..., : self.n_own] @ self.parts + self.mlp(features)


class CardsIn(_CardEmbeddings):
    """The referent's card and the others (B, 1 + memory, 6), to the sender's first state."""

    def __init__(self, cast: Cast, hidden_size: int, world: Narrative) -> None:
        super().__init__(cast, hidden_size, world)
        self.one_way = world.one_way
        inner: Any = self.mlp[0]
        by_class = inner.weight[:, -len(cast.pools) :]
        nn.init.normal_(by_class, std=CLASS_GAIN * world.class_init_std)
        self.pair = nn.Linear(2 * self.features.size, hidden_size)
        self.fc = nn.LayerNorm(hidden_size)  # an LSTM's start finds the last layer by this name

    def forward(self, cards: Tensor, aux_input: Any = None) -> Tensor:
        features, name = self.features(cards), self.embed(cards[:, 0, NAME])
        in_context = name + self.status(features[:, 0]) + rivals(self.pair, features, cards)
        if self.one_way:
            return self.fc(in_context)
        return self.fc(in_context.where(cards[:, :1, DISTANCE] != NEW, name))


class CardsOut(_CardEmbeddings):
    """The receiver's state and its cards (B, memory, 6), to logits over the names.

    It recognises a name, or picks a card by its class and status. With `combined_scores` the two
    add up instead, so that half a name can pick out someone who is on a card.
    """

    shares_input = True  # a row of cards may serve several states in a row

    def __init__(self, cast: Cast, hidden_size: int, world: Narrative) -> None:
        super().__init__(cast, hidden_size, world)
        self.scale, self.combined_scores = SCORE_GAIN / hidden_size, world.combined_scores
        self.is_trained = nn.Buffer(torch.tensor(cast.is_trained), persistent=False)
        new = [[pool[0], 0, 0, 0, 0, role] for role in range(len(ROLES)) for pool in cast.pools]
        self.new_cards = nn.Buffer(torch.tensor(new), persistent=False)

    def forward(self, state: Tensor, cards: Tensor, aux_input: Any = None) -> Tensor:
        states = self.scale * state.unflatten(0, (len(cards), -1))  # (B, states, hidden)
        names, classes = cards[..., NAME].long(), self.features.classes
        if_new = self.status(self.features(self.new_cards))  # by coming role and class
        kinds = cards[..., COMING_ROLE] * len(self.class_embedding) + classes[names]
        status = self.status(self.features(cards)) - F.embedding(kinds, if_new)
        places = names[:, None].expand(-1, states.shape[1], -1)  # (B, states, memory)
        by_name = states @ (self.names + self.class_embedding[classes]).T
        if self.combined_scores:
            logits = by_name.scatter_add(2, places, states @ status.mT)
        else:
            by_card = states @ (F.embedding(classes[names], self.class_embedding) + status).mT
            either = by_name.gather(2, places).logaddexp(by_card)
            logits = by_name.scatter(2, places, either.where(self.is_trained[places], by_card))
        # A wug name can be meant only while it is on a card.
        can_be = self.is_trained.repeat(len(cards), 1).scatter_(1, names, names != NOBODY)
        return logits.where(can_be[:, None], RULED_OUT).flatten(0, 1)


@agent("cards", "sender")
def sender(dataset: Dataset, settings: Any) -> nn.Module:
    layer = CardsIn(_cast_of(dataset), settings.hidden_size, settings.world)
    return recurrent_sender(layer, settings)


@agent("cards", "receiver")
def receiver(dataset: Dataset, settings: Any) -> nn.Module:
    layer = CardsOut(_cast_of(dataset), settings.hidden_size, settings.world)
    return recurrent_receiver(layer, settings)


def _cast_of(dataset: Dataset) -> Cast:
    if not isinstance(dataset, StoryDataset):
        raise InputError("the cards agents read stories; use --world narrative, or other agents")
    return dataset.cast
