"""Induce a grammar on training rows, and score it on held-out ones.

Two grammars are fitted to about 2,000 training meanings, rare words and links first: one with the
words in one order (segmentation.py), and one in free order (free_order.py). The one that predicts
and glosses more of them, beyond chance, is kept. Long signals and many roles get a smaller sample,
so a lexicon of hundreds of long words is only partly recovered. Words are not split into stems and
affixes. A file without a training split and another has a fifth of its meanings held out.
"""

from dataclasses import replace

import numpy as np

from ...language import Language
from ...roles import cut_at_eos
from ..measures.mantel import mantel
from ..measures.numbering import rank_in_group, row_numbers
from ..measures.rows import canonical, rows_in
from .candidates import column_of, in_free_order, in_one_order
from .model import Grammar
from .oddities import fused_roles, oddities
from .scoring import scored, typical_examples
from .segmentation import MAX_FORM

MAX_LENGTH = 60  # longer signals are not learnt from
MIN_USES = 10  # training meanings for each word of a role; half as many may show a lexicon
MIN_GAIN = 0.15  # more of the symbols are glossed than by chance, or there is no lexicon
COMPOSITIONAL = 0.9  # of symbols are glossed
MIN_ANY_ORDER = 0.75  # and of signals are predicted, where free order makes glossing easy
MIN_Z = 4  # of the Mantel test, from which a language is not holistic
_MANY_ROLES = 6  # more than these share the sample between them
_SAMPLE, _USES = 2_000, 30  # meanings to learn from, or this many for each word
_MAX_CELLS = 8_000_000  # meanings times spans times roles
_MAX_SYMBOLS = 1_000  # for free order
_N_COMPARED = 300


def induce_grammar(language: Language) -> Grammar:
    """The grammar of a language. It depends on no seed, nor on the order of the rows."""
    return replace(_induce(canonical(language)), language=language)


def _induce(language: Language) -> Grammar:
    rng, roles = np.random.default_rng(0), language.roles
    train, held_out = _split(language, rng)
    n_words = {r: len(np.unique(language.meanings[:, roles.names.index(r)])) for r in roles.told}
    varying, most = [role for role, n in n_words.items() if n > 1], max(n_words.values())
    if not varying or not len(held_out) or len(train) < MIN_USES * most / 2:
        return Grammar(language)
    size = max(_SAMPLE * min(1, _MANY_ROLES / len(varying)), _USES * most)
    rows = _sample(language, train, varying, int(size), rng)
    if (rows.signals == rows.signals[0]).all():
        return Grammar(language, kind="uninformative")

    grammar = scored(in_one_order(rows, varying), language, train[:_N_COMPARED])
    if grammar.coverage < COMPOSITIONAL and len(np.unique(rows.signals)) <= _MAX_SYMBOLS:
        free = scored(in_free_order(rows, varying), language, train[:_N_COMPARED])
        grammar = max(grammar, free, key=lambda g: g.coverage + g.glossed - g.glossed_by_chance)
    named = set(grammar.order) & set(varying)
    if not named or grammar.glossed - grammar.glossed_by_chance < MIN_GAIN:
        fused = fused_roles(rows, varying, set())
        if len(train) < MIN_USES * most:
            kind = "undetermined"
        else:
            kind = "fusional" if fused or _has_structure(language) else "holistic"
        grammar = Grammar(language, kind=kind, n_held_out=len(held_out))
        return replace(grammar, oddities=oddities(grammar, fused))

    grammar = scored(grammar, language, held_out)
    whole = grammar.glossed >= COMPOSITIONAL and all(slot.words for slot in grammar.slots)
    whole &= not grammar.free_order or grammar.coverage_in_any_order >= MIN_ANY_ORDER
    grammar = replace(grammar, kind="compositional" if whole else "partly compositional")
    return replace(
        grammar,
        examples=typical_examples(grammar, np.concatenate([held_out, train])),
        oddities=oddities(grammar, fused_roles(rows, varying, named)),
    )


def _has_structure(language: Language) -> bool:
    test = mantel(language)
    return test is not None and test.z >= MIN_Z


def _split(language: Language, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One training row for each training meaning, and all held-out rows, in random order."""
    meanings, shuffled = row_numbers(language.meanings), rng.permutation(len(language.meanings))
    train = rows_in(language, "train")
    if train.all() or not train.any():
        train = rng.permutation(meanings.max() + 1)[meanings] % 5 < 4
    short = np.count_nonzero(cut_at_eos(language.signals), axis=1) <= MAX_LENGTH
    rows = shuffled[(train & short)[shuffled]]
    firsts = np.sort(np.unique(meanings[rows], return_index=True)[1])
    return rows[firsts], shuffled[~train[shuffled]]


def _sample(
    language: Language, train: np.ndarray, varying: list[str], size: int, rng: np.random.Generator
) -> Language:
    """Rows to learn from, with rare words and rare links first."""
    rows = Language(language.meanings[train], language.signals[train], [], roles=language.roles)
    ranks = []
    for role in varying:
        words, held, _ = column_of(rows, role)
        rank = rank_in_group(words * (held.max() + 1) + held, rng.random(len(train)))
        ranks.append(rank * np.where(held, 3, 1))
    signals = cut_at_eos(rows.signals)
    width = max(1, np.count_nonzero(signals, axis=1).max())
    size = min(size, _MAX_CELLS // (width * min(width, MAX_FORM) * len(varying)))
    chosen = np.argsort(np.min(ranks, axis=0), kind="stable")[:size]
    return replace(language, meanings=rows.meanings[chosen], signals=signals[chosen, :width])
