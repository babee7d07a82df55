"""The wug test: are words that were never repeated in training repeated as the others are?

An anaphor serves them at once. A code that was memorised for each frequent pair does not.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy import sparse

from ..world.roles import EOS, WUG, Roles
from .length import mean
from .numbering import row_numbers

EDGE = -1  # stands before and after each signal, so that a form can be tied to either end
LONGEST_FORM = 3
MAX_FORMS = 3
MIN_GAIN = 0.1  # that a form must add to (its share of repeats) - (its share of other signals)
MIN_MARKING = 0.5  # symbols saved, or that difference of shares, below which nothing is marked
MIN_ACCURACY = 0.5
MAX_ACCURACY_LOSS = 0.05


class Sample(TypedDict):
    n: int
    length: float | None  # symbols before EOS
    accuracy: float | None  # all roles right
    form_share: float | None  # of signals that hold one of the link's forms


class WugTest(TypedDict):
    verdict: str  # passes, fails, unmarked or inconclusive
    reason: str
    saving: float | None  # symbols fewer for a repeated wug word than with no repeat
    forms: list[list[str]]  # their symbols, with # for either end of the signal
    wug: Sample
    repeats: Sample  # of other words, held out
    new: Sample  # held-out meanings with no repeat
    others: Sample  # all held-out meanings in which the link does not hold


def wug_test(
    meanings: np.ndarray,
    signals: np.ndarray,
    right: np.ndarray | None,
    splits: np.ndarray,
    roles: Roles,
    held_out: str = "test",
    symbols: Sequence[str] | None = None,
) -> dict[str, WugTest]:
    """By link, on the rows where only it holds. Forms are chosen on the training rows.

    Shapes: meanings (N, roles), signals (N, L) cut at EOS, right and splits (N,).
    """
    lengths = np.count_nonzero(signals, axis=1)
    holds = {link: roles.holds(link, meanings) for link in roles.links.values()}
    n_links = np.sum([*holds.values()], axis=0)
    train, test, wug = (splits == name for name in ("train", held_out, WUG))
    rows, numbers, grams = _ngrams(signals)
    results = {}

    def spell(symbol: int) -> str:
        return "#" if symbol == EDGE else symbols[symbol] if symbols else str(symbol)

    for link, repeats in holds.items():
        chosen = _choose_forms(rows, numbers, train & repeats, train & ~repeats)
        marked = np.isin(np.arange(len(signals)), rows[np.isin(numbers, chosen)])
        alone = repeats & (n_links == 1)
        of_wugs, of_others, new, others = (
            Sample(
                n=int(group.sum()),
                length=mean(lengths[group]),
                accuracy=None if right is None else mean(right[group]),
                form_share=mean(marked[group]) if chosen else None,
            )
            for group in (wug & alone, test & alone, test & (n_links == 0), test & ~repeats)
        )
        verdict, reason = _judge(of_wugs, of_others, new, others)
        results[link] = WugTest(
            verdict=verdict,
            reason=reason,
            saving=_gap(new["length"], of_wugs["length"]) if new["n"] and of_wugs["n"] else None,
            forms=[[spell(symbol) for symbol in grams[n] if symbol != EOS] for n in chosen],
            wug=of_wugs,
            repeats=of_others,
            new=new,
            others=others,
        )
    return results


def _ngrams(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each (row, n-gram's number) that occurs, once; and the n-grams, padded with EOS."""
    edged = np.pad(signals.astype(np.int64), [(0, 0), (1, LONGEST_FORM)])
    edged[:, 0] = edged[np.arange(len(edged)), np.count_nonzero(signals, axis=1) + 1] = EDGE
    rows, starts = np.nonzero(edged)
    windows = edged[rows[:, None], starts[:, None] + np.arange(LONGEST_FORM)]
    grams = np.concatenate([windows * (np.arange(LONGEST_FORM) <= n) for n in range(LONGEST_FORM)])
    _, first, numbers = np.unique(row_numbers(grams + 1), return_index=True, return_inverse=True)
    uses = sparse.coo_array((np.ones(len(numbers)), (np.tile(rows, LONGEST_FORM), numbers)))
    rows, numbers = uses.tocsr().nonzero()
    is_said = grams[first].max(axis=1)[numbers] > 0
    return rows[is_said], numbers[is_said], grams[first]


def _choose_forms(
    rows: np.ndarray, numbers: np.ndarray, repeats: np.ndarray, others: np.ndarray
) -> list[int]:
    """The few n-grams that, one after another, best tell the two sets of rows apart."""
    weights = repeats / max(repeats.sum(), 1) - others / max(others.sum(), 1)
    chosen, total = [], 0.0
    for _ in range(MAX_FORMS):
        gains = np.bincount(numbers, weights[rows], minlength=1)
        if gains.max() < MIN_GAIN:
            break
        chosen.append(int(gains.argmax()))
        total += gains.max()
        weights[rows[numbers == chosen[-1]]] = 0
    return chosen if total >= MIN_MARKING else []


def _judge(wug: Sample, repeats: Sample, new: Sample, others: Sample) -> tuple[str, str]:
    if not (wug["n"] and repeats["n"] and new["n"]):
        return (
            "inconclusive",
            "it needs held-out repeats, of wug and of other words, and new mentions",
        )
    markings = {
        "shorter": [_gap(new["length"], one["length"]) for one in (repeats, wug)],
        "given the form": [_gap(one["form_share"], others["form_share"]) for one in (repeats, wug)],
    }
    markings = {name: pair for name, pair in markings.items() if pair[0] >= MIN_MARKING}
    if not markings:
        return "unmarked", "repeats are not shorter and have no form of their own"
    for name, (usual, of_wugs) in markings.items():
        if of_wugs < usual / 2:
            return "fails", f"repeats are {name}, but those of wug words less than half as much"
    if repeats["accuracy"] is not None and repeats["accuracy"] < MIN_ACCURACY:
        return "inconclusive", "most repeats of other words are not understood either"
    if _gap(repeats["accuracy"], wug["accuracy"]) > MAX_ACCURACY_LOSS:
        return "fails", "repeats of wug words are understood less often than others"
    return "passes", f"repeats of wug words are {' and '.join(markings)} too, and understood"


def _gap(one: float | None, other: float | None) -> float:
    return (one or 0) - (other or 0)
