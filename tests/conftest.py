import importlib.util
import os
import signal

import pytest
from hypothesis import settings

os.environ.setdefault("WANDB_MODE", "disabled")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny networks are slower on more
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# A shell starts its background jobs with SIGINT ignored, and their children inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    if importlib.util.find_spec("egg") is None:
        for item in items:
            if item.get_closest_marker("egg"):
                item.add_marker(pytest.mark.skip(reason="EGG is not installed"))


@pytest.fixture
def undrawn(monkeypatch):
    """For a test of a report that does not look at its figures."""
    from fake_runs import undrawn_files

    monkeypatch.setattr("egg_anaphora.display.report.page._files", undrawn_files)
