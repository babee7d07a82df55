"""The People view: a held-out text of a corpus, with what the person said beside the agents."""

from typing import NamedTuple

from ...display.explorer.timeline import Query, number_in
from ..readers.written_stories import TypedMention
from ..run import StoryRun
from .likely_signals import likely_signals
from .story_view import MentionRow

PAGE = 20  # mentions


class HumanMention(NamedTuple):
    form: str
    words: str


def people_view(run: StoryRun, query: Query, opening: Query) -> dict[str, object]:
    dataset = run.narration.dataset
    chains, notes = dataset.chains, dataset.annotations
    texts = [rows for rows in chains.texts() if dataset.splits[rows[0]] == "test"]
    number = min(number_in(query, "text"), len(texts) - 1)
    rows = texts[number]
    place = min(number_in(query, "mention"), len(rows) - 1)
    page = range(place - place % PAGE, min(place - place % PAGE + PAGE, len(rows)))

    # A referent's last mention before this page is told too, since it is an antecedent here.
    referents = chains.referent[rows].tolist()
    last_before = {referents[at]: at for at in range(page.start)}
    told = sorted({last_before.get(referents[at], at) for at in page}.union(page))
    latest: dict[int, MentionRow] = {}
    shown, people = {}, {}
    all_signals = likely_signals(run, dataset.rounds.take(rows[told]), dataset.draws[rows[told]])
    for at, signals in zip(told, all_signals, strict=True):
        row, referent = rows[at], referents[at]
        name = dataset.words[dataset.meanings[row, -1]]
        mention = TypedMention(name, chains.clause[row], chains.role[row])
        shown[at] = latest[referent] = MentionRow(at, mention, signals, latest.get(referent))
        words = notes["words"][row] if "words" in notes else ""
        people[at] = HumanMention(str(notes["human_form"][row]), str(words))
    return dict(
        titles=[f"{notes['language'][one[0]]}: {notes['text'][one[0]]}" for one in texts],
        number=number,
        page=page,
        n_mentions=len(rows),
        rows=[shown[at] for at in page],
        selected=shown[place],
        people=people,
    )
