"""Stories, and the cards that are made of them."""

import numpy as np
import pytest

from egg_anaphora.stories.readers.written_stories import StoryReader, rounds_in
from egg_anaphora.stories.worlds.chains import OBJECT, OTHER, SUBJECT, TO_OBJECT, TO_SUBJECT, Chains
from egg_anaphora.stories.worlds.memory import (
    COMING_ROLE,
    DISTANCE,
    LAST_CLAUSE,
    LAST_ROLE,
    NAME,
    Cast,
    Memory,
    forget,
    rounds_of,
)
from egg_anaphora.stories.worlds.narrative import Narrative


@pytest.fixture(scope="module")
def dataset():
    return Narrative(n_stories=100).dataset()


def test_cards_of_a_text_that_no_generator_made():
    # Clause 0: 1 and 2. Clause 1: 1, 3 and 1 again. Clause 7: 2, who has lost her card. A new text.
    text, clause = np.array([[0, 0, 0, 0, 0, 0, 1], [0, 0, 1, 1, 1, 7, 0]])
    names = np.array([1, 2, 1, 3, 1, 2, 1])
    roles = np.array([SUBJECT, OBJECT, SUBJECT, OBJECT, OTHER, SUBJECT, SUBJECT])
    bias = np.array([2, 2, 0, 0, 0, 0, 0])
    rounds = rounds_of(
        Chains(text, clause, names, roles, names % 2, bias), names, lambda: Memory(2)
    )
    assert rounds.in_memory.tolist() == [False, False, True, False, True, False, False]
    # Name, step of distance, last role, step of times, the verb's favour, coming role.
    assert rounds.sender_input[2].tolist() == [[1, 2, 0, 0, 2, 0], [0] * 6, [2, 2, 1, 0, 1, 0]]
    assert rounds.receiver_input[2].tolist() == [[1, 2, 0, 0, 2, 0], [2, 2, 1, 0, 1, 0]]
    assert rounds.sender_input[4, 0].tolist() == [1, 1, SUBJECT, 1, 0, OTHER]
    assert rounds.receiver_input[5].tolist() == [[3, 5, OBJECT, 0, 0, 0], [1, 5, OTHER, 2, 0, 0]]
    assert not rounds.receiver_input[6].any()


def test_a_typed_story_gives_the_cards_that_training_has(dataset):
    verbs = np.array(dataset.verbs)[dataset.chains.bias]
    words = np.array(dataset.words)[dataset.meanings[:, -1]]
    reader, story = StoryReader(dataset.words[1:], dataset.verbs), ""
    for row in range(24):
        rounds = rounds_in([reader.ending_in(story, words[row])], dataset)
        assert np.array_equal(rounds.sender_input[-1], dataset.rounds.sender_input[row])
        story += f" {words[row]}." if row % 2 else f" {words[row]} {verbs[row]}"


def test_who_comes_next_follows_the_flags():
    flags = dict(recency=0.25, subject_weight=2.0, verb_bias=4.0, given_objects=0.0)
    chains = Narrative(n_stories=12_000, n_clauses=3, given_subjects=0.5, **flags).dataset().chains
    who, bias = chains.referent.reshape(-1, 6), chains.bias.reshape(-1, 6)
    assert (who[:, 2] < 2).mean() == pytest.approx(0.5, abs=0.02)
    for kind, odds in [(0, 2), (TO_SUBJECT, 8), (TO_OBJECT, 0.5)]:
        counts = np.bincount(who[bias[:, 0] == kind, 2])
        assert counts[0] / counts[1] == pytest.approx(odds, rel=0.15)
    counts = np.bincount(who[(who[:, 2] == 2) & (bias[:, 2] == 0), 4])
    assert counts[:2].sum() / counts[2:4].sum() == pytest.approx(0.25, rel=0.25)


def test_stories_are_held_out_whole_and_have_no_wug_name_or_reflexive(dataset):
    chains, names = dataset.chains, dataset.meanings[:, -1]
    assert all(len(set(dataset.splits[rows])) == 1 for rows in chains.texts())
    assert [dataset.words[name] for name in dataset.cast.wugs] == ["Zoe", "Carl", "Edna", "Eli"]
    assert dataset.cast.is_trained[names].all()
    assert (dataset.cast.classes[names] == chains.noun_class).all()
    assert (chains.referent[::2] != chains.referent[1::2]).all()


def test_a_name_that_is_dealt_again_is_never_taken_for_its_earlier_bearer():
    chains = Narrative(n_stories=10, n_clauses=100).dataset().chains
    cast = Cast("?" * 17, np.arange(17) % 2, np.arange(17) > 0)
    dealt = rounds_of(chains, cast.deal(chains, np.random.default_rng(0)), lambda: Memory(6))
    unique = rounds_of(chains, chains.referent + 1, lambda: Memory(6))
    assert chains.referent.max() > 100
    assert np.array_equal(dealt.sender_input[..., DISTANCE:], unique.sender_input[..., DISTANCE:])


def test_role_blind_cards_differ_only_in_the_last_role(dataset):
    blind = Narrative(n_stories=100, role_blind=True).dataset().rounds.receiver_input
    assert set(blind[blind[..., NAME] > 0, LAST_ROLE]) == {OTHER}
    assert np.array_equal(*np.delete([blind, dataset.rounds.receiver_input], LAST_ROLE, axis=-1))


def test_in_the_control_a_card_makes_no_name_likelier():
    dataset = Narrative(equal_names=True, n_stories=200).dataset()
    rounds = dataset.rounds
    n_cards = np.count_nonzero(rounds.receiver_input[..., NAME])
    assert rounds.in_memory.sum() / n_cards == pytest.approx(1 / 44, rel=0.07)


def test_forgetting_spares_the_last_clause_and_grows_by_steps(dataset):
    cards = dataset.rounds.receiver_input
    kept = forget(cards, 0.2, np.random.default_rng(0))
    lost = kept[..., NAME] != cards[..., NAME]
    assert not lost[cards[..., DISTANCE] <= LAST_CLAUSE].any()
    for steps in (1, 2):
        share = lost[cards[..., DISTANCE] == LAST_CLAUSE + steps].mean()
        assert share == pytest.approx(0.2 * steps, abs=0.02)
    assert not kept[lost][:, : LAST_ROLE + 1].any()
    assert np.array_equal(kept[..., COMING_ROLE], cards[..., COMING_ROLE])
