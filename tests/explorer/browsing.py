"""What the browser tests do again and again."""

from playwright.sync_api import expect


def settle(page):
    expect(page.locator("[aria-busy=true], [data-pending]")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)


def retype(page, key, text):
    """Go to a field by its key, replace its text, and leave it."""
    press(page, key, "ControlOrMeta+a")
    page.keyboard.insert_text(text)
    press(page, "Escape")
