"""What the browser tests do again and again."""

import pytest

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


def wait_until_gone(page, selector):
    """Playwright's `expect` would look again only after pauses of up to half a second."""
    script = """async (selector) => {
        const deadline = Date.now() + 30_000;
        while (document.querySelector(selector) && Date.now() < deadline)
            await new Promise((resolve) => setTimeout(resolve, 5));
        return !document.querySelector(selector);
    }"""
    assert page.evaluate(script, selector)


def settle(page):
    wait_until_gone(page, "[aria-busy=true], [data-pending]")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        wait_until_gone(page, "[aria-busy=true]")


def retype(page, key, text):
    """Go to a field by its key, replace its text, and leave it."""
    press(page, key, "ControlOrMeta+a")
    page.keyboard.insert_text(text)
    press(page, "Escape")
