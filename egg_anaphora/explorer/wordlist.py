"""A grammar's lexicon as tables that can be searched."""

import unicodedata
from collections.abc import Iterator

from ..analysis.grammar import Form, Grammar

Rows = dict[str, list[tuple[Form, ...]]]  # for each word, its forms in each role


def word_tables(grammar: Grammar, wanted: str) -> Iterator[tuple[list[str], Rows]]:
    """For each kind of word, its roles, and the words that hold `wanted` or whose forms do."""
    kinds, lexicon = grammar.language.roles.kinds, grammar.lexicon
    wanted = " ".join(unicodedata.normalize("NFC", wanted).split())
    for kind in dict.fromkeys(kinds.values()):
        roles = [role for role in kinds if role in lexicon and kinds[role] == kind]
        rows = {}
        for word in sorted({word for role in roles for word in lexicon[role]}):
            cells = [lexicon[role].get(word, ()) for role in roles]
            spelt = (f" {' '.join(form.symbols)} " for forms in cells for form in forms)
            if wanted.casefold() in word.casefold() or any(f" {wanted} " in s for s in spelt):
                rows[word] = cells
        if rows:
            yield roles, rows
