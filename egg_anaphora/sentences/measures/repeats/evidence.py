"""What a reader can check a verdict against: the forms, each word's effect, and minimal pairs.

These describe the language. Only the test in decision.py says whether they are more than chance.
"""

from collections import Counter
from statistics import median_high
from typing import TypedDict

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from ....language import Language
from ....roles import Link
from ..accuracy import understood
from ..equations import mean
from ..ngrams import lengths
from ..numbering import row_numbers
from .decision import Finding, SharedForm, rounded
from .form_finding import MIN_USES
from .pairs import LinkData

MAX_PAIRS = 5000
N_SHOWN = 3
MIN_ODDS = 4  # a rare form is so many times commoner in repeats
MIN_NEW = 0.01  # of repeats hold a form, and none of those before it


class Utterance(TypedDict):
    meaning: list[str]
    n_known: int  # its first words are context
    signal: list[str]


class MinimalPair(TypedDict):
    repeat: Utterance
    other: Utterance  # with another word in the anaphor's role, and all else the same
    is_misread: bool  # the listener gets one of the two wrong
    kind: str  # of the change in the signal: "deletion", "substitution" or "other"
    span: list[int] | None  # the form's start and end in the repeat's signal; equal for a deletion


class Evidence(TypedDict):
    anaphors: list[SharedForm]  # only candidates, unless the verdict is `overt`
    by_word: dict[str, dict[str, float | None]]
    n_pairs: int
    deletions: float | None  # the share of pairs in which the repeat only lacks one stretch
    substitutions: float | None  # or only has one of the forms in its place
    minimal_pairs: list[MinimalPair]


def evidence_of(language: Language, link: Link, finding: Finding) -> Evidence:
    """The language's rows must be in random order."""
    forms = forms_of(language, finding)
    pairs = _minimal_pairs(language, link, finding.data, [form["form"] for form in forms])
    anaphor = list(language.sentence(0)).index(link.anaphor)
    return Evidence(
        anaphors=forms,
        by_word=_effects_by_word(language, finding),
        n_pairs=len(pairs),
        deletions=mean([pair["kind"] == "deletion" for pair in pairs]),
        substitutions=mean([pair["kind"] == "substitution" for pair in pairs]),
        minimal_pairs=_median_pairs(pairs, anaphor, finding.test["verdict"]),
    )


def is_distinctive(coverage: float, elsewhere: float) -> bool:
    """A symbol may be in excess of what a sentence's words predict, and yet as common elsewhere."""
    return coverage - elsewhere >= MIN_USES or coverage > MIN_ODDS * elsewhere


def forms_of(language: Language, finding: Finding) -> list[SharedForm]:
    """Each distinctive form, unless it is only ever found beside an earlier one."""
    _, data, replacement = finding
    if replacement is None:
        return []
    rows, forms = np.flatnonzero(data.of_row >= 0), []
    repeats, covered = data.repeats[data.of_row[rows]], np.zeros(len(rows), dtype=bool)
    for column, share, uses in replacement.forms:
        symbols = replacement.halves.forms[column]
        held = _holding(language.signals[rows], symbols)
        coverage, elsewhere = held[repeats].mean(), held[~repeats].mean()
        users = data.referents[uses >= MIN_USES]
        of_users = repeats & np.isin(data.first[data.of_row[rows]], users)
        if not of_users.any() or not is_distinctive(held[of_users].mean(), elsewhere):
            continue
        form = SharedForm(
            form=language.spell(symbols),
            words=[language.words[word] for word in np.sort(data.words[users])],
            coverage=rounded(coverage),
            elsewhere=rounded(elsewhere),
            specificity=rounded(coverage / max(coverage + elsewhere, 1e-9)),
            excess=rounded(share),
            n_referents=len(users),
        )
        if (held & ~covered)[repeats].mean() >= MIN_NEW:
            covered |= held
            forms.append(form)
    return forms


def _holding(signals: np.ndarray, form: list[int]) -> np.ndarray:
    """A mask (N,) of the signals that hold a form."""
    n_starts = signals.shape[1] - len(form) + 1
    matches = [signals[:, at : at + n_starts] == symbol for at, symbol in enumerate(form)]
    starts = np.all(matches, axis=0) & (np.arange(n_starts) < lengths(signals)[:, None])
    return starts.any(axis=1)


def _effects_by_word(language: Language, finding: Finding) -> dict[str, dict[str, float | None]]:
    """The effects in each referent's repeats, commonest word first."""
    _, data, replacement = finding
    if replacement is None:
        return {}
    n_repeats, missing = np.bincount(data.first[data.repeats]), replacement.missing_by_word
    uses = sum((form.uses for form in replacement.forms), np.zeros(len(missing))).clip(max=1)
    return {
        language.words[data.words[word]]: {
            "n_repeats": int(n_repeats[word]),
            "shared_form": rounded(uses[at]),
            "shortening": rounded(replacement.shortening[at]),
            "word_missing": rounded(missing[at]) if replacement.has_words else None,
        }
        for at, word in enumerate(data.referents)
    }


def _minimal_pairs(
    language: Language, link: Link, data: LinkData, forms: list[list[str]]
) -> list[MinimalPair]:
    """The first MAX_PAIRS pairs that differ in the anaphor's role alone."""

    def utterance(row: int) -> Utterance:
        words, signal = language.sentence(row).values(), language.spell(language.signals[row])
        return Utterance(meaning=list(words), n_known=language.roles.n_known, signal=signal)

    anaphor, right = language.roles.columns(link)[0], understood(language)
    frames = row_numbers(np.delete(language.meanings[data.rows], anaphor, axis=1))
    repeat_in = np.full(len(frames), -1)  # a frame has at most one sentence with a repeat
    repeat_in[frames[data.repeats]] = data.rows[data.repeats]
    pairs = []
    for at in np.flatnonzero(~data.repeats & (repeat_in[frames] >= 0))[:MAX_PAIRS]:
        repeat, other = map(utterance, rows := [repeat_in[frames[at]], data.rows[at]])
        is_misread = right is not None and not right[rows].all()
        kind, span = _change(repeat["signal"], other["signal"], forms)
        pairs.append(
            MinimalPair(repeat=repeat, other=other, kind=kind, span=span, is_misread=is_misread)
        )
    return pairs


def _median_pairs(pairs: list[MinimalPair], anaphor: int, verdict: str) -> list[MinimalPair]:
    """Understood pairs with different words at the place `anaphor`, a median edit distance apart.

    An anaphor may be optional, so they are among the repeats that hold a form, if there is one.
    """
    pairs = [pair for pair in pairs if not pair["is_misread"]] or pairs
    pairs = [pair for pair in pairs if pair["span"] and verdict == "overt"] or pairs
    edits = [Levenshtein.distance(p["repeat"]["signal"], p["other"]["signal"]) for p in pairs]
    median = median_high(edits or [0])
    middling = [pair for pair, n in zip(pairs, edits, strict=True) if n == median]
    kinds = Counter(pair["kind"] for pair in middling)
    by_word: dict[str, MinimalPair] = {}
    for pair in sorted(middling, key=lambda pair: -kinds[pair["kind"]]):
        by_word.setdefault(pair["repeat"]["meaning"][anaphor], pair)
    return list(by_word.values())[:N_SHOWN]


def _change(
    repeat: list[str], other: list[str], forms: list[list[str]]
) -> tuple[str, list[int] | None]:
    """Whether `repeat` is `other` with one stretch replaced by a form or left out, and where."""
    fork, tail = Prefix.similarity(repeat, other), Postfix.similarity(repeat, other)
    spans = [
        [start, start + len(form)]
        for form in forms
        for start in range(len(repeat))
        if repeat[start : start + len(form)] == form
    ]
    for start, stop in spans:
        replaced = len(other) - start - (len(repeat) - stop)
        if start <= fork and len(repeat) - stop <= tail and replaced > 0 and repeat != other:
            return "substitution", [start, stop]
    if len(repeat) < len(other) and fork + tail >= len(repeat):
        return "deletion", [fork, fork]
    return "other", min(spans, key=lambda span: abs(span[0] - fork), default=None)
