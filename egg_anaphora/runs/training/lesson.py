"""The paper's first experiment: a receiver is taught a given language. So may a sender be."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...data import Batch
from ...engine import core
from ...engine.agents import hear, score
from ...game_callbacks import Scalars
from ...games import Outcome
from ...registry import Result
from ...roles import SPLITS
from ...sentences.measures.ambiguity import mean_by_group
from ..planning.plan import Plan
from ..world import Pair
from .experiment import Experiment, share_spoken


class Lesson(nn.Module):
    """A game whose input is the language's signals, with the meanings in `aux_input`."""

    def __init__(self, sender: nn.Module | None, receiver: nn.Module) -> None:
        super().__init__()
        self.speaker, self.receiver = sender, receiver

    def forward(
        self, signals: Tensor, labels: Tensor, context: Any = None, aux_input: Any = None
    ) -> Outcome:
        output = hear(self.receiver, signals, context)
        loss = F.cross_entropy(output.view(labels.numel(), -1), labels.flatten())
        output, length = output.detach(), signals.count_nonzero(dim=1)
        right = (output.view(*labels.shape, -1).argmax(dim=2) == labels).sum(1) / labels.shape[1]
        aux = dict(acc=right.floor(), role_acc=right, length=length.float())
        if self.speaker and aux_input:
            surprise = -score(self.speaker, aux_input["meaning"], signals)
            loss, aux["sender_loss"] = loss + surprise.mean(), surprise.detach()
        return loss, core.Interaction(None, context, labels, None, signals, output, length, aux)


class Learning(Experiment):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.signals = F.pad(torch.tensor(plan.taught_signals, dtype=torch.long), (0, 1))
        channel = dict(vocab_size=len(plan.symbols), max_len=plan.max_len)
        settings = SimpleNamespace(**vars(plan.settings), **channel)
        self.agents = {role: self.build(role, settings) for role in sorted(plan.settings.agents())}
        self.is_tuned = self.tune("receiver")
        self.game = Lesson(self.agents.get("sender"), self.agents["receiver"])
        self.learners = [self.game]

    def batch_of(self, rows: np.ndarray) -> Batch:
        codes, labels, context = super().batch_of(rows)
        meanings = {"meaning": codes} if "sender" in self.agents else None
        return self.signals[rows], labels, context, meanings

    def world_tests(self, split: str) -> Result:
        """They need a language that has a signal for any meaning."""
        if not self.plan.is_handcrafted:
            return {}
        pair = Pair(self.plan.handcrafted_signals, self.listen)
        return self.plan.settings.world.tests(pair, split)

    def after_epoch(self, loss: float) -> Scalars:
        """Whatever the validation frequency, keep the data of Table 1 and Figure 4."""
        rows, roles = self.dataset.rows("train"), self.dataset.roles
        ambiguity = mean_by_group(self.dataset.meanings[rows], self.greedy(rows).entropies, roles)
        accuracy = self.accuracy("test")
        self.history.append(
            dict(train_loss=loss, test_accuracy=accuracy, ambiguity_by_epoch=ambiguity)
        )
        return {}

    def own_numbers(self) -> Result:
        return self._speaking("validation") if "sender" in self.agents else {}

    def conclude(self, result: Result) -> Result:
        curves = {key: [epoch[key] for epoch in self.history] for key in self.history[0]}
        scores = curves["test_accuracy"]
        perfect = scores.index(1.0) + 1 if 1.0 in scores else None
        never = "the receiver never reached 100% on the test split; raise --n_epochs"
        more: Result = {"epochs_to_perfect": perfect, **curves}
        more["warnings"] = [] if perfect else [never]
        if "sender" in self.agents:
            by_split = {split: self._speaking(split) for split in SPLITS}
            more |= {key: {s: by_split[s][key] for s in SPLITS} for key in by_split["test"]}
        return more

    def _speaking(self, split: str) -> Scalars:
        """How often the sender says what the language would, and how often it is understood."""
        dataset, rows = self.dataset, self.dataset.rows(split)
        meanings, (shown, context) = dataset.meanings[rows], self.shown(rows)
        signals = self.speak(shown)
        right = (self.listen(signals, context) == meanings[:, dataset.roles.n_known :]).all(axis=1)
        spoken = share_spoken(meanings, signals, (dataset.meanings, self.plan.taught_signals))
        return {"speaker_accuracy": spoken, "pair_accuracy": float(right.mean())}
