"""Random languages whose truth is known, for measuring the anaphora test's error rates.

A family fixes one property. All else is drawn anew for each language: the numbers of words and
rows, how often roles repeat, the alphabet, the words' lengths, their order, and mild noise.
"""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from egg_anaphora.errors import InputError
from egg_anaphora.measures.false_pairing import derangement
from egg_anaphora.world.handcrafted import close_gaps
from egg_anaphora.world.roles import EOS, PAPER

ROLES = PAPER.names
SUBJ1, VERB1, CONJ, SUBJ2, VERB2 = range(len(ROLES))
MENTIONS = {link: PAPER.columns(link)[::-1] for link in PAPER.links.values()}
_SLOT = 6  # the most symbols that one role's place can hold
_OPTIONAL = (0.5, 0.9)
_MILD, _HEAVY = (0.0, 0.03), (0.05, 0.2)


@dataclass(frozen=True)
class Family:
    """`code` is how words are said, and `marking` what becomes of the marked pairs."""

    code: str = "words"  # or uneven, side_by_side, interleaved, entangled, fused, holistic
    marking: str | None = None  # form, gap, either (drawn for each role), or extra (word and form)
    false_pairs: bool = False  # mark a false pairing, not the repeats
    form_length: tuple[int, int] = (1, 1)
    own_symbols: bool = False  # the form's symbols are in no word
    n_forms: int = 1  # each word takes one of them, as with "he" and "she"
    share: tuple[float, float] = (1.0, 1.0)  # of the pairs that get marked
    one_role: bool = False
    backward: bool = False  # the mention that is heard first is the one replaced
    noise: tuple[float, float] = _MILD  # a symbol's chance to be changed, lost or doubled


WITHOUT_ANAPHORA = {
    "any word order": Family(),
    "words of uneven length": Family("uneven"),
    "said twice, side by side": Family("side_by_side"),
    "said twice, symbols doubled": Family("interleaved"),
    "said twice, with a marker": Family(marking="extra", own_symbols=True),
    "entangled words": Family("entangled"),
    "fused pairs": Family("fused"),
    "holistic": Family("holistic"),
    "heavy noise": Family("uneven", noise=_HEAVY),
    "a form for false pairs": Family(marking="form", false_pairs=True, form_length=(1, 4)),
    "a gap for false pairs": Family(marking="gap", false_pairs=True),
}
WITH_ANAPHORA = {
    "one symbol of its own": Family(marking="form", own_symbols=True),
    "one common symbol": Family("uneven", "form"),
    "several symbols of its own": Family(marking="form", own_symbols=True, form_length=(2, 3)),
    "several common symbols": Family("uneven", "form", form_length=(2, 3)),
    "optional anaphor": Family("uneven", "form", form_length=(1, 2), share=_OPTIONAL),
    "two anaphors, by word": Family(marking="form", own_symbols=True, n_forms=2),
    "before the antecedent": Family("uneven", "form", form_length=(1, 2), backward=True),
    "ellipsis": Family("uneven", "gap"),
    "optional ellipsis": Family(marking="gap", share=_OPTIONAL),
    "backward ellipsis": Family(marking="gap", backward=True),
    "one role only": Family("uneven", "either", share=(0.5, 1.0), one_role=True),
    "exactly half marked": Family("uneven", "either", share=(0.5, 0.5)),
    "marked, side by side": Family("side_by_side", "either", share=(0.5, 1.0)),
    "marked, entangled words": Family("entangled", "either", share=(0.5, 1.0)),
    "marked, fused pairs": Family("fused", "either", share=(0.5, 1.0)),
    "marked, heavy noise": Family("uneven", "either", share=(0.5, 1.0), noise=_HEAVY),
}


class KnownLanguage(NamedTuple):
    meanings: np.ndarray  # (N, 5)
    signals: np.ndarray  # (N, L)
    truth: dict[str, str]  # the right verdict for each link
    anaphors: dict[str, list[list[int]]]  # the forms of each role that is overt


def generate(family_name: str, seed: int) -> KnownLanguage:
    """One language of a family in WITHOUT_ANAPHORA or WITH_ANAPHORA."""
    families = WITHOUT_ANAPHORA | WITH_ANAPHORA
    if family_name not in families:
        raise InputError(f"no family is called {family_name!r}; use one of {list(families)}")
    family = families[family_name]
    rng = np.random.default_rng([zlib.crc32(family_name.encode()), seed])
    n_words = {role: round(6 * 5 ** rng.random()) for role in MENTIONS}  # 6 to 30
    partners = {
        role: derangement(size, rng) if family.false_pairs else np.arange(size)
        for role, size in n_words.items()
    }
    meanings = _draw_meanings(partners, rng)
    alphabet = int(rng.integers(3 if family.code == "interleaved" else 6, 31))
    order = _draw_order(family, rng)
    slots = np.zeros((len(meanings), len(ROLES), _SLOT), dtype=np.int64)
    slots[:, CONJ] = _codes(1, (0, 2), alphabet, rng)

    truth, anaphors = dict.fromkeys(MENTIONS, "none"), {}
    unmarked = rng.choice(list(MENTIONS)) if family.one_role else None
    for index, (role, columns) in enumerate(MENTIONS.items()):
        lexicon = _draw_lexicon(family, n_words[role], alphabet, rng)
        slots[:, columns] = _say(family, meanings, columns, lexicon, alphabet, rng)
        if family.marking is None or role == unmarked:
            continue
        marking = rng.choice(["form", "gap"]) if family.marking == "either" else family.marking
        forms = _draw_forms(family, lexicon, alphabet, alphabet + index * _SLOT, rng)
        first, second = meanings[:, columns].T
        marked = partners[role][first] == second
        marked &= rng.random(len(marked)) < rng.uniform(*family.share)
        kept, replaced = sorted(columns, key=order.index, reverse=family.backward)
        form = forms[first[marked] % len(forms)]
        if marking == "extra":
            slots[marked, replaced, -1] = form[:, 0]
            continue
        slots[marked, replaced] = form if marking == "form" else EOS
        if family.code == "fused":  # the pair's code gives way to a plain word
            slots[marked, kept] = lexicon[first[marked]]
        if not family.false_pairs:
            truth[role] = "overt" if marking == "form" else "elided"
        if truth[role] == "overt":
            anaphors[role] = [form[form != EOS].tolist() for form in forms]

    slots = slots[:, order]
    if family.code == "interleaved":  # a1 b1 a2 b2, so that a repeat doubles every symbol
        slots[:, :4] = slots[:, :4].reshape(-1, 2, 2, _SLOT).swapaxes(2, 3).reshape(-1, 4, _SLOT)
    noise = rng.uniform(*family.noise) if family.noise != _MILD or rng.random() < 0.5 else 0.0
    signals = _corrupt(slots.reshape(len(meanings), -1), noise, alphabet, rng)
    return KnownLanguage(meanings, signals, truth, anaphors)


def _draw_meanings(partners: dict[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """1,300 to 20,000 draws. Each role's pairing is forced in none, 15% or half of them."""
    n_rows = round(1300 * (20_000 / 1300) ** rng.random())
    meanings = np.zeros((n_rows, len(ROLES)), dtype=np.int64)
    for role, (first, second) in MENTIONS.items():
        meanings[:, [first, second]] = rng.integers(len(partners[role]), size=(n_rows, 2))
        paired = rng.random(n_rows) < rng.choice([0.0, 0.15, 0.5])
        meanings[paired, second] = partners[role][meanings[paired, first]]
    return meanings


def _draw_order(family: Family, rng: np.random.Generator) -> list[int]:
    if family.code == "interleaved":
        return [SUBJ1, SUBJ2, VERB1, VERB2, CONJ]
    if family.code == "side_by_side":
        return [SUBJ1, SUBJ2, CONJ, VERB1, VERB2]
    return rng.permutation(len(ROLES)).tolist()


def _codes(n: int, lengths: tuple[int, int], alphabet: int, rng: np.random.Generator) -> np.ndarray:
    """n random strings (n, _SLOT) over the symbols 1 to `alphabet`."""
    inside = np.arange(_SLOT) < rng.integers(lengths[0], lengths[1] + 1, size=(n, 1))
    return rng.integers(1, alphabet + 1, size=(n, _SLOT)) * inside


def _draw_lexicon(family: Family, n: int, alphabet: int, rng: np.random.Generator) -> np.ndarray:
    """n different strings, long enough to leave some over for anaphors."""
    length = int(rng.integers(1, 4))
    while alphabet**length < n + 2:
        length += 1
    uneven = family.code in ("uneven", "entangled", "fused")
    drawn = _codes(50 * n, (1, 3) if uneven else (length, length), alphabet, rng)
    lexicon = drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])]
    free = lexicon[:, 1:].any(axis=1) | (lexicon[:, 0] != alphabet)  # keep one symbol for anaphors
    return lexicon[free][:n]


def _say(
    family: Family,
    meanings: np.ndarray,
    columns: list[int],
    lexicon: np.ndarray,
    alphabet: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """The symbols (N, 2, _SLOT) of one role's two mentions."""
    words = meanings[:, columns]
    n = len(lexicon)
    if family.code == "holistic":
        sentence = np.unique(meanings @ 31 ** np.arange(len(ROLES)), return_inverse=True)[1]
        return _codes(2 * len(words), (1, 3), alphabet, rng).reshape(-1, 2, _SLOT)[sentence]
    if family.code == "fused":
        codes = _codes(2 * n * n, (1, 3), alphabet, rng).reshape(n, n, 2, _SLOT)
        return codes[words[:, 0], words[:, 1]]
    if family.code == "entangled":  # each clause has its own forms, and other words change them
        said = np.stack([lexicon[words[:, 0]], rng.permutation(lexicon)[words[:, 1]]], axis=1)
        for mention, column in enumerate(columns):
            trigger = rng.choice([c for c in (SUBJ1, VERB1, SUBJ2, VERB2) if c != column])
            context = words[:, mention] * 30 + meanings[:, trigger]
            changed = (rng.random(30 * n) < 0.4)[context]
            said[changed, mention] = _codes(30 * n, (1, 3), alphabet, rng)[context[changed]]
        return said
    return lexicon[words]


def _draw_forms(
    family: Family, lexicon: np.ndarray, alphabet: int, own_from: int, rng: np.random.Generator
) -> np.ndarray:
    """The special forms (n_forms, _SLOT) of one role. None is also a word of that role."""
    while True:
        forms = _codes(family.n_forms, family.form_length, alphabet, rng)
        if family.own_symbols:
            forms[forms != EOS] = own_from + 1 + np.arange(np.count_nonzero(forms))
        if not (forms[:, None] == lexicon).all(axis=2).any():
            return forms


def _corrupt(slots: np.ndarray, rate: float, alphabet: int, rng: np.random.Generator) -> np.ndarray:
    """Signals from slots, with each symbol changed, lost or doubled at the given rate."""
    signals = close_gaps(slots)
    signals = signals[:, signals.any(axis=0)]
    fate = np.where(rng.random(signals.shape) < rate, rng.integers(3, size=signals.shape), -1)
    changed = (fate == 0) & (signals != EOS)
    signals[changed] = rng.integers(1, alphabet + 1, size=changed.sum())
    twice = np.stack([signals * (fate != 1), signals * (fate == 2)], axis=2)
    signals = close_gaps(twice.reshape(len(signals), -1))
    return signals[:, signals.any(axis=0)]
