"""What the explorer works out about a checkpoint whose agents say sentences."""

import functools
import re
from pathlib import Path

from ...display.explorer.timeline import Checkpoint, Query, View
from ...display.wording import as_sentence
from ...language import Language
from ...registry import Result
from ...runs.analysing import recorded_measures
from ...runs.folder import report_as_damaged
from ..analysis import analyse_language
from ..example_rows import example_pair, typical
from ..grammar.induction import induce_grammar
from ..grammar.model import Grammar
from ..grammar.rendering import summary
from ..measures.accuracy import understood
from ..measures.anaphora import PAPER_NAMES
from ..measures.equations import TOP
from ..measures.link_names import link_in_words
from ..measures.verdict import LinkAnswer, SentenceAnswer, judge
from ..run import SentenceRun
from ..subject import SUBJECT
from .lexicon_view import LexiconView
from .pools import SentencePools
from .talk_view import HEARD, talk_view


def role_name(role: str) -> str:
    """Such as "subject 2", for subj2."""
    return re.sub(r"(?<=\D)(?=\d+$)", " ", re.sub(r"^(subj|obj)(?=\d*$)", r"\1ect", role))


class SentenceCheckpoint(Checkpoint):
    run: SentenceRun
    template_folder = Path(__file__).parent / "templates"
    template_helpers = dict(
        as_sentence=as_sentence,
        grammar_summary=summary,
        link_in_words=link_in_words,
        role_name=role_name,
        understood=understood,
        HEARD=HEARD,
        PAPER_NAMES=PAPER_NAMES,
    )
    edits = "signal", HEARD

    @property
    def views(self) -> dict[str, View]:
        grammar = self.grammar if self.knows("grammar") else None
        talk = functools.partial(talk_view, self.pools, grammar)
        return {
            "talk": View("grammar", talk, opens_at_once=True),
            "lexicon": View("lexicon", lambda query, _: self.lexicon.search(query)),
            "verdicts": View("analysis"),
        }

    @functools.cached_property
    def pools(self) -> SentencePools:
        return SentencePools(self.run)

    @functools.cached_property
    def language(self) -> Language:
        return self.run.language if self.is_final else self.run.measured[1]

    @functools.cached_property
    def grammar(self) -> Grammar:
        return induce_grammar(self.language)

    @functools.cached_property
    def lexicon(self) -> LexiconView:
        return LexiconView(self.pools, self.language, self.grammar)

    @functools.cached_property
    def analysis(self) -> Result:
        """What `analyse` gives, with the evidence."""
        with report_as_damaged(self.run.plan.folder.result_path):
            recorded = recorded_measures(self.result, SUBJECT.recorded)
        top = self.run.config.get("uniqueness_top", TOP) or None
        return analyse_language(self.language, top=top, recorded=recorded)

    @functools.cached_property
    def answer(self) -> SentenceAnswer:
        """The result of an earlier release names no forms, so its language is tested again."""
        result = self.result if "summary" in self.result else self.analysis
        with report_as_damaged(self.run.plan.folder.result_path):
            return judge(result)

    @functools.cached_property
    def summary(self) -> str:
        return self.answer.sentence

    @functools.cached_property
    def example(self) -> list[tuple[LinkAnswer | None, list[int]]]:
        """Each repeat that the summary is about, and the rows of sentences with and without it."""
        pairs = ((one, example_pair(self.language, one)[::-1]) for one in self.answer.to_show)
        plain = typical(self.language, self.pools.order)[:1].tolist()
        return [(answer, rows) for answer, rows in pairs if rows] or [(None, plain)]

    @property
    def opening(self) -> Query:
        (_, rows), *_ = self.example
        return self.pools.words(rows[0])
