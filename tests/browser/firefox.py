"""An installed Firefox, driven over WebDriver BiDi. Playwright is reliable only with its own build of Firefox."""

import contextlib
import itertools
import json
import subprocess

from driver import PATIENCE_MS, PROJECTOR
from hosts import eventually
from websockets.sync.client import connect


@contextlib.contextmanager
def firefox_tab(program, profile):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    announced = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            assert eventually(lambda: announced.exists() and announced.read_text()), "Firefox did not start"
            port = json.loads(announced.read_text())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None) as connection:
                yield Tab(connection)
        finally:
            process.terminate()


class Tab:
    """`errors` holds the page's uncaught exceptions."""

    def __init__(self, connection):
        self._connection, self._numbers, self.errors = connection, itertools.count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self._context, viewport=PROJECTOR)

    def _call(self, method, **params):
        number = next(self._numbers)
        self._connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(PATIENCE_MS / 1000))).get("id") != number:
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _find(self, xpath):
        locator = {"type": "xpath", "value": xpath}
        return self._call("browsingContext.locateNodes", context=self._context, locator=locator)["nodes"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def wait_for(self, xpath):
        assert eventually(lambda: self._find(xpath)), xpath
        return self._find(xpath)[0]

    def click(self, xpath):
        middle = {"type": "element", "element": {"sharedId": self.wait_for(xpath)["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": middle}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._call("input.performActions", context=self._context, actions=[mouse])
