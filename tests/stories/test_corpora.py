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
from egg_anaphora.stories.readers.mention_tables import read_told_stories

STORY = Path(__file__).parents[2] / "examples" / "the_lost_key.conllu"
TABLE = "text,clause,referent,form\n"


def multicast(words, text="tale", language="elvish", uid=1):
    """From words such as np.h:s=7, which is GRAID and the referent's number, or v:pred/gloss."""
    lines = ["corpus\ttext\tuid\tgword\tgloss\tgraid\tgform\tganim\tgfunc\trefind"]
    for word in words.split():
        word, _, gloss = word.partition("/")
        graid, _, referent = word.rpartition("=") if word[-1].isdigit() else (word, "", "")
        rest, _, function = graid.partition(":")
        form, _, animacy = rest.partition(".")
        cells = language, text, f"{uid:04}", "w", gloss, graid, form, animacy, function
        lines.append("\t".join([*cells, referent and referent.zfill(4)]))
    return "\n".join(lines) + "\n"


def conllu(*brackets, fields="eid-etype-head-other"):
    """One sentence whose words are a, b, c and so on, and all depend on the first."""
    lines = [f"# global.Entity = {fields}"]
    for n, entity in enumerate(brackets, start=1):
        tree = "0\troot" if n == 1 else "1\tobj"
        lines.append(f"{n}\t{chr(96 + n)}\t_\tNOUN\t_\t_\t{tree}\t_\tEntity={entity}")
    return "\n".join(lines) + "\n\n"


def treebank(*sentences, fields="eid-etype-head-other"):
    """From sentences of words such as "She PRON Person=3 2:nsubj (e1)". ∅ is an empty node."""
    lines = [f"# global.Entity = {fields}"] if fields else []
    for sentence in sentences:
        n = 0
        for word in sentence.split("; "):
            text, tag, features, edge, *entity = word.split()
            n += text != "∅"
            node, tree = (
                (f"{n}.1", ["_", "_", edge]) if text == "∅" else (n, [*edge.split(":"), "_"])
            )
            misc = f"Entity={entity[0]}" if entity else "_"
            lines.append("\t".join([str(node), text, "_", tag, "_", features, *tree, misc]))
        lines.append("")
    return "\n".join(lines) + "\n"


def sings(subject, entity):
    return f"{subject} 2:nsubj {entity}; sings VERB _ 0:root"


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


def test_a_cross_index_is_no_mention_but_a_bound_pronoun_is(read):
    words = (
        "## 0.1:s=1 -pro_1_s=1 v:pred ## pn_np.h:s=2 =lv_pro_h_s=2 v:pred ## 0.h:s=2 -pro_s=2 "
        "## v:pred -pro.h:s=2"
    )
    assert rows(read(a_tsv=multicast(words)), "referent form antecedent_role") == [
        "1 zero -",
        "2 name -",
        "2 zero subject",
        "2 pronoun subject",
    ]


def test_what_annotators_did_not_consider_is_no_clause_and_has_no_form(read):
    words = (
        "## np:s=1 #nc nc nc_np=2 #nc nc ## pro:s=1 nc_pro=2 "
        "## #ac pro:s=2 #nc nc % np:p=3 % 0:s=1 #rc rel_pro:s=1"
    )
    assert rows(read(a_tsv=multicast(words)), "clause referent form distance") == [
        "1 1 name -",
        "1 2 other -",
        "2 1 pronoun 1",
        "2 2 other 1",
        "3 2 pronoun 1",
        "3 3 name -",
        "4 1 zero 2",
        "5 1 other 1",
    ]


def test_a_type_holds_for_its_whole_chain_and_without_any_there_is_no_class(read):
    she = sings("She PRON _", "(e1--1)")
    mentions = read(a_conllu=treebank(sings("Ida PROPN _", "(e1-person-1)"), she, she))
    assert set(mentions["class"]) == {"human"} and not mentions.attrs["notes"]
    mentions = read(a_conllu=treebank(she))
    assert set(mentions["class"]) == {""} and "no entity types" in mentions.attrs["notes"][0]


def test_genders_make_the_class_and_speech_participants_have_their_own(read):
    classes = {
        ("Ida PROPN Gender=Fem", "(e1-person)"): "fem",
        ("she PRON Gender=Fem|Person=3", "(e1-person)"): "fem",
        ("I PRON Person=1", "(e1-person)"): "fem",  # she is quoted once
        ("he PRON Gender=Masc", "(e7-person)"): "human",  # or the class would betray the pronoun
        ("Tisch NOUN Gender=Masc", "(e2-object)"): "masc",
        ("it PRON Gender=Neut", "(e3-object)"): "nonhuman",
        ("sa DET Gender=Fem|Poss=Yes", "(e4-person)"): "human",
        ("they PRON Gender=Fem,Masc", "(e5-person)"): "human",
        ("you PRON Gender=Fem|Person=2", "(e6-person)"): "speech participant",
    }
    mentions = read(a_conllu=treebank(*(sings(*one) for one in classes)))
    assert mentions["class"].tolist() == list(classes.values())


def test_a_tables_genders_make_the_class(read, tmp_path):
    lines = "A,1,ann,np,F,,a b\nA,1,bob,np,m,,b\nA,1,eve,np,f,,e\nA,1,key,np,,,k\n"
    mentions = read(a_csv=f"text,clause,referent,form,Gender,role,signal\n{lines}")
    assert rows(mentions, "class same_class_rivals gender") == ["f 0 F", "m 0 m", "f 1 f", " 0 "]
    assert read_told_stories(tmp_path / "a.csv", Reading()).meanings[:, 4].tolist() == [1, 2, 1, 0]


def test_only_a_pronoun_that_a_name_could_replace_is_a_choice(read):
    kinds = dict.fromkeys(["Prs", "Dem", "Emp,Prs"], "pronoun")
    kinds |= dict.fromkeys(["Rel", "Int,Rel", "Neg", "Ind", "Tot", "Rcp"], "other")
    text = treebank(*(sings(f"x PRON PronType={kind}", "(e1)") for kind in kinds))
    assert read(a_conllu=text)["form"].tolist() == list(kinds.values())


def test_a_zero_takes_its_person_from_an_auxiliary_and_its_role_from_any_head(read):
    text = treebank(
        "∅ PRON _ 2:nsubj (e1); Hemos AUX Person=1 2:aux; cantado VERB _ 0:root",
        "Quiso VERB _ 0:root; ∅ PRON _ 1:dep|2:nsubj:xsubj (e2); cantar VERB _ 1:xcomp",
    )
    assert rows(read(a_conllu=text), "form role person") == ["zero subject 1", "zero subject 3"]


@pytest.mark.parametrize(("first", "last"), [("(e2", "e2)"), ("(e2[1/2])", "(e2[2/2])")])
def test_a_mention_across_sentences_is_left_out_and_counted(read, first, last):
    entities = "(e1-person)", first, last, "(e1)"
    mentions = read(a_conllu=treebank(*(sings("x NOUN _", one) for one in entities)))
    assert rows(mentions, "referent distance") == ["e1 -", "e1 3"]
    assert mentions.attrs["notes"] == ["1 mentions of a.conllu cross sentences, and were left out."]


def test_documents_without_names_read_alike_in_any_order(read):
    texts = ["# newdoc\n" + treebank(sings(f"{name} PROPN _", "(e1)")) for name in ("Ida", "Tom")]
    mentions = read(a_conllu="".join(texts))
    assert rows(mentions, "text words distance") == ["a Ida -", "a-2 Tom -"]
    pd.testing.assert_frame_equal(read(a_conllu="".join(texts[::-1])), mentions)


def test_a_users_own_table_needs_three_columns(read):
    mentions = read(a_csv="Clause;Referent;Form\n2;ann;NP\n2;NA;name\n10;ann;pro\n")
    assert rows(mentions, "clause form role distance") == ["2 name other -", "10 pronoun other 8"]
    one_text, left_out = mentions.attrs["notes"]
    assert "read as one text" in one_text and "1 mentions have no referent" in left_out


def test_ids_are_taken_as_they_are_spelt(read):
    ids = ["1.1", "1.10", "Rose", "rose", "01", "1"]
    mentions = read(a_csv=TABLE + "".join(f"A,{n},{one},name\n" for n, one in enumerate(ids)))
    assert mentions["referent"].tolist() == ids and mentions["distance"].isna().all()
    assert "referent rose was kept apart" in mentions.attrs["notes"][0]


def test_a_slip_in_its_name_does_not_cut_a_text(read):
    names = ["Tale one", "TALE ONE", "Tale\xa0one", "Tale one.", "Tale one"]
    mentions = read(a_csv=TABLE + "".join(f"{x},{n},ann,name\n" for n, x in enumerate(names)))
    assert rows(mentions, "text distance")[1:] == ["Tale one 1"] * 4


def test_a_tables_own_columns_are_kept_and_never_stand_in_for_ours(read):
    header = "text,clause,referent,form,distance,antecedent_role,rivals,same_class_rivals,RT,id,id"
    mentions = read(a_csv=f"{header}\nA,1,a,name,far,,0,0,-1.5,007,x\nA,2,a,pro,9,other,0,0\n")
    columns = "distance own_distance RT id id_11"
    assert rows(mentions, columns) == ["- far -1.5 007 x", "1 9 -  "]
    assert mentions["RT"].sum() == -1.5 and "as own_distance" in mentions.attrs["notes"][0]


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
        (dict(a_csv=TABLE + "A,1,a,name\n,2,a,name"), "line 3: the text is ''; fill it in"),
        (dict(a_csv=TABLE + "A,1,a,np\nA,2,b,np\nA,1,b,pro"), "line 4: the clause falls to 1"),
        (dict(a_csv="story,clause,referent,form\nA,2,a,np\nB,1,b,np"), "called text .*has story"),
        (dict(a_csv=TABLE + "A,10,a,np\nA,20,a,pro\nA,30,a,pro"), "in steps of 10"),
        (dict(a_conllu=conllu("(person)", fields="etype-identity")), "line 2: .* names no id"),
        (dict(a_conllu=treebank(sings("x X _", "(person-1)"), fields="")), "Entity is missing"),
        (dict(a_conllu=conllu("(e1)").replace("NOUN", "_")), "line 2, has no part of speech"),
        (dict(a_conllu=conllu("(e1)").replace("root", "_")), "line 2, .* no dependency relation"),
        (dict(a_conllu=conllu("B-PER").replace("Entity=", "NER=")), "named entities don't say"),
        (dict(a_txt="#begin document (a); part 000\na 0 0 Ida (0)\n"), "is in CoNLL-2012"),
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


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_corpus_reads_alike_however_it_was_saved(tmp_path, encoding, end):
    path = tmp_path / "the_lost_key.txt"
    path.write_bytes(STORY.read_text().replace("\n", end).encode(encoding))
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


def test_a_corpus_without_a_choice_has_no_shares(tmp_path, capsys):
    (tmp_path / "a.conllu").write_text(conllu("(e1-x-1)").replace("NOUN", "VERB"))
    main([str(tmp_path), "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["n_rows"] == 1 and "choice" not in result


def test_a_corpus_is_analysed_without_torch():
    code = "import sys, egg_anaphora.analyse as a; a.main(sys.argv[1:]); print(*sys.modules)"
    output = spawn("-c", code, str(STORY)).communicate()[0]
    assert "A pronoun or a zero is used for" in output and " torch " not in output


def test_a_table_to_teach_from_is_read_by_the_same_rules(tmp_path):
    path = tmp_path / "typed.csv"
    header = "text,clause,referent,role,class,Verb bias,Split,form,signal\n"
    lines = (
        "10,1,Bo B,subj,He,,Test,?,b\n2,1,Ann,,She,object,train,?,a n\n2,2,Ann,obj,she,,train,?,s\n"
    )
    path.write_text(header + lines)
    told = read_told_stories(path, Reading())
    assert told.words == ("?", "Ann", "Bo_B") and told.splits.tolist() == ["train", "train", "test"]
    assert [told.spell(signal) for signal in told.signals] == [["a", "n"], ["s"], ["b"]]
    meanings = [[0, 1, 0, 2, 1, 2, 1], [0, 2, 0, 1, 1, 0, 1], [1, 1, 1, 0, 0, 0, 2]]
    assert told.meanings.tolist() == meanings
    for old, new, fault in [
        ("2,2,Ann", "2,0,Ann", "line 4: the clause falls"),
        ("2,2,Ann", "2,2,", "line 4: the referent is missing"),
        ("?,b", "?,", "line 2: the signal is empty"),
        ("object,train", "object,test", "give the text 2 one split"),
        ("object", "0.7", "the verb_bias is '0.7' in the text 2"),
    ]:
        path.write_text(header + lines.replace(old, new))
        with pytest.raises(InputError, match=fault):
            read_told_stories(path, Reading())
