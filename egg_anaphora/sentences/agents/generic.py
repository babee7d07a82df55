"""The paper's agents. Given a context, they read it through a small network."""

from torch import nn

from ...archs import Dense
from ...dataset import Dataset
from ...engine.agents import AgentSettings
from ...engine.recurrent import recurrent_receiver, recurrent_sender
from ...registry import agent
from ..word_layers import ContextIn, ContextOut, SharedWordsIn, SharedWordsOut


@agent("generic", "sender")
def sender(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    n_roles, n_words = len(dataset.roles.names), len(dataset.words)
    sizes = settings.embed_dim, settings.hidden_size
    layer: nn.Module
    if dataset.roles.n_known:
        layer = ContextIn(dataset, *sizes, attends=False)
    elif settings.shared_embeddings:
        layer = SharedWordsIn(n_roles, n_words, *sizes)
    else:
        layer = Dense(n_roles * n_words, settings.hidden_size)
    return recurrent_sender(layer, settings)


@agent("generic", "receiver")
def receiver(dataset: Dataset, settings: AgentSettings) -> nn.Module:
    n_roles, n_words = len(dataset.roles.told), len(dataset.words)
    sizes = settings.embed_dim, settings.hidden_size
    layer: nn.Module
    if dataset.roles.n_known:
        layer = ContextOut(dataset, *sizes, attends=False)
    elif settings.shared_embeddings:
        layer = SharedWordsOut(n_roles, n_words, *sizes)
    else:
        layer = Dense(settings.hidden_size, n_roles * n_words)
    return recurrent_receiver(layer, settings)
