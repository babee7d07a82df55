import pytest

from egg_anaphora import read_language
from egg_anaphora.runs.storage.folder import RunFolder


@pytest.fixture(scope="module", autouse=True)
def short_languages():
    """A made-up run has a few sentences, and not one for each of its 20,000 meanings."""

    def read(folder, **options):
        exactly = dict(symbol_separator="space", eos="none", keep_case=True, roles=folder.roles)
        return read_language(folder.language_path, **exactly | options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RunFolder, "read_language", read)
        yield
