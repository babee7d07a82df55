"""Stories as people write them, and a user's items on a community of three."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from tiny import fails, spawn

import egg_anaphora as ea
from egg_anaphora import experiment
from egg_anaphora.stories.measures.matched_stories import ITEMS as MATCHED
from egg_anaphora.stories.measures.narration import Narration
from egg_anaphora.stories.pair import StoryPair
from egg_anaphora.stories.readers.items import class_numbers, item_rounds, read_items, read_words
from egg_anaphora.stories.readers.written_stories import StoryReader
from egg_anaphora.stories.worlds.memory import DISTANCE, LAST_CLAUSE, NAME

READER = StoryReader(["Ann", "Bob", "Dr. Li", "O'Neil", "So"], ["left", "saw", "looked at"])
ITEMS = """item,condition,context,referent
1,same,"Susan amazed Alice, because",Susan
1,different,"Susan amazed Bob, because",Susan
2,far,Susan left. Bob sees Omar. Then,Susan
2,object,Alice left and Susan sees,Bob
"""
WORDS = """word,class,bias
Susan,female,
Alice,female,
Bob,male,
amazed,,subject
left,,
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    world = dict(world="narrative", n_subjects=24, n_stories=10, n_clauses=8, n_agents=3)
    brief = dict(hidden_size=8, batch_size=16, rounds_per_epoch=16, n_epochs=1, n_threads=1)
    folder = tmp_path_factory.mktemp("runs") / "club"
    return ea.train(run_dir=folder, label="tiny", random_seed=7, **world, **brief)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.csv").write_text(ITEMS)
    (tmp_path / "words.csv").write_text(WORDS)
    return tmp_path


@pytest.fixture
def he_and_she(monkeypatch):
    """Agents by hand. Three times in four the sender looks at the cards, and then says its class's
    pronoun for someone of the last clause who has no rival there. Else it says the name's number.
    """

    def narration(pair):
        dataset, classes = pair.dataset, pair.dataset.cast.classes
        first_pronoun = len(classes)

        def fits(cards, pronouns):
            is_of_class = classes[cards[..., NAME]] == pronouns[:, None] - first_pronoun
            return is_of_class & (cards[..., DISTANCE] == LAST_CLAUSE)

        def ways(cards):
            without = cards * (np.arange(cards.shape[2]) == NAME)
            return np.stack([cards, without]), np.tile([[0.75], [0.25]], len(cards))

        def say(cards):
            fitting = fits(cards, pronouns := first_pronoun + classes[cards[:, 0, NAME]])
            is_clear = fitting[:, 0] & (fitting.sum(axis=1) == 1)
            return np.where(is_clear, pronouns, cards[:, 0, NAME])[:, None]

        def chances(signals, cards):
            weights = np.eye(first_pronoun + 2)[signals[:, 0], :first_pronoun]
            rows, places = np.nonzero(fits(cards, signals[:, 0]))
            weights[rows, cards[rows, places, NAME]] = 1
            return weights / weights.sum(axis=1, keepdims=True).clip(min=1)

        symbols = [*dataset.words, "she", "he"]
        return Narration(
            dataset, ways, say, lambda *h: chances(*h).argmax(axis=1), chances, symbols
        )

    monkeypatch.setattr(StoryPair, "narration", property(narration))


def frame(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize(
    ("context", "story"),
    [
        ("", "Bob"),
        ("Ann saw Bob", "Ann saw Bob | Bob"),
        ("Ann saw Bob, because", "Ann saw Bob | Bob"),
        ("Ann saw Bob because ____.", "Ann saw Bob | Bob"),
        ("ANN left and then bob LEFT. Then,", "Ann left | Bob left | Bob"),
        ("Ann left. Ann then saw", "Ann left | Ann saw Bob"),
        ("Ann left;\nAnn\nsaw ...\n", "Ann left | Ann saw Bob"),
        ("Ann saw: “O’Neil left!” 'Ann left'", "Ann saw | O'Neil left | Ann left | Bob"),
        ("dr. Li looked\xa0 at Dr. Li.", "Dr. Li looked at Dr. Li | Bob"),
        ("Ann saw So so So left.", "Ann saw So | So left | Bob"),
    ],
)
def test_a_story_is_read_as_people_write_it(context, story):
    assert " | ".join(map(" ".join, READER.ending_in(context, "bob"))) == story


@pytest.mark.parametrize(
    ("context", "fault"),
    [
        ("Ann left because she saw Bob.", "'she' is a pronoun; repeat the name"),
        ("Ann saw herself.", "'herself' is a pronoun"),
        ("Ann saw Eve.", "'Eve' is no name.*--words, with its class"),
        ("Ann's cat left.", "Ann's. is no name"),
        ("Ann slept.", "'slept' is no verb.*--words, with its bias"),
        ("Ann saw Bob and left.", "'left' is a verb here; repeat a name"),
        ("Ann and Bob left.", "'Ann' is no clause"),
        ("Ann left. Bob", "'Bob' is no clause"),
        ("Ann saw Bob today.", "leave out 'today'"),
    ],
)
def test_a_fault_in_a_story_says_what_to_change(context, fault):
    with pytest.raises(ea.InputError, match=fault):
        READER.ending_in(context, "Bob")


def test_no_beginning_of_a_good_story_is_a_fault_while_it_is_typed():
    text = "Dr. Li looked at O'Neil, because Ann then left and Bob saw Ann."
    assert [READER.read(text[:n], is_typing=True)[1] for n in range(len(text))] == [None] * 63
    assert READER.read("Ann saw Bo", is_typing=True) == ([["Ann", "saw"]], None)
    assert "'Bo' is no name" in READER.read("Ann saw Bo. Ann left.", is_typing=True)[1]


def test_an_item_gives_these_cards(run):
    dataset = run.narration.dataset
    rounds = item_rounds(
        read_items(frame(ITEMS)), read_words(frame(WORDS)), dataset, class_numbers(dataset)
    )
    # Name, step of distance, last role, step of times, the verb's favour, coming role.
    cards = [[card for card in one if card[NAME]] for one in rounds.sender_input.tolist()]
    assert cards == [
        [[1, 2, 0, 0, 1, 0], [3, 2, 1, 0, 2, 0]],
        [[1, 2, 0, 0, 1, 0], [2, 2, 1, 0, 2, 0]],
        [[1, 3, 0, 0, 0, 0], [2, 2, 0, 0, 0, 0], [4, 2, 1, 0, 0, 0]],
        [[2, 0, 0, 0, 0, 1], [1, 2, 0, 0, 0, 1], [3, 1, 0, 0, 0, 1]],
    ]


def test_responses_are_the_agents_chances(run, he_and_she):
    table = ea.experiment(frame(ITEMS), run.path, frame(WORDS))
    assert table["participant"].tolist() == [f"club/{n}" for n in (1, 2, 3) for _ in range(4)]
    assert {*zip(table["label"], table["random_seed"], strict=True)} == {("tiny", 7)}
    assert table["p_pronoun"].tolist() == [0, 0.75, 0, 0] * 3
    assert table["p_name"].tolist() == [1, 0.25, 1, 1] * 3
    assert table["interpretation"].tolist() == [0.5, 1, 0, 0] * 3
    names = table[table["form"] == "name"].groupby(["referent", "participant"])["signal"]
    assert (names.nunique() == 1).all() and names.first()["Susan"].nunique() > 1
    assert names.first().map(run.classes).tolist() == [1, 1, 1, 0, 0, 0]

    many = frame(ITEMS).iloc[[1] * 200]
    one, other = (ea.experiment(many, [run], frame(WORDS), random_seed=n) for n in (0, 1))
    assert (one["form"] == "pronoun").mean() == pytest.approx(0.75, abs=0.05)
    assert (one["form"] == "pronoun").equals(one["signal"] == "she")
    assert not one["form"].equals(other["form"])


def test_the_shipped_items_need_no_words_and_each_member_answers_for_itself(run):
    table = ea.experiment(MATCHED, [run.path, run.path.parent])
    assert len(table) == 16 * 3
    assert table.filter(regex="^p_").sum(axis=1).tolist() == pytest.approx([1] * 48)
    assert table.groupby("participant")["signal"].agg(tuple).nunique() == 3


def test_the_command_writes_that_table_and_sums_it_up(run, files, he_and_she, capsys):
    flags = ["items.csv", str(run.path), "--words=words.csv", "--csv=out.csv"]
    experiment.main(flags)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["different", "25%", "75%", "0%", "0%", "100%"] in lines
    for items, words in [("items.csv", files / "words.csv"), (frame(ITEMS), frame(WORDS))]:
        pd.testing.assert_frame_equal(ea.experiment(items, run, words), pd.read_csv("out.csv"))
    written = (files / "out.csv").read_bytes()
    assert "--overwrite" in fails(capsys, 2, experiment.main, flags)
    assert "is the input" in fails(
        capsys, 2, experiment.main, [*flags, "--csv=words.csv", "--overwrite"]
    )
    experiment.main([*flags, "--overwrite"])
    assert (files / "out.csv").read_bytes() == written


def test_a_users_columns_are_unchanged_however_they_were_saved(run, files, he_and_she):
    own = dict(
        id=["1.1", "1.10"], code=["007", "8"], note=["=1+1", "None"], contrast=["-0.5", "0.5"]
    )
    items = pd.DataFrame(own | dict(n=["3", ""], Context="Ada sees Omar.", Referent=" ada"))
    items.to_csv("a.csv", sep=";", encoding="utf-16", lineterminator="\r\n")
    items.replace("=1+1", "'=1+1").to_excel("b.xlsx", index=False, startrow=2)
    for name in ("a.csv", "b.xlsx"):
        experiment.main([name, str(run.path), "--csv=out.csv", "--overwrite"])
        header, first, second = (files / "out.csv").read_text().splitlines()[:3]
        assert header.startswith("id,code,note,contrast,n,Context,Referent,participant,")
        assert first.startswith("1.1,'007,'=1+1,-0.5,3,Ada sees Omar.,ada,club/1,")
        assert second.startswith("1.10,8,'None,0.5,,Ada sees Omar.,ada,club/1,")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("items", "Bob, because", "him, because", "items.csv, line 3: 'him' is a pronoun"),
        ("items", "Omar", "Peter", "items.csv, line 4: 'Peter' is no name"),
        ("items", "sees,Bob", "sees,", "line 5: the referent is missing"),
        ("items", "sees,Bob", "sees,Susan", "line 5: Susan would be both"),
        ("items", '"Susan amazed Bob, because"', "Susan amazed Bob, because", "line 3: 5 cells"),
        ("items", "condition", "Form", "has a column Form, as the result does"),
        ("items", "referent", "target", "no column called referent"),
        ("words", "Bob,male", "Bob,man", "words.csv, line 4: the agents have no class 'man'"),
        ("words", "subject", "NP1", "words.csv, line 5: the bias is 'np1'"),
        ("words", "Bob,male,", "Bob,male,object", "line 4: give a name only its class"),
        ("words", "Bob", "susan", "line 4: 'susan' is declared otherwise in words.csv, line 2"),
    ],
)
def test_a_bad_row_is_named_before_agents_are_loaded(run, files, capsys, name, old, new, message):
    shutil.copytree(run.path, "run", ignore=shutil.ignore_patterns("*.pt"))
    path = files / f"{name}.csv"
    path.write_text(path.read_text().replace(old, new))
    assert message in fails(capsys, 2, experiment.main, ["items.csv", "run", "--words=words.csv"])


def test_an_item_with_more_people_than_the_agents_have_names_is_refused(run):
    words = pd.DataFrame({"word": [f"N{n}" for n in range(11)], "class": 0})
    items = pd.DataFrame(dict(context=[" sees. ".join([*words["word"], ""])], referent="N0"))
    with pytest.raises(ea.InputError, match="items, row 0: the agents have no name left for N10"):
        ea.experiment(items, run, words)


def test_the_name_is_the_function_and_the_module_in_either_order_of_import():
    check = "assert callable(ea.experiment) and ea.experiment.main"
    code = f"import sys, egg_anaphora as ea; {check}; import egg_anaphora.experiment; {check}"
    assert spawn("-c", f"{code}; assert 'torch' not in sys.modules").communicate() == ("", "")
