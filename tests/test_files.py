import csv
import io

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from egg_anaphora.errors import InputError
from egg_anaphora.files import cell_text, csv_text
from egg_anaphora.files.spreadsheets import read_text


@given(st.lists(st.text(alphabet="=+-@' \t\r\n\",01.NA"), min_size=2, max_size=4))
@example(["=1+1", "'=1+1", "'tis", "NA", "'NA", "007", "1.0", "a\rb"])
def test_text_is_never_a_formula_and_reads_back(texts):
    (cells,) = csv.reader(io.StringIO(csv_text([texts]), newline=""))
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    assert [cell_text(cell) for cell in cells] == texts


def test_numbers_stay_numbers_and_gaps_stay_empty():
    frame = pd.DataFrame({"word": ["-x", "None"], "n": pd.array([-1, None]), "x": [None, -0.5]})
    assert csv_text(frame) == "word,n,x\n'-x,-1,\n'None,,-0.5\n"
    assert csv_text([["none", "7 12", None, float("nan")]]) == "none,7 12,,\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_decoding(tmp_path, encoding):
    text = "subj1,signal\n" + "josé,nu se lo\nann,she lo\n" * 20
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv")[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "hex"])
def test_a_wrong_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes("josé".encode("cp1252"))
    with pytest.raises(InputError, match=f"a.csv can't be read with --encoding {encoding}"):
        read_text(tmp_path / "a.csv", encoding)
