"""`smoke.py PATH COMMAND...` starts a server from any installation, opens PATH on it, and learns."""

import sys
from urllib.parse import urlsplit

from driver import PROJECTOR, App, Server, launch
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright, Server(*sys.argv[2:]) as server:
    app = App(launch(playwright).new_page(viewport=PROJECTOR), urlsplit(server.url)._replace(path=sys.argv[1]).geturl())
    app.learn()
    assert not app.errors and not app.outside_requests()
    print(app.status.text_content())
