"""What trained agents say and understand, with greedy decoding."""

from typing import Any

import numpy as np
import torch
from torch import nn

from .corpus import Language
from .data import Examples, InOrder
from .measures.ambiguity import predictive_ambiguity
from .world import World


@torch.no_grad()
def greedy(game: nn.Module, examples: Examples, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signals (N, T) and the receiver's logits (N, 5, words) for these rows."""
    game.eval()
    device = next(game.parameters()).device
    signals, logits = [], []
    for inputs, labels in InOrder(examples, rows):
        logs = game(inputs.to(device), labels.to(device))[1]
        signals.append(logs.message.cpu())
        logits.append(logs.receiver_output.view(*labels.shape, -1).cpu())
    return torch.cat(signals).numpy(), torch.cat(logits).numpy()


def whole_language(game: nn.Module, examples: Examples, world: World) -> tuple[Language, Any]:
    """Every meaning with its signal and guess; and predictive ambiguity on the training split."""
    signals, logits = greedy(game, examples, np.arange(len(world.meanings)))
    language = Language(world.meanings, signals, world.words, logits.argmax(axis=2), world.splits)
    return language, predictive_ambiguity(world.split("train"), logits[world.rows("train")])
