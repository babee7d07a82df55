"""The grammar sketch recovers what a language has, and claims nothing that it lacks."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt
from samples import all_meanings, discourse, handcrafted

from benchmarks.grammar_languages import REGULAR, UNSEGMENTED, generate
from egg_anaphora import analyse
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.grammar.induction import induce_grammar
from egg_anaphora.sentences.grammar.model import Example, Piece
from egg_anaphora.sentences.grammar.rendering import (
    FORMATS,
    NO_LEXICON,
    render,
    render_example,
    render_examples,
)
from egg_anaphora.sentences.readers.language_table import write_language
from egg_anaphora.sentences.worlds.handcrafted import close_gaps

WORDS = handcrafted("pronoun").words
MEANINGS = all_meanings(6)
SUBJ1, VERB1, _, SUBJ2, VERB2 = MEANINGS.T


def made(*columns):
    return Language(MEANINGS, close_gaps(np.column_stack(np.broadcast_arrays(*columns))), WORDS)


def sentence(text):
    return dict(zip(PAPER.names, text.split(), strict=True))


def shown(pieces):
    return pieces and " ".join(f"{'+'.join(piece.symbols)}={piece.gloss}" for piece in pieces)


def assert_has_no_lexicon(language, kind="unsegmented"):
    grammar = induce_grammar(language)
    assert (grammar.kind, grammar.lexicon, grammar.links, grammar.examples) == (kind, {}, {}, ())
    assert grammar.gloss(language.sentence(0), language.spell(language.signals[0])) is None
    assert render(grammar) == render_examples(grammar) == NO_LEXICON[kind]
    assert all("There is no lexicon" in render(grammar, to) for to in FORMATS)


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
    assert (grammar.kind, grammar.order) == ("compositional", known.order)
    assert {repeats.strategy for repeats in grammar.links.values()} == {known.repeat}
    assert grammar.coverage >= 0.95


def test_no_cut_wavers_inside_a_long_conjunction():
    known = generate("paradigms", 1_000_004)
    assert commonest(induce_grammar(known.language)) == known.lexicon


@pytest.mark.parametrize("family", ["synonyms", "noise"])
def test_variation_leaves_the_lexicon_whole(family):
    known = generate(family, 0, n_rows=800)
    grammar = induce_grammar(known.language)
    assert known.recall(grammar) == 1 and grammar.coverage < 0.9


@pytest.mark.parametrize(("seed", "family"), list(enumerate(UNSEGMENTED)))
def test_a_language_without_unbroken_words_gets_one_sentence(family, seed):
    assert_has_no_lexicon(generate(family, seed, n_rows=400).language)


def test_one_fused_clause_or_one_broken_word_leaves_no_lexicon():
    codes = np.random.default_rng(0).integers(20, 30, size=(7, 13, 3))
    assert_has_no_lexicon(made(*codes[SUBJ1, VERB1].T, SUBJ2, VERB2))
    assert_has_no_lexicon(made(20 + SUBJ1 % 3, VERB1, 30 + SUBJ1 % 2, SUBJ2, VERB2))


@pytest.mark.parametrize("pronoun", [40, 1], ids=["its own symbol", "a name's symbol"])
@pytest.mark.parametrize("share", [1, 0.6])
def test_no_pronoun_is_glossed_as_a_name(pronoun, share):
    used = (SUBJ1 == SUBJ2) & (np.random.default_rng(0).random(len(SUBJ1)) < share)
    language = made(SUBJ1, VERB1, np.where(used, pronoun, SUBJ2), VERB2)
    grammar = induce_grammar(language)
    for row in np.flatnonzero(used):
        pieces = grammar.gloss(language.sentence(row), language.spell(language.signals[row]))
        assert pieces[2] == ((str(pronoun),), "PRO.SUBJ1", "subj2", "pronoun")


def test_a_pronoun_that_only_one_word_takes_is_not_glossed_as_its_name():
    second = np.where(SUBJ1 == SUBJ2, 20 + (SUBJ2 == 1), SUBJ2)
    grammar = induce_grammar(made(SUBJ1, VERB1, second, VERB2))
    pieces = grammar.gloss(sentence("s0 v0 and s0 v1"), ["1", "7", "21", "8"])
    assert shown(pieces) == "1=s0 7=v0 21=REP.SUBJ1 8=v1"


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
    assert grammar.predict(sentence("s1 v0 and s1 v1")) == ("2", "7", "20", "8")


def test_an_anaphor_may_come_before_its_antecedent():
    grammar = induce_grammar(made(np.where(SUBJ1 == SUBJ2, 20, SUBJ1), VERB1, SUBJ2, VERB2))
    assert (grammar.links["subj2=subj1"].role, grammar.coverage) == ("subj1", 1)


def test_a_word_beside_a_marker_is_no_pronoun():
    grammar = induce_grammar(made(SUBJ1, VERB1, SUBJ2, 20 * (SUBJ1 == SUBJ2), VERB2))
    assert (grammar.links["subj2=subj1"].strategy, grammar.coverage) == ("marked", 1)


def test_a_context_is_not_said_and_its_anaphors_serve_wug_words():
    grammar = induce_grammar(discourse())
    assert grammar.order == ["subj2", "verb2", "obj2"]
    strategies = {link: repeats.strategy for link, repeats in grammar.links.items()}
    assert strategies == {"subj2=subj1": "gap", "subj2=obj1": "pronoun", "verb2=verb1": "word"}
    assert (grammar.coverage, grammar.n_held_out) == (1, (discourse().splits == "wug").sum())
    words = dict(zip(discourse().roles.names, ["w2", "w11", "w1", "w1", "w12", "w3"], strict=True))
    example = Example(None, "w2 w11 w1", "w1 w12 w3", grammar.gloss(words, ["30", "12", "3"]))
    assert render_example(example).splitlines() == [
        "  30         12    3",
        "  PRO.OBJ1   w12   w3",
        "  ‘w1 w12 w3’, after ‘w2 w11 w1’",
    ]


def test_held_out_rows_are_scored_and_not_learnt_from():
    test = np.random.default_rng(0).random(len(SUBJ1)) < 0.3
    language = made(SUBJ1 + 20 * test, VERB1, SUBJ2, VERB2)
    grammar = induce_grammar(replace(language, splits=np.where(test, "test", "train")))
    assert (grammar.coverage, grammar.glossed, grammar.n_held_out) == (0, 0, test.sum())
    assert not grammar.lexicon


@pytest.mark.parametrize(
    ("signal", "pieces"),
    [
        ("1 7 13 20", "1=s0 7=v0 13=and 20=PRO.SUBJ1 =GAP.VERB1"),
        ("1 7 13 1 7", "1=s0 7=v0 13=and 1=s0 7=v0"),
        ("1 7 13 20 5", None),
        ("7 1 13 20", None),
        ("1 7 20", None),
    ],
)
def test_a_signal_is_glossed_whole_or_not_at_all(plain, signal, pieces):
    assert shown(plain.gloss(sentence("s0 v0 and s0 v0"), signal.split())) == pieces


def test_examples_show_each_link_alone(plain):
    labels = [{p.gloss for p in e.pieces if p.gloss.isupper()} for e in plain.examples]
    assert [example.link for example in plain.examples] == [None, *PAPER.links.values()]
    assert labels == [set(), {"PRO.SUBJ1"}, {"GAP.VERB1"}]


def test_oddities():
    first = SUBJ1 * (SUBJ1 > 1), np.where(VERB1 == 9, 8, VERB1) * (VERB1 > 7)
    grammar = induce_grammar(made(*first, SUBJ2 * (SUBJ1 != SUBJ2), VERB2 * (VERB1 != VERB2)))
    assert grammar.oddities == ["conj is not said.", "Homonyms as verb1: 8 is v1 or v2."]
    assert grammar.lexicon["subj1"]["s0"][0].symbols == ()
    assert "verb1 is not said." in induce_grammar(made(SUBJ1, 13, SUBJ2, VERB2)).oddities


def test_a_particle_is_not_given_to_a_conjunction_that_the_file_lacks():
    grammar = induce_grammar(replace(made(SUBJ1, VERB1, 13, SUBJ2, VERB2), has_conj=False))
    assert "13=PTCL" in shown(grammar.examples[0].pieces)
    assert (grammar.coverage, grammar.oddities) == (1, ["Signals have the particle ‘13’."])


@pytest.mark.parametrize(
    ("language", "kind"),
    [
        (made(0 * SUBJ1), "unsegmented"),
        (made(0 * SUBJ1 + 3, 4), "unsegmented"),
        (made(*[SUBJ1] * 61), "undetermined"),
        (Language(MEANINGS[::50], MEANINGS[::50], WORDS), "undetermined"),
    ],
)
def test_languages_that_allow_no_sketch(language, kind):
    assert_has_no_lexicon(language, kind)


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
    example = Example(None, "", "long", (Piece(("100",) * 70, "long", "subj1", "word"),))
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
