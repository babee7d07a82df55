"""The rows of a language that a measure looks at, and an order for them that no file decides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...language import Language
from ...roles import ALL_SPLITS, EOS, SPLITS


def rows_in(language: Language, *splits: str) -> np.ndarray:
    """A mask (N,) of the rows in these splits. Every row is in the split "all"."""
    if "all" in splits or language.splits is None:
        return np.full(len(language.meanings), "all" in splits)
    return np.isin(language.splits, splits)


def measured_split(language: Language, held_out: str = "test") -> str:
    """The paper takes length, uniqueness and ambiguity on the training split, if there is one."""
    if held_out == "validation":  # during training, only those rows are spoken
        return held_out
    return "train" if rows_in(language, "train").any() else "all"


def split_masks(language: Language) -> dict[str, np.ndarray]:
    """The three usual splits and any other that has rows, or else "all"."""
    if language.splits is None:
        return {"all": rows_in(language, "all")}
    masks = {split: rows_in(language, split) for split in ALL_SPLITS}
    return {split: rows for split, rows in masks.items() if split in SPLITS or rows.any()}


def count_links(language: Language) -> np.ndarray:
    """How many links hold (N,) in each row."""
    roles, none = language.roles, np.zeros(len(language.meanings), dtype=int)
    return sum((roles.holds(link, language.meanings) for link in roles.links.values()), none)


def canonical(language: Language) -> Language:
    """The same language, with numbers and an order of rows that depend on its content alone.

    Words and symbols are numbered by their text. The rows are sorted and then shuffled in one
    fixed way, so that the first rows are a fair sample.
    """
    word_order = _by_text(language.words)
    word_numbers = np.argsort(word_order)
    used = np.union1d(language.signals, [EOS])
    texts = language.spell(used[1:])
    symbol_order = _by_text(texts)
    symbol_numbers = np.r_[EOS, 1 + np.argsort(symbol_order)].astype(np.int32)

    columns = {
        "meanings": word_numbers[language.meanings],
        "signals": symbol_numbers[np.searchsorted(used, language.signals)],
    }
    if language.guesses is not None:
        columns["guesses"] = word_numbers[language.guesses]
    splits = [rows_in(language, split) for split in ALL_SPLITS]
    table = np.column_stack([*columns.values(), *splits]).astype(">u4", order="C")
    order = np.argsort(table.view(f"V{table.itemsize * table.shape[1]}")[:, 0])
    order = np.random.default_rng(0).permutation(order)
    return replace(
        language,
        meanings=columns["meanings"][order],
        signals=columns["signals"][order],
        guesses=columns["guesses"][order] if "guesses" in columns else None,
        splits=None if language.splits is None else np.asarray(language.splits)[order],
        words=[language.words[word] for word in word_order],
        symbols=[str(EOS), *(texts[symbol] for symbol in symbol_order)],
    )


def _by_text(names: Sequence[str]) -> list[int]:
    """Shorter names come first, so that numerals are in their own order."""
    keys = [(len(name), name.casefold(), name) for name in map(str, names)]
    return sorted(range(len(keys)), key=keys.__getitem__)
