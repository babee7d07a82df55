"""What sentences give the rest of the package."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from ..language import Language, numerals
from ..registry import Result
from ..roles import Roles
from ..runs.subject import Subject
from .example_rows import example_lines
from .grammar.induction import induce_grammar
from .grammar.rendering import render_examples
from .measures.compositionality import topographic_similarity
from .measures.link_names import link_in_words
from .measures.verdict import SentenceAnswer, judge
from .readers.language_table import read_language, write_language

if TYPE_CHECKING:
    from torch import nn

    from ..display.explorer.timeline import Checkpoint
    from ..runs.folder import RunFolder
    from ..runs.plan import Plan
    from .pair import SentencePair
    from .run import SentenceRun


class Sentences(Subject):
    name, table_name, row_name = "sentences", "language.csv", "meanings"
    recorded = "predictive_ambiguity", "swap", "stories"

    def pair(self, plan: "Plan", agents: "dict[str, nn.Module]") -> "SentencePair":
        from .pair import SentencePair

        return SentencePair(plan, agents)

    def open_run(self, path: str | Path, epoch: int | None) -> "SentenceRun":
        from .run import SentenceRun

        return SentenceRun(path, epoch)

    def explorer(self) -> "type[Checkpoint]":
        from .views.checkpoint import SentenceCheckpoint

        return SentenceCheckpoint

    def read_table(self, folder: "RunFolder", eos: str = "none") -> Language:
        if folder.subject is not self:
            raise InputError(f"{folder.path} has no sentences; use analyse, report or load_run")
        language = read_language(
            folder.table_path, eos=eos, symbol_separator="space", keep_case=True, roles=folder.roles
        )
        folder.check_row_count(len(language.meanings))
        return language

    def spoken_language(self, plan: "Plan") -> Language:
        read, known = self.read_table(plan.folder), plan.dataset.words
        spelt = read.symbols or numerals(int(read.signals.max()) + 1)
        if read.guesses is None or set(read.words) - set(known) or set(spelt) - set(plan.symbols):
            raise InputError(f"{plan.folder.table_path} is not this run's; restore it")
        words = np.array([*map(known.index, read.words)])
        return replace(
            read,
            meanings=words[read.meanings],
            guesses=words[read.guesses],
            words=known,
            signals=np.array([*map(plan.symbols.index, spelt)])[read.signals],
            symbols=plan.symbols,
        )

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

    def measure_arguments(self, table: Language) -> dict[str, Any]:
        return {"language": table}

    def answer(self, result: Result, roles: Roles | None = None) -> SentenceAnswer:
        return judge(result, roles)

    def terms(self, roles: Roles) -> dict[str, str]:
        return {link: link_in_words(link) for link in roles.links.values()}


SUBJECT = Sentences()
