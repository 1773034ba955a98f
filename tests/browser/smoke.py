"""`smoke.py PATH COMMAND...` starts a server from any installation, opens PATH on it, learns, and leaves."""

import sys

from driver import PROJECTOR, App, Server, launch
from hosts import at_path, eventually
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright, Server(*sys.argv[2:]) as server:
    app = App(launch(playwright).new_page(viewport=PROJECTOR), at_path(server.url, sys.argv[1]))
    app.learn()
    assert not app.errors and not app.outside_requests()
    print(app.status.text_content())
    app.page.goto("about:blank")
    assert eventually(lambda: not server.kernels())
