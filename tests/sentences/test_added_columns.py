"""Every figure comes from what is read, and a column that nobody named changes none of that."""

import csv
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egg_anaphora import InputError, read_language
from egg_anaphora.files.reading import Reading
from egg_anaphora.sentences.readers.groups import read_groups
from egg_anaphora.sentences.readers.selection import Layout

ROLES = ["subj1", "verb1", "subj2", "verb2"]
MEANINGS = list(itertools.product(["ann", "bob"], ["sits", "naps"], repeat=2))[:6]
SIGNALS = ["ka mi", "", "null", "po", "lu lu", "[]"]
TABLE = [
    [*ROLES, "signal", "later"],
    *([*m, s, "ne"] for m, s in zip(MEANINGS, SIGNALS, strict=True)),
    [""] * 6,
]
NAMES = ["rt", "signal.rt", "file", "participant", "chain", "generation", "comment", "form", ""]
CELLS = ["", "null", "0", "1.5", "a", "ann", "test", '"', "signal", "Well,\nno, no, no, no, no"]
CELLS += ["a;b\tc|d", '{"Q0": 1, "Q1": 2}', "x" * 200_000]


def contents(language):
    rows = [language.sentence(row) for row in range(len(language.meanings))]
    return language.roles, rows, [*map(language.spell, language.signals)]


def readings(folder, rows, roles):
    """The table as a language, as a world, and as a chain in each file of a folder."""
    with (folder / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    languages = [
        read_language(folder, roles=roles, empty_signal="silence"),
        read_language(folder, roles=roles, empty_signal="missing"),
        read_language(folder, roles=roles, needs_signals=False),
    ]
    layout = Layout(roles, signal=["signal", "later"], by=["file"])
    groups, chains, *_ = read_groups(folder, layout, Reading(empty_signal="silence"), None)
    return [*map(contents, languages)], [(key, contents(one)) for key, one in groups], chains


@pytest.mark.parametrize("roles", [[], ROLES])
@settings(max_examples=25)
@given(
    name=st.sampled_from([*NAMES, "L1", "block2"]),
    cells=st.lists(st.sampled_from(CELLS), min_size=7, max_size=7),
    at=st.integers(0, 6),
)
def test_an_added_column_changes_nothing(tmp_path_factory, roles, name, cells, at):
    folder = tmp_path_factory.mktemp("added")
    wider = [[*row[:at], new, *row[at:]] for row, new in zip(TABLE, [name, *cells], strict=True)]
    if name in NAMES or roles:
        assert readings(folder, wider, roles) == readings(folder, TABLE, roles)
    else:
        with pytest.raises(InputError, match=f"whether {name.lower()} are part of the meaning"):
            readings(folder, wider, roles)
