"""What the explorer works out about a checkpoint whose agents tell stories."""

import functools
import statistics
from pathlib import Path
from typing import NamedTuple

from ...display.explorer.timeline import Checkpoint, Query, View
from ...runs.folder import report_as_damaged
from ..measures.mentions import REDUCED
from ..readers.written_stories import Story, mentions_in, rounds_in
from ..run import StoryRun
from ..worlds.chains import BIASES, ROLES
from .editing import draw_story, written
from .likely_signals import likely_signals
from .people_view import people_view
from .story_view import MentionRow, mention_rows, story_view

N_SAMPLED = 20  # held-out stories, among which the example is typical


class StoryExample(NamedTuple):
    story: Story
    repeat: MentionRow

    @property
    def beginning(self) -> str:
        return written(self.story[: self.repeat.mention.clause + 1])


class StoryCheckpoint(Checkpoint):
    run: StoryRun
    template_folder = Path(__file__).parent / "templates"
    template_helpers = dict(BIASES=BIASES, ROLES=ROLES)

    @property
    def views(self) -> dict[str, View]:
        views = {"story": story_view}
        if "human_form" in self.run.narration.dataset.annotations:
            views = {"people": people_view, **views}
        return {
            name: View("result", functools.partial(view, self.run), opens_at_once=True)
            for name, view in views.items()
        } | {"verdicts": View("result")}

    @functools.cached_property
    def summary(self) -> str:
        with report_as_damaged(self.run.plan.folder.result_path):
            return self.result["summary"]

    @functools.cached_property
    def example(self) -> StoryExample | None:
        """Someone of the last clause comes again, and gets the signal that is usual for that."""
        dataset, found = self.run.narration.dataset, []
        for story in filter(None, (draw_story(dataset, turn) for turn in range(N_SAMPLED))):
            signals = likely_signals(self.run, rounds_in([story], dataset))
            rows = mention_rows(mentions_in(story), signals)
            found += [StoryExample(story, row) for row in rows if _is_telling(row)]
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
        if self.example is None:
            return {}
        return {"story": written(self.example.story), "mention": str(self.example.repeat.place)}


def _is_telling(row: MentionRow) -> bool:
    """One clause on. A pronoun shows nothing if its antecedent got the same signal."""
    if row.antecedent is None or row.distance != 1:
        return False
    said = row.signals.said
    return said.form not in REDUCED or said.signal != row.antecedent.signals.said.signal
