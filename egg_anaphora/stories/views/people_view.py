"""The People view: a held-out text of a corpus, with what the person said beside the agents."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...display.explorer.timeline import Query, number_in
from ..measures.mentions import REDUCED, SPEECH_PARTICIPANT
from ..readers.transcripts import ZERO, Transcript
from ..readers.written_stories import TypedMention
from ..run import StoryRun
from .likely_signals import likely_signals
from .story_view import mention_rows

PAGE = 12  # clauses


class HumanMention(NamedTuple):
    form: str
    referent: str  # as the text first calls it
    heard: str  # whom the receiver understands, in the same way
    verdict: str  # same, near or differs; or, if it is not scored, participant or forced


class ToldText:
    """One held-out text. Its mentions are in the same order in `rows`, `people` and `spans`."""

    def __init__(self, run: StoryRun, number: int) -> None:
        dataset, rows = run.narration.dataset, held_out_texts(run)[number]
        notes = {name: [cells[row] for row in rows] for name, cells in dataset.annotations.items()}
        chains, names = dataset.chains.take(rows), dataset.meanings[rows, -1]
        kept = run.plan.source.transcripts if run.plan.source else []
        self.title = title_of(run, rows)
        self.is_whole = bool(kept and kept[number])
        whole = Transcript(*kept[number]) if self.is_whole else _bare(notes, chains.clause.tolist())
        self.words, self.spans = whole.words, whole.mentions

        signals = likely_signals(run, dataset.rounds_of(rows), dataset.draws[rows])
        referents = [*map(self._labels(notes).__getitem__, notes["referent"])]
        mentions = map(TypedMention, referents, chains.clause.tolist(), chains.role.tolist())
        self.rows, self.people, bearers = mention_rows([*mentions], signals), [], {}
        for at, said in enumerate(one.said for one in signals):
            bearers[dataset.words[names[at]]] = referents[at]
            form, heard = str(notes["human_form"][at]), bearers.get(said.heard, "someone new")
            verdict = _verdict(form, said.form) if notes["person"][at] == 3 else "participant"
            self.people.append(HumanMention(form, referents[at], heard, verdict))

    def spoken(self, places: list[int]) -> str:
        return " ".join(self.words[place][1] for place in sorted(set(places)))

    def _labels(self, notes: dict[str, list[str | int]]) -> dict[str | int, str]:
        """Each referent's first noun, or else its first word, with its gloss less the grammar.

        For I and you a noun says what they are, and not who. Namesakes get numbers.
        """

        def rank(at: int) -> tuple[bool, bool]:
            is_named = notes["class_name"][at] != SPEECH_PARTICIPANT
            is_noun = is_named and notes["human_form"][at] == "name"
            return not is_noun, self.spoken(self.spans[at]) == ZERO

        labels: dict[str | int, str] = {}
        seen = Counter[str]()
        for at in sorted(range(len(self.spans)), key=rank):
            if (referent := notes["referent"][at]) not in labels:
                label, gloss = self.spoken(self.spans[at]), self.words[self.spans[at][0]][2]
                if not self.is_whole and (label == ZERO or "words" not in notes):
                    label = str(referent)
                parts = re.split("[-=]", re.sub("[._]", " ", gloss))
                stem = next((part for part in parts if part != part.upper()), "")
                label += f" ‘{stem}’" if stem not in label else ""
                seen[label] += 1
                labels[referent] = label + (f" ({seen[label]})" if seen[label] > 1 else "")
        return labels


def held_out_texts(run: StoryRun) -> list[np.ndarray]:
    dataset = run.narration.dataset
    return [rows for rows in dataset.chains.texts() if dataset.splits[rows[0]] == "test"]


def title_of(run: StoryRun, rows: np.ndarray) -> str:
    notes = run.narration.dataset.annotations
    return f"{notes['language'][rows[0]]}: {notes['text'][rows[0]]}"


def _bare(notes: dict[str, list[str | int]], clauses: list[int]) -> Transcript:
    """A table of mentions, or a run from before format 4, has at most the mentions' own words."""
    texts = notes.get("words", notes["referent"])
    rows = zip(clauses, texts, notes["human_form"], strict=True)
    words = [(at, ZERO if form == "zero" else str(text or form), "") for at, text, form in rows]
    return Transcript(words, [[place] for place in range(len(words))])


def _verdict(human_form: str, form: str) -> str:
    """What is scored is whether a mention is reduced, and not to what."""
    if human_form == "other":
        return "forced"
    if (human_form in REDUCED) != (form in REDUCED):
        return "differs"
    return "same" if human_form == form else "near"


def people_view(run: StoryRun, texts: dict[int, ToldText], query: Query) -> dict[str, object]:
    """The query has the `text`, and the mention that the reader is `at`. `texts` is a cache."""
    titles = [title_of(run, rows) for rows in held_out_texts(run)]
    number = min(number_in(query, "text"), len(titles) - 1)
    text = texts[number] = texts.get(number) or ToldText(run, number)
    at = min(number_in(query, "at"), len(text.rows) - 1)

    # A page has so many clauses with mentions, and those without that lead up to them.
    clauses = [text.words[head][0] for head, *_ in text.spans]
    ends = [-1, *sorted(set(clauses))[PAGE - 1 : -1 : PAGE], text.words[-1][0]]
    after, last = next((a, b) for a, b in zip(ends, ends[1:], strict=False) if clauses[at] <= b)
    page = [place for place, clause in enumerate(clauses) if after < clause <= last]
    lines: dict[int, list[int]] = {}  # the places of each clause's words
    for place, (clause, *_) in enumerate(text.words):
        if after < clause <= last:
            lines.setdefault(clause, []).append(place)
    differences = [place for place, one in enumerate(text.people) if one.verdict == "differs"]
    return dict(
        titles=titles,
        number=number,
        text=text,
        current=at,
        page=page,
        lines=lines,
        marks={word: place for place in page for word in text.spans[place]},
        counts=Counter(one.verdict for one in text.people),
        given=Counter(text.people[row.place].verdict for row in text.rows if row.signals.in_memory),
        differences=differences,
    )
