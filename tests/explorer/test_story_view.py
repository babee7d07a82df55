"""The Story view, in a real browser and against the run's own methods."""

import dataclasses
import html
import itertools
import re
import threading

import numpy as np
import pytest
from browsing import at_both_widths, press, retype, settle
from playwright.sync_api import expect
from tiny import ROOT, read_json

from egg_anaphora.display.explorer.server import create_app
from egg_anaphora.display.explorer.timeline import Checkpoint, Timeline
from egg_anaphora.display.wording import spelt
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.stories.readers.written_stories import mentions_in, rounds_in
from egg_anaphora.stories.views.editing import MAX_CLAUSES, draw_story, edits_of, written
from egg_anaphora.stories.views.likely_signals import likely_signals
from egg_anaphora.stories.worlds.chains import BIASES
from egg_anaphora.stories.worlds.memory import NAME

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
    page.keyboard.insert_text(STORY[len("Ada greets Oma") :])
    rows = page.locator("a.mention")
    said = ["name n 0", "name n 1", "pronoun she", "name n 3", "zero ∅", "name n 2"]
    expect(rows.locator(".says")).to_have_text(said)
    expect(rows.locator(".heard.meant bdi")).to_have_text(re.findall(r"[A-Z]\w+", STORY))
    expect(rows.nth(2).locator(".shares")).to_contain_text("pronoun")

    press(page, "Escape", "k", "k")
    expect(page.locator("#detail")).to_contain_text(
        "Ada, of the class “f”, was the last clause’s subject."
    )
    expect(rows.nth(2)).to_be_in_viewport()
    expect(page.locator(".arc")).to_have_count(2)
    for arc, ends in zip(page.locator(".arc").all(), [(0, 2), (3, 4)], strict=True):
        box = arc.bounding_box()
        for height, end in zip((box["y"], box["y"] + box["height"]), ends, strict=True):
            row = rows.nth(end).bounding_box()
            assert row["y"] < height < row["y"] + row["height"]


def chances_of(page):
    return dict(re.findall(r"(\w+)\s(\d+)%", page.locator("[aria-current] .shares").inner_text()))


@at_both_widths
def test_a_change_shows_its_chances_before_and_after(page, serve, stories):
    page.goto(serve(stories) + "?story=Ada+greets+Omar.+Ada+sees+Ivan.")
    story, before = page.get_by_label("Type a story"), chances_of(page)
    for key, said, told in [
        ("r", "name n 0", r"Omar greets (Vera|Mary|Lucy|Nina). Ada greets \1. Ada sees Ivan."),
        ("b", "name n 0", "Ada greets Omar. \\S+ greets \\S+ Ada sees Ivan."),
        ("x", "zero ∅", "Omar greets Ada. Ada sees Ivan."),
        ("a", "name n 0", "(Vera|Mary|Lucy|Nina) greets Omar. Ada sees Ivan."),
        ("f", "pronoun she", "Ada amazes Omar. Ada sees Ivan."),
        ("w", "pronoun she", "Wug. greets Omar. Wug. sees Ivan."),
    ]:
        assert_says(page, "pronoun she")
        foretold = page.locator(f".change:has([aria-keyshortcuts={key}]) .chances").inner_text()
        press(page, key)
        expect(story).to_have_value(re.compile(f"^{told}$"))
        assert_says(page, said)
        assert page.locator("#changed .chances").inner_text() == foretold
        after, forms = chances_of(page), ("name", "pronoun", "zero", "other")
        pairs = [(form, before.get(form, "0"), after.get(form, "0")) for form in forms]
        changes = [pair for pair in pairs if pair[1:] != ("0", "0") and before != after]
        assert re.findall(r"(\w+) (\d+)%\s→\s(\d+)%", foretold) == changes
        assert bool(changes) != ("No form’s chance changes" in foretold)
        page.go_back()
        expect(story).to_have_value("Ada greets Omar. Ada sees Ivan.")
    press(page, "r", "r")
    expect(story).to_have_value("Ada greets Omar. Ada sees Ivan.")


def test_a_rival_is_someone_more_and_can_be_removed(stories, timeline_of):
    dataset, rng = timeline_of(stories).last.run.narration.dataset, np.random.default_rng(0)
    dataset = dataclasses.replace(dataset, memory=6)  # so that nobody is crowded out

    def rival_edit(story, place):
        mentions = mentions_in(story)
        earlier = [one for one in mentions[:place] if one.name == mentions[place].name]
        edits = edits_of(story, mentions[place], earlier[-1], dataset) if earlier else []
        return next((edit for edit in edits if edit.key == "r"), None)

    n_added = 0
    for _ in range(100):
        clauses = (rng.permutation(["Ada", "Omar", "Ivan", "Vera"]).tolist() for _ in range(4))
        story = [[who, "sees", whom][: rng.integers(2, 4)] for who, whom, *_ in clauses]
        place = rng.integers(len(mentions_in(story)))
        if (added := rival_edit(story, place)) and added.label == "Add a rival":
            old, new = ({one.name for one in mentions_in(x)} for x in (story, added.story))
            assert len(new - old) == 1 and old < new
            cards = rounds_in([story], dataset).sender_input[place]
            more = rounds_in([added.story], dataset).sender_input[added.place]
            assert (new - old).pop() in {dataset.words[name] for name in more[1:, NAME]}
            assert cards[0].tolist() == more[0].tolist()
            removed = rival_edit(added.story, added.place)
            assert removed[:1] + removed[2:] == ("Remove the rival", story, place)
            n_added += 1
    assert n_added > 10


@at_both_widths
def test_typing_raises_no_alarm_and_a_new_story_has_its_own_selection(page, serve, stories):
    page.goto(serve(stories) + "?story=Ada+greets+Omar.+Ada+sees+Ivan.&mention=1")
    problem = page.locator("#problem")
    press(page, "e", "ControlOrMeta+a")
    for key in "Vera sees John, and then Vera greets.":
        press(page, key)
        assert problem.inner_text() == ""
    expect(page.locator("[aria-current] .who")).to_have_text("Vera greets")

    press(page, "ControlOrMeta+Home", *"Lu ")  # in the middle of a story, a word is no name yet
    expect(problem).to_contain_text("All that comes here is left out: 'Lu' is no name")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(problem).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    press(page, "Escape")
    expect(problem).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")


@at_both_widths
def test_a_control_keeps_the_focus(page, serve, stories):
    page.goto(serve(stories) + "?story=Ada+greets+Omar.+Ada+sees+Ivan.")
    story, who = page.get_by_label("Type a story"), page.get_by_label("Who is mentioned")
    for name in ("Move the antecedent back", "Make the antecedent", "Draw one"):
        before = story.input_value()
        page.get_by_role("link", name=name).press("Enter")
        expect(story).not_to_have_value(before)
        expect(page.get_by_role("link", name=name)).to_be_focused()
    page.goto(serve(stories) + "?story=Ada+greets+Omar.+Ada+sees+Ivan.")
    press(page, "c", "V", "e")  # e is a shortcut too
    expect(story).to_have_value("Ada greets Omar. Vera sees Ivan.")
    expect(who).to_be_focused()
    expect(page.locator("#changed")).to_contain_text("pronoun")


@at_both_widths
def test_a_checkpoint_answers_while_it_is_being_tested(
    page, serve, stories, monkeypatch, timeline_of
):
    begun, may_end, measure = threading.Event(), threading.Event(), Checkpoint.result.func
    timeline_of(stories)._open.cache_clear()

    def slowly(checkpoint):
        begun.set()
        assert may_end.wait(30)
        return measure(checkpoint)

    monkeypatch.setattr(Checkpoint.result, "func", slowly)
    page.goto(serve(stories))
    press(page, "[")
    expect(page.locator(".lead")).to_contain_text("Testing the agents of epoch 1")
    while not begun.is_set():
        page.wait_for_timeout(20)
    retype(page, "e", "Vera sees John")
    expect(page.locator("a.mention b")).to_have_text(["Vera", "John"])
    press(page, "]")
    expect(page.locator("#epoch")).to_have_text("Epoch 2 of 2")
    press(page, "[")
    expect(page.locator(".lead")).to_contain_text("Testing")
    may_end.set()
    expect(page.locator("#answer")).to_contain_text("after epoch 1 of 2")


def test_symbols_and_classes_are_explained():
    folder = RunFolder(ROOT / "tests/fixtures/format_3/narrative")
    page = create_app(Timeline(folder)).test_client().get("/").text
    assert "The digits are the agents’ own symbols" in page
    assert re.search("“female”: <bdi>Mary<.*\\s*.*“male”: <bdi>John<", page)


def test_a_story_drawn_from_a_corpus_repeats_no_clause(corpus_run, timeline_of):
    dataset = timeline_of(corpus_run).last.run.narration.dataset
    for story in (draw_story(dataset, turn) for turn in range(6)):
        assert len({tuple(clause) for clause in story}) == len(story) == 6


def test_draws_checkpoints_odd_stories_and_verdicts(page, serve, stories):
    page.goto(serve(stories))
    story, drawn = page.get_by_label("Type a story"), set()
    for _ in range(3):
        press(page, "1")
        drawn.add(story.input_value())
    assert len(drawn) == 3
    expect(page.locator("#problem")).to_be_empty()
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
    expect(page.locator("summary").get_by_text("Pronouns", exact=True)).to_be_visible()


def shown_in(client, **query):
    """The form and the signal of each mention of a story."""
    says = r'class="says"><span class="badge (\w+)">\w+</span> <bdi class="symbols">(.*?)</bdi>'
    return re.findall(says, client.get("/", query_string=query).text)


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
        shown = shown_in(client, view="story", story=written(story))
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
            beginning = shown_in(client, view="story", story=written(story[:n_clauses]))
            assert beginning == shown[: len(beginning)]
        page = client.get("/", query_string=dict(view="story", story=written(story))).text
        previews = re.findall(
            r'(?s)class="change">\s*<a class="button" href="(.*?)".*?</a>(.*?)</div>', page
        )
        assert previews
        for address, preview in previews:
            opened = client.get("/" + html.unescape(address)).text
            assert re.search("(?s)last change</b>(.*?)</div>", opened)[1].split() == preview.split()


def test_any_short_story_opens_and_a_long_one_is_cut(stories, timeline_of):
    client = create_app(timeline_of(stories)).test_client()
    clauses = "", "Ada", "Ada sees", "Omar sees Ada", "Ada sees Ada", "Ada sees Vera too"
    for parts in itertools.product(clauses, repeat=2):
        assert client.get("/", query_string={"story": ".".join(parts)}).status_code == 200
    long = client.get("/", query_string={"story": "Ada sees Omar. " * 100, "mention": "999"}).text
    assert f"at most {MAX_CLAUSES} clauses" in long
    assert long.count('<a id="mention') == 2 * MAX_CLAUSES
    faulty = client.get("/", query_string={"story": "Ada sees Omar, and he sees. Ada sees."}).text
    assert "“Ada sees Omar.”, in clause 1, is left out: 'he' is a pronoun" in html.unescape(faulty)
    assert faulty.count('<a id="mention') == 2
