"""A text's own words, which only the People view shows."""

from typing import NamedTuple

from ...display.wording import spelt

ZERO = spelt([])


class Transcript(NamedTuple):
    words: list[tuple[int, str, str]]  # each one's clause, its text and its gloss
    mentions: list[list[int]]  # the places of each mention's words, with its head first


Transcripts = dict[tuple[str, str], Transcript]  # by language and text
