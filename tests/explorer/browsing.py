"""What the browser tests do again and again."""

import pytest
from playwright.sync_api import expect

LAPTOP, PHONE = 1280, 390
# For a test of where things are on the page. Any other test runs once, at a laptop's width.
at_both_widths = pytest.mark.parametrize("page", [LAPTOP, PHONE], indirect=True)


def assert_fits(page):
    """Nothing sticks out sideways, on a laptop or on a phone."""
    size = page.viewport_size
    for width in (LAPTOP, PHONE):
        page.set_viewport_size(size | {"width": width})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.set_viewport_size(size)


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
