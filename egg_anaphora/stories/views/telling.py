"""The Story view: a story as the agents tell it, mention by mention."""

import functools
import itertools
import statistics
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Checkpoint, Query, number_in
from ..measures.mentions import REDUCED
from ..run import StoryRun
from .choosing import Choice, choices
from .drafts import (
    Mention,
    Story,
    changes_to,
    draw_story,
    mentions_in,
    read_story,
    recast,
    rounds_in,
    written,
)

N_SAMPLED = 20  # held-out stories, among which the example is typical


class Line(NamedTuple):
    place: int  # among the mentions of its story
    mention: Mention
    choice: Choice
    antecedent: "Line | None"  # its referent's last mention

    @property
    def distance(self) -> int | None:
        return self.mention.clause - self.antecedent.mention.clause if self.antecedent else None


class Example(NamedTuple):
    story: Story
    again: Line

    @property
    def query(self) -> Query:
        return {"story": written(self.story), "mention": str(self.again.place)}

    @property
    def beginning(self) -> str:
        return written(self.story[: self.again.mention.clause + 1])


class StoryCheckpoint(Checkpoint):
    run: StoryRun
    kind = "story"

    @property
    def views(self) -> dict[str, str]:
        has_people = "human_form" in self.run.narration.book.annotations
        names = ["people", "story", "verdicts"] if has_people else ["story", "verdicts"]
        return dict.fromkeys(names, "example")

    @functools.cached_property
    def example(self) -> Example | None:
        """Someone of the last clause comes again, and gets the signal that is usual for that."""
        book, found = self.run.narration.book, []
        for story in filter(None, (draw_story(book, turn) for turn in range(N_SAMPLED))):
            lines = lines_of(mentions_in(story), choices(self.run, rounds_in([story], book)))
            found += [Example(story, line) for line in lines if line.distance == 1]
        if not found:
            return None

        def wording(example: Example) -> tuple[str, str]:
            said = example.again.choice.said
            return said.form, said.signal if said.form in REDUCED else ""

        form = statistics.mode(wording(one)[0] for one in found)
        usual = statistics.mode(wording(one) for one in found if wording(one)[0] == form)
        return min((one for one in found if wording(one) == usual), key=lambda one: one.again.place)

    @property
    def opening(self) -> Query:
        return self.example.query if self.example else {}


def lines_of(mentions: list[Mention], chosen: list[Choice]) -> list[Line]:
    lines: list[Line] = []
    latest: dict[str, Line] = {}
    for place, (mention, choice) in enumerate(zip(mentions, chosen, strict=True)):
        lines.append(Line(place, mention, choice, latest.get(mention.name)))
        latest[mention.name] = lines[-1]
    return lines


def story_view(checkpoint: StoryCheckpoint, query: Query, opening: Query) -> dict[str, object]:
    run, book = checkpoint.run, checkpoint.run.narration.book
    if "story" not in query:
        query = {"story": written(draw_story(book, 0)), **opening, **query}
    story, problem = read_story(query["story"], book)
    turn = number_in(query, "drawn") + 1
    draw = {"story": written(draw_story(book, turn)), "drawn": str(turn), "mention": ""}
    shown: dict[str, object] = dict(
        text=query["story"], problem=problem, draw=draw, book=book, lines=[]
    )
    if not story:
        return shown

    mentions = mentions_in(story)
    names = [one.name for one in mentions]
    repeats = [at for at, name in enumerate(names) if name in names[:at]] or [len(names) - 1]
    place = min(number_in(query, "mention", repeats[-1]), len(names) - 1)
    mention = mentions[place]
    earlier = [one for one in mentions[:place] if one.name == mention.name]
    changes = [*changes_to(story, mention, earlier[-1], book)] if earlier else []

    # The whole story goes to the agents in one batch, with that mention in each changed story.
    stories, rows = [story, *(change.story for change in changes)], [*range(len(mentions))]
    starts = itertools.accumulate(len(mentions_in(one)) for one in stories)
    rows += [start + change.place for start, change in zip(starts, changes, strict=False)]
    chosen = choices(run, rounds_in(stories, book).take(np.array(rows)))
    lines = lines_of(mentions, chosen[: len(mentions)])
    return shown | dict(
        lines=lines,
        selected=lines[place],
        changes=[*zip(changes, chosen[len(mentions) :], strict=True)],
        recasts={name: written(recast(story, mention, name)) for name in run.lexicon["name"]},
        oddities=_oddities(story, checkpoint),
    )


def _oddities(story: Story, checkpoint: StoryCheckpoint) -> list[str]:
    """What this story has, and none of the run's own."""
    chains, found = checkpoint.run.narration.book.chains, []
    is_one_clause = (np.diff(chains.clause) == 0) & (np.diff(chains.text) == 0)
    has_reflexives = (is_one_clause & (np.diff(chains.referent) == 0)).any()
    if any(clause[0] in clause[2:] for clause in story) and not has_reflexives:
        found.append("a clause that mentions someone twice")
    if any(len(clause) < 3 for clause in story[:-1]) and 2 * is_one_clause.sum() == len(chains):
        found.append("a clause without an object")
    return found
