"""Fixtures for tests that open a page in Chromium, or with TEST_BROWSER=firefox in Firefox."""

import os
import shutil

import pytest

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    name = "firefox-esr" if os.environ.get("TEST_BROWSER") == "firefox" else "chromium"
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}")
    with sync_api.sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=FLAGS)
        else:  # this channel drives a stock Firefox, over WebDriver BiDi
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")


@pytest.fixture
def page(browser):
    """A tab. Afterwards it must have loaded nothing but pages, and logged no error."""
    page, events = browser.new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happening: events.append(happening))
    page.on("request", lambda request: request.is_navigation_request() or events.append(request))
    yield page
    page.close()
    assert not events


def off_screen(page, selector):
    """The texts of the matching elements that are hidden, or reach past the screen's edge."""
    return page.locator(selector).evaluate_all(
        """nodes => nodes.length ? nodes.filter(node => {
            const { width, right } = node.getBoundingClientRect();
            return !width || right > innerWidth;
        }).map(node => node.textContent) : ["nothing matches"]"""
    )
