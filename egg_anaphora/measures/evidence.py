"""What a reader can check a verdict against: candidate anaphors and minimal pairs.

These describe the language. Only the test in anaphora.py says whether they are more than chance.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein, Prefix
from scipy import sparse

from ..world.roles import Roles
from .anaphora import choose_referents, displacement
from .mentions import Mentions, commonest_ngrams, excess_in_repeats
from .ngrams import lengths
from .numbering import rank_in_group, row_numbers

N_FORMS = (200, 50, 50, 50)  # the commonest n-grams of each size are candidates
MIN_EXCESS = 0.1
N_SHOWN = 3


class Candidate(NamedTuple):
    form: list[int]
    coverage: float  # the share of repeats that hold the form
    elsewhere: float  # the share of other rows that do
    specificity: float  # coverage / (coverage + elsewhere): 1 is only in repeats, 0.5 is anywhere
    excess: float  # its uses per repeat beyond what the sentence's words predict
    n_referents: int  # the words in whose repeats the excess is at least MIN_EXCESS


class MinimalPair(NamedTuple):
    repeat: int  # a row with a repeat
    other: int  # a row whose meaning differs in one mention
    span: tuple[int, int] | None  # the anaphor's place in the repeat's signal; empty for a gap


def candidate_anaphors(mentions: Mentions, signals: np.ndarray) -> list[Candidate]:
    """The n-grams most in excess in the link's repeats, best first."""
    referents, repeats = choose_referents(mentions), mentions.repeats
    if len(referents) < 2 or not lengths(signals)[repeats].any():
        return []
    found = [commonest_ngrams(signals, n, most, repeats) for n, most in enumerate(N_FORMS, start=1)]
    matrices, forms = [counts for counts, _ in found], [form for _, some in found for form in some]
    counts = sparse.hstack(matrices, format="csr")
    by_referent = excess_in_repeats(mentions, counts, referents)[0]
    excess = by_referent.mean(axis=0)
    coverage, elsewhere = ((counts > 0).T @ (rows / rows.sum()) for rows in (repeats, ~repeats))
    new_uses = displacement(mentions, matrices[0], referents).added
    added = {form[0]: uses for form, uses in zip(forms, new_uses, strict=False)}

    # A whole anaphor should outrank its parts, but must not take in its neighbours: every symbol
    # of a candidate has to be new material that no better candidate accounts for.
    strength = np.minimum(excess, coverage)
    chosen: list[Candidate] = []
    for at in np.argsort(-strength * np.sqrt([len(form) for form in forms]), kind="stable"):
        form = forms[at]
        if (
            strength[at] >= MIN_EXCESS
            and all(added.get(one, 0) >= strength[at] * (form.count(one) - 0.5) for one in form)
            and all(set(form).isdisjoint(one.form) for one in chosen)
        ):
            shares = coverage[at], elsewhere[at], coverage[at] / (coverage[at] + elsewhere[at])
            covered, other, specific, extra = (round(float(x), 4) for x in (*shares, excess[at]))
            n_referents = int((by_referent[:, at] >= MIN_EXCESS).sum())
            chosen.append(Candidate(form, covered, other, specific, extra, n_referents))
    return chosen[:N_SHOWN]


def minimal_pairs(
    meanings: np.ndarray, signals: np.ndarray, roles: Roles, link: str, verdict: str, forms: list
) -> list[MinimalPair]:
    """Repeats of different words, each beside the most similar signal one word away in meaning.

    Under `overt` they are repeats that hold one of `forms`, and under `elided` shorter ones.
    """
    mentions, sizes = Mentions.of(meanings, roles, link), lengths(signals)
    others = np.flatnonzero(~mentions.repeats)
    frames = [row_numbers(np.delete(meanings, column, axis=1)) for column in roles.columns(link)]
    has_pair = np.any([np.isin(frame, frame[others]) for frame in frames], axis=0)
    repeats = np.flatnonzero(mentions.repeats & has_pair)
    # The words take turns, and sentences in which the other role repeats too come last.
    turns = rank_in_group(
        mentions.first[repeats], roles.groups(meanings)["fully_redundant"][repeats]
    )

    def spoken(row: int) -> list[int]:
        return signals[row, : sizes[row]].tolist()

    pairs: dict[int, MinimalPair] = {}
    for row in repeats[np.argsort(turns, kind="stable")][:200].tolist():
        if mentions.first[row] in pairs:
            continue
        signal = spoken(row)
        near = [r for frame in frames for r in others[frame[others] == frame[row]][:30]]
        other = int(min(near, key=lambda r: Levenshtein.distance(signal, spoken(r))))
        span = _mark(signal, spoken(other), verdict, forms)
        if span or not (verdict == "elided" or (verdict == "overt" and forms)):
            pairs[mentions.first[row]] = MinimalPair(row, other, span)
        if len(pairs) == N_SHOWN:
            break
    return list(pairs.values())


def _mark(
    signal: list[int], other: list[int], verdict: str, forms: list[list[int]]
) -> tuple[int, int] | None:
    fork = Prefix.similarity(signal, other)  # where the two signals part
    if verdict == "elided" and len(signal) < len(other):
        return fork, fork
    for form in forms if verdict == "overt" else []:
        if starts := _starts(form, signal):
            start = min(starts, key=lambda start: abs(start - fork))
            return start, start + len(form)
    return None


def _starts(form: list[int], signal: list[int]) -> list[int]:
    return [start for start in range(len(signal)) if signal[start : start + len(form)] == form]
