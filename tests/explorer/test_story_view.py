"""The Story view, in a real browser and against the run's own methods."""

import html
import itertools
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from browsing import at_both_widths, press, retype, settle
from playwright.sync_api import expect
from tiny import read_json

from egg_anaphora.display.explorer.server import create_app
from egg_anaphora.display.wording import spelt
from egg_anaphora.stories.readers.written_stories import mentions_in, rounds_in
from egg_anaphora.stories.views.editing import MAX_CLAUSES, written
from egg_anaphora.stories.views.likely_signals import likely_signals
from egg_anaphora.stories.views.people_view import PAGE
from egg_anaphora.stories.worlds.chains import BIASES

STORY = "Ada greets Omar. Ada sees Ivan. Ivan greets Vera."


def assert_says(page, text):
    expect(page.locator(".mention[aria-current] .says")).to_have_text(text)


@at_both_widths
def test_a_typed_story_is_told_with_its_forms_and_antecedents(page, serve, stories):
    page.goto(serve(stories))
    expect(page.locator(".lead")).to_have_text(read_json(stories / "result.json")["summary"])
    expect(page.locator("#example mark")).to_be_in_viewport()
    assert (
        page.locator("#example mark").inner_text() in page.locator("#detail p").first.inner_text()
    )
    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("ada greets Oma")  # faster than the answers come
    expect(page.locator("a.mention b")).to_have_text(["Ada"])
    expect(page.get_by_role("alert")).to_have_count(0)
    page.keyboard.insert_text(STORY[len("Ada greets Oma") :])
    rows = page.locator("a.mention")
    said = ["name n 0", "name n 1", "pronoun she", "name n 3", "zero ∅", "name n 2"]
    expect(rows.locator(".says")).to_have_text(said)
    expect(rows.locator(".heard.meant bdi")).to_have_text(re.findall(r"[A-Z]\w+", STORY))
    expect(rows.nth(2).locator(".shares")).to_contain_text("pronoun")

    press(page, "Escape", "k", "k")
    expect(page.locator("#detail")).to_contain_text("Ada was the last clause’s subject.")
    expect(rows.nth(2)).to_be_in_viewport()
    expect(page.locator(".arc")).to_have_count(2)
    for arc, ends in zip(page.locator(".arc").all(), [(0, 2), (3, 4)], strict=True):
        box = arc.bounding_box()
        for height, end in zip((box["y"], box["y"] + box["height"]), ends, strict=True):
            row = rows.nth(end).bounding_box()
            assert row["y"] < height < row["y"] + row["height"]


def test_a_change_to_the_story_changes_the_choice_as_was_foretold(page, serve, stories):
    page.goto(serve(stories) + "?story=Ada+greets+Omar.+Ada+sees+Ivan.")
    story = page.get_by_label("Type a story")
    for key, said, told in [
        ("r", "name n 0", "Ada greets (Vera|Mary|Lucy|Nina). Ada sees Ivan."),
        ("b", "name n 0", "Ada greets Omar. \\S+ greets \\S+ Ada sees Ivan."),
        ("x", "zero ∅", "Omar greets Ada. Ada sees Ivan."),
        ("a", "name n 0", "(Vera|Mary|Lucy|Nina) greets Omar. Ada sees Ivan."),
        ("f", "pronoun she", "Ada amazes Omar. Ada sees Ivan."),
        ("w", "pronoun she", "Wug. greets Omar. Wug. sees Ivan."),
    ]:
        assert_says(page, "pronoun she")
        expect(page.locator(f".change:has([aria-keyshortcuts={key}]) .says")).to_have_text(said)
        press(page, key)
        expect(story).to_have_value(re.compile(f"^{told}$"))
        assert_says(page, said)
        page.go_back()
        expect(story).to_have_value("Ada greets Omar. Ada sees Ivan.")

    page.locator("a.mention").nth(1).click()
    expect(page.get_by_label("Who is mentioned")).to_have_value(page.url[page.url.index("?") :])
    page.get_by_label("Who is mentioned").select_option(label="Mary")
    expect(page.locator("a.mention .says").nth(2)).to_have_text("name n 0")


def test_draws_checkpoints_odd_stories_and_verdicts(page, serve, stories):
    page.goto(serve(stories))
    story, drawn = page.get_by_label("Type a story"), set()
    for _ in range(3):
        press(page, "1")
        drawn.add(story.input_value())
    assert len(drawn) == 3
    expect(page.get_by_role("alert")).to_have_count(0)
    retype(page, "e", "<i>Li.Bo greets <i>Li.Bo")
    expect(page.locator("#odd")).to_contain_text(
        "no story has a clause that mentions someone twice"
    )
    expect(page.locator("a.mention b")).to_have_text(["<i>Li.Bo"] * 2)
    press(page, "[")
    settle(page)
    expect(page.locator("#answer")).to_contain_text("after epoch 1 of 2")
    expect(story).to_have_value("<i>Li.Bo greets <i>Li.Bo")
    expect(page.locator("i")).to_have_count(0)
    press(page, "]", "v")
    expect(page.get_by_role("heading", name="Pronouns", exact=True)).to_be_visible()


def test_a_held_out_text_shows_what_the_person_said(page, serve, corpus_run, timeline_of):
    mentions = timeline_of(corpus_run).last.run.to_frame().query("split == 'test'")
    first, second = (rows for _, rows in mentions.groupby("text", sort=False))

    def assert_shows(rows):
        people = rows["human_form"] + " " + rows["words"]
        expect(page.locator("a.mention .person")).to_contain_text(people.tolist())
        expect(page.locator("a.mention .symbols")).to_have_text(
            rows["signal"].replace("[]", "∅").tolist()
        )

    page.goto(serve(corpus_run))
    press(page, "s", "p")
    expect(page.locator("#text")).to_contain_text(
        read_json(corpus_run / "result.json")["people"]["summary"]
    )
    assert_shows(first[:20])
    press(page, "2", *"jjjjj")
    assert_shows(first[20:])
    expect(page.locator("#detail")).to_contain_text("was last mentioned 12 clauses back")
    expect(page.locator("#person")).to_contain_text(first["words"].iloc[25])
    page.get_by_label("A text that").select_option(index=1)
    assert_shows(second[:20])
    expect(page.locator("i")).to_have_count(0)


def shown_in(client, **query):
    """The form and the signal of each mention on a page, and then those of each preview."""
    page = client.get("/", query_string=query).text
    says = r'class="says"><span class="badge (\w+)">\w+</span> <bdi class="symbols">(.*?)</bdi>'
    rows, detail = page.split('<aside id="detail"')
    previews = re.findall(r'class="change">\s*<a class="button" href="\?(.*?)"', detail)
    queries = (dict(parse_qsl(html.unescape(query))) for query in previews)
    return re.findall(says, rows), list(zip(queries, re.findall(says, detail), strict=True))


def as_shown(mentions):
    return list(zip(mentions["form"], mentions["signal"].replace("[]", "∅"), strict=True))


def test_a_mention_has_the_same_form_in_every_place(corpus_run, timeline_of):
    timeline, rng = timeline_of(corpus_run), np.random.default_rng(0)
    run, client = timeline.last.run, create_app(timeline).test_client()
    table, verbs = run.to_frame(), dict(zip(BIASES, run.lexicon["verb"], strict=False))
    assert table["form"].nunique() >= 3 and table["signal"].nunique() > 3
    for text in rng.choice(table["text"].unique(), 2, replace=False):
        mentions = table[table["text"] == text]
        story = [
            [clause["name"].iloc[0], verbs[clause["verb_bias"].iloc[0]], *clause["name"].iloc[1:]]
            for _, clause in mentions.groupby("clause")
        ]
        shown, previews = shown_in(client, view="story", story=written(story))
        offered = likely_signals(run, rounds_in([story], run.narration.dataset))
        assert [(one.said.form, one.said.signal) for one in offered] == shown

        # The table draws one of the signals that the view offers, with the same chances.
        for one, drawn in zip(offered, as_shown(mentions), strict=True):
            assert drawn in [(signal.form, signal.signal) for signal in one.likely]
        reduced = [one.shares["pronoun"] + one.shares["zero"] for one in offered]
        assert reduced == pytest.approx(mentions["p_reduced"].tolist(), abs=1e-4)

        for at in rng.choice(len(shown), 8, replace=False):
            mention = mentions_in(story)[at]
            started = story[mention.clause][: 2 * mention.role]
            context = " ".join([written(story[: mention.clause]), *started])
            said = run.speak(mention.name, context)
            assert shown[at][1] == spelt(map(str, said))
            for one in offered[at].likely:
                signal = one.signal.replace("∅", "")
                assert one.form == run.form(signal, mention.name, context)
                assert one.heard == run.listen(signal, context)

        # What comes later can't matter, and a preview is what its link opens.
        for n_clauses in rng.integers(1, len(story), 2):
            beginning = shown_in(client, view="story", story=written(story[:n_clauses]))[0]
            assert beginning == shown[: len(beginning)]
        assert previews
        for query, preview in previews:
            assert shown_in(client, **query)[0][int(query["mention"])] == preview


def test_the_people_view_has_the_forms_of_the_table(corpus_run, timeline_of):
    timeline = timeline_of(corpus_run)
    client, table = create_app(timeline).test_client(), timeline.last.run.to_frame()
    assert table["form"].nunique() > 1
    for number, (_, text) in enumerate(table.query("split == 'test'").groupby("text", sort=False)):
        pages = (shown_in(client, text=number, mention=at)[0] for at in range(0, len(text), PAGE))
        assert list(itertools.chain(*pages)) == as_shown(text)


def test_any_short_story_opens_and_a_long_one_is_cut(stories, timeline_of):
    client = create_app(timeline_of(stories)).test_client()
    clauses = "", "Ada", "Ada sees", "Omar sees Ada", "Ada sees Ada", "Ada sees Vera too"
    for parts in itertools.product(clauses, repeat=2):
        assert client.get("/", query_string={"story": ".".join(parts)}).status_code == 200
    long = client.get("/", query_string={"story": "Ada sees Omar. " * 100, "mention": "999"}).text
    assert f"at most {MAX_CLAUSES} clauses" in long
    assert long.count('<a class="mention') == 2 * MAX_CLAUSES
    faulty = client.get("/", query_string={"story": "Ada sees Omar, and he sees. Ada sees."}).text
    assert "The end of the story is left out: 'he' is a pronoun" in html.unescape(faulty)
    assert faulty.count('<a class="mention') == 2
