"""The Talk view: a sentence, its signal, and what the receiver makes of it or of an edited one."""

import itertools
import unicodedata
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Query, number_in
from ...display.wording import spelt
from ...errors import InputError
from ...files.signals import split_tokens
from ...roles import EOS, Link
from ...runs.plan import Plan
from ...runs.teachable import MAX_LENGTH
from ..grammar.model import Grammar
from ..measures.link_names import link_in_words
from ..run import SentenceRun
from .pools import SentencePools, Words

HEARD = "heard."  # before a role of the context, it names the word that the receiver has there

RankedWords = dict[str, list[tuple[str, float]]]  # by role, with their probabilities


class Hearing(NamedTuple):
    reading: Words
    follows: list[str]  # the roles whose reading moved from a swapped word to the one in its place
    steps: list[tuple[str, RankedWords]]  # before the first symbol, and after each


def talk_view(
    pools: SentencePools, grammar: Grammar | None, query: Query, opening: Query
) -> dict[str, object]:
    """Whatever the query leaves out is as the sender has it. `grammar` is None until known."""
    run = pools.run
    words = _chosen(run, query, "", opening or pools.draw(next(iter(pools.rows)), 0))
    context = _chosen(run, query, HEARD, dict([*words.items()][: run.roles.n_known]))
    said = pools.signal_of(words)
    typed = query.get("signal", " ".join(said or []))
    draws = {}  # by label, the changes that each makes to the query
    for key, pool in enumerate(pools.rows, 1):
        turn = number_in(query, f"drawn{key}") + 1
        label = link_in_words(pool) if isinstance(pool, Link) else pool
        draws[label] = pools.draw(pool, turn) | {f"drawn{key}": str(turn)}
    shown: dict[str, object] = dict(
        words=words,
        said=said,
        grammar=grammar,
        pieces=grammar.gloss(words, said) if grammar and said is not None else None,
        splits=set(pools.dataset.splits[pools.rows_of(words)]),
        draws=draws,
        context=context,
        swapped={role: word for role, word in context.items() if word != words[role]},
        swap=_swap(run, words, context),
        typed=typed,
    )
    try:
        signal = _read_signal(typed, run.plan)
    except InputError as error:
        return {**shown, "problem": str(error), "is_edited": True}
    is_edited = signal != (said or [])
    hearing = _hearing(run, signal, words, context)
    glossed_as = context | hearing.reading if is_edited else words
    pieces = grammar.gloss(glossed_as, signal) if grammar else None
    owners = [piece for piece in pieces or () for _ in piece.symbols]
    return shown | dict(problem=None, is_edited=is_edited, hearing=hearing, owners=owners)


def _hearing(run: SentenceRun, signal: list[str], words: Words, context: Words) -> Hearing:
    steps = [_ranked_words(run, signal[:end], context) for end in range(len(signal) + 1)]
    reading = {role: ranked[0][0] for role, ranked in steps[-1].items()}
    moves = {(words[role], word) for role, word in context.items() if word != words[role]}
    unswapped = _ranked_words(run, signal, {role: words[role] for role in context}) if moves else {}
    follows = [role for role, ranked in unswapped.items() if (ranked[0][0], reading[role]) in moves]
    return Hearing(reading, follows, list(zip(["", *signal], steps, strict=True)))


def _ranked_words(run: SentenceRun, signal: list[str], context: Words) -> RankedWords:
    symbols = signal if run.plan.spelling else [*map(int, signal)]
    by_role = run.probabilities(symbols, [*context.values()] or None)
    return {role: sorted(by.items(), key=lambda pair: -pair[1]) for role, by in by_role.items()}


def _chosen(run: SentenceRun, query: Query, prefix: str, usual: Query) -> Words:
    words = {role: query.get(prefix + role, word) for role, word in usual.items()}
    for role, word in words.items():
        if word not in run.lexicon[role]:
            raise InputError(f"this run has no word “{word}” for {role}")
    return words


def _read_signal(text: str, plan: Plan) -> list[str]:
    text = unicodedata.normalize("NFC", text).strip()
    signal = [] if text == spelt([]) and text not in plan.symbols else text.split()
    if signal and not plan.spelling:  # numbers may be pasted as a list, padded with EOS
        signal = [*itertools.dropwhile(str(EOS).__eq__, reversed(split_tokens(text)))][::-1]
        if str(EOS) in signal:
            raise InputError(f"{EOS} ends a signal, so nothing after it is heard; take it out")
    if len(signal) > MAX_LENGTH:
        raise InputError(f"that is {len(signal):,} symbols; use at most {MAX_LENGTH}")
    if unknown := [symbol for symbol in signal if symbol not in plan.symbols[1:]]:
        known = f"symbols such as {' '.join(plan.symbols[1:21])}"
        if not plan.spelling:
            known = f"1 to {plan.symbols[-1]}"
        raise InputError(f"“{unknown[0]}” is not a symbol here; use {known}, with spaces between")
    return signal


def _swap(run: SentenceRun, words: Words, context: Words) -> Words:
    """The query that gives the antecedent, or else the context's first role, the next unused word.

    As in the swap test, one of the same noun class comes first.
    """
    if not context:
        return {}
    repeated = (
        link.antecedent
        for link in run.roles.links.values()
        if link.antecedent in context and words[link.anaphor] == words[link.antecedent]
    )
    role = next(repeated, next(iter(context)))
    lexicon, classes = run.lexicon[role], run.plan.dataset.classes
    classes = np.zeros(len(run.words)) if classes is None else classes
    class_of, at = dict(zip(run.words, classes, strict=True)), lexicon.index(context[role])
    used = {*words.values(), *context.values()}
    unused = [word for word in lexicon[at:] + lexicon[:at] if word not in used]
    unused.sort(key=lambda word: class_of[word] != class_of[words[role]])
    return {HEARD + role: unused[0]} if unused else {}
