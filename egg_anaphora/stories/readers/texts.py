"""What every corpus format is read into: texts, each a series of mentions."""

from typing import NamedTuple


class Mention(NamedTuple):
    clause: int  # counted through its text; it never falls
    referent: str
    role: str  # subject, object or other
    form: str  # name, pronoun, zero or other
    person: int
    is_human: bool
    words: str


class Text(NamedTuple):
    language: str
    name: str
    mentions: list[Mention]
