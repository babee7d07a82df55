import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from egg_anaphora.data import Shuffled, encode
from egg_anaphora.errors import InputError
from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, SPLITS
from egg_anaphora.sentences.measures.rows import canonical
from egg_anaphora.sentences.worlds import pairing
from egg_anaphora.sentences.worlds.coordination import NOUNS, VERBS, first_words
from egg_anaphora.sentences.worlds.pairing import shift_anaphors, word_ranges
from egg_anaphora.sentences.worlds.paper import Paper


def build_world(n_subjects=15, n_verbs=15, n_meanings=20_000, **levers):
    return Paper(n_subjects=n_subjects, n_verbs=n_verbs, n_meanings=n_meanings, **levers).dataset()


def counts(meanings):
    return {group: int(mask.sum()) for group, mask in PAPER.groups(meanings).items()}


def stream(world, rounds, batch_size, repeats=1, epoch=1):
    def batch_of(rows):
        return torch.tensor(rows), torch.tensor(world.meanings[rows])

    return list(Shuffled(world, batch_of, rounds, batch_size, repeats, 0, epoch))


def test_the_papers_world():
    world = build_world()
    assert counts(world.meanings) == {
        "all": 20_000,
        "non_redundant": 13_475,
        "partially_redundant": 6_300,
        "redundant_subject": 3_150,
        "redundant_verb": 3_150,
        "fully_redundant": 225,
    }
    assert [len(world.meanings[world.rows(name)]) for name in SPLITS] == [14_000, 2_000, 4_000]
    assert len(np.unique(world.meanings, axis=0)) == 20_000
    assert " ".join(world.words[word] for word in world.meanings[0]) == "Mary sits and Mary sits"
    encoded = encode(world.meanings[:1], world)[0]
    assert encoded.shape == (1, 160)
    assert encoded[0].nonzero().flatten().tolist() == [1, 32 + 16, 64 + 31, 96 + 1, 128 + 16]


def test_only_the_data_seed_changes_the_world():
    assert np.array_equal(build_world().splits, build_world(subject_repeat_rate=0.5).splits)
    assert not np.array_equal(build_world().meanings, build_world(data_seed=1).meanings)


@given(st.integers(2, 40), st.integers(2, 40), st.integers(24, 3000))
def test_any_world_has_every_group_in_every_split(n_subjects, n_verbs, n_meanings):
    n_meanings = min(n_meanings, (n_subjects * n_verbs) ** 2)
    try:
        world = build_world(n_subjects, n_verbs, n_meanings)
    except InputError:
        assert n_meanings < 300  # only a handful of meanings can fail to cover the groups
        return
    assert len(np.unique(world.meanings, axis=0)) == n_meanings
    assert all(min(counts(world.meanings[world.rows(name)]).values()) > 0 for name in SPLITS)
    subjects, verbs = world.meanings[:, [0, 3]], world.meanings[:, [1, 4]]
    assert subjects.min() >= 1 and subjects.max() <= n_subjects < verbs.min()
    assert verbs.max() < len(world.words) - 1


@pytest.mark.parametrize("sizes", [(3, 3, 82), (15, 15, 12)])
def test_impossible_worlds(sizes):
    with pytest.raises(InputError, match="--n_meanings"):
        build_world(*sizes)


def test_words_are_distinct_in_a_large_lexicon():
    assert (
        len({word.casefold() for word in first_words(500, NOUNS) + first_words(500, VERBS)}) == 1000
    )


@pytest.mark.parametrize(("subject", "verb"), [(0.7, 0.1), (0.5, None), (0.0, 1.0)])
def test_each_role_repeats_at_its_own_rate_and_held_out_meanings_stay_out(subject, verb):
    world = build_world(subject_repeat_rate=subject, verb_repeat_rate=verb)
    ((rows, seen),) = stream(world, 40_000, 40_000)
    assert set(world.splits[rows]) == {"train"}
    assert (seen[:, 0] == seen[:, 3]).float().mean() == pytest.approx(subject, abs=0.01)
    expected = 3375 / 20_000 if verb is None else verb
    assert (seen[:, 1] == seen[:, 4]).float().mean() == pytest.approx(expected, abs=0.01)


def test_in_the_control_world_a_false_pair_is_as_frequent_as_repeats_were():
    world = build_world(subject_repeat_rate=0.6, verb_repeat_rate=0.3, false_pairing=True)
    seen = stream(world, 40_000, 40_000)[0][1].numpy()
    assert np.mean(seen[:, 3] == seen[:, 0] % 15 + 1) == pytest.approx(0.6, abs=0.01)
    assert np.mean(seen[:, 0] == seen[:, 3]) == pytest.approx(0.4 / 14, abs=0.01)
    as_repeats = shift_anaphors(seen, PAPER, word_ranges(PAPER, seen), by=-1)
    assert np.mean(as_repeats[:, 1] == as_repeats[:, 4]) == pytest.approx(0.3, abs=0.01)
    assert all(min(counts(world.meanings[world.rows(name)]).values()) > 0 for name in SPLITS)


def test_the_papers_epoch_is_the_training_set_twenty_times_in_56_batches():
    world = build_world()
    batches = stream(world, 280_000, 5000)
    assert [len(rows) for rows, _ in batches] == [5000] * 56
    times = np.bincount(np.concatenate([rows for rows, _ in batches]), minlength=20_000)
    assert np.array_equal(times, 20 * (world.splits == "train"))


def test_short_epochs_carry_on_through_the_pass():
    world = build_world()
    batches = [b for epoch in (1, 2) for b in stream(world, 28_000, 256, repeats=4, epoch=epoch)]
    rows = torch.cat([rows for rows, _ in batches]).view(-1, 4)
    assert (rows == rows[:, :1]).all()
    assert sorted(rows[:, 0].tolist()) == world.rows("train").tolist()


def test_a_wrong_guess_stays_wrong_when_false_pairs_are_counted_as_repeats():
    meanings = np.array([[1, 3, 5, 2, 4], [2, 4, 5, 1, 3]])
    words = ["?", "a", "b", "c", "z", "and"]
    guesses = np.array([[1, 3, 1, 2, 4], [2, 4, 5, 1, 3]])  # the last word is missed once
    language = Language(meanings, np.array([[1], [2]]), words, guesses)
    counted = canonical(pairing.as_repeats(language))
    assert (counted.guesses == counted.meanings).all(axis=1).sum() == 1
