"""Run your own items on agents that tell stories, and get a row for each item and participant."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from .display.report.finished_runs import collect
from .display.tables import Table, console
from .errors import InputError, command, warn_once
from .files import NO_VALUE, cell_text, csv_text, user_path
from .files.spreadsheets import Sheet, column_name
from .runs.analysing import check_output, write_output
from .runs.folder import RunFolder
from .runs.parsing import Parser
from .runs.plan import stored_plan
from .stories.measures.item_responses import respond
from .stories.readers.items import (
    DeclaredWord,
    TableSource,
    class_numbers,
    item_rounds,
    read_items,
    read_words,
)
from .stories.subject import SUBJECT
from .stories.worlds.chains import BIASES
from .stories.worlds.memory import Rounds
from .stories.worlds.story_dataset import StoryDataset

_CHANCES = ["p_name", "p_pronoun", "p_zero", "p_other"]
_ADDED = ["participant", "label", "random_seed", *_CHANCES, "form", "signal", "interpretation"]
_HEADINGS = ["Name", "Pronoun", "Zero", "Other", "Reading"]
_NUMBER = r"[-+]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]+)?"
_MAX_SUMMARY_ROWS = 24


def experiment(
    items: TableSource,
    runs: str | Path | Iterable[str | Path],
    words: "TableSource | None" = None,
    random_seed: int = 0,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A row for each item and participant. `items` and `words` are paths or DataFrames, and the
    participants are the pairs of all narrative runs under the folders `runs`.
    """
    if random_seed < 0:
        raise InputError(f"--random_seed is {random_seed}; use 0 or more")
    sheet = read_items(items, encoding)
    own = items.reset_index(drop=True) if isinstance(items, pd.DataFrame) else _as_frame(sheet)
    if taken := [c for c in sheet.header if column_name(c) in map(column_name, _ADDED)]:
        raise InputError(f"{sheet.path} has a column {taken[0]}, as the result does; rename yours")
    declared = [] if words is None else read_words(words, encoding)
    folders = _narrative_runs(runs)
    rounds = {name: _rounds_for(folder, sheet, declared) for name, folder in folders.items()}

    parts, rng = [], np.random.default_rng(random_seed)
    for name, folder in folders.items():  # no agent is loaded until every item is known to be good
        run = SUBJECT.open_run(folder.path, None)
        if run.result["summary_kind"] in ("inconclusive", "misunderstood"):
            warn_once(f"{name} is a poor participant. {run.result['summary']}")
        for number, member in enumerate(run.members, start=1):
            dealing, drawing = rng.spawn(2)
            dealt = rounds[name].renamed(member.narration.dataset.cast.shuffled(dealing))
            responses = respond(member.narration, dealt, drawing).assign(
                participant=f"{name}/{number}" if len(run.members) > 1 else name,
                label=run.config["label"],
                random_seed=run.config["random_seed"],
            )
            parts.append(pd.concat([own, responses[_ADDED]], axis=1))
    return pd.concat(parts, ignore_index=True)


def _as_frame(sheet: Sheet) -> pd.DataFrame:
    """A column is of numbers only if that loses nothing, as it would of 007, or of 1.1 and 1.10."""
    columns = {}
    for name in filter(None, sheet.header):
        cells = pd.Series(sheet.column(name))
        given = cells[(cells != "") & ~cells.isin(NO_VALUE)]
        columns[name] = cells.map(cell_text)
        if len(given) and given.str.fullmatch(_NUMBER).all():
            numbers = pd.to_numeric(given)
            if numbers.nunique() == given.nunique():
                columns[name] = numbers if len(given) == len(cells) else numbers.convert_dtypes()
    return pd.DataFrame(columns)


def _narrative_runs(roots: str | Path | Iterable[str | Path]) -> dict[str, RunFolder]:
    """Each run once, by its path from the folder that holds them all."""
    paths = set[Path]()
    for root in roots if isinstance(roots, Iterable) and not isinstance(roots, str) else [roots]:
        runs, left_out = collect(user_path(getattr(root, "path", root)))  # a Run has a path
        for run, kind, why in left_out:
            warn_once(f"{run} is left out, since it is {kind}: {why}")
        if not (found := {run.folder.path.resolve() for run in runs if run.subject is SUBJECT}):
            raise InputError(
                f"{root} has no finished run of --world narrative; name another folder"
            )
        paths |= found
    if not paths:
        raise InputError("there are no participants; name a folder of narrative runs")
    top = os.path.commonpath([path.parent for path in paths])
    return {path.relative_to(top).as_posix(): RunFolder(path) for path in sorted(paths)}


def _rounds_for(folder: RunFolder, items: Sheet, words: list[DeclaredWord]) -> Rounds:
    name, dataset = folder.path.name, stored_plan(folder.latest()).dataset
    assert isinstance(dataset, StoryDataset)
    try:
        rounds = item_rounds(items, words, dataset, class_numbers(dataset))
    except InputError as error:
        raise InputError(f"{error} (for the run {name})") from None
    for bias in sorted({one.bias for one in words if one.bias} - {*dataset.chains.bias.tolist()}):
        warn_once(f"{name} never met a bias to the {BIASES[bias]}, so it counts as none")
    return rounds


def _summary(table: pd.DataFrame) -> Table:
    """By as many of the user's columns, from the left, as keep it short."""
    by: list[str] = []
    for name in table.columns.drop([one for one in _ADDED if one != "label"]):
        is_factor = column_name(name) not in ("item", "context", "referent")
        n_rows = table.groupby([*by, name], dropna=False).ngroups
        if is_factor and table[name].nunique(dropna=False) > 1 and n_rows <= _MAX_SUMMARY_ROWS:
            by.append(name)
    groups = table.groupby(by or (lambda _: "all"), dropna=False, sort=False)
    means = groups[[*_CHANCES, "interpretation"]].mean().set_axis(_HEADINGS, axis=1)
    means.index.names = [str(name).lower() for name in means.index.names]  # unlike any of ours
    n = table["participant"].nunique()
    title = f"Means (items: {len(table) // n}, participants: {n})"
    caption = (
        "The sender's chance of each form. Reading is the column interpretation: the receiver's "
        "probability for the referent, on hearing its class's commonest pronoun, or else its zero."
    )
    formats = dict.fromkeys(means.index.names, "g") | dict.fromkeys(means, ".0%")
    return Table(title, means.reset_index(drop=not by), caption, formats)


@command
def main(params: list[str]) -> None:
    options = _parser().parse_args(params)
    if options.csv:
        inputs = map(user_path, filter(None, [options.items, options.words]))
        check_output("csv", user_path(options.csv), inputs, options.overwrite)
    table = experiment(
        options.items, options.runs, options.words, options.random_seed, options.encoding
    )
    if options.csv:
        write_output(user_path(options.csv), csv_text(table))
    console().print(_summary(table))


def _parser() -> Parser:
    parser = Parser("experiment", __doc__)
    add = parser.add_argument
    add("items", metavar="ITEMS", help="a table with the columns context, referent and any others")
    add("runs", nargs="+", metavar="DIR", help="folders with narrative runs at any depth")
    add("--words", metavar="FILE", help="a table of your own words: word, class and bias")
    add("--csv", metavar="FILE", help="write a row for each item and participant")
    add("--overwrite", action="store_true", help="let that replace an existing file")
    seed_help = "for dealing the names and drawing the responses (default: 0)"
    add("--random_seed", type=int, default=0, metavar="N", help=seed_help)
    add("--encoding", metavar="NAME", help="for files that aren't Unicode, such as cp1252")
    return parser


class _CallableModule(ModuleType):
    """`egg_anaphora.experiment` is this command's module and its function at once."""

    __call__ = staticmethod(experiment)


if __name__ == "__main__":
    main(sys.argv[1:])
else:
    sys.modules[__name__].__class__ = _CallableModule
