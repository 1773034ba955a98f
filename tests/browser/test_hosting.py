"""The servers: one person's, a room's, and JupyterLab."""

import json
import shutil
import time
from urllib.parse import urlsplit

import pytest
from driver import App, jupyter_server, lab_server
from helpers import ROOT
from jupyter_server.services.kernels.connection.base import serialize_msg_to_ws_v1
from playwright.sync_api import expect

from mairl_lab.server.room import PROTOCOL

ROOM = ("room", "--host", "127.0.0.1")


def eventually(holds):
    for _ in range(900):
        if holds():
            return True
        time.sleep(0.1)
    return False


def test_there_is_no_page_without_the_token_and_no_stray_file_with_it(context, tmp_path):
    (tmp_path / "marks.png").write_text("private")
    with lab_server(*ROOM, cwd=tmp_path) as room:
        address, token = room.url.split("?")
        assert context.request.get(address).status == 403 and not room.kernels()
        for path in ("marks.png", "voila/files/marks.png", "voila/files/app.ipynb", "files/marks.png", "api/contents"):
            answer = context.request.get(f"{address}{path}?{token}")
            assert answer.status in (403, 404) and "private" not in answer.text(), path
        assert not context.request.post(f"{address}api/kernels?{token}").ok and not room.kernels()


def test_a_room_has_a_cap_leaks_nothing_on_reload_and_runs_no_visitors_code(browser, context, tmp_path):
    with lab_server(*ROOM, "--seats", "2") as room:
        page, sockets = context.new_page(), []
        page.on("websocket", lambda socket: sockets.append(socket.url))
        app = App(page, room.url)
        for _ in range(2):
            page.reload()
            app.wait_until_usable()
        assert eventually(lambda: len(room.kernels()) == 1)
        second, late = App(browser.new_page(), room.url), browser.new_page()
        assert late.goto(room.url).status == 503
        expect(late.locator("body")).to_contain_text("All the seats are taken")
        second.page.goto("about:blank")
        App(late).wait_until_usable()
        for visitor in (second.page, late):
            visitor.close()

        header = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "username": "", "version": "5.3"}
        content = {"code": f"open({str(tmp_path / 'ran')!r}, 'w')", "silent": False}
        parts = [json.dumps(part).encode() for part in (header, {}, {}, content)]
        message, url = list(serialize_msg_to_ws_v1(parts, "shell")), sockets[-1].replace("session_id=", "session_id=x")
        send = """([url, protocols, bytes]) => new Promise(done => {
            const socket = new WebSocket(url, protocols);
            socket.onopen = () => (socket.send(new Uint8Array(bytes)), done("sent"));
            socket.onerror = () => done("refused");
        })"""
        assert page.evaluate(send, [url, [], message]) == "refused"
        assert page.evaluate(send, [url, [PROTOCOL], message]) == "sent"
        app.learn()
        assert not (tmp_path / "ran").exists()


def test_a_room_culls_a_page_that_is_left_idle(context):
    with lab_server(*ROOM, "--idle-minutes", "0.2") as room:
        page = context.new_page()
        page.clock.install()
        App(page, room.url)
        page.clock.fast_forward("05:00")  # the page stops asking after the kernel once its user is away
        assert eventually(lambda: not room.kernels())


@pytest.mark.parametrize("theme", ["JupyterLab Light", "JupyterLab Dark"])
def test_the_app_works_in_a_jupyterlab_cell(context, tmp_path, theme):
    shutil.copy(ROOT / "notebooks" / "app.ipynb", tmp_path)
    with jupyter_server(tmp_path, theme) as jupyter:
        app = App(context.new_page())
        app.run_notebook(jupyter.url, "app.ipynb")
        app.preset("GW1")
        app.press("Delete all", "Record")
        app.keys("ArrowUp", "a", "ArrowUp", "w")
        app.press("Finish here")
        expect(app.demos).to_have_text("1 demo")
        expect(app.page.locator(".jp-Cell")).to_have_count(1)
        app.learn("Finished")
        paper = app.page.locator(".ml-lab").evaluate("lab => getComputedStyle(lab).backgroundColor")
        assert (paper == "rgb(255, 255, 255)") == theme.endswith("Light")


def test_the_app_opens_at_binders_url_path(context, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    with jupyter_server(tmp_path) as jupyter:
        url = urlsplit(jupyter.url)._replace(path="/voila/render/notebooks/app.ipynb").geturl()
        app = App(context.new_page(), url)
        app.learn()
        assert not app.outside_requests()
