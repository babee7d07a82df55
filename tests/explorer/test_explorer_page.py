"""A run that says sentences, in a real browser."""

import re

import numpy as np
from browsing import assert_fits, at_both_widths, press, retype, settle
from playwright.sync_api import expect
from tiny import read_json

from egg_anaphora import load_run
from egg_anaphora.sentences.worlds.base import handcrafted_speaker

MARKUP = "<img src=x onerror=alert(1)>"


def chosen(page):
    return page.locator("#sender select").evaluate_all("all => all.map(one => one.value)")


def said(page):
    return " ".join(page.locator("#said .symbols").all_inner_texts()).replace("∅", "").split()


def assert_hears(page, agents, signal, context=None):
    """Each row has the likeliest word of each role, with its probability, after those symbols."""
    expect(page.locator("#reading")).to_have_text(agents.listen(signal, context))
    best = []
    for end in range(len(signal) + 1):
        chances = agents.probabilities(signal[:end], context)
        chances.pop("conj", None)  # which has only one word
        best += [f"{max(by, key=by.get)} {max(by.values()):.0%}" for by in chances.values()]
    expect(page.locator(".steps .chance:first-child")).to_have_text(best)


def test_each_checkpoint_speaks_for_itself_without_edits_or_final_warnings(page, serve, played):
    page.goto(serve(played) + "?epoch=2&subj1=Ada&verb1=sits&subj2=John&verb2=walks")
    retype(page, "e", "3 3 3 3 3")
    press(page, "[", "[")
    settle(page)
    expect(page.locator("#epoch")).to_have_text("Epoch 1 of 4")
    agents = load_run(played, 1)
    signal = agents.speak("Ada sits and John walks")
    assert said(page) == [*map(str, signal)]
    assert_hears(page, agents, signal)
    assert agents.measured[0]["steps_at_full_cost"] == 0
    assert read_json(played / "result.json")["steps_at_full_cost"] > 0
    press(page, "v")
    settle(page)
    expect(page.locator(".lead")).to_have_text(agents.measured[0]["summary"])
    expect(page.locator("main")).not_to_contain_text("never reached")
    expect(page.locator(".link").first).not_to_contain_text(re.compile("overt|elided"))

    press(page, "t")
    retype(page, "e", "3 3 3 3 3")
    page.get_by_role("slider").press("End")
    expect(page.locator("#epoch")).to_have_text("Epoch 4 of 4")
    expect(page.get_by_label("Signal")).to_have_value(" ".join(said(page)))


def test_the_signal_is_edited_and_bad_input_gets_a_message(page, serve, played):
    page.goto(serve(played))
    agents, field, alert = load_run(played), page.get_by_label("Signal"), page.get_by_role("alert")
    original = field.input_value()
    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("3 12 1")  # faster than the answers come, and 3 and 1 are shortcuts too
    assert_hears(page, agents, [3, 12, 1])
    expect(field).to_be_focused()
    for text, message in [("3 26", "“26” is not a symbol here; use 1 to 25"), ("3 0 4", "0 ends")]:
        field.fill(text)
        expect(alert).to_contain_text(message)
        expect(page.locator("#reading")).to_have_count(0)
    field.fill("[7, 8, 0, 0] ")
    assert_hears(page, agents, [7, 8])
    press(page, "Escape", "r")
    expect(field).to_have_value(original)


def test_only_a_reading_that_moves_with_the_swap_is_said_to_follow_it(page, serve, discourse):
    page.goto(serve(discourse))
    agents, outcome = load_run(discourse), page.locator("#outcome")

    def taught(*words):
        meaning = np.array([[*map(agents.words.index, words)]])
        return [int(symbol) for symbol in handcrafted_speaker(agents.plan)(meaning)[0] if symbol]

    for _ in range(20):  # so small a listener misreads some sentences
        press(page, "2", "a")
        words, other = chosen(page), page.locator("[name='heard.subj1']").input_value()
        assert words[3] == words[0] and other not in words
        signals = taught(*words), taught(*words[:3], other, *words[4:])  # the pronoun; the name
        contexts = words[:3], [other, *words[1:3]]
        readings = [agents.listen(one, known).split()[0] for one in signals for known in contexts]
        if readings == [words[0], other, other, other]:
            break
    expect(outcome).to_contain_text(f"Subject 2 follows the swap: it is {other}, not {words[3]}.")
    assert_hears(page, agents, signals[0], contexts[1])
    retype(page, "e", " ".join(map(str, signals[1])))
    expect(outcome).to_contain_text(f"Subject 2 is {other}, not {words[3]}.")


@at_both_widths
def test_a_page_is_dimmed_while_it_loads_and_keys_wait_their_turn(page, serve, discourse):
    page.goto(serve(discourse))
    held, main = [], page.locator("main")
    page.route("**/?*", lambda route: held.append(route), times=1)
    page.keyboard.press("3")  # a subject that was the object; the page still shows a subject's
    page.keyboard.press("a")
    expect(main).to_have_css("opacity", "0.45")
    held[0].continue_()
    expect(main).to_have_css("opacity", "1")
    words = chosen(page)
    assert words[3] == words[2]
    expect(page.locator("label.swapped select")).to_have_attribute("name", "heard.obj1")

    page.route("**/?*", lambda route: route.abort())
    page.locator("footer").scroll_into_view_if_needed()
    press(page, "1")
    expect(page.get_by_text("does not answer")).to_be_in_viewport(ratio=1)
    expect(main).to_have_css("opacity", "0.45")


def test_back_retraces_every_step(page, serve, discourse):
    page.goto(serve(discourse))
    first = chosen(page)
    press(page, "s", "ArrowUp" if first[3] != "Mary" else "ArrowDown", "Escape")
    second = chosen(page)
    page.keyboard.press("l")
    page.keyboard.press("v")
    page.keyboard.press("v")
    settle(page)
    for view in ("lexicon", "talk"):
        page.go_back()
        expect(page.locator("main")).to_have_id(view)
    assert chosen(page) == second != first
    page.go_back()
    expect(page.locator("[name=subj2]")).to_have_value(first[3])


def test_draws_are_fresh_and_odd_sentences_are_pointed_out(page, serve, discourse):
    page.goto(serve(discourse))
    drawn, standing = set(), page.locator("#standing")
    for _ in range(3):
        press(page, "4")
        drawn.add(tuple(words := chosen(page)))
        expect(standing).to_contain_text(re.compile(rf"{words[3]}( and \w+)? (is a|are) wug word"))
    assert len(drawn) == 3
    expect(standing).not_to_contain_text("can’t occur")
    page.locator("[name=obj2]").select_option(words[3])
    expect(standing).to_contain_text(
        re.compile("can’t occur.*repeats the subject of its own clause")
    )


@at_both_widths
def test_every_view_opens_with_the_answer_and_forms_have_one_spelling(
    page, serve, discourse, timeline_of
):
    page.goto(serve(discourse))
    result, lexicon = read_json(discourse / "result.json"), load_run(discourse).lexicon
    assert "a pronoun, 26, for a repeated subject" in result["summary"]
    for key, form in [("t", "#said .pronoun .symbols"), ("v", ".pairs mark"), ("l", ".anaphor a")]:
        press(page, key)
        expect(page.locator(form).first).to_have_text("26")
        expect(page.locator("main > :first-child > :first-child")).to_have_text(result["summary"])
        expect(page.locator("#example mark").last).to_be_in_viewport()
        expect(page.locator("#example mark")).to_have_text(["26", "27"])

    rows = page.locator("#words tbody th bdi")
    expect(rows).to_have_text([*sorted(lexicon["subj2"]), *sorted(lexicon["verb2"])])
    repeated = set(lexicon["subj2"]) - timeline_of(discourse).last.pools.wugs
    expect(page.locator(".anaphor").first.locator(".note bdi")).to_have_text(sorted(repeated))
    expect(page.locator("#words tbody").first.get_by_text("(wug)")).to_have_count(2)
    for text in ("26", "PRO.SUBJ1"):
        retype(page, "/", text)
        expect(page.locator("#words a")).to_have_text(["26"])
    retype(page, "/", "oma")
    form = page.locator("#words a").last.inner_text().strip()
    retype(page, "/", form)
    expect(rows).to_have_text(["Omar"])
    page.locator("#words a").last.press("Enter")
    expect(page.locator("#said [data-role=obj2]")).to_have_text(f"{form} Omar")


def test_words_stay_text(page, serve, taught):
    def assert_is_text_and_fits(text):
        settle(page)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img, i, u")).to_have_count(0)
        assert_fits(page)

    page.goto(serve(taught) + "?subj1=Bob&subj2=Eve&verb1=x&verb2=y")
    expect(page.locator("h1")).to_have_text("<u>run")
    assert_is_text_and_fits("has no signal for that sentence")
    for role in ("subject 1", "subject 2"):
        page.get_by_label(role).select_option(MARKUP)
    assert_is_text_and_fits("PRO.SUBJ1 is a pronoun")
    assert said(page) == ["<n0>", "x", "<i>she", "y"]
    retype(page, "e", '"><u>')
    assert_is_text_and_fits('“"><u>” is not a symbol')
    press(page, "l")
    assert_is_text_and_fits("{{7*7}}")
    press(page, "v")
    assert_is_text_and_fits("the listener does not understand it")
