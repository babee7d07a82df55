"""The table of mentions, which is the same for agents and for people."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FORMS = ("name", "pronoun", "zero", "other")
REDUCED = ("pronoun", "zero")
SPEECH_PARTICIPANT = "speech participant"  # a corpus's class for I and you
CONTEXT_COLUMNS = ("distance", "antecedent_role", "rivals", "same_class_rivals")
TEXT = ["language", "text"]  # together they name a text
COLUMNS = [*TEXT, "clause", "referent", "role", "class", *CONTEXT_COLUMNS, "form", "person"]


def in_text_order(mentions: "pd.DataFrame") -> "pd.DataFrame":
    """Texts by language and name, with 2 before 10, so that their order in a file is irrelevant."""

    def padded(labels: "pd.Series") -> "pd.Series":
        keys = {x: re.sub("[0-9]+", lambda n: n[0].zfill(20), str(x)) for x in labels.unique()}
        return labels.map({label: f"{key} {label}" for label, key in keys.items()})

    return mentions.sort_values(TEXT, key=padded, kind="stable")


def as_text(mentions: "pd.DataFrame", name: str) -> "pd.Series":
    """A column, with empty text where it has no value, or throughout if it is not there."""
    return mentions.reindex(columns=[name])[name].astype("string").fillna("")


def commonest(values: "pd.Series", groups: "pd.Series") -> "pd.Series":
    """For each row, its group's commonest text but the empty one; in a tie, the first by name."""
    counts = Counter(zip(groups.tolist(), values.tolist(), strict=True))
    ranked = sorted(counts, key=lambda pair: (-counts[pair], pair[1]), reverse=True)
    return groups.map(defaultdict(str, {group: value for group, value in ranked if value}))


def with_own_columns(ours: "pd.DataFrame", theirs: "pd.DataFrame") -> "pd.DataFrame":
    """Add a user's columns, row for row. One that differs from ours of that name becomes own_*."""
    theirs = theirs.set_axis(ours.index)
    added = {
        f"own_{name}" if name in ours else name: theirs[name]
        for name in theirs
        if name not in ours or not as_text(theirs, name).equals(as_text(ours, name))
    }
    return ours.assign(**added)


def with_context(mentions: "pd.DataFrame") -> "pd.DataFrame":
    """Add distance, antecedent_role, rivals and same_class_rivals to mentions in telling order.

    They need the columns language, text, clause (a number), referent, role and class. A rival is
    another referent that has been mentioned so far in this clause or in the one before.
    """
    import pandas as pd

    texts = mentions.groupby(TEXT, sort=False, dropna=False).ngroup().to_numpy()
    before = mentions.groupby([texts, "referent"], sort=False)[["clause", "role"]].shift()
    distance = (mentions["clause"] - before["clause"]).astype("Int64")
    columns = (mentions[name].tolist() for name in ("clause", "referent", "class"))
    rows = zip(texts, *columns, strict=True)
    counts = pd.DataFrame(_rivals(rows), mentions.index, CONTEXT_COLUMNS[2:])
    return mentions.assign(distance=distance, antecedent_role=before["role"], **counts)


def _rivals(mentions: Iterable[tuple[int, int, Hashable, Hashable]]) -> Iterator[tuple[int, int]]:
    """For each (text, clause, referent, class), its rivals and those of them in its class."""
    clauses = defaultdict[tuple[int, int], dict[Hashable, Hashable]](dict)  # referents' classes
    for text, clause, referent, noun_class in mentions:
        rivals = clauses.get((text, clause - 1), {}) | clauses[text, clause]
        rivals.pop(referent, None)
        yield len(rivals), [*rivals.values()].count(noun_class)
        clauses[text, clause][referent] = noun_class


def held_out_rows(mentions: "pd.DataFrame", held_out: str) -> "pd.DataFrame":
    """The mentions of that split, or all of them if none is in it."""
    if "split" in mentions and (mentions["split"] == held_out).any():
        return mentions[mentions["split"] == held_out]
    return mentions


def mean_of(values: "pd.Series") -> float | None:
    """Without its missing values; None if that leaves none."""
    known = values.dropna()
    return float(known.astype(float).mean()) if len(known) else None
