"""Write stories in a small English with he and she, as a table of mentions to teach agents from.

    python examples/english_stories.py english.csv

A referent of the last clause is he or she, unless that clause had a rival of the same gender. Any
other is named. A signal is a word's letters, so that a name is longer than a pronoun.
"""

import csv
import random
import sys
from collections.abc import Iterator

NAMES = {
    "she": "Alice Clara Diana Elena Greta Irene Laura Maria Nadia Sonia",
    "he": "Aaron Boris David Edgar Henry Isaac Lucas Oscar Peter Simon",
}
PRONOUNS = {name: pronoun for pronoun, names in NAMES.items() for name in names.split()}
N_STORIES, N_CLAUSES = 200, 12


def story(rng: random.Random) -> Iterator[tuple[int, str, str, str]]:
    """The clause, referent, role and word of each mention."""
    people, last = rng.sample(list(PRONOUNS), 8), []
    for clause in range(N_CLAUSES):
        subject = rng.choice(last if last and rng.random() < 0.6 else people)
        now = [subject, rng.choice([name for name in people if name != subject])]
        for name, role in zip(now, ("subject", "object"), strict=True):
            alike = [other for other in last if PRONOUNS[other] == PRONOUNS[name]]
            yield clause, name, role, PRONOUNS[name] if alike == [name] else name.lower()
        last = now


if __name__ == "__main__":
    with open(sys.argv[1], "x", newline="") as file:
        table, rng = csv.writer(file), random.Random(0)
        table.writerow(["text", "clause", "referent", "role", "class", "signal"])
        for text in range(N_STORIES):
            for clause, name, role, word in story(rng):
                table.writerow([text, clause, name, role, PRONOUNS[name], " ".join(word)])
