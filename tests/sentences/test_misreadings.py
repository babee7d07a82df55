"""Ordinary files that are easy to read wrongly without a word."""

import csv
import io
import itertools
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egg_anaphora.errors import InputError
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.readers.language_table import read_language, write_language

HEADER = ["subj1", "verb1", "subj2", "verb2", "signal"]
MEANINGS = [list(words) for words in itertools.product(["ann", "bob"], ["sits", "naps"], repeat=2)]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def table(*signals):
    return [HEADER, *([*words, signal] for words, signal in zip(MEANINGS, signals, strict=False))]


@pytest.fixture
def read(tmp_path):
    def read(rows, **options):
        path = tmp_path / "language.csv"
        path.write_bytes((rows if isinstance(rows, str) else as_csv(rows)).encode())
        return read_language(path, **options)

    return read


def signals(language):
    return [" ".join(language.spell(signal)) for signal in language.signals]


def contents(language):
    return [language.sentence(row) for row in range(len(language.meanings))], signals(language)


def workbook(path, rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_a_formula_without_a_value_is_refused_only_where_it_is_read(tmp_path):
    path = workbook(tmp_path / "a.xlsx", table("ka mi", '=A3&" "&B3'))
    with pytest.raises(InputError, match="line 3: signal is a formula.*open the file.*save it"):
        read_language(path)
    header, *rows = table("ka mi", "po")
    path = workbook(tmp_path / "b.xlsx", [[*header, "length"], *([*r, "=LEN(E2)"] for r in rows)])
    assert signals(read_language(path)) == ["ka mi", "po"]


def test_merged_cells_hold_their_value_in_every_row(tmp_path, read):
    rows = table("ka mi", "ka mi", "po", "lu")
    path = workbook(tmp_path / "a.xlsx", [["A title"], *rows], ["A1:E1", "A3:A6", "E3:E4"])
    assert contents(read_language(path)) == contents(read(rows))


@pytest.mark.parametrize("mark", ["null", "undefined", "None", "nan", "NaN", "NA", "#N/A"])
@pytest.mark.parametrize("separator", [None, "none", "space"])
def test_missed_responses_are_left_out_and_counted(read, mark, separator):
    language = read(table("n u l", mark, "N a"), symbol_separator=separator)
    assert signals(language) == ["n u l", "N a"] and language.sentence(1)["subj2"] == "bob"
    assert f"1 of 3 rows were left out, since they have {mark}" in language.notes[0]


def test_a_word_of_the_language_is_no_missed_response(read):
    assert signals(read(table("nan ka", "nan", "null"))) == ["nan ka", "nan"]
    assert signals(read(table("ka mi", "'nan"))) == ["ka mi", "nan"]


def test_an_error_names_its_line_when_rows_above_were_left_out(read):
    with pytest.raises(InputError, match="line 4: the signal holds 'x'"):
        read(table("null", "1 2", "3 x"))


def test_an_empty_cell_is_silence_only_if_a_guess_or_the_user_says_so(read):
    rows = table("ka mi", "")
    with pytest.raises(InputError, match="line 3: .*--empty_signal silence"):
        read(rows)
    assert signals(read(rows, empty_signal="silence")) == ["ka mi", ""]
    assert signals(read(rows, empty_signal="missing")) == ["ka mi"]
    heard = [[*HEADER, "guess"], *([*row, " ".join(row[:4])] for row in rows[1:])]
    assert signals(read(heard)) == ["ka mi", ""]


def test_a_letter_is_one_symbol_however_it_was_typed(read):
    typed = ["sé", unicodedata.normalize("NFD", "sé"), "s\u200bé", "sɛ\u0303"]
    assert signals(read(table(*typed), symbol_separator="none")) == ["s é"] * 3 + ["s ɛ\u0303"]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_the_header_of_a_joined_file_is_no_row(read, quoting):
    export = "\ufeff" + as_csv(table("ka mi", "po"), quoting=quoting)
    assert signals(read(export + export.replace("signal", "Signal"))) == ["ka mi", "po"] * 2
    with pytest.raises(InputError, match="line 4, is a second header with .* another order"):
        read(export + as_csv(row[::-1] for row in table("lu")))


@pytest.mark.parametrize("mark", ["0", "eos"])
@pytest.mark.parametrize(
    "cells",
    [
        ["1 2 3 4", "1 2 X", "5 6 7 8"],  # a last pronoun
        ["1 X 2", "1 X 3", "4 X 2 3"],  # a conjunction
        ["X 1", "X 2", "1 X", "1 2"],  # a code of fixed length
    ],
)
def test_a_symbol_that_may_be_part_of_the_language_cuts_no_signal(read, mark, cells):
    cells = [cell.replace("X", mark) for cell in cells]
    with pytest.raises(InputError, match=f"give --eos {mark} if it ends one, or --eos none"):
        read(table(*cells))
    assert signals(read(table(*cells), eos="none")) == cells


@pytest.mark.parametrize("mark", ["0", "eos"])
@pytest.mark.parametrize(
    "cells",
    [
        ["1 2 3", "1 2 X", "1 X X"],
        ["1 2 3 X", "1 2 X", "1 X"],
        ["1 2 3", "1 2 X X", "1 X"],
        ["1 2 3 X", "1 2 X X", "1 X 7 X"],
    ],
)
def test_a_mark_that_pads_the_signals_or_ends_them_all_is_eos(read, mark, cells):
    cells = [cell.replace("X", mark) for cell in cells]
    assert signals(read(table(*cells))) == ["1 2 3", "1 2", "1"]


@pytest.mark.parametrize("name", ["rating1", "l1", "image2", "subjective1"])
def test_a_column_that_only_looks_like_a_role_is_none(read, name):
    rows = [[*row, cell] for row, cell in zip(table("ka mi", "po"), [name, *"ab"], strict=True)]
    with pytest.raises(InputError, match=f"whether {name} are part of the meaning.*--roles"):
        read(rows)
    assert read(rows, roles=HEADER[:4]).roles == PAPER


def test_a_world_has_roles_of_any_name_but_no_records(read):
    assert read("subj1,place1\nann,home", needs_signals=False).roles.names == ["subj1", "place1"]
    for name, cell in ("rating1", "good"), ("likert2", "4"):
        with pytest.raises(InputError, match=f"whether {name} are part of the meaning"):
            read(f"subj1,verb1,{name}\nann,sits,{cell}", needs_signals=False)


def test_too_many_roles_are_refused(read):
    with pytest.raises(InputError, match="over the limit of 50 roles"):
        read([[*(f"{a}{n}" for a in "abc" for n in range(1, 18)), "signal"], ["x"] * 52])


def test_a_world_keeps_case_but_for_the_capital_that_starts_a_sentence(read):
    rows = [HEADER[:4], ["Rose", "rose", "rose", "fell"], ["rose", "fell", "Rose", "rose"]]
    world = read(rows, needs_signals=False)
    assert [world.sentence(row)["subj2"] for row in (0, 1)] == ["rose", "Rose"]
    assert not world.roles.holds(PAPER.links["subject"], world.meanings).any() and not world.notes
    rows = [HEADER[:4], ["The cat", "sat", "the cat", "fell"]]
    assert "The cat" not in read(rows, needs_signals=False).words
    assert "The cat" in read(rows, needs_signals=False, keep_case=True).words


ODD = [
    "=1+1",
    "+x",
    "-x",
    "@x",
    "'tis",
    "'=1",
    "NA",
    "null",
    "None",
    "nan",
    "007",
    "7",
    "1.0",
    "1",
    "a,b",
    "[x]",
    "it's",
    "#REF!",
]


@pytest.mark.parametrize("more", [[], ['mary "ann" o\'neil']])
@pytest.mark.parametrize("is_run", [True, False])
def test_a_written_language_holds_no_formula_and_reads_back(tmp_path, more, is_run):
    words, symbols = ODD + more, ["", "=a", "-b", "null", "NA", "ka"]
    meanings = np.array(list(itertools.product(range(len(words)), repeat=2)))
    spoken = np.c_[meanings[:, 0] % 6, meanings[:, 1] % 6]
    roles = Roles({"subj1": "noun", "subj2": "noun"}, {})
    language = Language(meanings, spoken, words, meanings[::-1], symbols=symbols, roles=roles)
    write_language(path := tmp_path / "language.csv", language)
    cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    again = read_language(path, keep_case=True, roles=roles if is_run else None)
    assert contents(again) == contents(language)
    assert (np.array(again.words)[again.guesses] == np.array(words)[language.guesses]).all()


EXAMPLE = Path(__file__).parents[2] / "examples" / "he_and_she.csv"


@settings(max_examples=25)
@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    delimiter=st.sampled_from(",;\t"),
    lineterminator=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["My language, 2024"], []]]),
    margin=st.sampled_from([[], ["", ""]]),
    header_style=st.sampled_from([str, str.upper, " {} ".format]),
)
def test_the_example_reads_alike_however_it_is_saved_again(
    tmp_path_factory, encoding, above, margin, header_style, **dialect
):
    header, *rows = csv.reader(EXAMPLE.read_text().splitlines())
    rows = [*above, list(map(header_style, header)), *rows, [""] * len(header)]
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(as_csv([row + margin for row in rows], **dialect).encode(encoding))
    assert contents(read_language(path)) == contents(read_language(EXAMPLE))
