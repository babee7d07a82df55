"""Recompute the people's figures that the table of known effects quotes.

    python -m benchmarks.people_figures --continuations allResponses.csv --corpus corpora/multicast

allResponses.csv is under passage_continuation_experiment/data in github.com/xixianliao/pronoun.
The corpus is a folder with the eight languages of Multi-CAST that docs/people.md lists.
"""

import argparse
from pathlib import Path

import pandas as pd

from egg_anaphora import read_mentions
from egg_anaphora.display.tables import Table, console
from egg_anaphora.stories.measures.choice import CARD_DISTANCES, binned
from egg_anaphora.stories.measures.mentions import REDUCED
from egg_anaphora.stories.worlds.corpus import chains_in
from egg_anaphora.stories.worlds.memory import Memory, rounds_of

MEMORY = 6  # referents, as the agents have by default


def shares(title: str, is_counted: pd.Series, groups: pd.Series) -> Table:
    rows = is_counted.groupby(groups, observed=True).agg(Share="mean", Of="size")
    return Table(title, rows.rename_axis("Group").reset_index(), formats=".1%")


def continuations(path: Path) -> list[Table]:
    """Of the responses that the authors' own analysis keeps: the next mention is of the subject
    (0) or the other character (1), by a pronoun that is not possessive or by a fuller form.
    """
    rows = pd.read_csv(path).query(
        "annotated_nm in (0, 1) and pronominalization in ('pro', 'non_pro')"
    )
    who = rows["annotated_nm"].map({0: "subject", 1: "non-subject"})
    is_pronoun = rows["pronominalization"][rows["prompt"] == "bare"] == "pro"
    return [
        shares("Pronouns after a bare prompt, by former role", is_pronoun, who),
        shares("The subject comes next, by prompt", who == "subject", rows["prompt"]),
    ]


def corpus(path: Path) -> list[Table]:
    """Of third persons among the last referents, by a name, a pronoun or a chosen zero."""
    mentions = read_mentions(path)
    chains = chains_in(mentions, {})
    in_memory = rounds_of(chains, 1 + chains.referent, lambda: Memory(MEMORY)).in_memory
    rows = mentions[in_memory & (mentions["person"] == 3) & (mentions["form"] != "other")]
    is_reduced = rows["form"].isin(REDUCED)
    return [
        shares("Reduced forms by distance", is_reduced, binned(rows["distance"], CARD_DISTANCES)),
        shares("One clause on, by role", is_reduced[rows["distance"] == 1], rows["role"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--continuations", type=Path, required=True, help="allResponses.csv")
    parser.add_argument("--corpus", type=Path, required=True, help="Multi-CAST's .tsv files")
    options = parser.parse_args()
    for table in [*continuations(options.continuations), *corpus(options.corpus)]:
        console().print(table, "")


if __name__ == "__main__":
    main()
