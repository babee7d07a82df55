"""The paper's first experiment: a receiver is taught a given language."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..agents.building import build_receiver, hear, tune_agents
from ..data import Batch
from ..engine import core
from ..game_callbacks import Scalars
from ..games import Outcome
from ..languages.corpus import Language
from ..measures.ambiguity import mean_by_group
from .experiments import Experiment
from .planning import Plan


class Lesson(nn.Module):
    """A game whose input is the signals of the language."""

    def __init__(self, receiver: nn.Module) -> None:
        super().__init__()
        self.receiver = receiver

    def forward(
        self, signals: Tensor, labels: Tensor, context: Any = None, aux_input: Any = None
    ) -> Outcome:
        output = hear(self.receiver, signals, context)
        loss = F.cross_entropy(output.view(labels.numel(), -1), labels.flatten())
        output, length = output.detach(), signals.count_nonzero(dim=1)
        right = (output.view(*labels.shape, -1).argmax(dim=2) == labels).sum(1) / labels.shape[1]
        aux = dict(acc=right.floor(), role_acc=right, length=length.float())
        return loss, core.Interaction(None, context, labels, None, signals, output, length, aux)


class Learning(Experiment):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        assert plan.source
        self.signals = torch.from_numpy(np.pad(plan.source.signals, [(0, 0), (0, 1)])).long()
        self.sender, self.receiver = None, build_receiver(self.settings, self.world)
        self.is_tuned = tune_agents(self.sender, self.receiver, self.settings, self.world)
        self.game = Lesson(self.receiver)
        self.agents = [self.game]

    def batch_of(self, rows: np.ndarray) -> Batch:
        words, known = torch.from_numpy(self.world.meanings[rows]), self.world.roles.n_known
        return self.signals[rows], words[:, known:], words[:, :known] if known else None

    def after_epoch(self, loss: float) -> Scalars:
        """Whatever the validation frequency, keep the data of Table 1 and Figure 4."""
        rows, roles = self.world.rows("train"), self.world.roles
        ambiguity = mean_by_group(self.world.meanings[rows], self.greedy(rows).entropies, roles)
        score = self.accuracy(self.world.rows("test"))
        self.history.append(
            dict(train_loss=loss, test_accuracy=score, ambiguity_by_epoch=ambiguity)
        )
        return {}

    def conclude(self, language: Language, result: dict[str, Any]) -> dict[str, Any]:
        curves = {key: [epoch[key] for epoch in self.history] for key in self.history[0]}
        scores = curves["test_accuracy"]
        perfect = scores.index(1.0) + 1 if 1.0 in scores else None
        never = "the receiver never reached 100% on the test split; raise --n_epochs"
        return {"epochs_to_perfect": perfect, **curves, "warnings": [] if perfect else [never]}
