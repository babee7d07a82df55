"""The paper's first experiment: a receiver is taught a given language. So may a sender be."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..agents.building import build_receiver, build_sender, hear, score, tune_agents
from ..data import Batch, encode
from ..engine import core
from ..game_callbacks import Scalars
from ..games import Outcome
from ..measures.ambiguity import mean_by_group
from ..world.handcrafted import LANGUAGES
from ..world.language import Language
from ..world.roles import SPLITS
from .experiments import Experiment
from .origins import handcrafted_signals
from .planning import Plan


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
        world, self.says_anything = self.world, self.settings.language in LANGUAGES
        given = plan.source.signals if plan.source and not self.says_anything else None
        signals = (
            handcrafted_signals(self.settings, world, world.meanings) if given is None else given
        )
        self.signals = _with_eos(signals)
        opts = self.settings.but(vocab_size=len(plan.symbols), max_len=signals.shape[1])
        self.receiver = build_receiver(opts, world)
        self.sender = build_sender(opts, world) if opts.speaker else None
        self.is_tuned = tune_agents(None, self.receiver, opts, world)
        self.game = Lesson(self.sender, self.receiver)
        self.agents = [self.game]

    def batch_of(self, rows: np.ndarray) -> Batch:
        codes, labels, context = encode(self.world.meanings[rows], self.world)
        return self.signals[rows], labels, context, self.sender and {"meaning": codes}

    def signals_of(self, rows: np.ndarray) -> Tensor:
        return self.signals[rows]

    def speak(self, meanings: np.ndarray) -> Tensor:
        return _with_eos(handcrafted_signals(self.settings, self.world, meanings))

    def after_epoch(self, loss: float) -> Scalars:
        """Whatever the validation frequency, keep the data of Table 1 and Figure 4."""
        rows, roles = self.world.rows("train"), self.world.roles
        ambiguity = mean_by_group(self.world.meanings[rows], self.greedy(rows).entropies, roles)
        score = self.accuracy(self.world.rows("test"))
        self.history.append(
            dict(train_loss=loss, test_accuracy=score, ambiguity_by_epoch=ambiguity)
        )
        return {}

    def at_validation(self) -> Scalars:
        return self._speaking("validation") if self.sender else {}

    def conclude(self, language: Language, result: dict[str, Any]) -> dict[str, Any]:
        curves = {key: [epoch[key] for epoch in self.history] for key in self.history[0]}
        scores = curves["test_accuracy"]
        perfect = scores.index(1.0) + 1 if 1.0 in scores else None
        never = "the receiver never reached 100% on the test split; raise --n_epochs"
        more: dict[str, Any] = {"epochs_to_perfect": perfect, **curves}
        more["warnings"] = [] if perfect else [never]
        if self.sender:
            by_split = {split: self._speaking(split) for split in SPLITS}
            more |= {key: {s: by_split[s][key] for s in SPLITS} for key in by_split["test"]}
        return more

    @torch.no_grad()
    def _speaking(self, split: str) -> Scalars:
        """How often the sender says what the language would, and how often it is understood."""
        meanings, known = self.world.meanings[self.world.rows(split)], self.world.roles.n_known
        self.game.eval()
        signals = Experiment.speak(self, meanings)
        right = (self.listen(signals, meanings[:, :known]) == meanings[:, known:]).all(axis=1)
        spoken = self.share_spoken(meanings, signals.cpu().numpy(), self.signals.numpy())
        return {"speaker_accuracy": spoken, "pair_accuracy": float(right.mean())}


def _with_eos(signals: np.ndarray) -> Tensor:
    return torch.from_numpy(np.pad(signals, [(0, 0), (0, 1)])).long()
