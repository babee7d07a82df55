"""The Story view: a story as the agents tell it, mention by mention."""

import itertools
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Query, number_in
from ..readers.written_stories import Story, TypedMention, mentions_in, rounds_in
from ..run import StoryRun
from ..worlds.chains import Chains
from .editing import MAX_CLAUSES, draw_story, edits_of, with_name, written
from .likely_signals import MentionSignals, likely_signals


class MentionRow(NamedTuple):
    place: int  # among the mentions of its story
    mention: TypedMention
    signals: MentionSignals
    antecedent: "MentionRow | None"  # its referent's last mention

    @property
    def distance(self) -> int | None:
        return self.mention.clause - self.antecedent.mention.clause if self.antecedent else None


def mention_rows(mentions: list[TypedMention], signals: list[MentionSignals]) -> list[MentionRow]:
    rows: list[MentionRow] = []
    latest: dict[str, MentionRow] = {}
    for place, (mention, its_signals) in enumerate(zip(mentions, signals, strict=True)):
        rows.append(MentionRow(place, mention, its_signals, latest.get(mention.name)))
        latest[mention.name] = rows[-1]
    return rows


def story_view(run: StoryRun, query: Query, opening: Query) -> dict[str, object]:
    """The query has the `story` and the selected `mention`. After a change it has the story
    `before`, and the place where that mention then `was`.
    """
    dataset = run.narration.dataset
    if "story" not in query:
        query = {"story": written(draw_story(dataset, 0)), **opening, **query}
    story, problem = _typed_story(run, query["story"])
    turn = number_in(query, "drawn") + 1
    draw = _query(draw_story(dataset, turn)) | {"drawn": str(turn)}
    shown: dict[str, object] = dict(
        text=query["story"], problem=problem, draw=draw, dataset=dataset, rows=[]
    )
    if not story:
        return shown

    mentions = mentions_in(story)
    names = [one.name for one in mentions]
    repeats = [at for at, name in enumerate(names) if name in names[:at]] or [len(names) - 1]
    place = min(number_in(query, "mention", repeats[-1]), len(names) - 1)
    mention = mentions[place]
    earlier = [one for one in mentions[:place] if one.name == mention.name]
    edits = list(edits_of(story, mention, earlier[-1], dataset)) if earlier else []
    compared = [(edit.story, edit.place) for edit in edits]
    before, was = _typed_story(run, query.get("before", ""))[0], number_in(query, "was")
    if was < len(mentions_in(before)):
        compared.append((before, was))

    # The whole story goes to the agents in one batch, with that mention in each other story.
    stories = [story, *(other for other, _ in compared)]
    starts = itertools.accumulate(len(mentions_in(one)) for one in stories)
    previews = [start + at for start, (_, at) in zip(starts, compared, strict=False)]
    rounds = rounds_in(stories, dataset).take(np.array([*range(len(mentions)), *previews]))
    signals = likely_signals(run, rounds)
    rows, others = mention_rows(mentions, signals[: len(mentions)]), signals[len(mentions) :]

    def changed(other: Story, at: int) -> dict[str, str]:
        return _query(other, at) | {"before": query["story"], "was": str(place)}

    return shown | dict(
        rows=rows,
        selected=rows[place],
        edits=[(e, changed(e.story, e.place), one) for e, one in zip(edits, others, strict=False)],
        before=others[-1] if len(others) > len(edits) else None,
        renamed={name: changed(with_name(story, mention, name), place) for name in run.classes},
        oddities=_oddities(story, dataset.chains),
    )


def _query(story: Story, place: int | str = "") -> dict[str, str]:
    return {"story": written(story), "mention": str(place), "before": "", "was": ""}


def _typed_story(run: StoryRun, text: str) -> tuple[Story, str | None]:
    """As much as can be told of it, and why the rest is not. A new line ends a clause."""
    story, fault = run.reader.read(text.replace("\n", ". "), is_typing=True)
    story = [*filter(None, story)]
    if len(story) > MAX_CLAUSES:
        story, fault = story[:MAX_CLAUSES], f"a story has at most {MAX_CLAUSES} clauses"
    end = f"after “{written(story[-1:])}”, in clause {len(story)}," if story else "here"
    return story, fault and f"All that comes {end} is left out: {fault}."


def _oddities(story: Story, chains: Chains) -> list[str]:
    """What this story has, and none of the run's own."""
    found = []
    is_one_clause = (np.diff(chains.clause) == 0) & (np.diff(chains.text) == 0)
    has_reflexives = (is_one_clause & (np.diff(chains.referent) == 0)).any()
    if any(clause[0] in clause[2:] for clause in story) and not has_reflexives:
        found.append("a clause that mentions someone twice")
    if any(len(clause) < 3 for clause in story[:-1]) and 2 * is_one_clause.sum() == len(chains):
        found.append("a clause without an object")
    return found
