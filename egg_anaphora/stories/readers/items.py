"""An experiment's table of items and its table of words, and the rounds that they give agents."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ...errors import InputError, warn_once
from ...files import NO_VALUE, user_path
from ...files.signals import plain_value
from ...files.spreadsheets import Sheet, column_name, lacking, read_sheet
from ...files.workbooks import Row
from ..worlds.chains import BIASES, NO_BIAS
from ..worlds.memory import NOBODY, Cast, Rounds
from ..worlds.story_dataset import StoryDataset
from .written_stories import Story, StoryReader, mentions_in, rounds_in, verb_biases, word_key

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = "str | Path | pd.DataFrame"


class DeclaredWord(NamedTuple):
    word: str
    noun_class: str  # empty for a verb
    bias: int  # a place in BIASES
    place: str  # of its row


def read_items(source: TableSource, encoding: str | None = None) -> Sheet:
    items = _read_table(source, "items", ["context", "referent"], encoding)
    if "" in (referents := _cells(items, "referent")):
        place = items.place(referents.index(""))
        raise InputError(f"{place}: the referent is missing; name the person who comes next")
    if "" in (contexts := _cells(items, "context")):
        place = items.place(contexts.index(""))
        warn_once(f"{place}: the context is empty, so the referent opens the story")
    return items


def read_words(source: TableSource, encoding: str | None = None) -> list[DeclaredWord]:
    """A word with a class is a name, and any other a verb."""
    sheet, words = _read_table(source, "words", ["word"], encoding), dict[object, DeclaredWord]()
    if not (sheet.has("class") or sheet.has("bias")):
        raise InputError(f"{sheet.path} needs a column class for names, or bias for verbs; add one")
    columns = (_cells(sheet, name) for name in ("word", "class", "bias"))
    for row, (word, *cells) in enumerate(zip(*columns, strict=True)):
        word, place = " ".join(word.split()), sheet.place(row)
        noun_class, bias = ("" if cell in NO_VALUE else word_key(cell) for cell in cells)
        if not word_key(word):
            raise InputError(f"{place}: the word is missing; fill it in, or remove the row")
        if bias not in ("", *BIASES):
            raise InputError(f"{place}: the bias is {bias[:40]!r}; use subject, object or nothing")
        new = DeclaredWord(word, noun_class, BIASES.index(bias or "none"), place)
        if new.noun_class and new.bias:
            raise InputError(f"{place}: give a name only its class, and a verb only its bias")
        first = words.setdefault((word_key(word), bool(noun_class)), new)
        if (first.noun_class, first.bias) != (new.noun_class, new.bias):
            raise InputError(f"{place}: {word!r} is declared otherwise in {first.place}; keep one")
    return [*words.values()]


def _read_table(source: TableSource, what: str, needed: list[str], encoding: str | None) -> Sheet:
    lacks = lacking(needed)
    advice = f"A table of {what} needs a header with {' and '.join(needed)}"
    if isinstance(source, str | Path):
        sheet = read_sheet(user_path(source), lacks, advice, encoding)
        for note in sheet.notes:
            warn_once(note)
        return sheet
    header, cells = [*map(str, source.columns)], source.astype("string").fillna("")
    if lacks([*map(column_name, header)]) or source.empty:
        raise InputError(f"{advice}, and rows below it")
    rows = [Row(label, row) for label, *row in cells.itertuples()]
    return Sheet(Path(what), header, rows, [], unit="row")


def _cells(sheet: Sheet, name: str) -> list[str]:
    return [*map(plain_value, sheet.column(name))] if sheet.has(name) else [""] * len(sheet.rows)


def class_numbers(dataset: StoryDataset) -> dict[str, int]:
    """A run's classes by what they may be called: their numbers, and any names that they have."""
    named = {name: number for number, name in enumerate(dataset.class_names)}
    return {str(number): number for number in named.values()} | named


def item_rounds(
    items: Sheet, words: list[DeclaredWord], dataset: StoryDataset, numbers: Mapping[str, int]
) -> Rounds:
    """The round in which each item's referent comes. `numbers` are those of the words' classes.

    A bias that the agents have never met counts as none. The names of a run on a corpus say nothing
    of their classes, so there every name has to be declared.
    """
    own = zip(dataset.words[1:], dataset.cast.classes[1:].tolist(), strict=True)
    declared = {word_key(one.word) for one in words}
    classes = {} if dataset.has_people else {n: c for n, c in own if word_key(n) not in declared}
    biases = {v: bias for v, bias in verb_biases(dataset).items() if word_key(v) not in declared}
    for word, noun_class, bias, place in words:
        if not noun_class:
            biases[word] = bias
        elif noun_class in numbers:
            classes[word] = numbers[noun_class]
        else:
            advice = f"use one of {', '.join(numbers)}"
            raise InputError(f"{place}: the agents have no class {noun_class!r}; {advice}")
    reader, stories = StoryReader(classes, biases), []
    cells = zip(_cells(items, "context"), _cells(items, "referent"), strict=True)
    for row, (context, referent) in enumerate(cells):
        try:
            stories.append(_recast(reader.ending_in(context, referent), classes, dataset.cast))
        except InputError as error:
            raise InputError(f"{items.place(row)}: {error}") from None
    met = np.unique(dataset.chains.bias)
    biases = {verb: bias if bias in met else NO_BIAS for verb, bias in biases.items()}
    ends = np.cumsum([len(mentions_in(story)) for story in stories]) - 1
    return rounds_in(stories, dataset, biases).take(ends)


def _recast(story: Story, classes: Mapping[str, int], cast: Cast) -> Story:
    """The referent takes its class's first name, and the others the next ones as they come. So
    items that differ only in their words are the same, and stay so when the names are shuffled.
    """
    referent, pools, dealt = story[-1][-1], [*map(iter, cast.pools)], {}
    if referent in story[-1][:-1:2]:
        raise InputError(
            f"{referent} would be both subject and object of the last clause; if that clause is "
            "finished, end it with a full stop"
        )
    for name in dict.fromkeys([referent, *(one.name for one in mentions_in(story))]):
        if (number := next(pools[classes[name]], NOBODY)) == NOBODY:
            raise InputError(f"the agents have no name left for {name}; use fewer of that class")
        dealt[name] = cast.names[number]
    return [[word if at == 1 else dealt[word] for at, word in enumerate(one)] for one in story]
