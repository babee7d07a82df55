"""One exchange: a sentence, its signal, and what the listener makes of it or of an edited one."""

import itertools
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..analysis.grammar import Piece
from ..errors import InputError
from ..languages.signals import split_tokens
from ..planning.own_files import MAX_LENGTH
from ..planning.plan import Plan
from ..world import Dataset
from ..world.roles import EOS, WUG
from .timeline import Checkpoint

HEARD = "heard."  # before a role of the context, it names the word that the listener has there

Words = dict[str, str]  # by role


class Step(NamedTuple):
    """What the listener would take the signal to mean, if it ended here."""

    symbol: str | None  # None before the first
    piece: Piece | None  # of the gloss, which holds that symbol
    chances: dict[str, list[tuple[str, float]]]  # by role, likeliest first


def exchange(checkpoint: Checkpoint, query: Mapping[str, str]) -> dict[str, Any]:
    """What the Talk view shows. Whatever the query leaves out is as the sender has it."""
    world, roles = checkpoint.plan.dataset, checkpoint.run.roles
    opening = [*examples(world, [0]).values()][:2][-1]  # one with a repeat, if any has one
    words = _chosen(checkpoint, query, "", opening)
    context = _chosen(checkpoint, query, HEARD, dict([*words.items()][: roles.n_known]))
    meaning = [*map(world.words.index, words.values())]
    said = checkpoint.say([*words.values()])
    typed = query.get("signal", " ".join(said or []))
    shown: dict[str, Any] = dict(
        words=words,
        said=said,
        pieces=_gloss(checkpoint, words, said or []),
        splits=sorted(set(world.splits[(world.meanings == meaning).all(axis=1)])),
        examples=examples(world, meaning),
        context=context,
        swapped={role: word for role, word in context.items() if word != words[role]},
        swap=_swap(checkpoint, words, context),
        typed=typed,
    )
    try:
        signal = _read_signal(typed, checkpoint.plan)
    except InputError as error:
        return shown | dict(problem=str(error), is_edited=True)
    chances = [
        {
            role: sorted(by_word.items(), key=lambda pair: -pair[1])
            for role, by_word in checkpoint.hear(signal[:end], [*context.values()]).items()
        }
        for end in range(len(signal) + 1)
    ]
    reading = {role: ranked[0][0] for role, ranked in chances[-1].items()}
    varying = [role for role in roles.told if len(checkpoint.run.lexicon[role]) > 1]
    chances = [{role: by_role[role] for role in varying} for by_role in chances]
    is_edited = signal != (said or [])
    pieces = _gloss(checkpoint, context | reading, signal) if is_edited else shown["pieces"]
    owners = [piece for piece in pieces for _ in piece.symbols]
    steps = map(Step, [None, *signal], [None, *owners], chances)
    return shown | dict(is_edited=is_edited, reading=reading, steps=[*steps])


def examples(world: Dataset, seed: list[int]) -> dict[str, Words]:
    """A sentence without a repeat, one for each link, and a wug; held out where possible."""
    roles, rng, found = world.roles, np.random.default_rng(seed), {}
    held = {link: roles.holds(link, world.meanings) for link in roles.links.values()}
    n_links, is_wug = sum(held.values(), np.zeros(len(world.meanings))), world.splits == WUG
    usual = 2 * (n_links == 1) + (world.splits == "test") - 4 * is_wug
    for name, members in {"no repeat": n_links == 0, **held, "wug word": is_wug}.items():
        if members.any():
            row = rng.choice(np.flatnonzero(members & (usual == usual[members].max())))
            words = (world.words[number] for number in world.meanings[row])
            found[name] = dict(zip(roles.names, words, strict=True))
    return found


def _chosen(checkpoint: Checkpoint, query: Mapping[str, str], prefix: str, usual: Words) -> Words:
    words = {role: query.get(prefix + role, word) for role, word in usual.items()}
    for role, word in words.items():
        if word not in checkpoint.run.lexicon[role]:
            raise InputError(f"this run has no word “{word}” for {role}")
    return words


def _read_signal(text: str, plan: Plan) -> list[str]:
    text = unicodedata.normalize("NFC", text)
    signal = text.split()
    if not plan.spelling:  # numbers may be pasted as a list, with EOS
        signal = [*itertools.takewhile(str(EOS).__ne__, split_tokens(text.strip()))]
    if len(signal) > MAX_LENGTH:
        raise InputError(f"that is {len(signal):,} symbols; use at most {MAX_LENGTH}")
    for symbol in (symbol for symbol in signal if symbol not in plan.symbols[1:]):
        known = " ".join(plan.symbols[1:41]) + " …" * (len(plan.symbols) > 41)
        known = f"some of {known}" if plan.spelling else f"1 to {plan.symbols[-1]}"
        raise InputError(f"“{symbol}” is not a symbol here; use {known}, with spaces between")
    return signal


def _gloss(checkpoint: Checkpoint, words: Words, signal: list[str]) -> tuple[Piece, ...]:
    if checkpoint.knows("grammar") and checkpoint.grammar.slots:
        return checkpoint.grammar.gloss([*words.values()], signal)
    return tuple(Piece((symbol,), "", kind="bare") for symbol in signal)


def _swap(checkpoint: Checkpoint, words: Words, context: Words) -> Words:
    """The query that gives the antecedent, or else the context's first role, the next unused word.

    As in the swap test, one of the same noun class comes first.
    """
    if not context:
        return {}
    plan, links = checkpoint.plan, (link.roles for link in checkpoint.run.roles.links.values())
    repeated = (b for a, b in links if b in context and a not in context and words[a] == words[b])
    role = next(repeated, next(iter(context)))
    stock, classes = checkpoint.run.lexicon[role], plan.dataset.classes
    classes = np.zeros(len(plan.dataset.words)) if classes is None else classes
    class_of, at = dict(zip(plan.dataset.words, classes, strict=True)), stock.index(context[role])
    unused = [w for w in stock[at:] + stock[:at] if w not in {*words.values(), *context.values()}]
    unused.sort(key=lambda word: class_of[word] != class_of[words[role]])
    return {HEARD + role: unused[0]} if unused else {}
