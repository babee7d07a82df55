"""Does a language have anaphora? A permutation test of repeats against false pairings.

A *pair* (a, b) is the words in a link's two roles, and a *repeat* is a pair (a, a). The *referents*
are the words that are repeated and also meet other words in each role. A sentence is described by
the mean length and n-gram counts of its signals, and each of those is regressed on every role's
word (pairs.py). If a language only strings words together, in any order, no residual is left.

1. Do repeats stand out? The true pairing is ranked among the permutations of the referents, by how
   much shorter its pairs are and by how far they share an n-gram in excess (permutation.py). p is
   multiplied by twice the number of links tested, so with two links the smallest is 0.004.
2. Is the word gone? What repeats lack is regressed on the symbols that tell their word elsewhere.
   The slope is 1 if one mention is gone, and 0 if it is said again (replacement.py).
3. What is in its place? With the lost word added back, what is still in excess is new. A form is an
   n-gram of new symbols that two or more words share (form_finding.py).

In `_verdict`, the first condition that applies decides. docs/measures.md has the error rates.
"""

import math
from typing import NamedTuple, TypedDict

import numpy as np

from ....roles import PAPER, Link, Roles
from .halves import Halves
from .pairs import MIN_PARTNERS, Features, LinkData, NgramFeatures
from .permutation import score_pairings
from .replacement import Replacement

ANAPHORIC = "overt", "elided"
LEVEL = 0.05  # for the whole language
MIN_EFFECT = 0.25  # one form more, or one symbol fewer, in every fourth repeat
MIN_MISSING = {1: 0.1, 2: 0.45}  # of the word's symbols, or of its bigrams, which span its edges
MIN_REFERENTS = 5
MIN_REPEATS = 30
MIN_GAIN = 0.5
N_PAIRINGS = 1000  # the true one among them, for each five links
_STATISTICS = {"overt": "shared_form", "elided": "shortening"}
_OVERT = "overt", "a form that words share stands in for the repeated word"
_ELIDED = "elided", "repeats are shorter, and no form takes the word's place"
_UNCLEAR = "inconclusive", "the word is gone, but the data can't say what is in its place"
_UNTRACED = "inconclusive", "repeats stand out, but the data can't say if the word is said again"


class Statistic(TypedDict):
    effect: float
    p_value: float  # corrected for the number of links and statistics


class SharedForm(TypedDict):
    form: list[str]  # its symbols
    words: list[str]  # those in whose repeats it is in excess
    n_referents: int  # their number
    coverage: float  # the share of repeats that hold it
    elsewhere: float  # the share of other rows that do
    specificity: float  # coverage / (coverage + elsewhere)
    excess: float  # its uses per repeat, beyond what the other words predict


class LinkTest(TypedDict):
    """The outcome for one link. `effect` and `p_value` are those of the deciding statistic."""

    verdict: str
    reason: str
    n_referents: int
    n_repeats: int
    p_value: float | None
    effect: float | None
    statistic: str | None  # "shared_form", "shortening" or "word_missing"
    shared_form: Statistic | None  # the share of repeats with a form that words share
    shortening: Statistic | None  # symbols fewer per repeat
    word_missing: float | None  # the share of repeats in which one mention's symbols are gone
    understood: float | None  # how far a receiver, if any, understands a form or a gap
    forms: list[SharedForm]  # under `overt`


class Finding(NamedTuple):
    """A link's test, with what the evidence needs."""

    test: LinkTest
    data: LinkData
    replacement: Replacement | None = None


def anaphora_test(
    meanings: np.ndarray, signals: np.ndarray, rng: np.random.Generator, roles: Roles = PAPER
) -> dict[Link, Finding]:
    """The test of each link, such as "subj2=subj1". Shapes: meanings (N, roles), signals (N, L)."""
    features_of = NgramFeatures(signals)
    links = {link: LinkData.of(meanings, roles, link) for link in roles.links.values()}
    n_links = sum(_too_few_repeats(data) is None for data in links.values())
    return {
        link: _test_link(data, features_of(data), n_links, link_rng)
        for (link, data), link_rng in zip(links.items(), rng.spawn(len(links)), strict=True)
    }


def _test_link(
    data: LinkData, features: Features, n_links: int, rng: np.random.Generator
) -> Finding:
    if reason := _no_variation(features) or _too_few_repeats(data, n_links):
        return Finding(_untested(data, reason), data)
    halves = Halves(data, features, rng)
    scores = score_pairings(data, features, halves, N_PAIRINGS * math.ceil(n_links / 5), rng)
    if scores.gain < MIN_GAIN or not halves.weights.min(axis=0).max() > 1e-6:
        reason = "its repeats can't be told apart from the rest of the meaning; add other sentences"
        return Finding(_untested(data, reason), data)

    def statistic(effect: float, scores: np.ndarray) -> Statistic:
        as_high = int((scores >= scores[0] - 1e-4).sum())  # up to rounding
        p_value = min(1.0, 2 * n_links * as_high / len(scores))
        return {"effect": rounded(effect), "p_value": p_value}

    replacement = Replacement(halves)
    form = statistic(replacement.uses, scores.sharing)
    shortening = statistic(scores.saved, scores.shortening)
    verdict, reason = _verdict(form, shortening, replacement)
    missing = round(replacement.share_missing, 4) if replacement.has_words else None

    both = {"shared_form": form, "shortening": shortening}
    name = _STATISTICS.get(verdict)
    if name is None or both[name]["p_value"] > LEVEL:
        name = min(both, key=lambda key: (both[key]["p_value"], -both[key]["effect"]))
    test = _untested(data, reason)
    test.update({"verdict": verdict, "shared_form": form, "shortening": shortening})
    test.update({"statistic": name, "word_missing": missing})
    test.update({"effect": both[name]["effect"], "p_value": both[name]["p_value"]})
    if verdict == "overt" and both[name]["effect"] < MIN_EFFECT:  # no one form, or only some listed
        test.update({"statistic": "word_missing", "effect": missing})
    return Finding(test, data, replacement)


def rounded(value: float) -> float:
    return round(float(value), 4) + 0.0  # never -0.0


def _untested(data: LinkData, reason: str) -> LinkTest:
    return LinkTest(
        verdict="inconclusive",
        reason=reason,
        n_referents=len(data.referents),
        n_repeats=data.n_repeats,
        p_value=None,
        effect=None,
        statistic=None,
        shared_form=None,
        shortening=None,
        word_missing=None,
        understood=None,
        forms=[],
    )


def _verdict(form: Statistic, shortening: Statistic, word: Replacement) -> tuple[str, str]:
    uses, saved, missing = form["effect"], shortening["effect"], word.share_missing
    is_shorter = shortening["p_value"] <= LEVEL and saved >= MIN_EFFECT
    is_shared = form["p_value"] <= LEVEL
    slight = "none", f"repeats differ from false pairings, but by less than {MIN_EFFECT}"
    if min(form["p_value"], shortening["p_value"]) > LEVEL:
        if max(uses, saved) >= MIN_EFFECT:
            return "none", "repeats differ, but false pairings often differ as much"
        return "none", "repeats do not stand out from false pairings"
    if max(uses, missing) < MIN_EFFECT and not is_shorter and not word.has_classes:
        return slight
    if word.has_set_codes and saved < 1:
        return "inconclusive", "two words are coded as a set, so a repeat is unlike other pairs"

    # A form is no anaphor unless the word is gone about as often, or the repeats are shorter too.
    needed = max(MIN_MISSING[word.gram_size], 0 if is_shorter else uses / 2)
    # A form that adds no length has displaced something, so less proof is asked about the word.
    errors = 2 if uses >= MIN_EFFECT and saved > -MIN_EFFECT else 3
    if missing < needed or word.missing.bound(-errors) <= 0:
        if word.has_pair_codes:
            return _verdict_by_length(form, shortening, word.has_arbitrary_codes)
        if word.has_words and word.missing.bound(2) < needed:
            return "none", "repeats stand out, but the word is still said twice"
        return _UNTRACED

    if word.lacks_too_much and saved < 0.5:
        return "inconclusive", "repeats lack more than one word, as if words did not add up"
    if word.is_clipped and is_shorter:
        return "none", "repeats are clipped, and one end of the word is still said"
    if word.tells_word:
        return "none", "each word has its own form in repeats, which still tells which word it is"
    if uses >= max(missing / (3 if word.has_classes and is_shared else 2), 0.1):
        if max(uses, missing) < MIN_EFFECT:
            return slight
        return _OVERT if is_shared or saved >= 0.5 else _UNCLEAR
    if word.may_tell_word:
        return _UNCLEAR
    if is_shorter:
        return _ELIDED
    if missing >= 0.5 and is_shared and not word.has_pair_codes:
        return "overt", "the word gives way to forms that vary with the rest of the sentence"
    return "none", "repeats lack a part of the word, but have neither a shared form nor a gap"


def _verdict_by_length(form: Statistic, shortening: Statistic, arbitrary: bool) -> tuple[str, str]:
    """Where each pair has a code of its own, which hides its words."""
    uses, saved = form["effect"], shortening["effect"]
    if uses >= MIN_EFFECT and form["p_value"] <= LEVEL:
        if saved >= MIN_EFFECT and shortening["p_value"] <= 5 * LEVEL:
            return _OVERT
        # Numerals share digits by rule, and arbitrary codes only by chance. A marker adds length.
        if arbitrary and saved > -MIN_EFFECT and form["p_value"] <= LEVEL / 5:
            return _OVERT
    if saved >= 0.5 and shortening["p_value"] <= LEVEL / 2:
        return _OVERT if uses >= 0.5 else _ELIDED
    return _UNTRACED


def _too_few_repeats(data: LinkData, n_links: int = 1) -> str | None:
    if not data.repeats.any():
        return "no sentence repeats this role"
    needed = MIN_REFERENTS
    while 2 * n_links / math.factorial(needed) > LEVEL:  # the smallest p that so many words allow
        needed += 1
    if len(data.referents) < needed:
        return (
            f"the test needs {needed} words that are repeated and also meet {MIN_PARTNERS} "
            f"other words in each clause, and has {len(data.referents)}"
        )
    if (count := data.n_repeats) < MIN_REPEATS:
        return f"the test needs {MIN_REPEATS} different sentences with a repeat, and has {count}"
    return None


def _no_variation(features: Features) -> str | None:
    if features.values.shape[0] < 2:
        return None
    if not features.forms:
        return "every signal is empty"
    if (features.values[1:] != features.values[:-1]).nnz == 0:
        return "every signal is the same"
    return None
