"""Stories as people write them, such as "Ada amazes Vera, because", and the rounds that they give.

A clause is a name, a verb and perhaps another name. Punctuation, a quotation mark or a connective
ends it, and the agents see none of those.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...files.signals import folded, plain_text
from ..worlds.chains import BIASES, NO_BIAS, OBJECT, SUBJECT, Chains
from ..worlds.memory import Rounds, rounds_of
from ..worlds.story_dataset import StoryDataset

Story = list[list[str]]  # each clause has a subject, and may go on with a verb and an object

_CONNECTIVES = "and", "because", "then", "but", "so"
_PRONOUN = re.compile("i|me|you|we|us|s?he|his|(him|her|it|them)(self|selves)?|they|their", re.I)
_MARK = r"""[.,;:!?…—–"“”„«»]|(?<!\w)['‘]|'(?!\w)"""  # but not the apostrophe of O'Brien
_BLANK = re.compile(r"(\.\.\.|…|__)[._ ]*$")  # it stands for what comes next, and ends no clause
_NO_CLAUSE = "{!r} is no clause; write a name, a verb and perhaps a name. A comma or “and” ends one"


class TypedMention(NamedTuple):
    name: str
    clause: int
    role: int  # a place in ROLES
    verb: str = ""


class StoryReader:
    """It takes these words in any case. They may hold spaces and marks, as "Dr. Li" does."""

    def __init__(self, names: Iterable[str], verbs: Iterable[str]) -> None:
        self._words = {"name": [*names], "verb": [*verbs]}
        self._spellings = {
            kind: {word_key(word): word for word in words} | {word: word for word in words}
            for kind, words in self._words.items()
        }
        words = sorted(map(_plain, self._words["name"] + self._words["verb"]), key=len)
        known = "|".join(map(re.escape, reversed(words)))
        token = rf"(?:{known})(?= |$|{_MARK})|(?P<mark>{_MARK})|(?:(?!{_MARK})\S)+"
        self._token = re.compile(token, re.IGNORECASE)

    def read(self, text: str, is_typing: bool = False) -> tuple[Story, str | None]:
        """The story up to its first fault, and that fault. Its last clause is the one that nothing
        has ended, and so may be empty. While someone types, that and its last word may go on.
        """
        text = _BLANK.sub("", _plain(text))
        story: Story = [[]]
        for token in self._token.finditer(text):
            word, clause = token[0], story[-1]
            kind = "verb" if len(clause) == 1 else "name"
            if len(clause) < 3 and (found := self._find(word, kind)):
                clause.append(found)
            elif is_typing and self._begins_word(text[token.start() :], kind):
                break
            elif not (token["mark"] or word.casefold() in _CONNECTIVES):
                return story, self._fault(word, kind, is_clause_full=len(clause) == 3)
            elif len(clause) > 1:
                story.append([])
            elif clause and word != "then":  # "Ada then sees Omar" is one clause
                return story, _NO_CLAUSE.format(*clause)
        lacks_verb = len(story[-1]) == 1 and not is_typing
        return story, _NO_CLAUSE.format(*story[-1]) if lacks_verb else None

    def ending_in(self, context: str, name: str) -> Story:
        """The name comes as the object of an unfinished clause, or else as a new subject."""
        story, fault = self.read(context)
        if fault or not (found := self._find(name, "name")):
            raise InputError(fault or self._fault(name, "name"))
        if len(story[-1]) == 3:
            story.append([])
        story[-1].append(found)
        return story

    def _find(self, word: str, kind: str) -> str | None:
        return self._spellings[kind].get(word) or self._spellings[kind].get(word_key(word))

    def _begins_word(self, text: str, kind: str) -> bool:
        words = *self._words[kind], *_CONNECTIVES
        return any(word.casefold().startswith(text.casefold()) for word in words)

    def _fault(self, word: str, kind: str, is_clause_full: bool = False) -> str:
        shown, column = repr(word[:40]), "class" if kind == "name" else "bias"
        if _PRONOUN.fullmatch(word):
            return f"{shown} is a pronoun; repeat the name, since the agents choose the form"
        if is_clause_full:
            return f"a clause ends with its object; leave out {shown}, or put a full stop before it"
        if kind == "name" and self._find(word, "verb"):
            return f"{shown} is a verb here; repeat a name before it"
        return (
            f"{shown} is no {kind} here; use one such as {', '.join(self._words[kind][:6])}. "
            "Delete any word that is no name or verb. "
            f"In an experiment you can declare it: give it a row in --words, with its {column}"
        )


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", plain_text(text)).replace("’", "'")


def word_key(word: str) -> str:
    """What all spellings of a word share."""
    return folded(_plain(word)).strip(" .,;")


def verb_biases(dataset: StoryDataset) -> dict[str, int]:
    return {verb: place % len(BIASES) for place, verb in enumerate(dataset.verbs)}


def mentions_in(story: Story) -> list[TypedMention]:
    return [
        TypedMention(name, number, role, "".join(clause[1:2]))
        for number, clause in enumerate(story)
        for role, name in zip((SUBJECT, OBJECT), clause[::2], strict=False)
    ]


def rounds_in(
    stories: list[Story], dataset: StoryDataset, biases: Mapping[str, int] | None = None
) -> Rounds:
    """A round for each mention, story after story. `biases` are of the user's own verbs."""
    biases = biases or verb_biases(dataset)
    rows = [
        (text, clause, dataset.words.index(name, 1), role, biases.get(verb, NO_BIAS))
        for text, story in enumerate(stories)
        for name, clause, role, verb in mentions_in(story)
    ]
    text, clause, names, role, bias = np.array(rows).T
    chains = Chains(text, clause, names, role, dataset.cast.classes[names], bias)
    return rounds_of(chains, names, dataset.new_memory)
