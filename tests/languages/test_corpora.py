"""Each corpus format gives the same table of mentions."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import spawn

from egg_anaphora import InputError, read_language, read_mentions
from egg_anaphora.analyse import main
from egg_anaphora.files import limits
from egg_anaphora.files.reading import Reading
from egg_anaphora.stories.readers.told_stories import read_told_stories

STORY = Path(__file__).parents[2] / "examples" / "the_lost_key.conllu"


def multicast(words, text="tale", language="elvish", uid=1):
    """From words such as np.h:s=7, which is GRAID and then the referent's number."""
    lines = ["corpus\ttext\tuid\tgword\tgraid\tgform\tganim\tgfunc\trefind"]
    for word in words.split():
        graid, _, referent = word.rpartition("=") if word[-1].isdigit() else (word, "", "")
        rest, _, function = graid.partition(":")
        form, _, animacy = rest.partition(".")
        cells = language, text, f"{uid:04}", "w", graid, form, animacy, function, referent.zfill(4)
        lines.append("\t".join(cells).removesuffix("0000"))
    return "\n".join(lines) + "\n"


def conllu(*brackets, fields="eid-etype-head-other"):
    """One sentence whose words are a, b, c and so on, and all depend on the first."""
    lines = [f"# global.Entity = {fields}"]
    for n, entity in enumerate(brackets, start=1):
        tree = "0\troot" if n == 1 else "1\tobj"
        lines.append(f"{n}\t{chr(96 + n)}\t_\tNOUN\t_\t_\t{tree}\t_\tEntity={entity}")
    return "\n".join(lines) + "\n\n"


@pytest.fixture
def read(tmp_path):
    def read(**files):
        for name, content in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(content, encoding="utf-8")
        return read_mentions(tmp_path)

    return read


def rows(mentions, columns):
    table = mentions[columns.split()].astype(object)
    return [" ".join(map(str, row)) for row in table.fillna("-").to_numpy()]


def test_the_example_story():
    columns = "clause words role form distance antecedent_role rivals same_class_rivals"
    assert rows(read_mentions(STORY), columns)[:10] == [
        "1 Ada subject name - - 0 0",
        "1 her other pronoun 0 subject 0 0",
        "1 her key object name - - 1 0",
        "2 She subject pronoun 1 other 1 0",
        "2 the garden object name - - 2 1",
        "3 _ subject zero 1 subject 1 0",
        "4 Omar subject name - - 1 1",
        "5 he subject pronoun 1 subject 0 0",
        "5 her object pronoun 2 subject 1 1",
        "6 Ada subject name 1 object 1 1",
    ]
    assert rows(read_mentions(STORY), "words person class")[-3:-1] == ["I 1 human", "it 3 nonhuman"]


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        (["(e1-x-1(e1-x-2", "e1)", "e1)"], ["e1 a b c", "e1 a b"]),
        (["(e1-x-1", "(e2-x-1", "e1)", "e2)"], ["e1 a b c", "e2 b c d"]),
        (["(e1[1/2]-x-3", "e1[1/2])", "(e2-x-1)", "(e1[2/2]-x-3)"], ["e2 c", "e1 a b d"]),
        (["(e1-x-1)|Bridge=e2<e1", "(e2-x-1)|SplitAnte=e1<e2"], ["e1 a", "e2 b"]),
    ],
)
def test_mentions_nest_cross_and_break_off(read, brackets, expected):
    assert rows(read(a_conllu=conllu(*brackets)), "referent words") == expected


def test_a_corpus_names_its_own_fields_and_each_document_its_own_referents(read):
    text = conllu("", "(person-7", "person-7)", fields="entity-GRP-identity")
    text = text.replace("2\tb", "2-3\tbc" + "\t_" * 8 + "\n2\tb")
    mentions = read(**{"xx_bank-ud-dev_conllu": f"# newdoc id = A\n{text}# newdoc id = B\n{text}"})
    assert rows(mentions, "language text referent class words role distance") == [
        "xx A 7 human b c object -",
        "xx B 7 human b c object -",
    ]


def test_multicast_forms_roles_and_clauses(read):
    words = (
        "## pn_np.h:a=1 v:pred np:p=2 #rc f0:s=2 v:pred % ## #ac =pro.h:s_ds=1 v:pred % 0.1:ncs=1 "
        "ln_pro.h:poss=1 np:p2=3 ## v:pred ## refl:p=2"
    )
    assert rows(read(a_tsv=multicast(words)), "clause referent role form person distance") == [
        "1 1 subject name 3 -",
        "1 2 object name 3 -",
        "2 2 subject other 3 1",
        "3 1 subject pronoun 3 2",
        "4 1 subject zero 1 1",
        "4 1 other pronoun 3 0",
        "4 3 other name 3 -",
        "6 2 object other 3 4",
    ]


def test_the_parts_of_a_text_are_joined_and_a_text_without_ids_is_named(read):
    mentions = read(
        a1_tsv=multicast("## np:s=1"),
        a2_tsv=multicast("## pro:s=1", uid=2),
        b_tsv=multicast("## np:s", text="bare"),
        c_conllu=conllu(""),
    )
    assert rows(mentions, "text distance") == ["tale -", "tale 1"]
    assert "left out: bare (elvish), c (" in mentions.attrs["notes"][0]
    with pytest.raises(InputError, match="a1.tsv and .*copy.tsv; keep one copy"):
        read(copy_tsv=multicast("## np:s=1"))


def test_multicast_reads_alike_once_pandas_or_r_has_saved_it(read, tmp_path):
    expected = read(a_tsv=multicast("## pro.1:s=1 #ac other #cc np:p=2 % 0.2:a=1"))
    pd.read_csv(tmp_path / "a.tsv", sep="\t").to_csv(tmp_path / "a.tsv", na_rep="NA")
    pd.testing.assert_frame_equal(read(), expected)


def test_a_users_own_table_needs_three_columns(read):
    mentions = read(a_csv="Clause;Referent;Form\n10;ann;pro\n2;ann;NP\n2;NA;name\n")
    assert rows(mentions, "clause form role distance") == ["2 name other -", "10 pronoun other 8"]
    assert mentions.attrs["notes"] == ["1 mentions have no referent, and were left out."]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (dict(a_conllu=conllu("", "(e1-x-1", "")), "line 3: a mention begins here"),
        (dict(a_conllu=conllu("(e1[1/2]-x-1)", "")), "line 2: a mention begins here"),
        (dict(a_conllu=conllu("") + conllu("", "e1)")), "line 6: the mention e1 has no beginning"),
        (dict(a_conllu=conllu("(e1-x-2)")), "line 2: the mention e1 has no word 2"),
        (dict(a_conllu=conllu("", "").replace("\tobj", "")), "line 3, is no word of CoNLL-U"),
        (dict(a_conllu=conllu("", "").replace("1\tobj", "9\tobj")), "line 3: .* no word 9"),
        (dict(a_conllu=conllu("", "").replace("1\tobj", "2\tobj")), "line 3: .* a circle"),
        (dict(a_conllu=conllu("")), "no text in .* has referent ids"),
        (dict(a_tsv=multicast("## np:s=1").replace("s\t0001", "s\tx")), "line 3: the refind"),
        (dict(a_tsv=multicast("## np:s=1") + "elvish\ttale\n"), "line 4: 2 cells"),
        (dict(a_csv="clause,referent,form\n1,a,name\n2,a,clitic"), "line 3: the form is 'clitic'"),
        (dict(a_csv="clause,referent,form\nfirst,a,name"), "line 2: the clause is 'first'"),
        (dict(a_csv="x,y\n1,2"), "is not a corpus"),
    ],
)
def test_a_broken_corpus_is_refused_with_its_line(read, files, message):
    with pytest.raises(InputError, match=message):
        read(**files)


@pytest.mark.parametrize("limit", ["bytes", "rows of a corpus"])
def test_a_very_large_corpus_is_refused(read, monkeypatch, limit):
    monkeypatch.setitem(limits.LIMITS, limit, 1)
    with pytest.raises(InputError, match=f"over the limit of 1 {limit}"):
        read(a_tsv=multicast("## np:s=1"))


BRACKETS = ["(e1-x-1", "e1)", "(e2-x-2", "e2)", "(e1[1/2]", "e1[1/2])", "(e1[2/2]", "e1[2/2])", ")"]


@given(st.lists(st.lists(st.sampled_from(BRACKETS), max_size=3).map("".join), max_size=5))
def test_any_brackets_are_read_or_refused(tmp_path_factory, brackets):
    path = tmp_path_factory.getbasetemp() / "any.conllu"
    path.write_text(conllu("(e0-x-1)", *brackets))
    try:
        assert read_mentions(path)["referent"][0] == "e0"
    except InputError as error:
        assert f"{path}, line " in str(error)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_corpus_reads_alike_from_windows(tmp_path, encoding):
    path = tmp_path / "the_lost_key.txt"
    path.write_bytes(STORY.read_text().replace("\n", "\r\n").encode(encoding))
    pd.testing.assert_frame_equal(read_mentions(path), read_mentions(STORY))


def test_an_export_holds_no_formula_and_reads_back(tmp_path):
    source, export = tmp_path / "story.conllu", tmp_path / "mentions.csv"
    source.write_text(STORY.read_text().replace("Omar", "=1+1").replace("e4", "NA"))
    main([str(source), f"--export_mentions={export}"])
    assert ",'=1+1\n" in export.read_text()
    pd.testing.assert_frame_equal(read_mentions(export), read_mentions(source))


def test_the_shares_are_of_third_persons_by_language(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text(multicast("## np:s=1 ## 0:s=1 ## pro.1:s=1 ## f0:s=1"))
    (tmp_path / "b.tsv").write_text(multicast("## np:s=1 ## pro:s=1 ## np:p=1", language="orcish"))

    def shares(*flags):
        main([str(tmp_path), "--json", *flags])
        languages = json.loads(capsys.readouterr().out)["choice"]["by_language"]
        return {name: one["distance"]["1"] for name, one in languages.items()}

    assert shares() == {
        "elvish": dict(name=0, pronoun=0, zero=1, other=0, n=1),
        "orcish": dict(name=0.5, pronoun=0.5, zero=0, other=0, n=2),
    }
    chosen = shares("--where", "role=subject", "person=1,3")
    assert (chosen["elvish"]["pronoun"], chosen["orcish"]["pronoun"]) == (0.5, 1)


def test_a_corpus_is_not_mistaken_for_a_broken_language():
    with pytest.raises(InputError, match="is a corpus.*read_mentions"):
        read_language(STORY)


def test_a_corpus_without_parts_of_speech_has_no_shares(tmp_path, capsys):
    (tmp_path / "a.conllu").write_text(conllu("(e1-x-1)").replace("NOUN", "_"))
    main([str(tmp_path), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["n_rows"] == 1 and "choice" not in result


def test_a_corpus_is_analysed_without_torch():
    code = "import sys, egg_anaphora.analyse as a; a.main(sys.argv[1:]); print(*sys.modules)"
    output = spawn("-c", code, str(STORY)).communicate()[0]
    assert "A pronoun or a zero is used for" in output and " torch " not in output


def test_the_case_of_a_label_makes_no_new_text_referent_or_class(tmp_path):
    path = tmp_path / "typed.csv"
    path.write_text(
        "language,text,clause,referent,role,class,form,signal\n"
        "Greek,Tale,1,Ann,subject,She,name,1 2\n"
        "greek,TALE,3,ann,subject,she,pronoun,3\n"
    )
    mentions = read_mentions(path)
    assert mentions["referent"].tolist() == ["Ann", "Ann"] and mentions["distance"][1] == 2
    told = read_told_stories(path, Reading())
    assert told.words == ("?", "Ann")
    assert told.meanings.tolist() == [[0, 1, 0, 0, 0, 0, 1], [0, 3, 0, 0, 0, 0, 1]]
