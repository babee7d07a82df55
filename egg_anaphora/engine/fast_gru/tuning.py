"""The one place that picks the tuned path or the plain one."""

from typing import Any

import torch
from torch import Tensor, nn

from .. import core
from .forward import listen, speak
from .workspace import Workspace

_HOOKS = "_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks"


def tune(agent: Any, *example: Any, dtype: torch.dtype | None = None) -> bool:
    """Put a sender or receiver on the tuned path, if that does just what its own code does.

    So it must be a one-layer GRU, and both paths must give the same outputs and gradients on the
    `example` of its arguments. It takes the plain path again while it is edited or hooked.
    Its GRU trains in `dtype`, if given; the weights, and all evaluation, keep their own type.
    """
    cells = [part for part in agent.modules() if isinstance(part, nn.RNNCellBase | nn.RNNBase)]
    is_sender = isinstance(agent, core.RnnSenderReinforce)
    if not (is_sender or isinstance(agent, core.RnnReceiverDeterministic)) or _is_hooked(agent):
        return False
    if [(type(c), len([*c.parameters()])) for c in cells] not in ([(nn.GRUCell, 4)], [(nn.GRU, 4)]):
        return False
    tuned, was_training = TunedForward(agent, speak if is_sender else listen), agent.training
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        agrees = all(_agree(tuned, example, mode) for mode in (True, False))
    agent.train(was_training)
    if agrees:
        agent.forward, tuned.dtype = tuned, dtype
    return agrees


class TunedForward:
    """Stands in for an agent's `forward`, and looks at each call whether it still may."""

    def __init__(self, agent: nn.Module, function: Any) -> None:
        self.agent, self.function, self.space = agent, function, Workspace()
        self.parts = _parts(agent)
        self.dtype: torch.dtype | None = None  # of the GRU in training, if not its weights'

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _parts(self.agent) != self.parts or _is_hooked(self.agent):
            return type(self.agent).forward(self.agent, *args, **kwargs)
        self.space.dtype = self.dtype if self.agent.training else None
        return self.function(self.agent, self.space, *args, **kwargs)


def _parts(agent: nn.Module) -> list[Any]:
    """Each module, with the code that it runs."""
    inner = [vars(part).get("forward") for part in agent.modules() if part is not agent]
    return [*inner, *((part, type(part).forward) for part in agent.modules())]


def _is_hooked(agent: nn.Module) -> bool:
    """PyTorch has no public way to ask this."""
    everywhere = (getattr(nn.modules.module, f"_global{name}") for name in _HOOKS)
    return any(everywhere) or any(vars(part)[name] for part in agent.modules() for name in _HOOKS)


def _agree(tuned: TunedForward, example: tuple[Any, ...], training: bool) -> bool:
    agent = tuned.agent.train(training)
    theirs = agent(*example)
    if tuned.function is speak:
        ours = tuned(*example, signals=theirs[0])
        spoken = torch.arange(theirs[0].shape[1]) < core.find_lengths(theirs[0])[:, None]
        theirs = [values * spoken for values in theirs]
    else:
        ours = tuned(*example)

    def with_gradients(outputs: Any) -> list[Tensor]:
        total = torch.stack([values.sin().mean() for values in outputs]).sum()
        weights = [weight for weight in agent.parameters() if weight.requires_grad]
        return [*outputs, *torch.autograd.grad(total, weights, materialize_grads=True)]

    pairs = zip(with_gradients(ours), with_gradients(theirs), strict=True)
    return all((a - b).abs().max() <= 1e-6 + 1e-3 * b.abs().max() for a, b in pairs)
