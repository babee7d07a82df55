"""The comparison with people, on tables whose answers can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from egg_anaphora.stories.measures.people import People, people, sentence
from egg_anaphora.stories.measures.reference import MentionScores, Reference

USUAL = dict(language="a", text="t", split="test", person=3, in_memory=1, form="name")
USUAL |= dict(role="subject", antecedent_role="subject", rivals=0, same_class_rivals=0)
USUAL |= {"class": 0, "times_mentioned": 1, "distance": 1, "p_reduced": 0.1}
TESTED = [
    dict(human_form="zero", p_reduced=0.9, form="zero", distance=1),
    dict(human_form="pronoun", p_reduced=0.3, distance=4),
    dict(human_form="name", p_reduced=0.4, distance=1, role="other"),
    dict(human_form="name", p_reduced=0.1, distance=2, role="other"),
]
TRAINED = [dict(split="train", human_form="zero"), dict(split="train", human_form="name")]
TRAINED[1]["role"] = "other"
FIRST = dict(in_memory=0, distance=None, antecedent_role=None, times_mentioned=None, p_reduced=0)


def compared(*rows, understood=1.0, without=()):
    table = pd.DataFrame([USUAL | row for row in rows]).drop(columns=[*without])
    return people(table, Reference({"new": MentionScores(understood, 3, 0, None, 9)}, {}, {}))


def aucs(found):
    return [found.auc, found.spoken_auc, found.rule_auc, found.recency_auc, found.fitted_auc]


def test_each_auc_is_the_share_of_pairs_in_the_right_order():
    found = compared(*TESTED, *TRAINED)
    assert aucs(found) == aucs(found.by_language["a"]) == [3 / 4, 3 / 4, 1, 1.5 / 4, 1]
    assert found.margins == {} and found.summary.startswith("Too few texts")
    assert "they score 0.750 against 1.000, a difference of -0.250." in found.summary
    assert People.read(found.to_json()) == found


def test_within_subjects_and_within_the_rest_the_rule_takes_the_more_recent():
    ranked = [("subject", 1), ("subject", 30), ("other", 0), ("object", 1), ("other", 2)]
    for n_reduced in range(1, len(ranked)):
        forms = ["zero"] * n_reduced + ["name"] * len(ranked)
        rows = zip(ranked, forms, strict=False)
        assert (
            compared(*(dict(role=r, distance=d, human_form=f) for (r, d), f in rows)).rule_auc == 1
        )


def test_all_mentions_have_first_ones_too_which_are_the_least_recent():
    found = compared(*TESTED, *TRAINED, FIRST | dict(human_form="name"))
    assert (found.n, found.all_mentions.n) == (4, 5)
    assert aucs(found.all_mentions)[:4] == pytest.approx([5 / 6, 4.5 / 6, 1, 3.5 / 6])


def test_a_table_without_chances_is_ranked_by_its_forms():
    rows = [dict(human_form=form, form=form) for form in ("name", "pronoun")]
    assert compared(*rows, without=["p_reduced"]).auc == 1


def test_rates_by_distance_and_their_gap_over_the_nearest_four():
    assert compared(*TESTED).distance_gap is None  # nobody is 5 to 8 clauses back
    far = [dict(human_form="name", p_reduced=p, distance=d) for p, d in [(0.05, 8), (1, 9)]]
    found = compared(*TESTED, *far)
    assert found.by_distance["1"] == dict(people=0.5, agents=0.65, n=2)
    assert found.distance_gap == pytest.approx((0.15 + 0.1 + 0.7 + 0.05) / 4)


def test_only_held_out_third_persons_in_memory_with_a_choice_count():
    others = [dict(person=1), dict(in_memory=0), dict(human_form="other"), dict(split="validation")]
    found = compared(*TESTED, *(dict(human_form="name", p_reduced=1) | row for row in others))
    assert (found.n, found.auc, found.fitted_auc) == (4, 3 / 4, None)


def test_agents_that_understand_nothing_are_not_compared():
    found = compared(*TESTED, *TRAINED, understood=0.1)
    assert aucs(found) == aucs(found.all_mentions) == [None, None, 1, 1.5 / 4, 1]
    assert found.summary.startswith("The agents are not compared") and not [*found.tables()]


def test_the_regression_is_fitted_to_training_texts_alone():
    contrary = [TRAINED[0] | dict(role="other"), TRAINED[1] | dict(role="subject")]
    validated = [row | dict(split="validation") for row in TRAINED]
    assert compared(*TESTED * 5, *validated * 5, *contrary).fitted_auc == 0


def test_the_interval_over_texts_is_the_jackknifes():
    """The rule is right where the agents are, and ties elsewhere, so their gap varies by half."""
    texts = {
        name: [
            dict(human_form="zero", p_reduced=p, role=role),
            dict(human_form="name", role="other"),
        ]
        for name, p, role in [("x", 1, "subject"), ("y", 1, "subject"), ("z", 0, "other")]
    }
    found = compared(*(row | dict(text=name) for name, rows in texts.items() for row in rows))
    margin = 4.3027 * np.std([1, 1, 0], ddof=1) / np.sqrt(3)  # Student's, as the AUC is a mean here
    margins = [found.margins[key] for key in ("auc", "gain", "recency_auc")]
    assert margins == pytest.approx([margin, margin / 2, 0], 1e-4)


@pytest.mark.parametrize("row", [dict(human_form="name"), dict(human_form="zero", person=1)])
def test_without_a_choice_there_is_no_auc(row):
    found = compared(row, row, *TRAINED)
    assert found.auc is None and "no choice to predict" in found.summary


@pytest.mark.parametrize(
    ("auc", "rule", "words"),
    [
        (0.7, 0.5, "a zero better than the best simple baseline, recency alone."),
        (0.7, 0.68, "not reliably better or worse than the best simple baseline, the rule"),
        (0.7, 0.8, "a zero worse than"),
        (0.7, 0.8, "a difference of -0.100 (95% interval -0.150 to -0.050)."),
    ],
)
def test_only_a_gain_over_the_best_baseline_beyond_its_interval_is_called_one(auc, rule, words):
    scores = dict(auc=auc, rule_auc=rule, recency_auc=0.6, fitted_auc=None)
    assert words in sentence(scores, margin=0.05)
