"""An end layer inside the engine's recurrent wrapper, which makes it a whole agent."""

from torch import nn

from .. import archs
from . import core
from .agents import AgentSettings
from .initial import prepared


def recurrent_sender(layer: nn.Module, settings: AgentSettings) -> nn.Module:
    """`layer` takes a meaning's codes to the first state."""
    if settings.mode == "rf":
        return prepared(archs.build_sender(layer, settings))
    sizes = settings.vocab_size, settings.embed_dim, settings.hidden_size, settings.max_len
    # Given mixtures, a receiver learns to read them, and then fails on the symbols alone.
    options = dict(cell=settings.sender_cell, straight_through=True)
    return prepared(core.RnnSenderGS(layer, *sizes, settings.temperature, **options))


def recurrent_receiver(layer: nn.Module, settings: AgentSettings) -> nn.Module:
    """`layer` takes the last state and the context to logits."""
    if settings.mode == "rf":
        return prepared(archs.build_receiver(layer, settings))
    sizes = settings.vocab_size, settings.embed_dim, settings.hidden_size
    return prepared(core.RnnReceiverGS(layer, *sizes, cell=settings.receiver_cell))
