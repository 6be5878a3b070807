"""Open our pages in a real Chromium. A test imports the fixtures `visit` and `browser` from here."""

import os
import shutil
from contextlib import contextmanager

import pytest

BROWSER_VARIABLE = "TOPICWEFT_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright  # only the full tests need it installed

    names = [os.environ[BROWSER_VARIABLE]] if os.environ.get(BROWSER_VARIABLE) else _NAMES
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.fail(f"found no {' or '.join(names)}: install Chromium, or set {BROWSER_VARIABLE} to it", pytrace=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_QUIET_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser):
    """A function from an HTML file to its open page. The test fails if a page makes a request or reports an error."""
    faults = []

    def open_page(path, width=1280, height=900, view=""):
        """`view` is what follows # in the address."""
        address = path.resolve().as_uri()
        page = browser.new_context(viewport={"width": width, "height": height}, offline=True).new_page()

        def check_request(request):
            if request.url.partition("#")[0] != address and not request.url.startswith(("data:", "blob:")):
                faults.append(f"request for {request.url}")

        def check_message(message):
            if message.type == "error":  # which includes whatever the page's security policy blocked
                faults.append(f"console error: {message.text}")

        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.goto(f"{address}#{view}" if view else address)
        return settled(page)

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def settled(page):
    """Once nothing on it is still being opened."""
    page.wait_for_selector("[aria-busy]", state="detached")
    return page
