import itertools
import math

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from samples import all_meanings
from scipy.stats import spearmanr

from egg_anaphora.errors import InputError
from egg_anaphora.roles import PAPER
from egg_anaphora.sentences.measures import compositionality
from egg_anaphora.sentences.measures.equations import (
    predictive_ambiguity,
    signal_length,
    signal_uniqueness,
)
from egg_anaphora.sentences.measures.mantel import mantel_test
from egg_anaphora.sentences.measures.numbering import by_first_use
from egg_anaphora.sentences.measures.uniqueness import uniqueness_control
from egg_anaphora.sentences.worlds.handcrafted import draw_lexicon, speak

MEANINGS = np.array([[0, 1, 2, 3, 4], [0, 1, 2, 0, 4], [0, 1, 2, 3, 1]])


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture(scope="module")
def training_split():
    """As in the paper: 70% of all redundant meanings plus 13,475 others."""
    meanings = rng().permutation(all_meanings(15))
    plain = PAPER.groups(meanings)["non_redundant"]
    return rng().permutation(np.concatenate([meanings[~plain], meanings[plain][:13_475]]))[:14_000]


@pytest.mark.parametrize(
    ("language", "signal"),
    [
        ("no_elision", [1, 2, 3, 4, 1, 3, 1, 2, 3, 4]),
        ("pronoun", [1, 2, 3, 4, 1, 3, 26, 27, 0, 0]),
        ("pro_drop", [1, 2, 3, 4, 1, 3, 0, 0, 0, 0]),
    ],
)
def test_figure_3(language, signal):
    lexicon = np.array([(1, 2), (3, 4), (1, 3)])
    assert speak(language, np.array([[0, 1, 2, 0, 1]]), lexicon).tolist() == [signal]


def test_only_the_repeated_role_is_replaced():
    lexicon = np.arange(2, 12).reshape(5, 2)
    assert speak("pronoun", MEANINGS[1:], lexicon)[:, 6:].tolist() == [
        [26, 10, 11, 0],
        [8, 9, 27, 0],
    ]
    assert speak("pro_drop", MEANINGS[1:], lexicon)[:, 6:].tolist() == [
        [10, 11, 0, 0],
        [8, 9, 0, 0],
    ]


def test_words_are_distinct_ascending_pairs_until_they_run_out():
    forms = list(map(tuple, draw_lexicon(276, rng())))
    assert len(set(forms)) == 276 and all(2 <= low < high <= 25 for low, high in forms)
    with pytest.raises(InputError, match="fewer subjects"):
        draw_lexicon(277, rng())


@pytest.mark.parametrize(
    ("language", "bigram", "trigram"),
    [("no_elision", 0, 0), ("pronoun", 0.265, 0.297), ("pro_drop", 0, 0.119)],
)
def test_table_2_lies_within_the_spread_between_lexicons(training_split, language, bigram, trigram):
    signals = (speak(language, training_split, draw_lexicon(32, rng(seed))) for seed in range(20))
    scores = [signal_uniqueness(training_split, one, rng(), n_draws=3) for one in signals]
    for name, published in (("bigram", bigram), ("trigram", trigram)):
        values = [score[name] for score in scores]
        assert abs(np.mean(values) - published) <= np.std(values, ddof=1)


def test_uniqueness_by_hand():
    meanings = MEANINGS[[0, 0, 1]]
    signals = np.array([[1, 2, 3, 0, 9], [1, 2, 3, 0, 8], [1, 2, 4, 0, 7]])
    assert signal_uniqueness(meanings, signals, rng(), top=None) == pytest.approx(
        {"unigram": 1 - 2 / 4, "bigram": 1 - 1 / 3, "trigram": 1}
    )


def test_the_cut_keeps_the_commonest_ngrams():
    signals = np.array([[1, 1, 2], [1, 1, 2], [1, 1, 3]])
    assert signal_uniqueness(MEANINGS[[0, 0, 1]], signals, rng(), top=1)["unigram"] == 0


def test_the_control_explains_word_order_but_not_pronouns(training_split):
    lexicon = draw_lexicon(32, rng())
    together = speak("no_elision", training_split[:, [0, 3, 2, 1, 4]], lexicon)
    control = uniqueness_control(training_split, together, rng())
    assert control.true_repeats["bigram"] > 0.05
    assert control.true_repeats["bigram"] < control.mean["bigram"] + 2 * control.sd["bigram"]
    pronouns = speak("pronoun", training_split, lexicon)
    control = uniqueness_control(training_split, pronouns, rng())
    assert control.true_repeats["bigram"] > control.mean["bigram"] + 3 * control.sd["bigram"]


def test_length_stops_at_eos_and_is_none_for_an_empty_group():
    lengths = signal_length(MEANINGS, np.array([[5, 5, 5], [5, 0, 5], [0, 5, 5]]))
    assert lengths == dict(zip(PAPER.groups(MEANINGS), [4 / 3, 3, 0.5, 1, 0, None], strict=True))


def test_ambiguity_is_entropy_in_nats():
    logits = np.zeros((3, 5, 8), dtype=np.float32)
    logits[1, 3, 2:] = -np.inf
    logits[2, 4, 0] = 1e30
    ambiguity = predictive_ambiguity(MEANINGS, logits)
    assert ambiguity["non_redundant"]["subj2"] == pytest.approx(math.log(8))
    assert ambiguity["redundant_subject"]["subj2"] == pytest.approx(math.log(2))
    assert ambiguity["redundant_verb"]["verb2"] == 0
    assert ambiguity["fully_redundant"]["subj1"] is None


@pytest.mark.parametrize("scale", [1, 10**15])
def test_numbers_follow_first_use(scale):
    numbers, old = by_first_use(np.array([[7, 2], [7, 5]]) * scale)
    assert numbers.tolist() == [[0, 1], [0, 2]] and (old // scale).tolist() == [7, 2, 5]


def partly_compositional(padded):
    i = np.arange(120)
    a, b, c, d = i % 5, i // 5 % 4, i * i % 7 % 5, i // 3 % 4
    signals = np.stack([a + 1, (b + c) % 4 + 3, c * 2 % 5 + 1, d + 5, i * i % 11 % 3 + 1], axis=1)
    if padded:
        signals[a == c, 2:] = 0
        signals[i % 7 == 0, 4] = 0
    return np.stack([a, b, 0 * i, c, d], axis=1), signals


def compositionality_of(meanings, signals):
    return (
        compositionality.topographic_similarity(meanings, signals, rng())[0],
        compositionality.positional_disentanglement(meanings, signals),
        compositionality.bag_of_symbols_disentanglement(meanings, signals),
    )


# topsim, posdis and bosdis from EGG at 54eb11c. emlangkit 0.3.0 gives the same, except that it
# counts padding as a symbol in bosdis, and so has 0.267271 for the last.
RECORDED = {False: (0.581448, 0.641210, 0.339564), True: (0.404488, 0.497189, 0.265539)}


@pytest.mark.parametrize("padded", RECORDED)
def test_compositionality_matches_recorded_values(padded):
    ours = compositionality_of(*partly_compositional(padded))
    assert ours == pytest.approx(RECORDED[padded], abs=1e-6)


@pytest.mark.egg
def test_compositionality_matches_egg():
    import torch
    from egg.core.language_analysis import Disent, TopographicSimilarity

    meanings, signals = partly_compositional(padded=True)
    tensors = torch.tensor(meanings), torch.tensor(signals)
    theirs = (
        TopographicSimilarity.compute_topsim(meanings, signals),
        Disent.posdis(*tensors),
        Disent.bosdis(*tensors, vocab_size=9),
    )
    assert compositionality_of(meanings, signals) == pytest.approx(theirs, abs=1e-6)


def test_sampled_topsim_is_close_to_the_exact_one(monkeypatch):
    monkeypatch.setattr(compositionality, "EXACT_ROWS", 100)
    monkeypatch.setattr(compositionality, "SAMPLED_PAIRS", 100_000)
    sampled = compositionality.topographic_similarity(*partly_compositional(True), rng())[0]
    assert sampled == pytest.approx(RECORDED[True][0], abs=0.01)


def test_topsim_with_and_without_padding_by_brute_force():
    meanings, signals = partly_compositional(padded=True)
    signals = np.pad(signals, ((0, 0), (0, 40)))
    signals[5] = 1 + np.arange(45) % 4
    pairs = list(itertools.combinations(range(len(meanings)), 2))
    in_meaning = [(meanings[a] != meanings[b]).sum() for a, b in pairs]
    expected = [
        spearmanr(in_meaning, [Levenshtein.distance(rows[a], rows[b]) for a, b in pairs])[0]
        for rows in (signals.tolist(), [row[row > 0].tolist() for row in signals])
    ]
    assert expected[0] != pytest.approx(expected[1])
    found = compositionality.topographic_similarity(meanings, signals, rng())
    assert found == pytest.approx(expected)


def test_the_mantel_test_against_every_deal():
    one, other = (abs(x[:, None] - x) for x in (np.arange(6.0), np.array([0, 3, 1, 8, 7, 20.0])))
    pairs = np.triu_indices(6, k=1)
    deals = itertools.permutations(range(6))
    rs = np.array([np.corrcoef(one[pairs], other[np.ix_(d, d)][pairs])[0, 1] for d in deals])
    test = mantel_test(one, other, rng())
    assert (test.r, test.z) == pytest.approx((rs[0], (rs[0] - rs.mean()) / rs.std()))
    assert test.p == pytest.approx(np.mean(rs >= rs[0] - 1e-12), abs=0.015)
    assert mantel_test(one, 1 - np.eye(6), rng()) is None


def test_arrays_of_the_wrong_shape_are_named():
    meanings, signals = np.ones((3, 5), dtype=int), np.ones((3, 2), dtype=int)
    with pytest.raises(InputError, match="meanings"):
        signal_length(meanings[:, :4], signals)
    with pytest.raises(InputError, match="signals"):
        signal_length(meanings, signals.tolist())
    with pytest.raises(InputError, match="None for all"):
        signal_uniqueness(meanings, signals, np.random.default_rng(0), top=0)
