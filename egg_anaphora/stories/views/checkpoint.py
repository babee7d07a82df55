"""What the explorer works out about a checkpoint whose agents tell stories."""

import functools
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...display.explorer.timeline import Checkpoint, Query, View
from ...runs.answer import MARKED_KINDS
from ...runs.folder import report_as_damaged
from ..measures.mentions import REDUCED
from ..readers.written_stories import mentions_in, rounds_in
from ..run import StoryRun
from ..worlds.chains import BIASES, ROLES
from .editing import draw_story, written
from .likely_signals import likely_signals
from .people_view import ToldText, people_view
from .story_view import MentionRow, mention_rows, story_view

N_SAMPLED = 20  # held-out stories, among which the example is typical


class StoryExample(NamedTuple):
    where: str  # the story up to the repeat's clause, or the title of a corpus's text
    repeat: MentionRow
    query: Query


class StoryCheckpoint(Checkpoint):
    run: StoryRun
    template_folder = Path(__file__).parent / "templates"
    template_helpers = dict(BIASES=BIASES, ROLES=ROLES)

    def __init__(self, run: StoryRun, is_final: bool) -> None:
        super().__init__(run, is_final)
        self.has_people = run.narration.dataset.has_people
        self._texts: dict[int, ToldText] = {}

    @property
    def views(self) -> dict[str, View]:
        people = View("result", lambda query, _: people_view(self.run, self._texts, query), True)
        story = View("result", functools.partial(story_view, self.run), opens_at_once=True)
        views = {"story": story, "verdicts": View("result")}
        return {"people": people, **views} if self.has_people else views

    @functools.cached_property
    def summary(self) -> str:
        with report_as_damaged(self.run.plan.folder.result_path):
            return self.result["summary"]

    @functools.cached_property
    def example(self) -> StoryExample | None:
        """Someone of the last clause comes again, gets the usual signal, and is understood."""
        found = [*(self._in_text() if self.has_people else self._in_stories())]
        if self.result["summary_kind"] in MARKED_KINDS:  # the summary speaks of pronouns
            found = [one for one in found if one.repeat.signals.said.form in REDUCED]
        if not found:
            return None

        def wording(example: StoryExample) -> tuple[str, str]:
            said = example.repeat.signals.said
            return said.form, said.signal if said.form in REDUCED else ""

        form = statistics.mode(wording(one)[0] for one in found)
        usual = statistics.mode(wording(one) for one in found if wording(one)[0] == form)
        typical = (one for one in found if wording(one) == usual)
        return min(typical, key=lambda one: one.repeat.place)

    @property
    def opening(self) -> Query:
        return self.example.query if self.example and not self.has_people else {}

    def _in_stories(self) -> Iterator[StoryExample]:
        dataset = self.run.narration.dataset
        for story in filter(None, (draw_story(dataset, turn) for turn in range(N_SAMPLED))):
            signals = likely_signals(self.run, rounds_in([story], dataset))
            for row in mention_rows(mentions_in(story), signals):
                if _is_telling(row) and row.signals.said.heard == row.mention.name:
                    query = dict(story=written(story), mention=str(row.place), before="")
                    passage = written(story[: row.mention.clause + 1])
                    yield StoryExample(passage, row, query | {"view": "story"})

    def _in_text(self) -> Iterator[StoryExample]:
        text = self._texts[0] = self._texts.get(0) or ToldText(self.run, 0)
        for row, human in zip(text.rows, text.people, strict=True):
            is_scored = human.verdict not in ("participant", "forced")
            if _is_telling(row) and is_scored and human.heard == human.referent:
                query = dict(view="people", text="0", at=str(row.place))
                yield StoryExample(text.title, row, query)


def _is_telling(row: MentionRow) -> bool:
    """One clause on. A pronoun shows nothing if its antecedent got the same signal."""
    if row.antecedent is None or row.distance != 1:
        return False
    said = row.signals.said
    return said.form not in REDUCED or said.signal != row.antecedent.signals.said.signal
