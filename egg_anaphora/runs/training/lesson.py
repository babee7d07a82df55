"""The paper's first experiment: a receiver is taught a given language. So may a sender be."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...data import Batch
from ...engine import core
from ...engine.agents import hear
from ...games import Outcome
from ...registry import Result
from ...roles import SPLITS
from ..plan import Plan
from .pair import Pair
from .task import Task


class LessonGame(nn.Module):
    """A game whose input is the language's signals, with the meanings in `aux_input`."""

    def __init__(self, pair: Pair) -> None:
        super().__init__()
        # Checkpoints have the sender's weights under this name.
        self.speaker, self.receiver = pair.agents.get("sender"), pair.agents["receiver"]
        self.log_likelihood = pair.log_likelihood

    def forward(
        self, signals: Tensor, labels: Tensor, context: Any = None, aux_input: Any = None
    ) -> Outcome:
        output = hear(self.receiver, signals, context)
        loss = F.cross_entropy(output.view(labels.numel(), -1), labels.flatten())
        output, length = output.detach(), signals.count_nonzero(dim=1)
        right = (output.view(*labels.shape, -1).argmax(dim=2) == labels).sum(1) / labels.shape[1]
        aux = dict(acc=right.floor(), role_acc=right, length=length.float())
        if self.speaker and aux_input:
            steps = (length + 1).clamp(max=signals.shape[1] - 1)  # the last EOS is forced
            surprise = -self.log_likelihood(aux_input["meaning"], signals) / steps
            loss, aux["sender_loss"] = loss + surprise.mean(), surprise.detach()
        return loss, core.Interaction(None, context, labels, None, signals, output, length, aux)


class Lesson(Task):
    def __init__(self, plan: Plan) -> None:
        channel = dict(vocab_size=len(plan.symbols), max_len=plan.max_len)
        settings = SimpleNamespace(**vars(plan.settings), **channel)
        super().__init__(plan, sorted(plan.settings.agents()), settings)
        self.signals = F.pad(torch.tensor(plan.taught.signals, dtype=torch.long), (0, 1))
        self.is_tuned = self.tune("receiver")
        self.game = LessonGame(self.pair)
        self.learners = [self.game]

    def batch(self, rows: np.ndarray) -> Batch:
        sender_input, labels, context = self.pair.batch(rows)
        meanings = {"meaning": sender_input} if "sender" in self.agents else None
        return self.signals[rows], labels, context, meanings

    def after_epoch(self, loss: float) -> Result:
        """Whatever the validation frequency, keep the data of Table 1 and Figure 4."""
        rows = self.dataset.rows("test")
        accuracy = self.pair.accuracy(rows, self.plan.taught.signals[rows])
        curves = dict(train_loss=loss, test_accuracy=accuracy) | self.pair.lesson_curves()
        self.history.append(curves)
        return {}

    def validation_numbers(self) -> Result:
        return self._speaking("validation") if "sender" in self.agents else {}

    def conclude(self, result: Result) -> Result:
        curves = {key: [epoch[key] for epoch in self.history] for key in self.history[-1]}
        scores = curves["test_accuracy"]
        perfect = scores.index(1.0) + 1 if 1.0 in scores else None
        never = "the receiver never reached 100% on the test split; raise --n_epochs"
        more: Result = {"epochs_to_perfect": perfect, **curves}
        more["warnings"] = [] if perfect else [never]
        if "sender" in self.agents:
            by_split = {split: self._speaking(split) for split in SPLITS}
            more |= {key: {s: by_split[s][key] for s in SPLITS} for key in by_split["test"]}
        return more

    def _speaking(self, split: str) -> Result:
        """How often the sender says what the language would, and how often it is understood."""
        pair, rows = self.pair, self.dataset.rows(split)
        return dict(
            speaker_accuracy=pair.agreement(rows, self.dataset.meanings, self.plan.taught.signals),
            pair_accuracy=pair.accuracy(rows, pair.say_rows(rows)),
        )
