"""Cards as agents read them: as one-hot features, or by named parts in a user's own agent."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from ..dataset import Dataset
from ..engine.agents import AgentSettings, Receiver, Sender
from .worlds.memory import DISTANCE, N_VALUES, NAME, NOBODY, Cast
from .worlds.story_dataset import StoryDataset


class Cards(NamedTuple):
    """Each part is (B, cards) integers, from 0 to below its value in `Cards.sizes(dataset)`."""

    name: Tensor  # 0 on a blank card
    distance: Tensor  # 0 for none; from 1, this clause and then 1, 2, 3-4, 5-8 and more back
    last_role: Tensor  # subject, object or other
    times: Tensor  # mentioned once, twice, 3 to 5 times or more
    favour: Tensor  # by its last verb: neutral, favoured or passed over
    coming_role: Tensor  # of the mention that is being told
    noun_class: Tensor

    @staticmethod
    def sizes(dataset: StoryDataset) -> dict[str, int]:
        sizes = len(dataset.words), *N_VALUES, len(dataset.cast.pools)
        return dict(zip(Cards._fields, sizes, strict=True))


class CardFeatures(nn.Module):
    """All that cards (..., 6) say but the name, and the name's class, each one-hot."""

    def __init__(self, cast: Cast) -> None:
        super().__init__()
        sizes = torch.tensor([*N_VALUES, len(cast.pools)])
        self.size = int(sizes.sum())
        self.starts = nn.Buffer(sizes.cumsum(0) - sizes, persistent=False)
        self.classes = nn.Buffer(torch.tensor(cast.classes), persistent=False)

    def forward(self, cards: Tensor) -> Tensor:
        values = torch.cat([cards[..., DISTANCE:], self.classes[cards[..., :DISTANCE]]], dim=-1)
        features = torch.zeros(*cards.shape[:-1], self.size, device=cards.device)
        return features.scatter_(-1, values + self.starts, 1)


def rivals(layer: nn.Module, features: Tensor, cards: Tensor) -> Tensor:
    """The most (B, hidden) that `layer` makes of the referent's card beside any other card."""
    own, others = features[:, :1], features[:, 1:]
    pairs = layer(torch.cat([own.expand_as(others), others], dim=2)).relu()
    return (pairs * (cards[:, 1:, NAME, None] != NOBODY)).amax(dim=1)


class _ReadsCards:
    takes: ClassVar[type[Dataset]] = StoryDataset
    classes: Tensor

    def unpack(self, tensor: Tensor) -> Cards:
        return Cards._make([*tensor.unbind(dim=2), self.classes[tensor[..., NAME]]])


class StorySender(_ReadsCards, Sender):
    """The base of a user's sender for stories. Its first card is the referent's."""

    def __init__(self, dataset: StoryDataset, settings: AgentSettings) -> None:
        super().__init__(dataset, settings)
        self.classes = nn.Buffer(torch.tensor(dataset.cast.classes), persistent=False)


class StoryReceiver(_ReadsCards, Receiver):
    """The base of a user's receiver for stories, whose logits are of the names (B, names)."""

    def __init__(self, dataset: StoryDataset, settings: AgentSettings) -> None:
        super().__init__(dataset, settings)
        self.classes = nn.Buffer(torch.tensor(dataset.cast.classes), persistent=False)
