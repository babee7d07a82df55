"""The explorer in a real browser."""

from playwright.sync_api import expect

from egg_anaphora import load_run

MARKUP = "<img src=x onerror=alert(1)>"


def settle(page):
    expect(page.locator("[aria-busy=true], [data-pending]")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)


def chosen(page):
    return page.locator("#sender select").evaluate_all("all => all.map(one => one.value)")


def said(page):
    return " ".join(page.locator("#said .symbols").all_inner_texts()).replace("∅", "").split()


def assert_hears(page, agents, signal, context=None):
    """Each row has the likeliest word of each role, with its probability, after those symbols."""
    expect(page.locator("#reading")).to_have_text(agents.listen(signal, context))
    rows = page.locator(".steps tbody tr")
    expect(rows).to_have_count(len(signal) + 1)
    for end in range(len(signal) + 1):
        chances = agents.probabilities(signal[:end], context)
        chances.pop("conj", None)  # which has only one word
        best = [f"{max(by, key=by.get)} {max(by.values()):.0%}" for by in chances.values()]
        expect(rows.nth(end).locator(".chance:first-child")).to_have_text(best)


def test_a_sentence_is_said_and_heard_as_by_the_agents_of_each_checkpoint(page, serve, played):
    page.goto(serve(played))
    for role, word in dict(subj1="Ada", verb1="sits", subj2="John", verb2="walks").items():
        page.get_by_label(role).select_option(word)
    for key, epoch in [("Escape", 4), ("[", 2), ("[", 2), ("]", 4)]:
        press(page, key)
        expect(page.locator("#epoch")).to_have_text(f"Epoch {epoch} of 4")
        agents = load_run(played, epoch)
        signal = agents.speak("Ada sits and John walks")
        assert said(page) == [*map(str, signal)]
        assert_hears(page, agents, signal)


def test_the_signal_is_edited_and_bad_input_gets_a_message(page, serve, played):
    page.goto(serve(played))
    agents, field, alert = load_run(played), page.get_by_label("Signal"), page.get_by_role("alert")
    original = field.input_value()
    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("3 12 1")  # faster than the answers come, and 3 and 1 are shortcuts too
    assert_hears(page, agents, [3, 12, 1])
    expect(field).to_be_focused()
    page.keyboard.type(" 26")
    expect(alert).to_contain_text("“26” is not a symbol here; use 1 to 25")
    expect(page.locator("#reading")).to_have_count(0)
    field.fill("1 " * 101)
    expect(alert).to_contain_text("at most 100")
    for text, signal in [("[7, 8, 0, 0] ", [7, 8]), ("", [])]:
        field.fill(text)
        assert_hears(page, agents, signal)
    press(page, "Escape", "r")
    expect(field).to_have_value(original)

    page.goto(serve(played) + "?epoch=3")
    expect(alert).to_contain_text("only of 2, 4")
    page.get_by_text("Start again").click()
    settle(page)
    page.route("**/*", lambda route: route.abort())
    press(page, "l")
    expect(alert).to_contain_text("does not answer")


def test_a_pronoun_follows_a_swapped_antecedent_and_a_name_does_not(page, serve, discourse):
    page.goto(serve(discourse))
    agents = load_run(discourse)
    for _ in range(10):  # so small a listener misreads about one held-out sentence in seven
        press(page, "3", "a")  # a sentence whose subject was the object, and the swap
        words, signal = chosen(page), [*map(int, said(page))]
        other = page.locator("[name='heard.obj1']").input_value()
        assert words[3] == words[2] and other not in words
        if agents.listen(signal, [*words[:2], other]).split() == [other, *words[4:]]:
            break
    expect(page.locator("#said .pronoun")).to_contain_text("PRO.OBJ1")
    expect(page.locator("#outcome")).to_have_text(
        f"subj2 follows the swap: it is {other}, not {words[3]}."
    )
    assert_hears(page, agents, signal, [*words[:2], other])

    press(page, "1")
    assert len(set(chosen(page)[::3] + chosen(page)[2::3])) == 4  # four different nouns
    expect(page.locator("label.swapped")).to_have_count(0)
    press(page, "a")
    expect(page.locator("label.swapped")).to_have_count(1)
    expect(page.locator("#outcome")).not_to_contain_text("subj2 follows")
    page.go_back()
    page.go_back()
    expect(page.locator("#reading .swapped")).to_have_text(other)
    page.reload()
    expect(page.locator("#reading .swapped")).to_have_text(other)


def test_the_lexicon_and_the_verdicts_lead_back_to_the_agents(page, serve, discourse):
    page.goto(serve(discourse))
    press(page, "l")
    rows = page.locator("#words tbody tr")
    expect(rows).to_have_count(8 + 2)
    press(page, "/")
    page.keyboard.type("oma")
    expect(rows.locator("th")).to_have_text(["Omar"])
    form = rows.get_by_role("link").last.inner_text()
    page.get_by_label("Find").fill(form)
    settle(page)
    expect(rows.locator("th")).to_have_text(["Omar"])
    rows.get_by_role("link").last.click()
    expect(page.locator("#said .word").last).to_have_text(f"{form} Omar")

    press(page, "v")
    expect(page.locator(".link h2")).to_contain_text(["subj2=subj1: overt", "subj2=obj1: overt"])
    result = load_run(discourse).result
    wug, follows = result["wug"]["subj2=obj1"]["verdict"], result["swap"]["subj2=obj1"]["follows"]
    expect(page.locator("main")).to_contain_text(f"the former object: {wug}")
    expect(page.locator("[data-label=Follows]").last).to_have_text(f"{follows:.1%}")
    repeat = page.locator(".pairs tr:has(mark)").last
    pronoun = repeat.locator("mark").inner_text()
    repeat.get_by_role("link").click()
    expect(page.locator("#said .pronoun")).to_have_text(f"{pronoun} PRO.OBJ1")


def test_words_stay_text_in_a_narrow_window(page, serve, taught):
    def assert_is_text_and_fits(text):
        settle(page)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img, i, u")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(taught) + "?subj1=Bob&subj2=Eve&verb1=x&verb2=y")
    expect(page.locator("h1")).to_have_text("<u>run")
    assert_is_text_and_fits("has no signal for that sentence")
    for role in ("subj1", "subj2"):
        page.get_by_label(role).select_option(MARKUP)
    assert_is_text_and_fits("but the listener does not understand it")
    assert said(page) == ["<n0>", "x", "<i>she", "y"]
    assert_hears(page, load_run(taught), said(page))
    page.get_by_label("Signal").fill('"><u>')
    assert_is_text_and_fits('“"><u>” is not a symbol')
    press(page, "Escape", "l")
    assert_is_text_and_fits("{{7*7}}")
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    press(page, "v")
    assert_is_text_and_fits("but the listener does not understand it")
