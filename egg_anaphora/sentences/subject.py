"""What sentences give the rest of the package."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..language import Language
from ..registry import Result
from ..runs.subject import Subject
from .example_lines import example_lines
from .grammar import induce_grammar, render_examples
from .measures.compositionality import topographic_similarity
from .readers.language_table import write_language

if TYPE_CHECKING:
    from torch import nn

    from ..display.explorer.timeline import Checkpoint
    from ..runs.planning.plan import Plan
    from ..runs.storage.folder import RunFolder
    from .pair import SentencePair
    from .run import SentenceRun


class Sentences(Subject):
    table_name, row_name = "language.csv", "meanings"

    def pair(self, plan: "Plan", agents: "dict[str, nn.Module]") -> "SentencePair":
        from .pair import SentencePair

        return SentencePair(plan, agents)

    def open_run(self, path: str | Path, epoch: int | None) -> "SentenceRun":
        from .run import SentenceRun

        return SentenceRun(path, epoch)

    def explorer(self) -> "type[Checkpoint]":
        from .views.checkpoint import SentenceCheckpoint

        return SentenceCheckpoint

    def read_table(self, folder: "RunFolder") -> Language:
        return folder.read_language()

    def write_table(self, path: Path, table: Language) -> None:
        write_language(path, table)

    def signals_in(self, table: Language) -> list[str]:
        return [" ".join(table.spell(signal)) for signal in table.signals]

    def examples(self, table: Language, with_glosses: bool = False) -> list[str]:
        glossed = ["", render_examples(induce_grammar(table))] if with_glosses else []
        return example_lines(table) + glossed

    def structure(self, table: Language, result: Result) -> Result:
        told, rng = table.meanings[:, table.roles.n_known :], np.random.default_rng(0)
        return dict(
            topsim_unpadded=topographic_similarity(told, table.signals, rng)[1],
            coverage=induce_grammar(table).coverage,
            links={link: test["verdict"] for link, test in result["links"].items()},
        )


SUBJECT = Sentences()
