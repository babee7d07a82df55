"""Back leads to where the reader was."""

from browsing import at_both_widths, settle
from playwright.sync_api import expect


@at_both_widths
def test_back_from_an_example_returns_to_its_place_in_the_lexicon(page, serve, discourse):
    page.set_viewport_size(page.viewport_size | {"height": 400})
    page.goto(serve(discourse) + "?view=lexicon")
    settle(page)
    form = page.locator("a.form").last
    form.focus()
    place = page.evaluate("scrollY")
    assert place > 200
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_have_id("talk")
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(form).to_be_focused()
    assert page.evaluate("scrollY") == place
