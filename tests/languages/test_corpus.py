import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egg_anaphora.errors import InputError
from egg_anaphora.languages import corpus, spreadsheets
from egg_anaphora.languages.corpus import Language, read_language, write_language

HEADER = "subj1,verb1,subj2,verb2,signal\n"
ROWS = "zoë,sings,josé,naît,3 4 5\nzoë,sings,zoë,naît,12\njosé,naît,zoë,naît,\n"
CLEAN = HEADER + ROWS
EXPECTED = [
    ("zoë sings and josé naît", "3 4 5"),
    ("zoë sings and zoë naît", "12"),
    ("josé naît and zoë naît", ""),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "language.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_language(path, **options)

    return read


def sentences(language):
    return [
        (" ".join(language.words[word] for word in meaning), " ".join(language.spell(signal)))
        for meaning, signal in zip(language.meanings, language.signals, strict=True)
    ]


def with_signals(*signals):
    rows = zip(ROWS.splitlines(), signals, strict=True)
    return HEADER + "".join(f'{row.rpartition(",")[0]},"{signal}"\n' for row, signal in rows)


def indexed(header):
    return header + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.splitlines()))


SAVED = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "typed header": "Subj 1, VERB_1, Subj2 , Verb2, Signal\n" + ROWS,
    "title and empty rows": "My language, run 3\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "pandas index": indexed("," + HEADER),
    "R row names": indexed(HEADER),
    "R write.table": '"subj1" "verb1" "subj2" "verb2" "signal"\n"1" "zoë" "sings" "josé" "naît" '
    '"3 4 5"\n"2" "zoë" "sings" "zoë" "naît" "12"\n"3" "josé" "naît" "zoë" "naît" ""\n',
    "trailing separators": HEADER + ROWS.replace("\n", ",\n"),
    "header twice": CLEAN.replace("12\n", "12\n" + HEADER),
    "letter case": CLEAN.replace("zoë,naît", "Zoë,NAÎT"),
    "lists": with_signals("[3, 4, 5]", "[12]", "[]"),
    "tuples": with_signals("(3, 4, 5)", "(12,)", "()"),
    "commas": with_signals("3,4,5", "12", ""),
    "NumPy": with_signals("[ 3.  4.\n  5.]", "[np.int64(12)]", "array([], dtype=int64)"),
    "tensors": with_signals("tensor([3, 4, 5], device='cuda:0')", "tensor([12, 0])", "tensor([0])"),
    "R vectors": with_signals("3:5", "c(12L, 0L)", "integer(0)"),
    "EOS and what follows": with_signals("3 4 5 0", "12 0 7 -1", "0 0 0 0"),
    "named padding": with_signals("3 4 5 <eos>", "12 <eos> <pad>", "<EOS>"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert sentences(read(SAVED[way])) == EXPECTED


def test_a_legacy_encoding(read):
    text = HEADER + "Müller,läuft,Jürgen,hört,3 4\nJürgen,hört,Müller,läuft,5\n"
    assert sentences(read(text.encode("cp1252"))) == sentences(read(text))


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet()
    for row in ["A title", "", *CLEAN.splitlines()]:
        sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row.split(",")])
    book.save(tmp_path / "language.xlsx")
    assert sentences(read_language(tmp_path / "language.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("signals", "options", "expected"),
    [
        (("0 1", "1 0 1", "0"), {"eos": "none"}, ["0 1", "1 0 1", "0"]),
        (("0 1 -1", "1 -1 1", "0"), {"eos": -1}, ["0 1", "1", "0"]),
        (("a A 0", "['b', 'a']", "b, a"), {}, ["a A 0", "b a", "b a"]),
        (("abc", "b", ""), {"symbol_separator": "none"}, ["a b c", "b", ""]),
        (("1-22-0", "3", ""), {"symbol_separator": "-"}, ["1 22", "3", ""]),
        (("123", "4", ""), {"symbol_separator": "space"}, ["123", "4", ""]),
    ],
)
def test_other_symbols(read, signals, options, expected):
    assert [pair[1] for pair in sentences(read(with_signals(*signals), **options))] == expected


def test_choices_made_in_reading_are_noted(read):
    assert read(CLEAN).notes == ()
    assert "--eos none" in read(SAVED["EOS and what follows"]).notes[0]
    assert "--keep_case" in read(SAVED["letter case"]).notes[0]
    assert "Zoë" in read(SAVED["letter case"], keep_case=True).words


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column called subj1"),
        (CLEAN.replace("verb2", "other"), "no column called verb2;"),
        (CLEAN.replace("signal", "signal,Signal"), "two columns called signal"),
        (HEADER, "no rows"),
        (CLEAN + "\nann,sings\n", "line 6: 2 cells"),
        (CLEAN + "a,b,c,d,1,2\n", "line 5: 6 cells"),
        (CLEAN + "a,b,NA,d,1\n", "line 5: subj2 is missing"),
        (CLEAN.replace("3 4 5", '"3 4 5'), "line 2: a quote is not closed"),
        (with_signals("1 2", "3 x", "4"), "line 3: the signal holds 'x'"),
        (with_signals("1 2", "3", "[4 ... 5]"), "line 4: the signal holds '...'"),
        (with_signals("1234", "12", ""), "line 2: .*--symbol_separator"),
        (with_signals("1", "1 " * 1001, ""), "line 3: .*limit of 1,000"),
        ("split," + HEADER + "tset,a,b,c,d,1\n", "line 2: the split is 'tset'"),
        ("guess," + HEADER + "a b,a,b,c,d,1\n", "line 2: the guess has 2 words"),
        (b"PK\x03\x04 not a workbook", "not a table"),
        (bytes(range(256)) * 8, "not a text table"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (corpus, "MAX_ROWS"),
        (corpus, "MAX_CELLS"),
        (corpus, "MAX_TOKENS"),
        (spreadsheets, "MAX_BYTES"),
    ],
)
def test_limits(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read(CLEAN)


def test_the_written_file(tmp_path):
    language = Language(
        meanings=np.array([[1, 2, 3, 1, 2]]),
        signals=np.array([[7, 12, 0, 5]]),
        words=["?", "ann", "sings", "and"],
        guesses=np.array([[1, 2, 3, 0, 2]]),
        splits=np.array(["test"]),
    )
    write_language(tmp_path / "language.csv", language)
    assert (tmp_path / "language.csv").read_text() == (
        "subj1,verb1,conj,subj2,verb2,signal,guess,split\n"
        "ann,sings,and,ann,sings,7 12,ann sings and ? sings,test\n"
    )
    again = read_language(tmp_path / "language.csv")
    assert sentences(again) == sentences(language) and again.splits.tolist() == ["test"]
    assert (again.guesses == again.meanings).tolist() == [[True, True, True, False, True]]


@given(st.text(alphabet='ab01 ,;"\n[]()-.:\x00', max_size=60))
def test_any_rows_are_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(HEADER + "a,b,c,d," + text)
    try:
        language = read_language(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert sentences(language)[0][0] == "a b and c d"


def test_rs_missing_value_is_not_a_signal_of_one_symbol(tmp_path):
    path = tmp_path / "language.csv"
    path.write_text("subj1,verb1,subj2,verb2,signal\na,b,a,c,ka mo\na,b,d,c,NA\n")
    with pytest.raises(InputError, match="line 3: the signal is missing"):
        read_language(path)
    language = read_language(path, symbol_separator="space")
    assert language.spell(language.signals[1]) == ["NA"]
