"""The Story view's stories: drawing one, changing one thing in it, and writing it out."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..readers.written_stories import Story, TypedMention, mentions_in
from ..worlds.chains import BIASES, OBJECT, ROLES, SUBJECT
from ..worlds.story_dataset import StoryDataset

MAX_CLAUSES, N_DRAWN = 30, 6


class StoryEdit(NamedTuple):
    label: str
    key: str
    story: Story
    place: int  # of the mention in question, among that story's mentions

    @property
    def query(self) -> dict[str, str]:
        return {"story": written(self.story), "mention": str(self.place)}


def written(story: Story) -> str:
    """A last clause that has no verb yet stays unfinished."""
    return " ".join(" ".join(clause) + "." * (len(clause) > 1) for clause in story)


def draw_story(dataset: StoryDataset, turn: int) -> Story:
    """The subjects and objects of a held-out text's first clauses. Each text has its turn."""
    chains, names, story = dataset.chains, dataset.meanings[:, -1], []
    texts = np.unique(chains.text[dataset.rows("test")])
    rows = np.flatnonzero(chains.text == texts[turn % len(texts)])
    clauses = np.unique(chains.clause[rows[chains.role[rows] == SUBJECT]])
    for number in np.roll(clauses, -N_DRAWN * (turn // len(texts)))[:N_DRAWN]:
        own = rows[chains.clause[rows] == number]
        subjects, objects = (names[own[chains.role[own] == role]] for role in (SUBJECT, OBJECT))
        verbs = dataset.verbs[chains.bias[own[0]] :: len(BIASES)] or dataset.verbs
        verb = verbs[(turn + number) % len(verbs)]
        subject, *others = (dataset.words[one] for one in [subjects[0], *objects[:1]])
        story.append([subject, verb, *others])
    return story


def with_name(story: Story, mention: TypedMention, name: str) -> Story:
    """The story with another name in that one place."""
    clause = [*story[mention.clause]]
    clause[2 * mention.role : 2 * mention.role + 1] = [name]
    return _with(story, mention, clause)


def edits_of(
    story: Story, mention: TypedMention, antecedent: TypedMention, dataset: StoryDataset
) -> Iterator[StoryEdit]:
    """The classic manipulations of a mention's antecedent, as far as they apply."""

    def edit(label: str, key: str, changed: Story) -> StoryEdit:
        clause = mention.clause + len(changed) - len(story)
        return StoryEdit(label, key, changed, len(mentions_in(changed[:clause])) + mention.role)

    name, at, cast = mention.name, mention.clause, dataset.cast
    used = {word for clause in story for word in clause}
    is_classmate = cast.classes == cast.classes[cast.names.index(name, 1)]
    same_class = set(compress(cast.names, is_classmate))
    spare = [one for one in compress(cast.names, cast.is_trained) if one not in used]
    classmates = [one for one in spare if one in same_class]
    others = [one for one in spare if one not in same_class]

    if antecedent.clause < at:
        last, clause, extras = story[at - 1], story[antecedent.clause], others + classmates
        if len(story) < MAX_CLAUSES and len(extras) > 1:
            # A clause without the referent is told again, since more names would crowd it out.
            strangers = [extras[0], dataset.verbs[0], extras[1]]
            filler = last if antecedent.clause < at - 1 else strangers
            yield edit("Move the antecedent back", "b", [*story[:at], filler, *story[at:]])

        nearby = [one for one in mentions_in(story) if one.clause == at - 1 and one.name != name]
        rivals = [one for one in nearby if one.name in same_class]
        if rivals and len(others) >= len(rivals):
            without = story
            for rival, other in zip(rivals, others, strict=False):
                without = with_name(without, rival, other)
            yield edit("Remove the rival of its class", "r", without)
        elif not rivals and classmates and len(last) > 1:
            free = TypedMention("", at - 1, SUBJECT if last[2:] == [name] else OBJECT)
            yield edit("Add a rival of its class", "r", with_name(story, free, classmates[0]))

        if len(clause) == 3:
            role = "an object" if antecedent.role == SUBJECT else "a subject"
            yield edit(f"Make the antecedent {role}", "x", _with(story, antecedent, clause[::-1]))
        favouring = dataset.verbs[BIASES.index(ROLES[antecedent.role]) :: len(BIASES)]
        if len(clause) > 1 and favouring and dataset.chains.bias.any():
            whom = "nobody" if clause[1] in favouring else "it"
            verb = dataset.verbs[0] if clause[1] in favouring else favouring[0]
            reworded = _with(story, antecedent, [clause[0], verb, *clause[2:]])
            yield edit(f"Use a verb that favours {whom}", "f", reworded)

    if classmates:
        yield edit("Replace the antecedent", "a", with_name(story, antecedent, classmates[0]))
    wugs = [cast.names[wug] for wug in cast.wugs]
    if wug := next((one for one in wugs if one in same_class - used), None):
        renamed = [[wug if word == name else word for word in clause] for clause in story]
        yield edit("Give it a wug name", "w", renamed)


def _with(story: Story, mention: TypedMention, clause: list[str]) -> Story:
    """The story with another clause in the place of that mention's."""
    return [*story[: mention.clause], clause, *story[mention.clause + 1 :]]
