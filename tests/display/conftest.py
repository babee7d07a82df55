import pytest

from egg_anaphora.runs.folder import RunFolder


@pytest.fixture(scope="module", autouse=True)
def short_languages():
    """A made-up run has a few sentences, and not one for each of its 20,000 meanings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RunFolder, "check_row_count", lambda folder, n_rows: None)
        yield
