"""A corpus as stories for agents to tell: who is mentioned when, and never how.

The functions take a table of mentions as `read_mentions` gives it. What people said goes into the
annotations, which only mentions.csv and the measures read.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...dataset import draw_splits
from ...errors import InputError
from ...language import Annotations
from ...roles import SPLITS
from .chains import NO_BIAS, ROLES, Chains
from .story_dataset import Storybook, meanings_of

if TYPE_CHECKING:
    import pandas as pd

_TEXT = ["language", "text"]
_KEPT = dict(language="language", text="text", referent="referent", class_name="class")
_KEPT |= dict(person="person", human_form="form", words="words")


def chains_in(mentions: "pd.DataFrame", classes: dict[str, int]) -> Chains:
    """Classes that `classes` does not number come after those, in alphabetical order."""
    others = sorted(set(mentions["class"]) - classes.keys())
    classes = classes | {name: number for number, name in enumerate(others, len(classes))}
    referents = mentions.groupby([*_TEXT, "referent"], sort=False)
    return Chains(
        text=mentions.groupby(_TEXT, sort=False).ngroup().to_numpy(),
        clause=mentions["clause"].to_numpy(dtype=int),
        referent=referents.ngroup().to_numpy(),
        role=mentions["role"].map(ROLES.index).to_numpy(dtype=int),
        noun_class=referents["class"].transform("first").map(classes).to_numpy(dtype=int),
        bias=np.full(len(mentions), NO_BIAS),
    )


def annotations_of(mentions: "pd.DataFrame") -> Annotations:
    known = mentions.fillna({"words": ""})
    return {name: known[column].tolist() for name, column in _KEPT.items() if column in mentions}


def split_texts(mentions: "pd.DataFrame", seed: int) -> np.ndarray:
    """A split for each text: the table's own, or else 70 / 10 / 20 within each language.

    A language with two texts is tested on one. If none has three, the languages are pooled.
    """
    texts, rng = mentions.groupby(_TEXT, sort=False), np.random.default_rng(seed)
    if "split" in mentions:
        if not mentions["split"].isin(SPLITS).all() or texts["split"].nunique().max() > 1:
            raise InputError(
                f"give each text of the corpus one split, of {', '.join(SPLITS)}; or remove the "
                "column split"
            )
        return texts["split"].first().to_numpy(dtype=str)
    languages = texts["language"].first().factorize()[0]
    sizes = np.bincount(languages)
    if sizes.max() < len(SPLITS):
        return draw_splits(np.zeros_like(languages), rng)
    splits = draw_splits(languages, rng)
    for language in np.flatnonzero(sizes == 2):
        splits[rng.choice(np.flatnonzero(languages == language))] = "test"
    return splits


def retold(book: Storybook, mentions: "pd.DataFrame", seed: int) -> Storybook:
    """The corpus, for the agents of `book`.

    A text that they have had keeps its split, be it known by its name or by its chain. The rest
    are split as for `play --corpus`; but if that would leave none to test, all are tested.
    """
    names = map(str, book.annotations.get("class_name", []))
    chains = chains_in(mentions, dict(zip(names, book.chains.noun_class.tolist(), strict=False)))
    chains = replace(chains, noun_class=chains.noun_class % len(book.cast.pools))
    annotations, splits = annotations_of(mentions), split_texts(mentions, seed).astype(object)
    had: dict[object, set[str]] = {}
    for rows in book.chains.texts():
        for mark in _marks(book.chains, book.annotations, rows):
            had.setdefault(mark, set()).add(book.splits[rows[0]])
    is_new = np.ones(len(splits), dtype=bool)
    for text, rows in enumerate(chains.texts()):
        marks = _marks(chains, annotations, rows)
        if earlier := [split for mark in marks for split in had.get(mark, ())]:
            splits[text], is_new[text] = min(earlier, key=SPLITS.index), False
    if "test" not in splits:
        splits[is_new] = "test"
    if "test" not in splits:
        raise InputError("the run has trained or validated on every text of --corpus; give others")
    meanings = meanings_of(chains, book.cast.deal(chains, np.random.default_rng(seed)))
    splits = splits.astype(str)[chains.text]
    return replace(book, meanings=meanings, splits=splits, annotations=annotations)


def _marks(chains: Chains, annotations: Annotations, rows: np.ndarray) -> list[object]:
    """What a text is known by: the roles and repeats of its mentions, and its name if any."""
    _, firsts, referents = np.unique(chains.referent[rows], return_index=True, return_inverse=True)
    chain = (*firsts[referents].tolist(), *chains.role[rows].tolist())
    if not annotations:
        return [chain]
    return [chain, tuple(annotations[column][rows[0]] for column in _TEXT)]
