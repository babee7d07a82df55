"""The measures of storytelling, on pairs whose language is written by hand."""

import numpy as np
import pandas as pd
import pytest

from egg_anaphora.runs.measuring import measure_run
from egg_anaphora.stories.measures.mentions import with_context
from egg_anaphora.stories.measures.narration import Narration
from egg_anaphora.stories.worlds.cards import DISTANCE, LAST_CLAUSE, LAST_ROLE, NAME
from egg_anaphora.stories.worlds.chains import OBJECT, SUBJECT
from egg_anaphora.stories.worlds.narrative import Narrative

BOOK = Narrative(n_stories=60).dataset()
CLASSES, N_NAMES = BOOK.cast.classes, len(BOOK.words)
MARK = 50  # a signal is a name's number twice, or a symbol from here on, or empty


def in_last_clause(cards, role=None):
    has_role = True if role is None else cards[..., LAST_ROLE] == role
    return (cards[..., DISTANCE] == LAST_CLAUSE) & has_role


def pair(rules, misheard=0):
    """A rule gives a short signal's cards. The signal is said where it fits only one card."""

    def speak(cards):
        signals = np.pad(cards[:, 0, [NAME, NAME]], [(0, 0), (0, 1)])
        for symbol, fits in rules.items():
            signals[fits(cards)[:, 0] & (fits(cards).sum(axis=1) == 1)] = symbol, 0, 0
        return signals

    def chances(signals, cards):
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

    return Narration(BOOK, speak, listen, chances, symbols, lambda x: (speak(x) > 0).sum(axis=1))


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


def test_he_and_she_give_way_to_the_name_beside_a_rival_of_their_class():
    result = measured(pair(BY_CLASS))
    assert sorted(one["class"] for one in result["pronouns"]) == [0, 1]
    assert all(one["use"].startswith("someone in the last clause") for one in result["pronouns"])
    rivals = result["experiments"]["rival_of_subject"]
    assert [one["production"] for one in rivals.values()] == [1, 0]
    assert [one["interpretation"] for one in rivals.values()] == [1, 0.5]
    assert result["choice"]["same_class_rivals"]["0"]["pronoun"] == 1


def test_a_nickname_is_short_but_no_pronoun():
    nicknames = {
        MARK + n: lambda c, n=n: in_last_clause(c) & (c[..., NAME] == n) for n in range(1, N_NAMES)
    }
    result = measured(pair(nicknames))
    assert result["reference"]["same_subject"]["length"] == 1
    assert result["choice"]["distance"]["1"]["other"] == 1
    assert (result["summary_kind"], result["pronouns"]) == ("none", [])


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
