"""Wug words, which training uses in every role but never repeats."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...flags import flag
from ...roles import WUG
from .pairing import word_ranges


def wug_flag(default: int) -> Any:
    return flag(default, "words of each kind that training never repeats", (0, 250), off=0)


def describe_wugs(count: int) -> list[str]:
    return [f"Wug words, which training never repeats: {count}."] if count else []


def with_wugs(dataset: Dataset, count: int) -> Dataset:
    """The repeats of the last `count` words of each kind are taken out of the other splits."""
    roles, meanings = dataset.roles, dataset.meanings
    lexicon, is_wug = word_ranges(roles, meanings), np.zeros(len(meanings), dtype=bool)
    for link in roles.links.values():
        anaphor = roles.columns(link)[0]
        words = lexicon[roles.kinds[roles.names[anaphor]]]
        check_wugs(count, len(words))
        is_wug |= roles.holds(link, meanings) & np.isin(meanings[:, anaphor], words[::-1][:count])
    return replace(dataset, splits=np.where(is_wug, WUG, dataset.splits))


def check_wugs(count: int, n_words: int) -> None:
    if count > n_words // 2:
        raise InputError(
            f"--wug_words {count} is over half of a kind's {n_words} words; use {n_words // 2} or "
            "fewer, or more words"
        )
