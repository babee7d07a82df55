"""The pressure for short signals (the paper's Eq. 2), around any REINFORCE sender."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from .engine import core


@dataclass(frozen=True)
class CostSchedule:
    """Talk first, then shorten. The default is the full cost from the first batch."""

    accuracy: float = 0.0  # the cost starts once running accuracy reaches this,
    deadline: int = 0  # or else after this many training batches,
    ramp: int = 0  # and rises to α over this many

    def __post_init__(self) -> None:
        if not (0 <= self.accuracy <= 1 and self.deadline >= 0 and self.ramp >= 0):
            raise ValueError(f"{self} needs an accuracy of 0 to 1, and no value < 0")


class LengthPenalisedSender(nn.Module):
    """Speaks as `sender` does, and tells `LengthPenalisedGame` what a signal costs."""

    def __init__(
        self,
        sender: nn.Module,
        length_cost: float,
        schedule: CostSchedule | None = None,
    ) -> None:
        super().__init__()
        if isinstance(sender, LengthPenalisedSender):
            raise ValueError("this sender already has a length cost; wrap it only once")
        if not 0 <= length_cost < math.inf:
            raise ValueError(f"length_cost {length_cost} must be finite, and 0 or more")
        self.sender, self.length_cost, self._uncharged = sender, length_cost, False
        self.schedule = schedule or CostSchedule()
        self.set_extra_state({"step": 0, "accuracy": 0.0, "started_at": None})

    @property
    def alpha(self) -> float:
        """The cost of a symbol at this step."""
        return self.length_cost * min(1, (self._age + 1) / (self.schedule.ramp + 1))

    @property
    def steps_at_full_cost(self) -> int:
        return max(0, self._age - self.schedule.ramp)

    def forward(self, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor, Tensor]:
        if self._uncharged and self.training and self.length_cost:
            warnings.warn("no cost was charged; use LengthPenalisedGame", stacklevel=2)
        self._uncharged = self.training
        return self.sender(*args, **kwargs)

    def penalty(self, message: Tensor) -> Tensor:
        """α × length (B,) of messages (B, T). As in EGG, the length counts EOS."""
        self._uncharged = False
        return self.alpha * core.find_lengths(message)

    def step(self, accuracy: float = 0.0) -> None:
        """Move the schedule on, after a training batch that had this accuracy."""
        self._state["step"] += 1
        self._state["accuracy"] += (accuracy - self._state["accuracy"]) / 20
        self.set_extra_state(self._state)

    def get_extra_state(self) -> dict[str, Any]:
        return dict(self._state)

    def set_extra_state(self, state: dict[str, Any]) -> None:
        step, start, due = state["step"], state["started_at"], self.schedule
        is_due = state["accuracy"] >= due.accuracy or step >= due.deadline
        start = step if start is None and is_due else start
        self._state: dict[str, Any] = state | {"started_at": start}
        self._age = -1 if start is None else step - start  # steps since the cost began
