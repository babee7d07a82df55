"""What a reader would miss in a table of forms."""

import itertools

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from ...languages.corpus import Language
from ...measures.numbering import row_numbers
from ...world.roles import EOS
from .model import Grammar, Symbols

MIN_FUSION = 0.1  # similarity of signals, from 0 to 1


def fused_roles(rows: Language, varying: list[str], rng: np.random.Generator) -> list[list[str]]:
    """Pairs of roles, or else single roles, that make signals alike when they are the same."""
    meanings = rows.meanings[:, [rows.roles.names.index(role) for role in varying]]
    distinct = rng.permutation(np.unique(row_numbers(meanings), return_index=True)[1])
    meanings = meanings[distinct]
    signals = np.array(
        ["".join(map(chr, s[s != EOS] % 0xD000)) for s in rows.signals[distinct]], dtype=object
    )

    def likeness(*columns: int) -> float:
        groups = row_numbers(meanings[:, list(columns)])
        order = np.argsort(groups, kind="stable")
        first, second = (at[np.diff(groups[order]) == 0] for at in (order[1:], order[:-1]))
        alike = cpdist(signals[first], signals[second], scorer=Indel.normalized_similarity)
        return alike.mean() - 3 * alike.std() / len(alike) ** 0.5 if len(alike) > 20 else 0.0

    usual = cpdist(signals[1:], signals[:-1], scorer=Indel.normalized_similarity).mean()
    gains = [max(likeness(at) - usual, 0) for at in range(len(varying))]
    return [
        [varying[a], varying[b]]
        for a, b in itertools.combinations(range(len(varying)), 2)
        if likeness(a, b) - usual - gains[a] - gains[b] > MIN_FUSION
    ] or [[role] for role, gain in zip(varying, gains, strict=True) if gain > MIN_FUSION / 2]


def oddities(grammar: Grammar, fused: list[list[str]]) -> tuple[str, ...]:
    language, roles = grammar.language, grammar.language.roles
    found = [
        f"{' and '.join(group)} are said together, by one form for each pair of words."
        if group[1:]
        else f"{group[0]} shapes the signal, but its words have no forms of their own."
        for group in fused
    ]
    if any(slot.words for slot in grammar.slots):
        placed = [slot.role for slot in grammar.slots]
        found += [f"{role} is not said." for role in roles.told if role not in placed]
    for slot in grammar.slots:
        meant: dict[Symbols, list[str]] = {}
        for word, forms in slot.words.items():
            meant.setdefault(forms[0].symbols, []).append(word)
        for link, forms in slot.links.items():
            for form in forms:
                if form.kind != "marked":
                    meant.setdefault(form.symbols, []).append(f"the {form.kind} of {link}")
        for symbols, words in meant.items():
            if slot.role is None:
                found.append(f"Nearly all signals have the particle {' '.join(symbols)}.")
            elif not symbols and (words[1:] or words[0] in slot.words):
                found.append(f"As {slot.role}, silence stands for {_listed(words)}.")
            elif words[1:]:
                found.append(f"As {slot.role}, {' '.join(symbols)} is a homonym: {_listed(words)}.")

    silent = language.meanings[~language.signals[:, :1].any(axis=1), roles.n_known :]
    if len(silent):
        sentences = np.unique(silent, axis=0).tolist()
        texts = [f'"{" ".join(language.words[word] for word in words)}"' for words in sentences]
        found.append(f"The empty signal says {_listed(texts)}.")
    return tuple(found)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:3]) + (f" and {len(items) - 3:,} more" if items[3:] else "")
