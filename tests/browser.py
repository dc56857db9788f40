"""Chromium for tests. Import the fixture with `from tests.browser import chromium  # noqa: F401`."""

import shutil
from contextlib import contextmanager

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")

_OVERFLOWING = """() => [...document.querySelectorAll("html, body, body *")].filter(element => {
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) return false;
    const spills = getComputedStyle(element).overflowX == "visible"
        && element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    return spills || box.left < -1 || box.right > document.documentElement.clientWidth + 1;
}).map(element => element.outerHTML.slice(0, 200))"""


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


# Playwright holds the thread's event loop while it runs, so it must not outlive its module.
@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser. Skips the test where Chromium is not installed."""
    pytest.importorskip("playwright")
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    with launched() as browser:
        yield browser


def overflowing(page):
    """The start of each element that sticks out of the window, or whose content sticks out of it."""
    return page.evaluate(_OVERFLOWING)
