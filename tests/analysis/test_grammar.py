"""The grammar sketch recovers what a language has, and claims nothing that it lacks."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from samples import all_meanings, discourse, handcrafted

from benchmarks.grammar_languages import REGULAR, generate
from egg_anaphora import analyse
from egg_anaphora.errors import InputError
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.grammar import FORMATS, induce_grammar, render, render_example
from egg_anaphora.sentences.measures.mantel import mantel
from egg_anaphora.sentences.readers.language_table import write_language
from egg_anaphora.sentences.worlds.handcrafted import close_gaps

WORDS = handcrafted("pronoun").words
MEANINGS = all_meanings(6)
SUBJ1, VERB1, _, SUBJ2, VERB2 = MEANINGS.T


def made(*columns):
    return Language(MEANINGS, close_gaps(np.column_stack(np.broadcast_arrays(*columns))), WORDS)


def shown(pieces):
    return [(" ".join(piece.symbols), piece.gloss) for piece in pieces]


def commonest(grammar):
    lexicon = grammar.lexicon.items()
    return {(r, word): forms[0].symbols for r, words in lexicon for word, forms in words.items()}


@pytest.fixture(scope="module")
def plain():
    """A word is its number; a repeated subject is 20, and a repeated verb is left out."""
    second = np.where(SUBJ1 == SUBJ2, 20, SUBJ2), VERB2 * (VERB1 != VERB2)
    return induce_grammar(made(SUBJ1, VERB1, 13, *second))


@pytest.mark.parametrize(("seed", "family"), list(enumerate(REGULAR)))
def test_a_regular_language_is_recovered(family, seed):
    known = generate(family, seed, n_rows=600)
    grammar = induce_grammar(known.language)
    assert commonest(grammar) == known.lexicon
    assert (grammar.kind, grammar.order, grammar.free_order) == (known.kind, known.order, False)
    assert {treatment.strategy for treatment in grammar.links.values()} == {known.repeat}
    assert grammar.coverage >= 0.95


def test_no_cut_wavers_inside_a_long_conjunction():
    known = generate("paradigms", 1_000_004)
    assert commonest(induce_grammar(known.language)) == known.lexicon


@pytest.mark.parametrize("family", ["synonyms", "noise", "free order"])
def test_variation_leaves_the_lexicon_whole(family):
    known = generate(family, 0, n_rows=1000)
    grammar = induce_grammar(known.language)
    assert known.recall(set(commonest(grammar).items())) == 1
    assert grammar.free_order == (family == "free order")
    assert grammar.coverage < 0.9 < grammar.glossed


@pytest.mark.parametrize("kind", ["fusional", "holistic"])
def test_a_language_without_words_gets_no_grammar(kind):
    language = generate(kind, 0, n_rows=600).language
    grammar = induce_grammar(language)
    assert (grammar.kind, grammar.lexicon, grammar.links, grammar.examples) == (kind, {}, {}, ())
    assert grammar.coverage == grammar.glossed == 0
    assert [p.gloss for p in grammar.gloss(language.meanings[0], language.signals[0])] == ["?"]


def test_a_fused_clause_is_named_and_the_other_glossed():
    codes = np.random.default_rng(0).integers(20, 30, size=(7, 13, 3))
    grammar = induce_grammar(made(*codes[SUBJ1, VERB1].T, SUBJ2, VERB2))
    assert (grammar.kind, grammar.order) == ("partly compositional", ["subj2", "verb2"])
    assert (grammar.coverage, grammar.glossed) == (0, 0.4)
    assert grammar.oddities[0].startswith("subj1 and verb1 are said together")


def test_a_role_is_called_unsaid_only_if_nothing_could_say_it():
    codes = np.random.default_rng(0).integers(20, 60, size=(7, 13))
    fused = induce_grammar(made(codes[SUBJ1, VERB1], SUBJ2, VERB2)).oddities
    assert fused[0].startswith("subj1 and verb1 are said together")
    assert not [line for line in fused[1:] if line.startswith(("subj1", "verb1"))]
    assert "verb1 is not said." in induce_grammar(made(SUBJ1, SUBJ2, VERB2)).oddities


def test_a_language_with_structure_but_no_words_is_not_holistic():
    rng = np.random.default_rng(0)
    signals = rng.integers(1, 9, size=(len(MEANINGS), 8))
    signals[:, :4] = np.where(
        rng.random((len(MEANINGS), 4)) < 0.15, MEANINGS[:, [0, 1, 3, 4]], signals[:, :4]
    )
    language = made(*signals.T)
    assert 8 < mantel(language).z < 16
    grammar = induce_grammar(language)
    assert (grammar.kind, grammar.oddities) == ("fusional", ())


def test_stray_symbols_beside_a_pronoun_make_no_second_pronoun():
    repeats, rng = SUBJ1 == SUBJ2, np.random.default_rng(0)
    stray = 41 * (repeats & (SUBJ2 < 3))
    columns = np.c_[SUBJ1, VERB1, np.where(repeats, 40, 20 + SUBJ2), stray, 20 + VERB2]
    grammar = induce_grammar(made(*rng.permuted(columns, axis=1).T))
    (pronoun,) = grammar.links["subj2=subj1"].forms
    assert (pronoun.symbols, pronoun.share, len(pronoun.words)) == (("40",), pytest.approx(1), 6)


def test_many_roles_are_put_in_order():
    rng, names = np.random.default_rng(0), [f"role{at}" for at in range(12)]
    meanings, order = rng.integers(4, size=(300, 12)) + 4 * np.arange(12), rng.permutation(12)
    signals = (1 + rng.permutation(48) % 24)[meanings[:, order]]
    roles = Roles({name: name for name in names}, {})
    grammar = induce_grammar(Language(meanings, signals, [*map(str, range(48))], roles=roles))
    assert grammar.order == [names[at] for at in order]


def test_a_paradigm_and_an_optional_pronoun():
    used = (SUBJ1 == SUBJ2) & (np.random.default_rng(0).random(len(SUBJ1)) < 0.7)
    grammar = induce_grammar(made(SUBJ1, VERB1, np.where(used, 20 + SUBJ2 % 2, SUBJ2), VERB2))
    subject = grammar.links["subj2=subj1"]
    takers = {form.symbols: form.words for form in subject.forms}
    assert takers == {("21",): ("s0", "s2", "s4"), ("20",): ("s1", "s3", "s5")}
    assert subject.shares == pytest.approx({"pronoun": 0.7, "word": 0.3}, abs=0.08)
    assert grammar.predict(["s1", "v0", "and", "s1", "v1"]) == ("2", "7", "20", "8")


def test_an_anaphor_may_come_before_its_antecedent():
    grammar = induce_grammar(made(np.where(SUBJ1 == SUBJ2, 20, SUBJ1), VERB1, SUBJ2, VERB2))
    assert (grammar.links["subj2=subj1"].role, grammar.coverage) == ("subj1", 1)


def test_a_word_beside_a_marker_is_no_pronoun():
    grammar = induce_grammar(made(SUBJ1, VERB1, SUBJ2, 20 * (SUBJ1 == SUBJ2), VERB2))
    assert (grammar.links["subj2=subj1"].strategy, grammar.coverage) == ("marked", 1)


def test_a_context_is_not_said_and_its_anaphors_serve_wug_words():
    grammar = induce_grammar(discourse())
    assert grammar.order == ["subj2", "verb2", "obj2"]
    strategies = {link: treatment.strategy for link, treatment in grammar.links.items()}
    assert strategies == {"subj2=subj1": "gap", "subj2=obj1": "pronoun", "verb2=verb1": "word"}
    assert (grammar.coverage, grammar.n_held_out) == (1, (discourse().splits == "wug").sum())
    example = grammar.example([2, 11, 1, 1, 12, 3], [30, 12, 3])
    assert render_example(example).splitlines() == [
        "  30         12    3",
        "  PRO.OBJ1   w12   w3",
        "  ‘w1 w12 w3’, after ‘w2 w11 w1’",
    ]


def test_held_out_rows_are_scored_and_not_learnt_from():
    test = np.random.default_rng(0).random(len(SUBJ1)) < 0.3
    language = made(SUBJ1 + 20 * test, VERB1, SUBJ2, VERB2)
    grammar = induce_grammar(replace(language, splits=np.where(test, "test", "train")))
    assert (grammar.coverage, grammar.glossed, grammar.n_held_out) == (0, 0.75, test.sum())


@pytest.mark.parametrize(
    ("signal", "pieces"),
    [
        ([1, 7, 13, 20, 0, 5], "1=s0 7=v0 13=and 20=PRO.SUBJ1 =GAP.VERB1"),
        (["1", "7", "13", "5"], "1=s0 7=v0 13=and 5=? =GAP.VERB1"),
        ([9, 1, 13, 20], "9=? 1=s0 13=and 20=PRO.SUBJ1 =GAP.VERB1"),
    ],
)
def test_glosses(plain, signal, pieces):
    glossed = plain.gloss(["s0", "v0", "and", "s0", "v0"], signal)
    assert " ".join(map("=".join, shown(glossed))) == pieces


def test_a_word_in_free_order_may_come_in_parts():
    columns = np.column_stack([SUBJ1, 20 + SUBJ1, VERB1, 30 + SUBJ2, 30 + VERB2])
    grammar = induce_grammar(made(*np.random.default_rng(0).permuted(columns, axis=1).T))
    assert (grammar.coverage_in_any_order, grammar.coverage < 0.05) == (1, True)
    glosses = [p.gloss for p in grammar.gloss([1, 7, 13, 2, 8], [21, 38, 1, 99, 32, 7])]
    assert glosses == ["s0.SUBJ1", "v1.VERB2", "s0.SUBJ1", "?", "s1.SUBJ2", "v0.VERB1"]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.sampled_from(MEANINGS.tolist()), st.lists(st.integers(1, 21), max_size=12), st.booleans())
def test_any_signal_is_glossed_whole(plain, meaning, signal, free_order):
    pieces = replace(plain, free_order=free_order).gloss(meaning, signal)
    assert [int(symbol) for piece in pieces for symbol in piece.symbols] == signal


def test_a_meaning_needs_every_role(plain):
    with pytest.raises(InputError, match="subj1, verb1"):
        plain.gloss(["s0", "v0"], [1])


def test_examples_show_each_link_alone(plain):
    labels = [{p.gloss for p in e.pieces if p.gloss.isupper()} for e in plain.examples]
    assert [example.link for example in plain.examples] == [None, *PAPER.links.values()]
    assert labels == [set(), {"PRO.SUBJ1"}, {"GAP.VERB1"}]


def test_oddities():
    first = SUBJ1 * (SUBJ1 > 1), np.where(VERB1 == 9, 8, VERB1) * (VERB1 > 7)
    grammar = induce_grammar(made(*first, SUBJ2 * (SUBJ1 != SUBJ2), VERB2 * (VERB1 != VERB2)))
    assert set(grammar.oddities) == {
        "conj is not said.",
        "Homonyms as verb1: 8 is v1 or v2.",
        "Usually said by silence: s0 as subj1, v0 as verb1.",
        "The empty signal says ‘s0 v0 and s0 v0’.",
    }


def test_a_particle_is_not_given_to_a_conjunction_that_the_file_lacks():
    grammar = induce_grammar(replace(made(SUBJ1, VERB1, 13, SUBJ2, VERB2), has_conj=False))
    assert shown(grammar.gloss([1, 7, 13, 2, 8], [1, 7, 13, 2, 8]))[2] == ("13", "PTCL")
    assert grammar.coverage == 1


@pytest.mark.parametrize(
    ("language", "kind"),
    [
        (made(0 * SUBJ1), "uninformative"),
        (made(0 * SUBJ1 + 3, 4), "uninformative"),
        (made(*[SUBJ1] * 61), "undetermined"),
        (Language(MEANINGS[::50], MEANINGS[::50], WORDS), "undetermined"),
    ],
)
def test_languages_that_allow_no_sketch(language, kind):
    grammar = induce_grammar(language)
    assert (grammar.kind, grammar.coverage, grammar.predict(MEANINGS[0])) == (kind, 0, None)
    assert all(kind in render(grammar, to) for to in FORMATS)


def test_users_text_stays_text():
    odd = ["<b>", "a|b", "*x*", "[l](u)", r"\input{f}", "50%_$&#", "\x1b[2J", "&amp;", "`c`", "~^"]
    language = made(SUBJ1, VERB1, SUBJ2, VERB2)
    grammar = induce_grammar(
        replace(language, symbols=["", *odd, "a", "b"], words=["", *odd, *"abc"])
    )
    assert all("\x1b" not in render(grammar, to) for to in FORMATS)

    page = MarkdownIt("commonmark").enable("table").render(render(grammar, "markdown"))
    cells = {html.unescape(cell) for cell in re.findall("<td>(.*)</td>", page)}
    assert cells >= set(odd) - {"\x1b[2J"}
    assert not re.search("<(b|em|a|code)[ >]", page)

    latex = render(grammar, "latex")
    assert r"\textbackslash{}input\{f\}" in latex and r"50\%\_\$\&\#" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_long_glosses_and_a_long_lexicon_fit_on_the_page(tmp_path):
    rng = np.random.default_rng(0)
    meanings = rng.integers(70, size=(900, 2)) + 1
    signals = rng.integers(100, 200, size=(71, 5))[meanings].reshape(900, -1)
    words = ["?", "a--b", "50%_$&#", *(f"Wolfeschlegelsteinhausen{at}" for at in range(68))]
    roles = Roles({"subj1": "noun", "obj1": "noun"}, {})
    grammar = induce_grammar(Language(meanings, signals, words, roles=roles))
    assert len(grammar.lexicon["obj1"]) == 70
    example = grammar.example(meanings[0], [*signals[0], *range(100, 160)])
    body = f"{render(grammar, 'latex')}\n\n{render_example(example, 'latex')}"
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "sketch.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "sketch.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert b"Overfull" not in (tmp_path / "sketch.log").read_bytes()


def test_the_command(tmp_path, capsys):
    path = tmp_path / "language.csv"
    language = made(VERB1, SUBJ1, VERB2, SUBJ2, 20 + SUBJ2)
    rows = np.random.default_rng(0).permutation(len(MEANINGS))[:150]
    write_language(path, Language(MEANINGS[rows], language.signals[rows], WORDS))

    def output(*flags):
        analyse.main([str(path), *flags])
        return capsys.readouterr().out

    grammar = json.loads(output("--grammar", "--json"))["grammar"]
    assert grammar["order"] == ["verb1", "subj1", "verb2", "subj2"]
    assert (grammar["lexicon"]["subj2"]["s0"], grammar["coverage"]) == ("1 21", 1)
    assert "Word order: verb1 subj1 verb2 subj2." in output("--grammar")
    assert "| s0 | 1 | 1 21 |" in output("--grammar_as", "markdown")
    assert output("--grammar_as", "latex").startswith(r"{\raggedright Grammar: compositional.")
    with pytest.raises(SystemExit, match="2"):
        output("--grammar_as", "latex", "--json")
