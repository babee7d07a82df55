"""What stories give the rest of the package."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display.wording import spelt
from ..files import csv_text, write_atomically
from ..language import Language
from ..registry import Result
from ..roles import Roles
from ..runs.answer import Answer
from ..runs.folder import RunFolder, report_as_damaged
from ..runs.subject import Subject
from .measures.effects import Effects
from .measures.mentions import FORMS
from .measures.narration import SILENCE
from .readers.mention_tables import read_own_mentions

if TYPE_CHECKING:
    import pandas as pd
    from torch import nn

    from ..display.explorer.timeline import Checkpoint
    from ..runs.plan import Plan
    from .pair import StoryPair
    from .run import StoryRun

N_CLAUSES = 6  # in an example


class Stories(Subject):
    name, table_name, row_name = "stories", "mentions.csv", "mentions"
    recorded = "whole_stories", "experiments", "generations"

    def pair(self, plan: "Plan", agents: "dict[str, nn.Module]") -> "StoryPair":
        from .pair import StoryPair

        return StoryPair(plan, agents)

    def open_run(self, path: str | Path, epoch: int | None) -> "StoryRun":
        from .run import StoryRun

        return StoryRun(path, epoch)

    def explorer(self) -> "type[Checkpoint]":
        from .views.checkpoint import StoryCheckpoint

        return StoryCheckpoint

    def read_table(self, folder: RunFolder) -> "pd.DataFrame":
        with report_as_damaged(folder.table_path):
            mentions = read_own_mentions(folder.table_path)
        folder.check_row_count(len(mentions))
        return mentions

    def spoken_language(self, plan: "Plan") -> Language:
        dataset, cells = plan.dataset, self.read_table(plan.folder)["signal"]
        signals = np.zeros((len(cells), plan.max_len), dtype=int)
        with report_as_damaged(plan.folder.table_path):
            for cell, rows in cells.groupby(cells).indices.items():
                symbols = [] if cell == SILENCE else cell.split()
                signals[rows, : len(symbols)] = [*map(plan.symbols.index, symbols)]
        parts = dataset.meanings, signals, dataset.words, None, dataset.splits
        spoken = Language(*parts, plan.symbols, roles=dataset.roles)
        if not (source := plan.source):
            return spoken
        return replace(spoken, annotations=source.annotations, transcripts=source.transcripts)

    def write_table(self, path: Path, table: "pd.DataFrame") -> None:
        write_atomically(path, csv_text(table))

    def signals_in(self, table: "pd.DataFrame") -> list[str]:
        return table["signal"].tolist()

    def examples(self, table: "pd.DataFrame", with_glosses: bool = False) -> list[str]:
        """The opening of the last story, a clause to a line."""
        story = table[table["text"] == table["text"].iloc[-1]]
        signals = story["signal"].replace(SILENCE, spelt([]))
        told = story["name"] + " -> " + signals + " (" + story["form"] + ")"
        clauses = told.str.ljust(told.str.len().max()).groupby(story["clause"]).agg("  ".join)
        return clauses.str.rstrip().tolist()[:N_CLAUSES]

    def structure(self, table: "pd.DataFrame", result: Result) -> Result:
        return {form: result["choice"]["all"][form] for form in FORMS}

    def measure_arguments(self, table: "pd.DataFrame") -> dict[str, Any]:
        """A user's measure gets the test mentions, as the built-in ones do."""
        given: dict[str, Any] = dict(mentions=table, all_mentions=table)
        if "split" in table and (is_test := table["split"] == "test").any():
            given["held_out_data"] = {"mentions": table[is_test]}
        return given

    def answer(self, result: Result, roles: Roles | None = None) -> Answer:
        return Answer(result["summary_kind"], result["summary"])

    def headlines(self, result: Result) -> list[str]:
        effects = Effects.read(result)
        summaries = [one["summary"] for one in (result.get("people"), result) if one]
        return [effects.summary, *summaries] if effects else summaries


SUBJECT = Stories()
