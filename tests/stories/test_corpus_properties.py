"""The order of texts, the labels of referents and added columns change no figure."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from egg_anaphora import read_mentions
from egg_anaphora.files.reading import Reading
from egg_anaphora.stories.corpus_analysis import analyse_corpus
from egg_anaphora.stories.readers.mention_tables import read_told_stories
from egg_anaphora.stories.worlds.chains import BIASES, ROLES
from egg_anaphora.stories.worlds.corpus import beside_corpus, retold
from egg_anaphora.stories.worlds.narrative import Narrative

WORLD = Narrative()
ADDED = "note signal guess human_form expected_length name length in_memory distance rivals"


def made_up(seed, n_mentions=30, prefix=""):
    rng, n_texts = np.random.default_rng(seed), 12
    text, place = np.indices((n_texts, n_mentions)).reshape(2, -1)
    referent = rng.integers(5, size=len(text))
    columns = dict(
        language=np.where(text % 2, "north", "south"),
        text=[f"{prefix}{one}" for one in text],
        clause=place // 2,
        referent=[f"r{one}" for one in referent],
        role=np.array(ROLES)[place % 2],
        form=rng.choice(["name", "pronoun", "zero", "other"], len(text)),
        person=np.where(referent == 4, 1, 3),
        verb_bias=rng.choice(BIASES, len(text) // 2).repeat(2),
    )
    return pd.DataFrame(columns | {"class": np.where(referent % 2, "thing", "man")})


def reordered(table, rng):
    texts = [rows for _, rows in table.groupby("text")]
    return pd.concat([texts[at] for at in rng.permutation(len(texts))], ignore_index=True)


def renamed(table, rng):
    labels = table["referent"].unique()
    return table.replace(
        {"referent": dict(zip(labels, rng.permutation(99).astype(str), strict=False))}
    )


def widened(table, rng):
    added = [*ADDED.split(), "antecedent_role", "same_class_rivals"]
    return table.assign(**{n: rng.integers(9, size=len(table)) for n in added if n not in table})


@pytest.fixture
def read(tmp_path):
    def read(table, reader=read_mentions, *arguments):
        table.to_csv(tmp_path / "tales.csv", index=False)
        return reader(tmp_path / "tales.csv", *arguments)

    return read


def figures(mentions):
    return analyse_corpus(mentions, [], 0) | {"notes": None}


def book_of(mentions):
    return WORLD.dataset_of(WORLD.source_of(mentions))


def splits_of(dataset):
    return dataset.splits[[rows[0] for rows in dataset.chains.texts()]].tolist()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("change", [reordered, renamed, widened])
def test_no_figure_changes(read, change, seed):
    table = made_up(seed)
    before, after = read(table), read(change(table, np.random.default_rng(seed)))
    assert figures(after) == figures(before)
    trained = book_of(read(made_up(9, prefix="old")))
    for tell in (book_of, lambda mentions: retold(trained, mentions, seed)):
        one, other = tell(before), tell(after)
        np.testing.assert_equal((one.meanings, one.splits), (other.meanings, other.splits))


@pytest.mark.parametrize("change", [reordered, renamed])
def test_nor_does_a_table_to_teach_from(read, change):
    table = made_up(0).assign(name=lambda t: t["referent"], signal=lambda t: "x " + t["form"])
    tables = table, change(table, np.random.default_rng(0))
    np.testing.assert_equal(*(asdict(read(one, read_told_stories, Reading())) for one in tables))


def test_a_column_called_split_chooses_no_rows_to_analyse(read):
    table = made_up(0)
    split = np.where(table["text"] == "3", "test", "train")
    assert figures(read(table.assign(split=split))) == figures(read(table))


def test_retelling_keeps_a_tables_verbs_and_own_columns_in_any_order(read):
    mentions = read(made_up(0).assign(rt=lambda t: t.index, signal="mine"))
    shuffled = reordered(mentions, np.random.default_rng(0))
    dataset = retold(WORLD.dataset(), shuffled, 0)
    assert np.array(BIASES)[dataset.chains.bias].tolist() == mentions["verb_bias"].tolist()
    told = beside_corpus(pd.DataFrame(dataset.annotations).assign(signal="ours"), shuffled)
    assert told["rt"].equals(mentions["rt"]) and told["text"].equals(mentions["text"])
    assert set(told["signal"] + " " + told["own_signal"]) == {"ours mine"}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("n_mentions", "kept", "renumbers"), [(16, 0.9, 0), (200, 0.5, 0), (200, 0.98, 1)]
)
def test_a_text_keeps_its_split_without_its_names_and_some_rows(
    read, n_mentions, kept, renumbers, seed
):
    mentions, rng = read(made_up(seed, n_mentions)), np.random.default_rng(seed)
    dataset, numbers = book_of(mentions), mentions.groupby("text", sort=False).ngroup()
    changed = renamed(mentions.assign(text=numbers + 100), rng).drop(columns="language")
    changed = changed[rng.random(len(changed)) < kept]
    changed["clause"] += renumbers * (1 + changed["clause"] // 10)
    changed = changed.drop(columns=["role"] * renumbers)
    assert splits_of(retold(dataset, read(changed), seed + 1)) == splits_of(dataset)


def test_other_texts_are_not_taken_for_trained_ones(read):
    new = read(made_up(1, prefix="new").assign(split="test"))
    for dataset in (book_of(read(made_up(0))), WORLD.dataset()):
        assert set(retold(dataset, new, 0).splits) == {"test"}
