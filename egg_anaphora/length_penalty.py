"""The pressure for short signals (the paper's Eq. 2), as a wrapper of any REINFORCE sender."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from .engine import core


@dataclass(frozen=True)
class CostSchedule:
    """Talk first, then shorten. The default is the full cost from the first step.

    The cost starts once running accuracy reaches `accuracy`, or at step `deadline` if it never
    does, and then rises to α over `ramp` steps. A step is one training batch.
    """

    accuracy: float = 0.0
    deadline: int = 0
    ramp: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.accuracy <= 1 and self.deadline >= 0 and self.ramp >= 0):
            raise ValueError(f"{self} needs an accuracy from 0 to 1, and no negative steps")


class LengthPenalisedSender(nn.Module):
    """Speaks as `sender` does, and knows what each of its signals costs.

    `sender` is an `RnnSenderReinforce`, or anything else that returns a message, its
    log-probabilities and its entropies. Play it with `LengthPenalisedGame`.
    """

    def __init__(
        self, sender: nn.Module, length_cost: float, schedule: CostSchedule | None = None
    ) -> None:
        super().__init__()
        if isinstance(sender, LengthPenalisedSender):
            raise ValueError("this sender already has a length cost; wrap it only once")
        if not 0 <= length_cost < math.inf:
            raise ValueError(f"length_cost {length_cost} must be a finite number, 0 or more")
        self.sender = sender
        self.length_cost = length_cost
        self.schedule = schedule or CostSchedule()
        self._step = 0
        self._accuracy = 0.0
        self._started_at: int | None = None
        self._uncharged = False
        self._start_if_due()

    @property
    def alpha(self) -> float:
        """The cost of a symbol at this step."""
        if self._started_at is None:
            return 0.0
        return self.length_cost * min(
            1, (self._step - self._started_at + 1) / (self.schedule.ramp + 1)
        )

    @property
    def steps_at_full_cost(self) -> int:
        if self._started_at is None:
            return 0
        return max(0, self._step - self._started_at - self.schedule.ramp)

    def forward(self, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor, Tensor]:
        if self._uncharged and self.training and self.length_cost:
            warnings.warn(
                "nothing charged this sender's last signals; play it with LengthPenalisedGame",
                stacklevel=2,
            )
        self._uncharged = self.training
        return self.sender(*args, **kwargs)

    def penalty(self, message: Tensor) -> Tensor:
        """α × length (B,) of messages (B, T). As in EGG, the length counts EOS."""
        self._uncharged = False
        return self.alpha * core.find_lengths(message)

    def step(self, accuracy: float = 0.0) -> None:
        """Move the schedule on, after a training batch that had this accuracy."""
        self._step += 1
        self._accuracy += (accuracy - self._accuracy) / 20  # remembers about 20 batches
        self._start_if_due()

    def _start_if_due(self) -> None:
        is_due = self._accuracy >= self.schedule.accuracy or self._step >= self.schedule.deadline
        if self._started_at is None and is_due:
            self._started_at = self._step

    def get_extra_state(self) -> dict[str, Any]:
        return {"step": self._step, "accuracy": self._accuracy, "started_at": self._started_at}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self._step, self._accuracy = state["step"], state["accuracy"]
        self._started_at = state["started_at"]
        self._start_if_due()
