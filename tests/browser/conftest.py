import os

import pytest
from driver import PROJECTOR, App, find_chromium, lab_server, launch
from playwright.sync_api import sync_playwright

NO_CHROMIUM = "no Chromium found: install Chrome or Chromium (apt install chromium), or set CHROMIUM to its path"


# By module, since Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with lab_server(cwd=tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def context(browser):
    with browser.new_context(viewport=PROJECTOR, has_touch=True) as opened:
        yield opened
        for page in opened.pages:
            page.goto("about:blank")  # as a tab that is closed does, this ends its kernel


@pytest.fixture
def app(context, server):
    logged, opened = len(server.log), App(context.new_page(), server.url)
    yield opened
    assert not opened.errors
    assert "unexpected error" not in "".join(server.log[logged:])
