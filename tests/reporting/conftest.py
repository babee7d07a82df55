import pytest
from fake_runs import undrawn_files

from egg_anaphora.reporting import page


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(page, "_files", undrawn_files)
