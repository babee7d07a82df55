"""Initial weights for the agents that the paper does not have, whose signals would else fade."""

from typing import Any

import torch
from torch import nn

GATE_BIAS = 1.5
OPENER = 10.0  # far above any later state, which a tanh bounds


@torch.no_grad()
def prepared(agent: Any) -> Any:
    """The agent, of any of the engine's wrappers. A GRU that learns by REINFORCE is left alone."""
    for name, part in agent.named_modules():
        if name == "embedding" and isinstance(part, nn.Linear):
            part.weight.normal_()  # Gumbel-Softmax's, made as large as an nn.Embedding
        if isinstance(part, nn.RNN | nn.RNNCell):
            nn.init.eye_([*part.parameters()][1])  # W_hh, since no gate keeps the state
        if isinstance(part, nn.LSTM | nn.LSTMCell):
            _, recurrent, bias, _ = (weight.chunk(4) for weight in part.parameters())  # i, f, g, o
            bias[0].sub_(GATE_BIAS)
            bias[3].add_(GATE_BIAS)
            if hasattr(agent, "max_len"):
                # A sender's meaning is its first state, which an LSTM does not keep. So that step
                # copies it into the memory, with one unit holding the input gates open.
                nn.init.eye_(recurrent[2])
                agent.agent.fc.bias[0], recurrent[0][:, 0] = OPENER, 3 * GATE_BIAS / OPENER
    return agent
