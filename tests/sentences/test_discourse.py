import numpy as np
import pytest

from egg_anaphora.errors import InputError
from egg_anaphora.runs.planning import plan_run
from egg_anaphora.sentences.worlds import handcrafted


def world(**flags):
    return plan_run("play", {"world": "discourse"} | flags).dataset


def rates(of, split="train"):
    meanings = of.meanings[of.rows(split)]
    return {link: of.roles.holds(link, meanings).mean() for link in of.roles.links}


def test_each_link_holds_at_the_rate_that_is_set():
    asked = dict(subject_repeat_rate=0.3, subject_from_object_rate=0.2)
    asked |= dict(object_from_subject_rate=0.1, object_repeat_rate=0.25)
    stories = world(**asked)
    assert list(rates(stories)) == ["subj2=subj1", "subj2=obj1", "obj2=subj1", "obj2=obj1"]
    assert list(rates(stories).values()) == pytest.approx(list(asked.values()), abs=0.015)
    assert (stories.meanings[:, 3] != stories.meanings[:, 5]).all()


@pytest.mark.parametrize(
    "flags", [{}, dict(false_pairing=True), dict(context=2, object_repeat_rate=0.2, n_subjects=10)]
)
def test_no_clause_of_another_split_is_told_in_training(flags):
    stories = world(**flags)
    told = {s: {*map(tuple, stories.meanings[stories.rows(s), -3:])} for s in set(stories.splits)}
    train = told.pop("train")
    assert {"test", "validation", "wug"} <= told.keys()
    assert all(len(clauses) > 10 and not clauses & train for clauses in told.values())


@pytest.mark.parametrize("flags", [{}, {"context": 3}, {"false_pairing": True}, {"zipf": 1.0}])
def test_wug_nouns_take_every_role_but_are_repeated_only_in_their_own_split(flags):
    stories = world(**flags)
    nouns = stories.meanings[:, [kind == "noun" for kind in stories.roles.kinds.values()]]
    uses = (nouns[:, :, None] == np.arange(21, 25)).sum(axis=1).max(axis=1)
    assert np.array_equal(uses > 1, stories.splits == "wug") and len(nouns) == 20_000
    assert (nouns[stories.rows("train")] > 20).any(axis=0).all()
    assert sum(rates(stories, "wug").values()) == pytest.approx(1)


def test_wug_words_in_the_papers_world():
    paper = world(world="paper", wug_words=2, subject_repeat_rate=0.5)
    subj1, verb1, _, subj2, verb2 = paper.meanings.T
    repeats_a_wug = ((subj1 == subj2) & (subj1 > 13)) | ((verb1 == verb2) & (verb1 > 28))
    assert np.array_equal(paper.splits == "wug", repeats_a_wug)
    assert paper.frequencies[(subj1 == subj2)[paper.rows("train")]].sum() == pytest.approx(0.5)


def test_in_the_control_a_fixed_other_noun_is_the_frequent_one():
    stories = world(false_pairing=True, subject_repeat_rate=0.4)
    subj1, *_, subj2, _, _ = stories.meanings[stories.rows("train")].T
    assert np.mean(subj2 == subj1 % 24 + 1) == pytest.approx(0.4, abs=0.03)
    assert all(
        set(rates(stories, split).values()) == {0} for split in ("train", "validation", "test")
    )
    assert list(rates(stories, "unseen").values()) == pytest.approx([0.5, 0.5], abs=0.01)
    assert stories.meanings[stories.rows("unseen"), 3].max() <= 20  # no wug noun


def test_an_antecedent_may_be_in_any_clause_of_the_context():
    found = rates(world(context=2, subject_repeat_rate=0.0, subject_from_object_rate=0.4))
    assert found == pytest.approx({"subj3=obj2": 0.2, "subj3=obj1": 0.2}, abs=0.015)


def test_zipfian_nouns_and_a_world_too_large_to_list():
    objects = world(zipf=1.0, n_subjects=500, n_verbs=500, wug_words=0).meanings[:, 5]
    assert np.mean(objects == 4) / np.mean(objects == 8) == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (dict(context=0), "--context 0"),
        (dict(n_subjects=7, context=2, wug_words=0), "use 8 or more"),
        (dict(wug_words=13), "--wug_words 13"),
        (dict(subject_repeat_rate=0.95), "add up to over 1"),
        (dict(verb_repeat_rate=0.5), "use the paper world"),
        (dict(world="paper", zipf=1.0), "use the discourse world"),
        (dict(world="paper", sender_agent="attending"), "only to a --context"),
        (dict(world="paper", context=1), "use the discourse or table world"),
    ],
)
def test_impossible_worlds(flags, said):
    with pytest.raises(InputError, match=said):
        world(**flags)


def test_the_handcrafted_languages_of_a_discourse():
    roles, lexicon = world().roles, np.array([[word, word] for word in range(9)])
    stories = np.array([[1, 7, 2, 3, 8, 4], [1, 7, 2, 1, 8, 4], [1, 7, 2, 2, 8, 4]])
    said = {
        name: handcrafted.speak(name, stories, lexicon, roles)[:, :2]
        for name in handcrafted.LANGUAGES
    }
    assert said["no_elision"].tolist() == [[3, 3], [1, 1], [2, 2]]
    assert said["pronoun"].tolist() == [[3, 3], [26, 8], [27, 8]]
    assert said["pro_drop"].tolist() == [[3, 3], [8, 8], [27, 8]]
