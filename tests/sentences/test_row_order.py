"""No verdict depends on the order of a file's rows."""

import numpy as np
import pytest
from samples import all_meanings

from egg_anaphora.files.reading import Reading
from egg_anaphora.sentences.grammar.induction import induce_grammar
from egg_anaphora.sentences.measures.anaphora import anaphora
from egg_anaphora.sentences.measures.mantel import mantel
from egg_anaphora.sentences.measures.wug import wug_test
from egg_anaphora.sentences.readers.arrays import language_from_arrays

MEANINGS = all_meanings(6)[:, [0, 1, 3, 4]]
MEANINGS = MEANINGS[(MEANINGS[:, [1, 3]] <= 9).all(axis=1)]  # three verbs
REPEATS = MEANINGS[:, 0] == MEANINGS[:, 2]


def speaker(rate, rng, noise=0.0):
    """Says `she` in a share of the repeats."""
    said = np.char.add("s", MEANINGS.astype(str)).astype("U3")
    said[REPEATS & (rng.random(len(said)) < rate), 2] = "she"
    return np.where(rng.random(said.shape) < noise, rng.choice(said.ravel(), said.shape), said)


def read(order, meanings, signals, guesses=None, splits=None):
    """As from a file, whose words and symbols are numbered as they come."""
    columns = (None if one is None else one[order] for one in (meanings, signals, guesses, splits))
    return language_from_arrays(*columns, None, Reading())


@pytest.mark.parametrize("step", [1, -1])
def test_every_signal_of_a_sentence_counts(step):
    rng = np.random.default_rng(0)
    signals = np.r_[speaker(0.05, rng), speaker(0.95, rng)]
    language = read(slice(None, None, step), np.r_[MEANINGS, MEANINGS], signals)
    test = anaphora(language).anaphora["subject"]
    share = (signals[:, 2] == "she").sum() / (2 * REPEATS.sum())
    assert (test["verdict"], test["effect"]) == ("overt", pytest.approx(share, abs=0.01))
    assert (test["forms"][0]["form"], test["forms"][0]["coverage"]) == (["she"], round(share, 4))


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_the_rows_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    meanings = np.r_[MEANINGS, MEANINGS]
    signals = np.concatenate([speaker(rng.random(), rng, noise=0.1 * seed) for _ in range(2)])
    guesses = np.where(rng.random(meanings.shape) < 0.1, rng.permutation(meanings), meanings)
    splits = rng.choice(["train", "train", "test"], size=len(meanings))
    splits = np.where(np.r_[REPEATS, REPEATS] & (meanings[:, 0] == 1), "wug", splits)

    def verdicts():
        language = read(rng.permutation(len(meanings)), meanings, signals, guesses, splits)
        found = anaphora(language, with_evidence=True)
        assert found.anaphora["subject"]["p_value"] is not None
        return found, wug_test(language), induce_grammar(language).as_json(), mantel(language)

    assert verdicts() == verdicts()
