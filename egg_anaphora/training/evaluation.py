"""What trained agents say and understand, with greedy decoding."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from ..data import Examples, InOrder
from ..languages.corpus import Language
from ..measures.ambiguity import mean_by_group, role_entropies
from ..world.paper import World


class Greedy(NamedTuple):
    signals: np.ndarray  # (N, T)
    guesses: np.ndarray  # (N, 5)
    entropies: np.ndarray  # (N, 5), of the receiver's choice for each role


@torch.no_grad()
def greedy(game: nn.Module, examples: Examples, rows: np.ndarray) -> Greedy:
    """Logits are kept for one batch only: all of them would grow with meanings × words."""
    game.eval()
    device = next(game.parameters()).device
    batches = []
    for inputs, labels in InOrder(examples, rows):
        logs = game(inputs.to(device), labels.to(device))[1]
        logits = logs.receiver_output.view(*labels.shape, -1).cpu().numpy()
        batches.append((logs.message.cpu().numpy(), logits.argmax(axis=2), role_entropies(logits)))
    return Greedy(*map(np.concatenate, zip(*batches, strict=True)))


def whole_language(game: nn.Module, examples: Examples, world: World) -> tuple[Language, Any]:
    """Every meaning with its signal and guess; and predictive ambiguity on the training split."""
    signals, guesses, entropies = greedy(game, examples, np.arange(len(world.meanings)))
    language = Language(world.meanings, signals, world.words, guesses, world.splits)
    return language, mean_by_group(world.split("train"), entropies[world.rows("train")])
