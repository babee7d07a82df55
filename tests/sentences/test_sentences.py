import csv
import datetime
import io
import re
import zlib
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import discourse

from egg_anaphora.errors import InputError
from egg_anaphora.files import limits
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER
from egg_anaphora.sentences.readers.language_table import read_language, write_language

HEADER = "subj1,verb1,subj2,verb2,signal\n"
ROWS = "zoë,sings,josé,naît,3 4 5\nzoë,sings,zoë,naît,12\njosé,naît,zoë,naît,[]\n"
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
    '"3 4 5"\n"2" "zoë" "sings" "zoë" "naît" "12"\n"3" "josé" "naît" "zoë" "naît" "[]"\n',
    "trailing separators": HEADER + ROWS.replace("\n", ",\n"),
    "header twice": CLEAN.replace("12\n", "12\n" + HEADER),
    "letter case": CLEAN.replace("zoë,naît", "Zoë,NAÎT"),
    "lists": with_signals("[3, 4, 5]", "[12]", "[]"),
    "tuples": with_signals("(3, 4, 5)", "(12,)", "()"),
    "commas": with_signals("3,4,5", "12", "[]"),
    "NumPy": with_signals("[ 3.  4.\n  5.]", "[np.int64(12)]", "array([], dtype=int64)"),
    "tensors": with_signals(
        "tensor([3, 4, 5, 0], device='cuda:0')", "tensor([12, 0])", "tensor([0])"
    ),
    "exponents": with_signals("3.0e+00 4.0e+00 5.0e+00 0.0e+00", "1.200e+01 0.000e+00", "-0.0"),
    "gradients": with_signals(
        "tensor([3., 4., 5., 0.], grad_fn=<MulBackward0>)",
        "[tensor(12., requires_grad=True), tensor(0.)]",
        "tensor([], size=(0,))",
    ),
    "a batch of one": with_signals("tensor([[3, 4, 5]])", "[[12]]", "tf.Tensor([], shape=(0,))"),
    "R vectors": with_signals("3:5", "c(12L)", "integer(0)"),
    "EOS and what follows": with_signals("3 4 5 0", "12 0 7 -1", "0 0 0 0"),
    "named padding": with_signals("3 4 5 <eos>", "12 <eos> <pad>", "<EOS>"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert sentences(read(SAVED[way])) == EXPECTED


def test_a_legacy_encoding(read):
    text = HEADER + "Müller,läuft,Jürgen,hört,3 4\nJürgen,hört,Müller,läuft,5\n"
    language = read(text.encode("cp1252"))
    assert sentences(language) == sentences(read(text))
    assert re.search("read as Windows-125.*'Müller'.*--encoding", language.notes[0])
    assert read(text.encode("cp1252"), encoding="cp1252").notes == ()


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
        (("1-22-0", "3-0", ""), {"symbol_separator": "-"}, ["1 22", "3", ""]),
        (("1 01", "001 1", "0"), {"eos": "none"}, ["1 01", "001 1", "0"]),
        (("123.0", "45", ""), {"symbol_separator": "none"}, ["1 2 3", "4 5", ""]),
        (("[1 2]", "[3]", "[]"), {"symbol_separator": "space"}, ["1 2", "3", ""]),
        (("1-7-2007", "3", ""), {"symbol_separator": "-"}, ["1 7 2007", "3", ""]),
        (("well ... no", "(a) b", "['(', ']']"), {}, ["well ... no", "(a) b", "( ]"]),
        (("ka", "['m', 'i']", "[]"), {"symbol_separator": "none"}, ["k a", "m i", ""]),
        (("['ka']", "['mi', 'lu']", "[]"), {}, ["ka", "mi lu", ""]),
        (("['ka' 'mi']", "['lu']", "[]"), {}, ["ka mi", "lu", ""]),
        (("123", "4", ""), {"symbol_separator": "space"}, ["123", "4", ""]),
    ],
)
def test_other_symbols(read, signals, options, expected):
    language = read(with_signals(*signals), empty_signal="silence", **options)
    assert [pair[1] for pair in sentences(language)] == expected


def test_choices_made_in_reading_are_noted(read):
    assert read(CLEAN).notes == ()
    assert "--eos none" in read(SAVED["EOS and what follows"]).notes[0]
    assert "--keep_case" in read(SAVED["letter case"]).notes[0]
    assert "Zoë" in read(SAVED["letter case"], keep_case=True).words


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column called subj1"),
        (
            CLEAN.replace("signal", "other"),
            "no column called signal. Its columns are subj1, .*, other",
        ),
        (CLEAN.replace("signal", "signal,Signal"), "two columns called signal"),
        (HEADER, "no rows"),
        (CLEAN + "\nann,sings\n", "line 6: 2 cells"),
        (CLEAN + "a,b,c,d,1,2\n", "line 5: 6 cells"),
        (CLEAN + "a,b,NA,d,1\n", "line 5: subj2 is missing"),
        (CLEAN.replace("3 4 5", '"3 4 5'), "line 2: a quote is not closed"),
        (HEADER + 'a,",c,d,1\nb,",c,d,2\n', "line 2: a quote is not closed"),
        ("7,ann,sings,bob,walks,1 2", "no column called subj1 .* or signal. Name the"),
        (with_signals("1 2", "3 x", "4"), "line 3: the signal holds 'x'"),
        (with_signals("1 2", "3", "[4 ... 5]"), "line 4: .* was printed with ..."),
        (with_signals("1 2", "0 00", "4"), "0 and 00"),
        (with_signals("1234", "12", "1"), "line 2: .*--symbol_separator"),
        (with_signals("1", "1 " * 1001, "1"), "line 3: .*limit of 1,000"),
        ("split," + HEADER + "tset,a,b,c,d,1\n", "line 2: the split is 'tset'"),
        ("guess," + HEADER + "a b,a,b,c,d,1\n", "line 2: the guess has 2 words"),
        (b"PK\x05\x06" + bytes(18), "not a table"),
        (bytes(range(256)) * 8, "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("limit", sorted({*limits.LIMITS} - {"rows of a corpus", "languages"}))
def test_limits(read, monkeypatch, limit):
    monkeypatch.setitem(limits.LIMITS, limit, 1)
    with pytest.raises(InputError, match=f"over the limit of 1 {limit}"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("signal", "cause"),
    [
        ("[1 ... 7]", "printed with"),
        ("[1, 2, 3, ...", "printed with"),
        ("['a', 'b', ..., 'c']", "printed with"),
        ("2007-01-07 00:00:00", "into dates"),
        ("1/7/2007", "into dates"),
        ("07-Jan", "into dates"),
        ("1.23457E+11", "rounded"),
        ("[[0, 1], [1, 0]]", "argmax"),
        ("#NAME?", "missing"),
    ],
)
@pytest.mark.parametrize("separator", [None, "space", "none", "-"])
def test_no_flag_lets_a_damaged_signal_in(read, signal, cause, separator):
    with pytest.raises(InputError, match=f"line 3: .*{cause}") as refusal:
        read(with_signals("1", signal, "3"), eos=0, symbol_separator=separator)
    assert "--" not in str(refusal.value).partition("line 3")[2]


@pytest.mark.parametrize("signal", ["1 nan", "0.5 0.25", "1:7:2", "Vector(1, 2)"])
@pytest.mark.parametrize("eos", [None, 0, "none"])
def test_debris_among_numbers_is_no_symbol(read, signal, eos):
    with pytest.raises(InputError, match="line 3: .*no whole number"):
        read(with_signals("1 2 3", signal, "3 4"), eos=eos)


def test_a_workbook_with_dates_for_signals(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(HEADER.strip().split(","))
    book.active.append([*"abab", datetime.datetime(2007, 1, 7)])
    book.save(tmp_path / "dates.xlsx")
    with pytest.raises(InputError, match="line 2: .*into dates"):
        read_language(tmp_path / "dates.xlsx", symbol_separator="-")


SPELLINGS = [
    lambda row: " ".join(map(str, row)),
    lambda row: ",".join(map(str, row)),
    lambda row: " ".join(f"{symbol:.18e}" for symbol in [*row, 0, 0]),
    lambda row: " ".join([*map(str, row), "<eos>"]),
    lambda row: f"c({', '.join(f'{symbol}L' for symbol in row)})",
    lambda row: f"tensor({[*map(float, row), 0.0]}, device='cuda:0', grad_fn=<MulBackward0>)",
    lambda row: repr(np.array(row, dtype=np.float32)),
    lambda row: str(np.array([*row, 0], dtype=float)),
    lambda row: str(list(np.array(row))),
    lambda row: str(tuple(row)),
    str,
]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]
LEXICONS = {
    "■ ♠ → ▲": UNICODE,
    "猫 犬 走る たろう": [*UNICODE, "cp932"],
    "Müller läuft Jürgen hört": [*UNICODE, "cp1252", "mac-roman"],
    "Маша Иван поёт читает": [*UNICODE, "cp1251", "koi8-r"],
}


@pytest.mark.parametrize(("lexicon", "encoding"), [(w, e) for w in LEXICONS for e in LEXICONS[w]])
def test_random_languages_read_back_in_each_spelling(read, lexicon, encoding):
    for seed, spelling in enumerate(SPELLINGS):
        rng = np.random.default_rng([seed, zlib.crc32(encoding.encode())])
        meanings = rng.choice(lexicon.split(), size=(30, 4)).tolist()
        top = rng.choice([4, 30, 5000])
        signals = [rng.integers(1, top, size=size).tolist() for size in rng.integers(25, size=30)]
        text = io.StringIO()
        rows = [[*words, spelling(row)] for words, row in zip(meanings, signals, strict=True)]
        writer = csv.writer(text, delimiter=rng.choice([",", ";", "\t"]))
        writer.writerows([HEADER.strip().split(","), *rows])
        named = None if encoding in UNICODE else encoding
        language = read(text.getvalue().encode(encoding), encoding=named, empty_signal="silence")
        assert [list(language.sentence(row).values()) for row in range(30)] == meanings
        assert [row[row > 0].tolist() for row in language.signals] == signals


@pytest.mark.parametrize("encoding", UNICODE)
def test_shapes_are_one_symbol_each_even_late_in_a_file(read, encoding):
    text = HEADER + f"{'a' * 200},b,c,d,xy\n" * 1200 + "a,b,c,d,■♠→♠\n"
    language = read(text.encode(encoding), symbol_separator="none")
    assert language.spell(language.signals[-1]) == list("■♠→♠")


@pytest.mark.parametrize(
    ("table", "names", "links"),
    [
        ("verb2,subj2,verb1,subj1,Unnamed: 0\na,b,c,d,0", PAPER.names, [*PAPER.links.values()]),
        (
            "subj2,subj1,obj1\na,a,b\nb,c,b",
            ["subj1", "obj1", "subj2"],
            ["subj2=subj1", "subj2=obj1"],
        ),
        ("subj1,verb1,obj1\n0,0,0\n1,1,2", ["subj1", "verb1", "obj1"], ["obj1=subj1"]),
        ("giver1,taker2\na,a\nb,c", ["giver1", "taker2"], ["taker2=giver1"]),
        ("obj1,obj2\nNA,NA\n,\na,b", ["obj1", "obj2"], []),
    ],
)
def test_roles_and_links_come_from_the_columns(read, table, names, links):
    roles = read(table, needs_signals=False).roles
    assert (roles.names, list(roles.links.values())) == (names, links)


def test_a_column_is_not_dropped_in_silence(read):
    assert "Ignored columns: object." in read("object," + HEADER + "e,a,b,c,d,1").notes[0]


def test_a_discourse_is_written_and_read(tmp_path):
    story = discourse(60)
    story = replace(story, words=[f"a {word}" for word in story.words])
    write_language(tmp_path / "story.csv", story)
    for options in ({"context": 1}, {"roles": story.roles}):
        again = read_language(tmp_path / "story.csv", **options)
        assert (again.roles.told, again.roles.links) == (story.roles.told, story.roles.links)
        assert sentences(again) == sentences(story) and (again.guesses == again.meanings).all()
        assert (again.splits == story.splits).all()
    with pytest.raises(InputError, match="line 2: the guess has 3 words.*--context"):
        read_language(tmp_path / "story.csv")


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
