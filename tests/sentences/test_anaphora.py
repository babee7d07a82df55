import numpy as np
import pytest
from samples import all_meanings, discourse, handcrafted

from benchmarks.calibration import outcome
from benchmarks.synthetic import FAMILIES, THREE_CLAUSES
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.measures.anaphora import anaphora
from egg_anaphora.sentences.measures.repeats.decision import anaphora_test
from egg_anaphora.sentences.worlds.handcrafted import close_gaps, draw_lexicon, speak

FOUND = {"overt", "elided"}
ONE_LINK = Roles(PAPER.kinds, {"subject": PAPER.links["subject"]})
MEANINGS = all_meanings(7)
SUBJECT_REPEATS = MEANINGS[:, 0] == MEANINGS[:, 3]


def run(meanings, signals, roles=PAPER, with_evidence=False):
    """Each link's test and any evidence in one dict, with word numbers for words."""
    language = Language(meanings, close_gaps(signals), range(1000), roles=roles)
    found = anaphora(language, with_evidence=with_evidence).to_json()
    return {
        name: found["links"][link] | found.get("evidence", {}).get(name, {})
        for name, link in roles.links.items()
    }


def verdicts(meanings, signals, roles=PAPER):
    return {name: test["verdict"] for name, test in run(meanings, signals, roles).items()}


def paradigm(test):
    return {" ".join(form["form"]): sorted(form["words"]) for form in test["forms"]}


class Story:
    """3,000 sentences over 15 subjects and verbs, each word two of 20 symbols, and 21 for `and`."""

    with_evidence = False

    def __init__(self, n_synonyms=1, n_rows=3000):
        rng = self.rng = np.random.default_rng(0)
        self.meanings = rng.integers(15, size=(n_rows, 5)) * [1, 1, 0, 1, 1] + [0, 15, 30, 0, 15]
        self.meanings[::5, 3] = self.meanings[::5, 0]
        self.subjects = self.meanings[:, 3]
        self.repeats = self.meanings[:, 0] == self.subjects
        codes = np.c_[np.divmod(rng.permutation(400), 20)] + 1
        self.slots = codes[self.meanings * n_synonyms + rng.integers(n_synonyms, size=(n_rows, 5))]
        self.slots[:, 2] = 21, 0

    def fuse(self):
        clauses = self.rng.integers(1, 21, size=(15, 30, 2, 2))
        for at in (0, 3):
            self.slots[:, at : at + 2] = clauses[self.meanings[:, at], self.meanings[:, at + 1]]

    def say(self, rows, *symbols):
        """Put one or two symbols, each a number or a column, in the second subject's place."""
        form = np.broadcast_arrays(*[*symbols, 0][:2], self.subjects)[:2]
        self.slots[rows, 3] = np.stack(form, axis=1)[rows]
        return self.test()

    def test(self):
        signals = self.slots.reshape(len(self.slots), -1)
        return run(self.meanings, signals, ONE_LINK, self.with_evidence)["subject"]


@pytest.mark.parametrize(
    ("name", "verdict", "effect", "anaphors", "changes"),
    [
        ("no_elision", "none", 0, ([], []), (0, 0)),
        ("pronoun", "overt", 1, (["26"], ["27"]), (0, 1)),
        ("pro_drop", "elided", 2, ([], []), (1, 0)),
    ],
)
def test_the_handcrafted_languages(name, verdict, effect, anaphors, changes):
    n_words = 9 if name == "pronoun" else 6  # nine are more than all their pairs and pairings
    language = handcrafted(name, n_words)
    tests = run(language.meanings, language.signals, with_evidence=True).values()
    for test, forms in zip(tests, anaphors, strict=True):
        assert (test["verdict"], test["effect"]) == (verdict, pytest.approx(effect, abs=0.01))
        assert list(paradigm(test)) == forms and test["anaphors"] == test["forms"]
        for form in test["forms"]:
            assert (form["coverage"], form["elsewhere"], form["n_referents"]) == (1, 0, n_words)
        assert (test["deletions"], test["substitutions"]) == changes
        assert test["n_pairs"] == min(n_words**3 * (n_words - 1), 5000)


def test_the_p_value_is_exact_and_corrected_for_the_links_that_are_tested():
    language = handcrafted("pronoun", 6)
    assert run(language.meanings, language.signals)["verb"]["p_value"] == 4 / 720
    rows = language.meanings[:, 0] != language.meanings[:, 3]
    assert run(language.meanings[rows], language.signals[rows])["verb"]["p_value"] == 2 / 720


def test_a_small_calibration():
    names = [name for name, family in FAMILIES.items() if not family.held_out]
    outcomes = [outcome(name, 200, (1300, 2000)) for name in names]
    assert sum(one.false_alarm for one in outcomes) <= 1
    assert np.mean([one.right_kind for one in outcomes]) >= 0.9


def test_he_and_she_in_half_the_repeats():
    story = Story()
    test = story.say(story.repeats & (story.rng.random(3000) < 0.5), 22 + story.subjects % 2, 24)
    assert (test["verdict"], test["effect"]) == ("overt", pytest.approx(0.5, abs=0.05))
    assert paradigm(test) == {"22 24": [*range(0, 15, 2)], "23 24": [*range(1, 15, 2)]}


@pytest.mark.parametrize("first_symbol", [1, 22])
def test_five_short_pronouns(first_symbol):
    story = Story()
    test = story.say(story.repeats, first_symbol + story.subjects // 3)
    assert test["verdict"] == "overt"
    assert paradigm(test) == {f"{first_symbol + c}": [*range(3 * c, 3 * c + 3)] for c in range(5)}


def test_short_pronouns_in_free_variation():
    story = Story()
    test = story.say(story.repeats, story.rng.integers(22, 26, size=3000))
    assert (test["verdict"], test["effect"]) == ("overt", pytest.approx(1))
    assert set(paradigm(test)) == {"22", "23", "24", "25"}


def test_a_pronoun_for_some_words_shows_word_by_word():
    story = Story()
    story.with_evidence = True
    test = story.say(story.repeats & (story.subjects < 7), 22)
    assert test["verdict"] == "overt" and paradigm(test) == {"22": [*range(7)]}
    for word, row in test["by_word"].items():
        effects = [row[key] for key in ("shared_form", "shortening", "word_missing")]
        assert effects == pytest.approx([float(word < 7)] * 3, abs=0.1)
    assert len(test["by_word"]) == 15


@pytest.mark.parametrize("second_symbol", [0, 50])
def test_a_form_for_each_word_is_no_anaphor_even_if_shorter_or_partly_shared(second_symbol):
    story = Story()
    test = story.say(story.repeats, 22 + story.subjects, second_symbol)
    assert test["verdict"] == "none" and test["forms"] == [] and test["word_missing"] > 0.9


@pytest.mark.parametrize(
    ("options", "fused", "right"),
    [
        ({}, False, {"none"}),
        ({}, True, {"none"}),
        ({"n_synonyms": 3}, False, {"none"}),
        ({"n_synonyms": 3, "n_rows": 300}, False, {"none", "inconclusive"}),
    ],
)
def test_a_marker_beside_the_word_is_no_anaphor(options, fused, right):
    story = Story(**options)
    if fused:
        story.fuse()
    story.slots[story.repeats, 2, 1] = 22
    test = story.test()
    assert test["shared_form"]["p_value"] < 0.05 and test["verdict"] in right


def test_a_pronoun_among_fused_words():
    story = Story()
    story.fuse()
    story.slots[story.repeats, 4] = story.meanings[story.repeats, 4, None] + 20
    test = story.say(story.repeats, 22)
    assert test["verdict"] == "overt" and list(paradigm(test)) == ["22"]


def test_numbering_the_pairs_is_no_anaphora():
    story = Story()
    number = story.meanings[:, 0] * 15 + story.subjects  # in base 16, every repeat ends in 0
    story.slots[:, 0] = 0
    test = story.say(slice(None), number // 16 + 1, number % 16 + 1)
    assert test["shared_form"]["p_value"] < 0.05 and test["verdict"] == "inconclusive"


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize("n_synonyms", [1, 3])
def test_a_clipped_word_is_no_gap(end, n_synonyms):
    story = Story(n_synonyms)
    test = story.say(story.repeats, story.slots[:, 3, end])
    assert test["shortening"]["p_value"] < 0.05
    assert test["verdict"] == "none" and "clipped" in test["reason"]


def test_numbering_the_sets_of_two_words_is_no_anaphora():
    story = Story()
    low, high = np.sort(story.meanings[:, [0, 3]]).T
    number = high * (high + 1) + 2 * low + (story.meanings[:, 0] > story.subjects)
    story.slots[:, 0] = 0
    test = story.say(slice(None), number // 18 + 1, number % 18 + 1)
    assert test["shared_form"]["p_value"] < 0.05
    assert test["verdict"] == "inconclusive" and "as a set" in test["reason"]


@pytest.mark.parametrize(("marker", "verdict"), [(False, "overt"), (True, "inconclusive")])
def test_a_form_among_arbitrary_pair_codes_must_add_no_length(marker, verdict):
    story = Story()
    codes = story.rng.integers(1, 21, size=(15, 15, 2, 2))
    story.slots[:, [0, 3]] = codes[story.meanings[:, 0], story.subjects]
    story.slots[story.repeats, 2 if marker else 3, 1] = 22
    assert story.test()["verdict"] == verdict


@pytest.mark.parametrize(
    ("family", "seed"),
    [
        ("backward", 6),  # the verbs, which a gap parts from their subjects, are no pronouns
        ("three clauses", 5),  # a third clause's gaps hide the word's uses from the fit
        ("a short paradigm", 38),  # forms that only show once the lost word is added back
        ("marked, entangled", 86),  # a form that adds no length, where the word is hard to trace
        ("marked, a code for each pair", 60),  # a small but steady saving among uneven codes
        ("discourse", 58),  # another word agrees with the pronoun's referent
        ("discourse", 56),  # and with a gap's, which is no clipping
    ],
)
def test_kinds_that_are_easily_mistaken(family, seed):
    assert outcome(family, seed, (1300, 20_000)).right_kind


def test_two_links_to_one_role_are_told_apart():
    story = discourse()
    tests = run(story.meanings, story.signals, story.roles)
    assert [test["verdict"] for test in tests.values()] == ["elided", "overt", "none"]
    assert [test["word_missing"] for test in tests.values()] == pytest.approx([1, 1, 0], abs=0.01)


@pytest.mark.parametrize(
    ("family", "seed", "rows"),
    [
        ("objects, optional clipping", 81, (300, 20_000)),  # what is kept is slight when optional
        ("numbered unordered pairs", 430, (300, 1500)),  # too few rows to show the sets
        ("a code for each pair", 75, (300, 20_000)),  # the repeats' codes happen to be short
    ],
)
def test_languages_that_only_look_anaphoric(family, seed, rows):
    assert not outcome(family, seed, rows).false_alarm


@pytest.mark.parametrize("form", [0, 30])
def test_a_third_clauses_anaphor_does_not_leak_into_the_second(form):
    rng = np.random.default_rng(0)
    meanings = rng.integers(10, size=(3000, 6)) + [1, 11] * 3
    for anaphor, antecedent in ((2, 0), (4, 0), (4, 2)):
        again = rng.random(3000) < 0.5
        meanings[again, anaphor] = meanings[again, antecedent]
    signals = meanings.copy()
    signals[meanings[:, 4] == meanings[:, 0], 4] = form
    tests = run(meanings, signals, THREE_CLAUSES)
    assert tests["subj3=subj1"]["verdict"] == ("overt" if form else "elided")
    assert tests["subj2=subj1"]["verdict"] == "none"
    assert tests["subj2=subj1"]["word_missing"] == pytest.approx(0, abs=0.01)


def test_a_significant_but_rare_anaphor_is_no_verdict():
    story = Story()
    test = story.say(story.repeats & (story.rng.random(3000) < 0.15), 22, 23)
    assert test["p_value"] < 0.05 and test["effect"] == pytest.approx(0.15, abs=0.03)
    assert test["verdict"] == "none"


def test_what_a_gap_brings_together_is_not_an_anaphor():
    signals = np.insert(MEANINGS, 4, 20, axis=1)  # and subj2 20 verb2
    signals[SUBJECT_REPEATS, 3] = 0
    test = run(MEANINGS, signals, ONE_LINK, with_evidence=True)["subject"]
    assert test["shared_form"]["p_value"] < 0.05
    assert test["verdict"] == "elided" and test["anaphors"] == []


def test_an_anaphor_is_named_whole_and_without_its_neighbours():
    signals = np.insert(MEANINGS, 4, 0, axis=1)
    signals[SUBJECT_REPEATS, 3:5] = 15, 9  # the conjunction's symbol, and a verb's
    assert list(paradigm(run(MEANINGS, signals)["subject"])) == ["15 9"]


def test_one_roles_anaphor_does_not_leak_when_repeats_go_together():
    both = (MEANINGS[:, 1] == MEANINGS[:, 4]) == SUBJECT_REPEATS
    meanings = MEANINGS[both | (np.random.default_rng(0).random(len(both)) < 0.3)]
    signals = meanings.copy()
    signals[meanings[:, 1] == meanings[:, 4], 4] = 0
    assert verdicts(meanings, signals) == {"subject": "none", "verb": "elided"}


def test_rare_repeats_do_not_stand_out_by_being_noisy():
    meanings = all_meanings(8)
    alarms = 0
    for rng in np.random.default_rng(0).spawn(20):
        kept = meanings[(meanings[:, 0] != meanings[:, 3]) | (rng.random(len(meanings)) < 0.08)]
        holistic = close_gaps(rng.integers(3, size=(len(kept), 16)))
        alarms += (
            anaphora_test(kept, holistic, rng, ONE_LINK)["subj2=subj1"].test["p_value"] or 1
        ) <= 0.025
    assert alarms <= 2


@pytest.mark.parametrize(("n_words", "n_rows"), [(200, 3000), (600, 8000)])
def test_hundreds_of_words_with_most_pairs_unseen(n_words, n_rows):
    rng = np.random.default_rng(0)
    meanings = rng.integers(n_words, size=(n_rows, 5)) * [1, 1, 0, 1, 1]
    meanings[::5, 3] = meanings[::5, 0]
    meanings[::4, 4] = meanings[::4, 1]
    slots = rng.integers(1, 31, size=(n_words, 2))[meanings]
    slots[:, 3:] *= (meanings[:, :2] != meanings[:, 3:])[..., None]
    assert verdicts(meanings, slots.reshape(n_rows, -1)) == {"subject": "elided", "verb": "elided"}


@pytest.mark.parametrize(
    ("meanings", "reason"),
    [
        (all_meanings(4), "needs 5 words"),
        (MEANINGS[~SUBJECT_REPEATS], "no sentence repeats"),
        (MEANINGS[~SUBJECT_REPEATS | (MEANINGS[:, [1, 4]].sum(axis=1) == 17)], "and has 14"),
        (MEANINGS[(MEANINGS[:, 1] == MEANINGS[:, 4]) == SUBJECT_REPEATS], "told apart"),
    ],
)
def test_thin_data_is_inconclusive(meanings, reason):
    signals = speak("pronoun", meanings, draw_lexicon(16, np.random.default_rng(0)))
    test = run(meanings, signals)["subject"]
    assert (test["verdict"], test["p_value"], test["effect"]) == ("inconclusive", None, None)
    assert reason in test["reason"]


@pytest.mark.parametrize(
    ("name", "kind", "size"), [("pronoun", "substitution", 1), ("pro_drop", "deletion", 0)]
)
def test_minimal_pairs_change_the_anaphors_role_and_mark_its_place(name, kind, size):
    language = handcrafted(name)
    pairs = run(language.meanings, language.signals, with_evidence=True)["verb"]["minimal_pairs"]
    assert len({pair["repeat"]["meaning"][4] for pair in pairs}) == 3
    for pair in pairs:
        assert pair["repeat"]["meaning"][:4] == pair["other"]["meaning"][:4]
        end = len(pair["repeat"]["signal"])
        assert (pair["kind"], pair["span"]) == (kind, [end - size, end])


def test_a_shorter_signal_that_is_no_deletion_shows_no_gap():
    signals = MEANINGS.copy()
    signals[SUBJECT_REPEATS, 3] = 0
    changed = SUBJECT_REPEATS & (MEANINGS[:, 1] > 9)  # five verbs of seven
    signals[changed] = signals[changed, ::-1]
    test = run(MEANINGS, signals, ONE_LINK, with_evidence=True)["subject"]
    assert test["verdict"] == "elided" and test["deletions"] == pytest.approx(2 / 7)
    assert {(pair["kind"], pair["span"]) for pair in test["minimal_pairs"]} == {("other", None)}
