"""The People view: a held-out text of a corpus, with what the person said beside the agents."""

from typing import NamedTuple

from ...display.explorer.timeline import Query, number_in
from .choosing import choices
from .drafts import Mention
from .telling import Line, StoryCheckpoint

PAGE = 20  # mentions


class Said(NamedTuple):
    form: str
    words: str


def people_view(checkpoint: StoryCheckpoint, query: Query, opening: Query) -> dict[str, object]:
    book = checkpoint.run.narration.book
    chains, notes = book.chains, book.annotations
    texts = [rows for rows in chains.texts() if book.splits[rows[0]] == "test"]
    number = min(number_in(query, "text"), len(texts) - 1)
    rows = texts[number]
    place = min(number_in(query, "mention"), len(rows) - 1)
    page = range(place - place % PAGE, min(place - place % PAGE + PAGE, len(rows)))

    # A referent's last mention before this page is told too, since it is an antecedent here.
    referents = chains.referent[rows].tolist()
    last_before = {referents[at]: at for at in range(page.start)}
    told = sorted({last_before.get(referents[at], at) for at in page}.union(page))
    latest: dict[int, Line] = {}
    lines, people = {}, {}
    for at, choice in zip(told, choices(checkpoint.run, book.rounds.take(rows[told])), strict=True):
        row = rows[at]
        mention = Mention(book.words[book.meanings[row, -1]], chains.clause[row], chains.role[row])
        lines[at] = latest[referents[at]] = Line(at, mention, choice, latest.get(referents[at]))
        words = notes["words"][row] if "words" in notes else ""
        people[at] = Said(str(notes["human_form"][row]), str(words))
    return dict(
        titles=[f"{notes['language'][one[0]]}: {notes['text'][one[0]]}" for one in texts],
        number=number,
        page=page,
        n_mentions=len(rows),
        lines=[lines[at] for at in page],
        selected=lines[place],
        people=people,
    )
