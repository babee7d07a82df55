"""Agents that can compare words with those of the context, and copy them."""

from torch import nn

from ...dataset import Dataset
from ...engine.agents import AgentSettings
from ...engine.recurrent import recurrent_receiver, recurrent_sender
from ...registry import agent
from ..word_layers import ContextIn, ContextOut


@agent("attending", "sender")
def sender(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    layer = ContextIn(dataset, settings.embed_dim, settings.hidden_size, attends=True)
    return recurrent_sender(layer, settings)


@agent("attending", "receiver")
def receiver(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    layer = ContextOut(dataset, settings.embed_dim, settings.hidden_size, attends=True)
    return recurrent_receiver(layer, settings)
