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


def written(story: Story) -> str:
    """A last clause that has no verb yet stays unfinished."""
    return " ".join(" ".join(clause) + "." * (len(clause) > 1) for clause in story)


def draw_story(dataset: StoryDataset, turn: int) -> Story:
    """Some clauses of a held-out text, which takes turns with the others.

    The story is its next different clauses with a subject and an object, if it has enough.
    """
    chains, names = dataset.chains, dataset.meanings[:, -1]
    texts = np.unique(chains.text[dataset.rows("test")])
    rows = np.flatnonzero(chains.text == texts[turn % len(texts)])
    subjects, objects = (
        {chains.clause[row]: row for row in rows[chains.role[rows] == role][::-1]}
        for role in (SUBJECT, OBJECT)
    )
    whole = subjects.keys() & objects.keys()
    numbers = sorted(whole if len(whole) >= N_DRAWN else subjects)
    clauses = {}  # by their people
    for number in np.roll(numbers, -N_DRAWN * (turn // len(texts))):
        people = [dataset.words[names[one[number]]] for one in (subjects, objects) if number in one]
        verbs = dataset.verbs[chains.bias[subjects[number]] :: len(BIASES)] or dataset.verbs
        clauses[tuple(people)] = [people[0], verbs[(turn + number) % len(verbs)], *people[1:]]
        if len(clauses) == N_DRAWN:
            break
    return [*clauses.values()]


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
    same_class = set(compress(cast.names, cast.classes == cast.classes[cast.names.index(name, 1)]))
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

        rivals = [
            one
            for one in mentions_in(story)
            if one.clause == at - 1 and one.name in same_class - {name}
        ]
        if rivals and (without := _without_rival(story, rivals[0], antecedent)):
            yield edit("Remove the rival", "r", without)
        elif rivals and others:
            yield edit("Change the rival’s class", "r", with_name(story, rivals[0], others[0]))
        elif not rivals and classmates and len(story) < MAX_CLAUSES:
            place = TypedMention(classmates[0], at - 1, SUBJECT if last[2:] == [name] else OBJECT)
            yield edit("Add a rival", "r", _with_rival(story, place, antecedent, dataset.verbs[0]))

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


def _with_rival(story: Story, rival: TypedMention, antecedent: TypedMention, verb: str) -> Story:
    """Whoever had the rival's place meets them in a new clause. That comes before the antecedent,
    so the referent keeps its distance, its role and its count.
    """
    displaced = story[rival.clause][2 * rival.role :][:1]
    meeting = [*displaced, verb, rival.name] if displaced else [rival.name, verb]
    story = with_name(story, rival, rival.name)
    return [*story[: antecedent.clause], meeting, *story[antecedent.clause :]]


def _without_rival(story: Story, rival: TypedMention, antecedent: TypedMention) -> Story | None:
    """The story from which `_with_rival` made this one, if it may have."""
    meeting = story[antecedent.clause - 1] if antecedent.clause else []
    if meeting[::2][-1:] != [rival.name] or sum(story, []).count(rival.name) > 2:
        return None
    if len(meeting) == 3:
        story = with_name(story, rival, meeting[0])
    elif rival.role == OBJECT:
        story = _with(story, rival, story[rival.clause][:2])
    else:
        return None
    return [*story[: antecedent.clause - 1], *story[antecedent.clause :]]


def _with(story: Story, mention: TypedMention, clause: list[str]) -> Story:
    """The story with another clause in the place of that mention's."""
    return [*story[: mention.clause], clause, *story[mention.clause + 1 :]]
