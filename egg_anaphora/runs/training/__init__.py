"""One run from start to finish: its agents, optimiser, callbacks, checkpoints and display."""

from ... import engine
from ..planning.plan import Plan


def carry_out(plan: Plan, is_quiet: bool = False) -> None:
    """PyTorch is slow to import, so it is loaded only here, after bad flags have been refused."""
    with engine.using(plan.settings.engine) as engine_name:
        from .conduct import conduct
        from .progress import Display

        conduct(plan, engine_name, Display(is_quiet))
