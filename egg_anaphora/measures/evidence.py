"""What a reader can check a verdict against: the forms, each word's effect, and minimal pairs.

These describe the language. Only the test in anaphora.py says whether they are more than chance.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from .anaphora import Finding
from .forms import MIN_USES
from .ngrams import lengths
from .numbering import row_numbers

MAX_PAIRS = 5000
N_SHOWN = 3


class MinimalPair(NamedTuple):
    repeat: int  # a row with a repeat
    other: int  # a row with another word in the anaphor's role, and all else the same
    kind: str  # of the change in the signal: "deletion", "substitution" or "other"
    span: tuple[int, int] | None  # the form's place in the repeat's signal; empty for a deletion
    distance: int  # in edits


def forms_of(finding: Finding) -> list[dict[str, Any]]:
    """Each form's symbols and words, as the language numbers them, and where it is found."""
    _, mentions, replacement = finding
    if replacement is None:
        return []
    halves, described = replacement.halves, []
    for column, share, uses in replacement.forms:
        held = halves.values[:, [column]].toarray()[:, 0] > 0
        coverage, elsewhere = (
            np.average(held, weights=mentions.counts * rows)
            for rows in (mentions.repeats, ~mentions.repeats)
        )
        users = mentions.referents[uses >= MIN_USES]
        shares = dict(
            coverage=coverage,
            elsewhere=elsewhere,
            specificity=coverage / max(coverage + elsewhere, 1e-9),
            excess=share,
        )
        described.append(
            {"form": halves.forms[column], "words": mentions.words[users].tolist()}
            | {key: _rounded(value) for key, value in shares.items()}
            | {"n_referents": len(users)}
        )
    return described


def effects_by_word(finding: Finding) -> dict[int, dict[str, Any]]:
    """The effects in each referent's repeats, commonest word first."""
    _, mentions, replacement = finding
    if replacement is None:
        return {}
    n_repeats, missing = np.bincount(mentions.first[mentions.repeats]), replacement.missing_by_word
    uses = sum((form.uses for form in replacement.forms), np.zeros(len(missing))).clip(max=1)
    return {
        int(mentions.words[word]): {
            "n_repeats": int(n_repeats[word]),
            "shared_form": _rounded(uses[at]),
            "shortening": _rounded(replacement.shortening[at]),
            "word_missing": _rounded(missing[at]) if replacement.has_words else None,
        }
        for at, word in enumerate(mentions.referents)
    }


def minimal_pairs(
    finding: Finding,
    meanings: np.ndarray,
    signals: np.ndarray,
    anaphor: int,
    rng: np.random.Generator,
) -> list[MinimalPair]:
    """All pairs that differ in the `anaphor` column alone, or a sample of MAX_PAIRS."""
    mentions, sizes = finding.mentions, lengths(signals)
    frames = row_numbers(np.delete(meanings[mentions.rows], anaphor, axis=1))
    repeat_in = np.full(len(frames), -1)  # a frame has at most one sentence with a repeat
    repeat_in[frames[mentions.repeats]] = mentions.rows[mentions.repeats]
    paired = np.flatnonzero(~mentions.repeats & (repeat_in[frames] >= 0))
    forms = [form["form"] for form in forms_of(finding)]
    pairs = []
    for at in np.sort(rng.permutation(paired)[:MAX_PAIRS]):
        rows = int(repeat_in[frames[at]]), int(mentions.rows[at])
        repeat, other = (signals[row, : sizes[row]].tolist() for row in rows)
        change = _change(repeat, other, forms)
        pairs.append(MinimalPair(*rows, *change, Levenshtein.distance(repeat, other)))
    return pairs


def typical_pairs(pairs: list[MinimalPair], words: np.ndarray, verdict: str) -> list[MinimalPair]:
    """Pairs of different `words` (N,) whose signals are a median number of edits apart.

    An anaphor may be optional, so under `overt` they are among the repeats that hold a form.
    """
    pairs = [pair for pair in pairs if pair.span and verdict == "overt"] or pairs
    median = sorted(pair.distance for pair in pairs)[len(pairs) // 2] if pairs else 0
    middling = [pair for pair in pairs if pair.distance == median]
    kinds = Counter(pair.kind for pair in middling)
    by_word: dict[int, MinimalPair] = {}
    for pair in sorted(middling, key=lambda pair: -kinds[pair.kind]):
        by_word.setdefault(words[pair.repeat], pair)
    return list(by_word.values())[:N_SHOWN]


def _change(
    repeat: list[int], other: list[int], forms: list[list[int]]
) -> tuple[str, tuple[int, int] | None]:
    """Whether `repeat` is `other` with one stretch replaced by a form or left out, and where."""
    fork, tail = Prefix.similarity(repeat, other), Postfix.similarity(repeat, other)
    spans = [
        (start, start + len(form))
        for form in forms
        for start in range(len(repeat))
        if repeat[start : start + len(form)] == form
    ]
    for start, stop in spans:
        replaced = len(other) - start - (len(repeat) - stop)
        if start <= fork and len(repeat) - stop <= tail and replaced > 0 and repeat != other:
            return "substitution", (start, stop)
    if len(repeat) < len(other) and fork + tail >= len(repeat):
        return "deletion", (fork, fork)
    return "other", min(spans, key=lambda span: abs(span[0] - fork), default=None)


def _rounded(value: float) -> float:
    return round(float(value), 4) + 0.0
