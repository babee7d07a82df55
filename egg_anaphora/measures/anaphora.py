"""Does a language have anaphora? A permutation test of repeats against false pairings.

docs/anaphora-test.md gives the method and its measured error rates.
"""

import math
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..world.roles import PAPER, Roles
from .halves import Halves
from .mentions import MIN_PARTNERS, Describer, Features, Mentions
from .permutation import score_pairings
from .replacement import Replacement

LEVEL = 0.05  # for the whole language
MIN_EFFECT = 0.25  # one form more, or one symbol fewer, in every fourth repeat
MIN_MISSING = (0.1, 0.45)  # of the word's symbols, or of its bigrams, which also span its edges
MIN_REFERENTS = 5
MIN_REPEATS = 30
MIN_GAIN = 0.5
N_PAIRINGS = 1000  # the true one among them, for each five links
SURE = 3  # standard errors
_STATISTICS = {"overt": "shared_form", "elided": "shortening"}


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
    statistic: str | None  # "shared_form", "shortening" or "word_missing"
    shared_form: Statistic | None  # the share of repeats with a form that words share
    shortening: Statistic | None  # symbols fewer per repeat
    word_missing: float | None  # the share of repeats in which one mention's symbols are gone
    forms: list[dict[str, Any]]  # under `overt`, each form with its words, once they are spelt


class Finding(NamedTuple):
    """A link's test, with what the evidence needs."""

    test: LinkTest
    mentions: Mentions
    replacement: Replacement | None = None


def anaphora_test(
    meanings: np.ndarray, signals: np.ndarray, rng: np.random.Generator, roles: Roles = PAPER
) -> dict[str, Finding]:
    """The test of each link, such as "subj2=subj1". Shapes: meanings (N, roles), signals (N, L)."""
    describe = Describer(signals)
    links = {link: Mentions.of(meanings, roles, link) for link in roles.links.values()}
    n_links = sum(_too_thin(mentions) is None for mentions in links.values())
    return {
        link: _test_link(mentions, describe(mentions), n_links, link_rng)
        for (link, mentions), link_rng in zip(links.items(), rng.spawn(len(links)), strict=True)
    }


def _test_link(
    mentions: Mentions, features: Features, n_links: int, rng: np.random.Generator
) -> Finding:
    n_referents = len(mentions.referents)
    test: Any = dict.fromkeys(LinkTest.__annotations__) | dict(
        verdict="inconclusive", n_referents=n_referents, n_repeats=mentions.n_repeats, forms=[]
    )
    if reason := _too_plain(features) or _too_thin(mentions, n_links):
        return Finding(test | {"reason": reason}, mentions)
    halves = Halves(mentions, features, rng)
    scores = score_pairings(mentions, features, halves, N_PAIRINGS * math.ceil(n_links / 5), rng)
    if scores.gain < MIN_GAIN or not halves.weights.min(axis=0).max() > 1e-6:
        reason = "its repeats can't be told apart from the rest of the meaning; add other sentences"
        return Finding(test | {"reason": reason}, mentions)

    def statistic(effect: float, scores: np.ndarray) -> Statistic:
        as_high = int((scores >= scores[0] - 1e-4).sum())  # up to rounding
        p_value = min(1.0, 2 * n_links * as_high / len(scores))
        return {"effect": round(float(effect), 4) + 0.0, "p_value": p_value}

    replacement = Replacement(halves)
    form = statistic(replacement.uses, scores.sharing)
    shortening = statistic(scores.shortening[0], scores.shortening)
    verdict, reason = _verdict(form, shortening, replacement)
    missing = round(replacement.share_missing, 4) if replacement.has_words else None
    test |= dict(verdict=verdict, reason=reason, word_missing=missing)
    test |= dict(shared_form=form, shortening=shortening)
    strongest = min(_STATISTICS.values(), key=lambda k: (test[k]["p_value"], -test[k]["effect"]))
    name = _STATISTICS.get(verdict, strongest)
    test |= {"statistic": name, **test[name]}
    if verdict == "overt" and test["effect"] < MIN_EFFECT:  # no one form, or a listed part of them
        test |= dict(statistic="word_missing", effect=missing)
    return Finding(test, mentions, replacement)


def _verdict(form: Statistic, shortening: Statistic, word: Replacement) -> tuple[str, str]:
    uses, missing = form["effect"], word.share_missing
    is_shorter = shortening["p_value"] <= LEVEL and shortening["effect"] >= MIN_EFFECT
    overt = "overt", "a form that words share stands in for the repeated word"
    elided = "elided", "repeats are shorter, and no form takes the word's place"
    slight = "none", f"repeats differ from false pairings, but by less than {MIN_EFFECT}"
    unclear = "inconclusive", "the word is gone, but the data can't say what is in its place"
    if min(form["p_value"], shortening["p_value"]) > LEVEL:
        if max(uses, shortening["effect"]) >= MIN_EFFECT:
            return "none", "repeats differ, but false pairings often differ as much"
        return "none", "repeats do not stand out from false pairings"
    if max(uses, missing) < MIN_EFFECT and not is_shorter and not word.has_classes:
        return slight

    # A form is no anaphor unless the word is gone about as often, or the repeats are shorter too.
    needed = max(MIN_MISSING[word.by_bigrams], 0 if is_shorter else uses / 2)
    if missing < needed or word.missing.bound(-SURE) <= 0:
        if word.has_pair_codes:  # which hide their words, so that only length can tell
            leans_shorter = (
                shortening["p_value"] <= 5 * LEVEL and shortening["effect"] >= MIN_EFFECT
            )
            if leans_shorter and uses >= MIN_EFFECT and form["p_value"] <= LEVEL:
                return overt
            if is_shorter and uses < MIN_EFFECT:
                return elided
        elif word.has_words and word.missing.bound(2) < needed:
            return "none", "repeats stand out, but the word is still said twice"
        return "inconclusive", "repeats stand out, but the data can't say if the word is said again"

    if word.tells_word:
        return "none", "each word has its own form in repeats, which still tells which word it is"
    if uses >= max(missing / (3 if word.has_classes else 2), 0.1):
        if max(uses, missing) < MIN_EFFECT:
            return slight
        return overt if form["p_value"] <= LEVEL else unclear
    if word.may_tell_word:
        return unclear
    if is_shorter:
        return elided
    if missing >= 0.5 and form["p_value"] <= LEVEL:
        return "overt", "the word gives way to forms that vary with the rest of the sentence"
    return "none", "repeats lack a part of the word, but have neither a shared form nor a gap"


def _too_thin(mentions: Mentions, n_links: int = 1) -> str | None:
    if not mentions.repeats.any():
        return "no sentence repeats this role"
    needed = MIN_REFERENTS
    while 2 * n_links / math.factorial(needed) > LEVEL:  # the smallest p that so many words allow
        needed += 1
    if len(mentions.referents) < needed:
        return (
            f"the test needs {needed} words that are repeated and also meet {MIN_PARTNERS} "
            f"other words in each clause, and has {len(mentions.referents)}"
        )
    if (count := mentions.n_repeats) < MIN_REPEATS:
        return f"the test needs {MIN_REPEATS} different sentences with a repeat, and has {count}"
    return None


def _too_plain(features: Features) -> str | None:
    if features.values.shape[0] < 2:
        return None
    if not features.forms:
        return "every signal is empty"
    if (features.values[1:] != features.values[:-1]).nnz == 0:
        return "every signal is the same"
    return None
