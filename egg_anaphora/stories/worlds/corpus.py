"""A corpus as stories for agents to tell: who is mentioned when, and never how.

The functions take a table of mentions as `read_mentions` gives it. What people said goes into the
annotations, which only mentions.csv and the measures read.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...dataset import draw_splits
from ...errors import InputError
from ...language import Annotations
from ...roles import SPLITS
from ..measures.mentions import COLUMNS, TEXT, as_text, in_text_order, with_own_columns
from .chains import BIASES, ROLES, Chains
from .story_dataset import StoryDataset, meanings_of

if TYPE_CHECKING:
    import pandas as pd

_KEPT = dict(language="language", text="text", referent="referent", class_name="class")
_KEPT |= dict(person="person", human_form="form", words="words")
_PASSAGE = 16  # mentions in a row, which two different texts hardly ever share
_MIN_LINKS = 5  # fewer may well fit another text by chance


def chains_in(mentions: "pd.DataFrame", classes: dict[str, int]) -> Chains:
    """Classes that `classes` does not number come after those, in alphabetical order."""
    others = sorted(set(mentions["class"]) - classes.keys())
    classes = classes | {name: number for number, name in enumerate(others, len(classes))}
    referents = mentions.groupby([*TEXT, "referent"], sort=False)
    return Chains(
        text=mentions.groupby(TEXT, sort=False).ngroup().to_numpy(),
        clause=mentions["clause"].to_numpy(dtype=int),
        referent=referents.ngroup().to_numpy(),
        role=mentions["role"].map(ROLES.index).to_numpy(dtype=int),
        noun_class=referents["class"].transform("first").map(classes).to_numpy(dtype=int),
        bias=_codes(mentions, "verb_bias", BIASES, default="none"),
    )


def _codes(mentions: "pd.DataFrame", name: str, known: tuple[str, ...], default: str) -> np.ndarray:
    cells = as_text(mentions, name).str.casefold().replace("", default)
    if len(unknown := cells[~cells.isin(known)]):
        raise InputError(
            f"the {name} is {unknown.iloc[0][:40]!r} in the text "
            f"{mentions['text'][~cells.isin(known)].iloc[0]}; use one of {', '.join(known)}, or "
            "rename the column"
        )
    return cells.map(known.index).to_numpy(dtype=int)


def own_splits(mentions: "pd.DataFrame") -> np.ndarray:
    """The split of each text, from the column of that name."""
    codes = mentions.assign(split=_codes(mentions, "split", SPLITS, default=""))
    texts = codes.groupby(TEXT, sort=False)["split"]
    if (counts := texts.nunique()).max() > 1:
        raise InputError(f"give the text {counts.idxmax()[1]} one split, or rename that column")
    return np.array(SPLITS)[texts.first()]


def annotations_of(mentions: "pd.DataFrame") -> Annotations:
    known = mentions.fillna({"words": ""})
    return {name: known[column].tolist() for name, column in _KEPT.items() if column in mentions}


def split_texts(mentions: "pd.DataFrame", seed: int) -> np.ndarray:
    """A split for each text: the table's own, or else 70 / 10 / 20 within each language.

    A language with two texts is tested on one. If none has three, the languages are pooled.
    """
    if "split" in mentions:
        return own_splits(mentions)
    languages = mentions[TEXT].drop_duplicates()["language"].factorize()[0]
    rng = np.random.default_rng(seed)
    sizes = np.bincount(languages)
    if sizes.max() < len(SPLITS):
        return draw_splits(np.zeros_like(languages), rng)
    splits = draw_splits(languages, rng)
    for language in np.flatnonzero(sizes == 2):
        splits[rng.choice(np.flatnonzero(languages == language))] = "test"
    return splits


def retold(dataset: StoryDataset, mentions: "pd.DataFrame", seed: int) -> StoryDataset:
    """The corpus, for the agents of `dataset`.

    A text that they have had keeps its split, be it known by its name or by its chain. The rest
    are split as for `play --corpus`; but if that would leave none to test, all are tested.
    """
    mentions = in_text_order(mentions)
    names = map(str, dataset.annotations.get("class_name", []))
    chains = chains_in(mentions, dict(zip(names, dataset.chains.noun_class.tolist(), strict=False)))
    chains = replace(chains, noun_class=chains.noun_class % len(dataset.cast.pools))
    annotations, splits = annotations_of(mentions), split_texts(mentions, seed).astype(object)
    is_new = np.ones(len(splits), dtype=bool)
    for text, rows in enumerate(_overlaps(chains, annotations, dataset)):
        if rows:
            splits[text], is_new[text] = min(dataset.splits[rows], key=SPLITS.index), False
    if "test" not in splits:
        splits[is_new] = "test"
    if "test" not in splits:
        raise InputError(
            "the run has trained or validated on every text of --corpus, or on one with the same "
            "name or much the same mentions; give others"
        )
    meanings = meanings_of(chains, dataset.cast.deal(chains, np.random.default_rng(seed)))
    splits = splits.astype(str)[chains.text]
    return replace(dataset, meanings=meanings, splits=splits, annotations=annotations)


def beside_corpus(told: "pd.DataFrame", mentions: "pd.DataFrame") -> "pd.DataFrame":
    """The agents' table of a `retold` corpus, with the corpus's own columns."""
    own = in_text_order(mentions).drop(columns=[*COLUMNS, "verb_bias"], errors="ignore")
    return with_own_columns(told, own)


def _overlaps(
    chains: Chains, annotations: Annotations, dataset: StoryDataset
) -> Iterator[list[int]]:
    """For each text, the first rows of those of the dataset's texts that may be the same one.

    Such a text has the same language and name; or nine in ten of its links, which outlast the
    loss of any rows; or a fifth of its passages, which outlast other clause numbers and roles. A
    link is a mention and its antecedent, each known by its clause and role. Less will do if the
    name is the same.
    """
    known, sizes = dataset.chains, {}
    places, passages = defaultdict(set), defaultdict(set)
    names: dict[object, dict[int, object]] = defaultdict(dict)  # the language of each bearer
    for rows in known.texts():
        text, own = rows[0], _passages(known, rows)
        sizes[text] = max(len(own), _PASSAGE)
        for passage in own:
            passages[passage].add(text)
        for place, referent in zip(_places(known, rows), known.referent[rows], strict=True):
            places[place].add((text, referent))
        if dataset.has_people:
            names[dataset.annotations["text"][text]][text] = dataset.annotations["language"][text]
    for rows in chains.texts():
        language, namesakes = annotations["language"][rows[0]], names[annotations["text"][rows[0]]]
        at, own = [places[place] for place in _places(chains, rows)], _passages(chains, rows)
        links = [at[row] & at[row - lag] for row, lag in enumerate(_lags(chains, rows)) if lag]
        n_links = Counter(text for link in links for text in {text for text, _ in link})
        n_passages = Counter(text for passage in own for text in passages[passage])
        candidates = [*namesakes, *(n_links if len(links) >= _MIN_LINKS else [])]
        yield [
            *(text for text in namesakes if namesakes[text] == language or n_passages[text]),
            *(text for text in candidates if n_links[text] >= 0.9 * len(links)),
            *(text for text, n in n_passages.items() if n >= min(len(own), sizes[text]) / 5),
        ]


def _places(chains: Chains, rows: np.ndarray) -> list[int]:
    return (chains.clause[rows] * len(ROLES) + chains.role[rows]).tolist()


def _lags(chains: Chains, rows: np.ndarray) -> np.ndarray:
    """How many mentions back each one's antecedent is, or 0 if it has none."""
    lags, last = np.zeros(len(rows), dtype=int), dict[int, int]()
    for row, referent in enumerate(chains.referent[rows].tolist()):
        lags[row], last[referent] = row - last.get(referent, row), row
    return lags


def _passages(chains: Chains, rows: np.ndarray) -> set[bytes]:
    """Who repeats whom, in every stretch of _PASSAGE mentions."""
    lags = sliding_window_view(_lags(chains, rows), size := min(_PASSAGE, len(rows)))
    return set(map(bytes, np.where(lags > np.arange(size), 0, lags).astype(np.uint8)))
