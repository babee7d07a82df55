"""The comparison with people, on tables whose answers can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from egg_anaphora.stories.measures.people import people, sentence

USUAL = dict(language="a", text="t", split="test", person=3, in_memory=1, form="name", length=3)
USUAL |= dict(role="subject", antecedent_role="subject", rivals=0, same_class_rivals=0)
USUAL |= {"class": 0, "times_mentioned": 1, "distance": 1, "expected_length": 3.0}
TESTED = [
    dict(human_form="zero", expected_length=1.0, length=1, distance=1),
    dict(human_form="pronoun", expected_length=2.8, distance=4),
    dict(human_form="name", expected_length=2.6, distance=1, role="other"),
    dict(human_form="name", expected_length=3.0, distance=2, role="other"),
]
TRAINED = [dict(split="train", human_form="zero"), dict(split="train", human_form="name")]
TRAINED[1]["role"] = "other"


def compared(*rows):
    return people(pd.DataFrame([USUAL | row for row in rows]))


def test_each_auc_is_the_share_of_pairs_in_the_right_order():
    found = compared(*TESTED, *TRAINED)
    aucs = [found[key] for key in ("auc", "spoken_auc", "recency_auc", "fitted_auc")]
    assert aucs == [3 / 4, 3 / 4, 1.5 / 4, 1]
    assert found["by_language"]["a"]["auc"] == 3 / 4 and found["margins"] == {}
    assert found["summary"].startswith(
        "For someone from the last clause, people use a pronoun or a zero 50% of the time, and the "
        "agents 0%. Two clauses back, people do so 0% of the time, and the agents 0%. Too few texts"
    )
    assert "it scores 0.75, against 0.38" in found["summary"]


def test_only_held_out_third_persons_in_memory_with_a_choice_count():
    others = [dict(person=1), dict(in_memory=0), dict(human_form="other"), dict(split="validation")]
    others = [dict(human_form="name", expected_length=0.0) | row for row in others]
    found = compared(*TESTED, *others)
    assert (found["n"], found["auc"], found["fitted_auc"]) == (4, 3 / 4, None)


def test_the_regression_is_fitted_to_training_texts_alone():
    contrary = [TRAINED[0] | dict(role="other"), TRAINED[1] | dict(role="subject")]
    validated = [row | dict(split="validation") for row in TRAINED]
    assert compared(*TESTED * 5, *validated * 5, *contrary)["fitted_auc"] == 0


def test_the_interval_over_texts_is_the_jackknifes():
    right = [dict(human_form="zero", expected_length=1.0), dict(human_form="name")]
    wrong = [dict(human_form="zero", expected_length=4.0), dict(human_form="name")]
    texts = dict(x=right, y=right, z=wrong)
    found = compared(*(row | dict(text=name) for name, rows in texts.items() for row in rows))
    margin = 4.3027 * np.std([1, 1, 0], ddof=1) / np.sqrt(3)  # Student's, as the AUC is a mean here
    assert found["margins"]["auc"] == found["margins"]["gain"] == pytest.approx(margin, 1e-4)
    assert found["margins"]["recency_auc"] == 0


@pytest.mark.parametrize("row", [dict(human_form="name"), dict(human_form="zero", person=1)])
def test_without_a_choice_there_is_no_auc(row):
    found = compared(row, row, *TRAINED)
    assert found["auc"] is None and "no choice to predict" in found["summary"]


@pytest.mark.parametrize(
    ("auc", "words"),
    [(0.7, "a zero better than"), (0.62, "not reliably better or worse"), (0.5, "a zero worse")],
)
def test_only_a_difference_beyond_its_interval_is_called_one(auc, words):
    assert words in sentence(dict(auc=auc, recency_auc=0.6, fitted_auc=None), margin=0.05)
