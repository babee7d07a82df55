"""Does a language have anaphora? A permutation test of repeats against false pairings.

docs/anaphora-test.md gives the method and its measured error rates.
"""

import itertools
import math
from typing import Any, NamedTuple, TypedDict

import numpy as np
from scipy import sparse

from ..world.roles import PAPER, Roles, cut_at_eos
from .mentions import AdditiveFit, Mentions, commonest_ngrams, equal_weights, excess_in_repeats
from .ngrams import lengths
from .numbering import places_in, rank_in_group, row_numbers

LEVEL = 0.05  # for the whole language
MIN_EFFECT = 0.25  # one form more, or one symbol fewer, in every fourth repeat
MIN_WORD_MISSING = 0.1
MIN_REFERENTS = 5  # four have only 24 pairings, too few to reach LEVEL after correction
MIN_PARTNERS = 3
MIN_REPEATS = 30
MIN_GAIN = 0.5
MAX_REFERENTS = 100
N_PAIRINGS = 1000  # the true one among them
N_HALVINGS = 10
N_FORMS = (200, 100, 100)  # the commonest unigrams, bigrams and trigrams are candidates


class Statistic(TypedDict):
    effect: float
    p_value: float  # corrected for the number of links and statistics


class LinkTest(TypedDict):
    """The outcome for one link. `effect` and `p_value` are those of the deciding statistic."""

    verdict: str
    reason: str
    n_referents: int
    n_repeats: int
    p_value: float | None
    effect: float | None
    statistic: str | None  # "shared_form" or "shortening"
    shared_form: Statistic | None  # extra uses of one form per repeat, on held-out referents
    shortening: Statistic | None  # symbols fewer per repeat
    word_missing: float | None  # the share of one mention's own symbols that is gone


class Displacement(NamedTuple):
    word_missing: float | None  # None if the words can't be told apart by their symbols
    added: np.ndarray  # for each symbol, its uses per repeat beyond what losing the word explains


def anaphora_test(
    meanings: np.ndarray, signals: np.ndarray, rng: np.random.Generator, roles: Roles = PAPER
) -> dict[str, LinkTest]:
    """The test of each link, such as "subj2=subj1". Shapes: meanings (N, roles), signals (N, L)."""
    counts = [commonest_ngrams(signals, n, most)[0] for n, most in enumerate(N_FORMS, start=1)]
    links = list(roles.links.values())
    return {
        link: _test_link(Mentions.of(meanings, roles, link), signals, counts, len(links), link_rng)
        for link, link_rng in zip(links, rng.spawn(len(links)), strict=True)
    }


def choose_referents(mentions: Mentions) -> np.ndarray:
    """The words that are repeated, and are also seen beside enough other words in each clause."""
    n_words = mentions.n_words
    first, second = np.divmod(np.unique(mentions.pairs[~mentions.repeats]), max(n_words, 1))
    partners = np.minimum(*(np.bincount(word, minlength=n_words) for word in (first, second)))
    repeats = np.bincount(mentions.first[mentions.repeats], minlength=n_words)
    usable = np.flatnonzero((repeats > 0) & (partners >= MIN_PARTNERS))
    return np.sort(usable[np.argsort(-repeats[usable], kind="stable")[:MAX_REFERENTS]])


def displacement(
    mentions: Mentions, symbol_counts: sparse.csr_array, referents: np.ndarray
) -> Displacement:
    """How much of the word is missing from its repeats, and which symbols come in its place.

    Rows with no repeat show which symbols each word brings to each clause. What the repeats lack
    is regressed on that profile: a slope of 1 means one mention is gone, and 0 that both are there.
    """
    residuals, fit = excess_in_repeats(mentions, symbol_counts, referents)  # (referents, symbols)
    estimates = []
    for effects in (fit.first_effects[referents], fit.second_effects[referents]):
        profile = effects - effects.mean(axis=0)
        if (spread := np.square(profile).sum()) > 1e-6:
            missing = float(np.clip(-(residuals * profile).sum() / spread, 0, 1))
            in_a_word = -profile.min(axis=0)  # given that each symbol is absent from some word
            estimates.append(Displacement(missing, residuals.mean(axis=0) + missing * in_a_word))
    unknown = Displacement(None, residuals.mean(axis=0))
    return max(estimates, key=lambda estimate: estimate.word_missing or 0, default=unknown)


def _test_link(
    mentions: Mentions,
    signals: np.ndarray,
    counts: list[sparse.csr_array],
    n_links: int,
    rng: np.random.Generator,
) -> LinkTest:
    referents = choose_referents(mentions)
    sentences = row_numbers(np.stack([mentions.pairs, *mentions.context], axis=1))
    n_repeats = len(np.unique(sentences[mentions.repeats & np.isin(mentions.first, referents)]))
    untested: Any = dict.fromkeys(LinkTest.__annotations__) | dict(
        verdict="inconclusive", n_referents=len(referents), n_repeats=n_repeats
    )
    if reason := _too_thin(mentions, signals, len(referents), n_repeats):
        return untested | {"reason": reason}

    # Beside the forms go the length and a perfect marker of repeats. The fit absorbs a part of
    # any effect; what is left of the perfect marker, the gain, says how much.
    extra = np.stack([lengths(signals), mentions.repeats], axis=1)
    values = sparse.hstack([*counts, sparse.csr_array(extra.astype(float))], format="csr")
    pairs = np.where(_matched_rows(mentions, sentences, rng), mentions.pairs, -1)
    fit = AdditiveFit(mentions, values, equal_weights(pairs) * (pairs >= 0))
    pairings = _pairings(referents, np.unique(pairs[pairs >= 0]), mentions.n_words, rng)
    used = np.unique(pairings)
    residuals = fit.mean_residuals(places_in(used, pairs), len(used))
    pairings = np.searchsorted(used, pairings)
    gain = residuals[pairings[0], -1].mean()
    if gain < MIN_GAIN:
        reason = "its repeats can't be told apart from the rest of the meaning; add other sentences"
        return untested | {"reason": reason}

    form = _compare(_held_out_excess(residuals[:, :-2] / gain, pairings, rng), n_links)
    shortening = _compare(-residuals[pairings, -2].mean(axis=1) / gain, n_links)
    displaced = displacement(mentions, counts[0], referents)
    verdict, reason = _verdict(form, shortening, displaced)
    statistics = {"shared_form": form, "shortening": shortening}
    strongest = min(statistics, key=lambda k: (statistics[k]["p_value"], -statistics[k]["effect"]))
    name = {"overt": "shared_form", "elided": "shortening"}.get(verdict, strongest)
    missing = None if displaced.word_missing is None else round(displaced.word_missing, 4)
    outcome = dict(verdict=verdict, reason=reason, statistic=name, word_missing=missing)
    return untested | outcome | statistics | statistics[name]


def _too_thin(
    mentions: Mentions, signals: np.ndarray, n_referents: int, n_repeats: int
) -> str | None:
    if not lengths(signals).any():
        return "every signal is empty"
    if (cut_at_eos(signals) == cut_at_eos(signals[:1])).all():
        return "every signal is the same"
    if not mentions.repeats.any():
        return "no sentence repeats this role"
    if n_referents < MIN_REFERENTS:
        return (
            f"the test needs {MIN_REFERENTS} words that are repeated and also meet {MIN_PARTNERS} "
            f"other words in each clause, and has {n_referents}"
        )
    if n_repeats < MIN_REPEATS:
        return (
            f"the test needs {MIN_REPEATS} different sentences with a repeat, and has {n_repeats}"
        )
    return None


def _verdict(form: Statistic, shortening: Statistic, displaced: Displacement) -> tuple[str, str]:
    has_form, is_shorter = (
        one["p_value"] <= LEVEL and one["effect"] >= MIN_EFFECT for one in (form, shortening)
    )
    if not (has_form or is_shorter):
        if min(form["p_value"], shortening["p_value"]) <= LEVEL:
            return "none", f"repeats differ from false pairings, but by less than {MIN_EFFECT}"
        if max(form["effect"], shortening["effect"]) >= MIN_EFFECT:
            return "none", "repeats differ, but false pairings often differ as much"
        return "none", "repeats do not stand out from false pairings"
    if displaced.word_missing is not None and displaced.word_missing < MIN_WORD_MISSING:
        return "none", "repeats stand out, but the word is still said twice"
    # A gap makes neighbours of what stood around it. That is a shared n-gram, but nothing new.
    if has_form and (not is_shorter or displaced.added.max() >= min(form["effect"], 1) / 2):
        return "overt", "one form stands in for the repeated word, also for held-out words"
    return "elided", "repeats are shorter, and no one form takes the word's place"


def _matched_rows(
    mentions: Mentions, sentences: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Rows (N,) such that no false pair has more sentences than the repeat of its first word.

    Otherwise rare repeats would stand out from false pairs just by being noisier.
    """
    example = np.unique(sentences, return_index=True)[1]
    first = mentions.first[example]
    rank = rank_in_group(mentions.pairs[example], rng.random(len(example)))
    quota = np.bincount(first[mentions.repeats[example]], minlength=mentions.n_words)[first]
    return ((rank < quota) | (quota == 0))[sentences]


def _pairings(
    referents: np.ndarray, seen: np.ndarray, n_words: int, rng: np.random.Generator
) -> np.ndarray:
    """The pair that each pairing gives each referent, (pairings, referents). Row 0 is the true one.

    A pairing permutes the second words. Where that gives a pair that is not among the sorted
    `seen`, the referent gets a random one of the pairs that it is seen in.
    """
    if math.factorial(len(referents)) <= N_PAIRINGS:
        partners = np.array(list(itertools.permutations(referents)))
    else:
        partners = rng.permuted(np.tile(referents, (N_PAIRINGS, 1)), axis=1)
        partners[0] = referents
    pairs = referents * n_words + partners
    low, high = np.searchsorted(seen, np.array([referents, referents + 1]) * n_words)
    return np.where(places_in(seen, pairs) >= 0, pairs, seen[rng.integers(low, high, pairs.shape)])


def _held_out_excess(
    residuals: np.ndarray, pairings: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each pairing, the excess in one half of the referents of the other half's best form."""
    n_referents = pairings.shape[1]
    half = rng.permuted(np.tile(np.arange(n_referents) % 2, (N_HALVINGS, 1)), axis=1)
    halves = np.concatenate([half, 1 - half])
    averages = (halves / halves.sum(axis=1, keepdims=True)).astype(np.float32)
    residuals = residuals.astype(np.float32)
    scores = []
    for some in np.array_split(pairings, 50):  # a few at a time, to stay in the cache
        excess = averages @ residuals[some]  # (pairings, halves, forms)
        best_in_other_half = np.roll(excess.argmax(axis=2), N_HALVINGS, axis=1)
        scores.append(np.take_along_axis(excess, best_in_other_half[..., None], 2).mean((1, 2)))
    return np.concatenate(scores)


def _compare(scores: np.ndarray, n_links: int) -> Statistic:
    """The true pairing's score, and the share of pairings that score as high, up to rounding."""
    as_high = int((scores >= scores[0] - 1e-4).sum())
    p_value = min(1.0, 2 * n_links * as_high / len(scores))
    return {"effect": round(float(scores[0]), 4) + 0.0, "p_value": p_value}
