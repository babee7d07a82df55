"""The measures of storytelling, on pairs whose language is written by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from egg_anaphora.display.printing import result_tables
from egg_anaphora.runs.measuring import measure_run
from egg_anaphora.stories.measures.effects import judged
from egg_anaphora.stories.measures.matched_stories import experiments
from egg_anaphora.stories.measures.mentions import with_context
from egg_anaphora.stories.measures.narration import Narration
from egg_anaphora.stories.worlds.chains import OBJECT, SUBJECT
from egg_anaphora.stories.worlds.memory import DISTANCE, LAST_CLAUSE, LAST_ROLE, NAME
from egg_anaphora.stories.worlds.narrative import Narrative

BOOK = Narrative(n_stories=60, blur=0, cue=0).dataset()
CLASSES, N_NAMES = BOOK.cast.classes, len(BOOK.words)
MARK = 50  # a signal is a name's number twice, or a symbol from here on, or empty


def in_last_clause(cards, role=None):
    has_role = True if role is None else cards[..., LAST_ROLE] == role
    return (cards[..., DISTANCE] == LAST_CLAUSE) & has_role


def pair(rules, misheard=0):
    """A rule gives a short signal's cards. The signal is said where it fits only one card."""

    def say(cards):
        signals = np.pad(cards[:, 0, [NAME, NAME]], [(0, 0), (0, 1)])
        for symbol, fits in rules.items():
            signals[fits(cards)[:, 0] & (fits(cards).sum(axis=1) == 1)] = symbol, 0, 0
        return signals

    def chances(signals, cards):
        signals = np.pad(signals, [(0, 0), (0, 1)])  # a batch of zeros may have no symbols
        said = signals[:, 0].clip(max=N_NAMES - 1)
        weights = np.eye(N_NAMES)[np.where(said == misheard, 1, said)] * BOOK.cast.is_trained
        for symbol, fits in rules.items():
            rows = np.flatnonzero(signals[:, 0] == symbol)
            weights[rows] = 0
            weights[rows[:, None], cards[rows, :, NAME]] = fits(cards[rows])
        return weights / weights.sum(axis=1, keepdims=True).clip(min=1)

    symbols = [*map(str, range(2 * MARK))]

    def listen(*heard):
        return chances(*heard).argmax(axis=1)

    def ways(cards):
        return cards[None], np.ones((1, len(cards)))

    return Narration(BOOK, ways, say, listen, chances, symbols)


def measured(narration):
    mentions = narration.mentions(np.arange(len(BOOK.meanings)))
    return measure_run(mentions=mentions, narration=narration)


BY_ROLE = {0: lambda c: in_last_clause(c, SUBJECT), MARK: lambda c: in_last_clause(c, OBJECT)}
BY_CLASS = {
    MARK + n: lambda c, n=n: in_last_clause(c) & (CLASSES[c[..., NAME]] == n) for n in (0, 1)
}


def test_a_zero_for_subjects_and_a_pronoun_for_objects():
    result = measured(pair(BY_ROLE))
    assert result["summary"] == (
        "The agents have a zero for the last clause's subject; and a pronoun, 50, "
        "for the last clause's object."
    )
    assert result["summary_kind"] == "proven"
    by_role, by_distance = result["choice"]["antecedent_role"], result["choice"]["distance"]
    assert by_role["subject"]["zero"] == by_role["object"]["pronoun"] == 1
    assert by_distance["2"]["name"] == by_distance["first"]["name"] == 1
    scores = result["reference"]
    assert (scores["new"]["length"], scores["same_subject"]["length"]) == (2, 0)
    assert (scores["given"]["wug"], scores["far"]["follows_swap"]) == (1, 0)
    assert result["whole_stories"] == {"understood": 1, "flawless": 1, "n": 12}
    found = result["experiments"]
    assert [one["production"] for one in found["distance"].values()] == [1, 0, 0, 0]
    assert [one["interpretation"] for one in found["antecedent_role"].values()] == [0, 1]
    assert [one["expectation"] for one in found["antecedent_role"].values()] == [1, 0]
    assert {name: one["verdict"] for name, one in result["effects"].items()} == dict(
        former_role="misses",  # both are always reduced
        pronoun_reading="misses",  # the overt pronoun is the object's
        rival="misses",
        verb_reading="misses",
        verb_choice="disputed",
        zero="agrees",
        distance="misses",  # nothing is left at two clauses
        role_now="misses",
    )
    assert result["effects"]["zero"]["agents"] == {"subject": 1, "object": 0}
    pull = result["effects"]["pronoun_reading"]["agents"]
    assert pull == {"pronoun": 0, "no prompt": pytest.approx(0.75, abs=0.1)}  # --subject_weight 3
    assert result_tables(result)[0].title == "Known effects"


def test_he_and_she_give_way_to_the_name_beside_a_rival_of_their_class():
    result = measured(pair(BY_CLASS))
    keys = "signal", "class", "commonest_class", "class_share"
    found = sorted([one[key] for key in keys] for one in result["pronouns"])
    assert found == [["50", 0, "female", 1], ["51", 1, "male", 1]]
    assert result["effects"]["rival"]["agents"] == {"other class": 1, "same class": 0}
    assert result["effects"]["zero"]["verdict"] == "untested"
    assert all(one["use"].startswith("someone in the last clause") for one in result["pronouns"])
    rivals = result["experiments"]["rival_of_subject"]
    assert [one["production"] for one in rivals.values()] == [1, 0]
    assert [one["interpretation"] for one in rivals.values()] == [1, 0.5]
    assert result["choice"]["same_class_rivals"]["0"]["pronoun"] == 1


def test_a_zero_that_is_one_classs_pronoun_is_no_evidence_about_roles():
    result = measured(pair({0: BY_CLASS[MARK], MARK: BY_CLASS[MARK + 1]}))
    assert result["effects"]["zero"]["reason"] == "one clause on, no class has both forms"
    rivals = result["experiments"]["rival_of_subject"]
    assert [one["interpretation"] for one in rivals.values()] == [1, 0.5]  # the zero is heard too


def test_a_matched_storys_people_are_never_speech_participants():
    names = np.array(["speech participant", "human"])[BOOK.chains.noun_class]
    dataset = replace(BOOK, annotations={"class_name": names.tolist()})
    found = experiments(replace(pair({MARK: BY_CLASS[MARK + 1]}), dataset=dataset)).experiments
    assert "rival_of_subject" not in found  # one class is left
    assert found["antecedent_role"]["subject"].interpretation == 0.5


def test_a_nickname_is_short_but_no_pronoun():
    nicknames = {
        MARK + n: lambda c, n=n: in_last_clause(c) & (c[..., NAME] == n) for n in range(1, N_NAMES)
    }
    result = measured(pair(nicknames))
    assert result["reference"]["same_subject"]["length"] == 1
    assert result["choice"]["distance"]["1"]["other"] == 1
    assert (result["summary_kind"], result["pronouns"]) == ("none", [])
    assert result["effects"]["verb_reading"]["reason"] == "the agents have no pronoun"


def test_a_form_does_not_hang_on_a_mentions_place_in_the_batch():
    """The listener takes the mark for only some names, so a single stand-in would not do."""
    narration = pair({MARK: lambda c: in_last_clause(c, SUBJECT) & (c[..., NAME] % 3 > 0)})
    rounds, order = BOOK.rounds.take(np.arange(120)), np.random.default_rng(0).permutation(120)
    signals = narration.speak(rounds.sender_input)
    forms = narration.forms(signals, rounds)
    assert set(forms[signals[:, 0] == MARK]) == {"pronoun"}
    for rows in (order, order[:7], *np.flatnonzero(signals[:, 0] == MARK)[:5, None]):
        assert narration.forms(signals[rows], rounds.take(rows)).tolist() == forms[rows].tolist()


def test_a_pronoun_that_is_never_used_for_a_wug_name_fails():
    rule = {MARK: lambda c: in_last_clause(c, SUBJECT) & BOOK.cast.is_trained[c[..., NAME]]}
    result = measured(pair(rule))
    assert (result["summary_kind"], result["reference"]["given"]["wug"]) == ("fails", 0)


def test_in_whole_stories_a_misheard_name_spoils_the_pronouns_after_it():
    narration = pair(BY_ROLE, misheard=7)
    result, mentions = measured(narration), narration.mentions(BOOK.rows("test"))
    spoilt = (mentions["name"] == BOOK.words[7]).mean()
    assert result["whole_stories"]["understood"] == pytest.approx(1 - spoilt)
    assert result["accuracy"]["test"] > result["whole_stories"]["understood"]


def test_distance_and_rivals_of_interleaved_texts():
    rows = [(0, "ann", "subject", "f"), (0, "bo", "object", "m"), (1, "cy", "subject", "m")]
    rows += [(1, "bo", "object", "m"), (1, "bo", "other", "m"), (4, "ann", "object", "f")]
    one = pd.DataFrame(rows, columns=["clause", "referent", "role", "class"]).assign(text="t")
    both = pd.concat([one.assign(language=name) for name in "xy"]).sort_index(kind="stable")
    for _, found in with_context(both).groupby("language"):
        assert found["distance"].fillna(-1).tolist() == [-1, -1, -1, 1, 0, 4]
        assert found["antecedent_role"].tolist()[3:] == ["object", "object", "subject"]
        assert found["rivals"].tolist() == [0, 1, 2, 2, 2, 0]
        assert found["same_class_rivals"].tolist() == [0, 0, 1, 1, 1, 0]


def test_a_pronoun_is_not_called_a_classs_own_because_that_class_is_common():
    mentions = pair(BY_ROLE).mentions(np.arange(len(BOOK.meanings)))
    skewed = mentions[(mentions["class"] == 0) | (mentions.index % 15 == 0)]
    assert {one["class"] for one in measure_run(mentions=skewed)["pronouns"]} == {None}


def with_pronouns(counts, **columns):
    """The result for 200 given mentions, of which these counts have a pronoun each."""
    signals = [str(number) for number, count in enumerate(counts) for _ in range(count)]
    rows = [dict(signal=signal, form="pronoun", **columns) for signal in signals]
    rows += [dict(signal="9 9", form="name")] * (200 - len(rows))
    usual = dict(language="a", text=0, clause=1, referent=0, split="test", name="Bo", guess="Bo")
    usual |= dict(in_memory=1, distance=1, role="other", antecedent_role="subject", length=1)
    usual |= dict(rivals=0, same_class_rivals=0, last_verb="neutral", wug_understood=1)
    table = pd.DataFrame([usual | {"class": 0} | row for row in rows])
    return measure_run(mentions=table.assign(times_mentioned=1 + table.index % 2))


@pytest.mark.parametrize(
    ("counts", "columns", "kind", "words"),
    [
        ([], {}, "none", "no pronoun: no reading follows a swap."),
        ([1, 1], {}, "none", "only 1.00% of given mentions follow a swap."),
        ([2] * 62, {}, "proven", "for 62% of given mentions, but so many different ones"),
        ([60, 40, 10, 8, 2], {}, "proven", "subject. Other reduced forms serve 5% of given"),
        ([60], dict(guess="Cy"), "misunderstood", "only 0% of these are understood."),
        ([60], dict(wug_understood=None), "untested", "No test shows"),
    ],
)
def test_the_summary_says_what_the_numbers_say(counts, columns, kind, words):
    result = with_pronouns(counts, **columns)
    assert result["summary_kind"] == kind and words in result["summary"]
    listed = sum(one["share"] for one in result["pronouns"])
    assert listed + result["rare_pronouns"] == pytest.approx(sum(counts) / 200)
    assert {one["commonest_class"] for one in result["pronouns"]} <= {"0"}  # Bo is not built in


def test_agents_without_names_are_given_no_effects():
    mentions = pair(BY_ROLE).mentions(BOOK.rows("test")).assign(guess="nobody")
    result = measure_run(mentions=mentions)
    found = {(one["verdict"], one["reason"]) for one in result["effects"].values()}
    assert found == {("untested", "the receiver understands only 0% of new mentions")}
    assert "Known effects" not in [table.title for table in result_tables(result)]


@pytest.mark.parametrize(
    ("name", "figures", "verdict"),
    [
        ("rival", [0.35, 0.3], "agrees"),
        ("rival", [0.34, 0.3], "misses"),
        ("rival", [0.1, 0.9], "misses"),
        ("verb_choice", [0.9, 0.1], "disputed"),
        ("role_now", [0.9, 0.8, 0.7], "agrees"),
        ("role_now", [0.9, 0.5, 0.5], "misses"),
        ("distance", [0.8, 0.1, 0.14], "agrees"),
        ("distance", [0.8, 0.09, 0.0], "misses"),
        ("distance", [0.8, 0.3, 0.4], "misses"),
        ("distance", [1.0, 1.0, 0.98], "misses"),
    ],
)
def test_the_rule_for_agreement(name, figures, verdict):
    assert judged(name, dict(zip("123", figures, strict=False))).verdict == verdict
