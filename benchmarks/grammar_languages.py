"""Languages whose grammar is known, for scoring grammar sketches.

A family fixes one property. The world, the numbers of words, the alphabet, the word order and the
forms are drawn anew for each language.
"""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from egg_anaphora.language import Language
from egg_anaphora.roles import PAPER, Roles
from egg_anaphora.sentences.grammar.model import Grammar
from egg_anaphora.sentences.measures.numbering import row_numbers
from egg_anaphora.sentences.worlds.coordination import paper_dataset
from egg_anaphora.sentences.worlds.handcrafted import close_gaps, draw_lexicon, speak

STORY = Roles(
    {
        f"{name}{n}": kind
        for n in (1, 2)
        for name, kind in (("subj", "noun"), ("verb", "verb"), ("obj", "noun"))
    },
    {"subject": "subj2=subj1", "object": "subj2=obj1"},
    n_known=3,
)
_WIDTH = 4  # the most symbols in a form


@dataclass(frozen=True)
class Family:
    lengths: tuple[int, int] = (1, 4)
    repeat: str = "word"  # or pronoun, or gap
    n_pronouns: int = 1  # each word takes one of them
    share: float = 1.0  # of repeats get the pronoun or the gap
    by_role: bool = False  # a word has another form in each role
    synonyms: float = 0.0  # of a word's uses have its second form
    noise: float = 0.0  # a symbol's chance to be changed
    scrambled: bool = False  # the symbols come in any order
    code: str = "words"  # or fused (a form for each pair of words), or holistic


REGULAR = {
    "even words": Family(lengths=(2, 2)),
    "uneven words": Family(),
    "forms by role": Family(by_role=True),
    "pronouns": Family(repeat="pronoun"),
    "paradigms": Family(repeat="pronoun", n_pronouns=3),
    "gaps": Family(repeat="gap"),
}
VARIABLE = {
    "optional pronouns": Family(repeat="pronoun", share=0.7),
    "optional gaps": Family(repeat="gap", share=0.7),
    "synonyms": Family(synonyms=0.3),
    "noise": Family(repeat="pronoun", noise=0.03),
}
UNSEGMENTED = {
    "scrambled": Family(lengths=(1, 2), repeat="pronoun", scrambled=True),
    "fusional": Family(code="fused"),
    "holistic": Family(code="holistic"),
}
FAMILIES = REGULAR | VARIABLE | UNSEGMENTED


class Known(NamedTuple):
    language: Language
    lexicon: dict[tuple[str, str], tuple[str, ...]]  # the commonest form of a role and a word
    order: list[str]
    usual: np.ndarray  # (N, L) the signals without synonyms, noise or unmarked repeats
    repeat: str

    def recall(self, grammar: Grammar) -> float:
        """The share of the lexicon's items that a grammar has as their commonest form."""
        found = {
            (role, word): forms[0].symbols
            for role, words in grammar.lexicon.items()
            for word, forms in words.items()
        }
        return len(found.items() & self.lexicon.items()) / len(self.lexicon)


def handcrafted(name: str, seed: int) -> Known:
    """One of the paper's three languages, in the paper's world."""
    world = paper_dataset()
    lexicon = draw_lexicon(len(world.words), np.random.default_rng(seed))
    signals = speak(name, world.meanings, lexicon)
    forms = {
        (role, world.words[word]): tuple(map(str, lexicon[word]))
        for role, column in zip(PAPER.names, world.meanings.T, strict=True)
        for word in np.unique(column)
    }
    language = Language(world.meanings, signals, world.words, splits=world.splits)
    repeat = {"no_elision": "word", "pronoun": "pronoun", "pro_drop": "gap"}[name]
    return Known(language, forms, PAPER.names, signals, repeat)


def generate(name: str, seed: int, n_rows: int = 2_500, roles: Roles | None = None) -> Known:
    """One language of a family. Without `roles`, even seeds have the paper's and odd a story's."""
    family, roles = FAMILIES[name], roles or (PAPER, STORY)[seed % 2]
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
    kinds = list(dict.fromkeys(roles.kinds.values()))
    sizes = [1 if kind == "conj" else int(rng.integers(6, 21)) for kind in kinds]
    numbers = dict(zip(kinds, np.split(np.arange(sum(sizes)), np.cumsum(sizes)), strict=False))
    words = [f"{kind}{n}" for kind, size in zip(kinds, sizes, strict=True) for n in range(size)]
    meanings = np.stack([rng.choice(numbers[kind], n_rows) for kind in roles.kinds.values()], 1)
    for link in roles.links.values():
        anaphor, antecedent = roles.columns(link)
        forced = rng.random(n_rows) < rng.uniform(0.1, 0.3)
        meanings[forced, anaphor] = meanings[forced, antecedent]

    alphabet = int(rng.integers(8, 27))
    order = rng.permutation(roles.told).tolist()
    columns = [roles.names.index(role) for role in order]

    def draw(n: int) -> np.ndarray:
        size = rng.integers(family.lengths[0], family.lengths[1] + 1, size=(n, 1))
        return rng.integers(1, alphabet + 1, size=(n, _WIDTH)) * (np.arange(_WIDTH) < size)

    stock = draw(5_000)
    stock = stock[np.sort(np.unique(stock, axis=0, return_index=True)[1])]  # all different
    own = np.arange(len(order)) * len(words) * family.by_role  # where each role's forms begin
    usual = stock[meanings[:, columns] + own]  # (N, R, _WIDTH)
    if "conj" in order and rng.random() < 0.5:
        usual[:, order.index("conj")] = 0
    lexicon = {
        (role, words[word]): tuple(str(symbol) for symbol in form if symbol)
        for at, role in enumerate(order)
        for word, form in zip(meanings[:, columns[at]], usual[:, at].tolist(), strict=True)
        if form[0] and name not in UNSEGMENTED
    }
    other = rng.random((n_rows, len(order), 1)) < family.synonyms
    other &= np.array([len(numbers[roles.kinds[role]]) > 1 for role in order])[:, None]
    said = np.where(other, stock[(meanings[:, columns] + len(words)) % len(stock)], usual)

    for number, link in enumerate(roles.links.values() if family.repeat != "word" else ()):
        role, rows = link.split("=")[0], roles.holds(link, meanings)
        which = (
            number * family.n_pronouns + meanings[:, roles.names.index(role)] % family.n_pronouns
        )
        form = stock[-1 - which] * (family.repeat == "pronoun")
        marked = rows & (rng.random(n_rows) < family.share)
        usual[rows, order.index(role)], said[marked, order.index(role)] = form[rows], form[marked]
    if family.code != "words":
        varying = [at for at, role in enumerate(order) if len(numbers[roles.kinds[role]]) > 1]
        groups = [varying] if family.code == "holistic" else [varying[:2], varying[-2:]]
        for group in groups:
            together = row_numbers(meanings[:, columns][:, group])
            for at in group:
                said[:, at] = usual[:, at] = draw(n_rows)[together]

    said = said.reshape(n_rows, -1)
    signals = close_gaps(rng.permuted(said, axis=1) if family.scrambled else said)
    changed = (rng.random(signals.shape) < family.noise) & (signals > 0)
    signals[changed] = rng.integers(1, alphabet + 1, size=changed.sum())
    sentences = row_numbers(meanings)
    splits = np.where(rng.random(n_rows)[sentences] < 0.8, "train", "test")
    language = Language(meanings, signals, words, splits=splits, roles=roles)
    spoken = [role for role in order if any(key[0] == role for key in lexicon)]
    return Known(language, lexicon, spoken, close_gaps(usual.reshape(n_rows, -1)), family.repeat)
