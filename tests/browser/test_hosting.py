"""The servers: one person's, a room's, and JupyterLab, which Binder runs too."""

import json
import shutil
from urllib.parse import parse_qs, urlsplit

import nbformat
import pytest
from driver import App, jupyter_server, lab_server
from helpers import ROOT
from hosts import ROOM, at_path, eventually, expect_world, named_fragment, shared_link
from jupyter_server.services.kernels.connection.base import serialize_msg_to_ws_v1
from playwright.sync_api import expect

from mairl_lab.server.notebook import app_notebook
from mairl_lab.server.room import PROTOCOL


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


def test_reloads_at_binders_url_path_leak_no_kernel(context, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    with jupyter_server(tmp_path) as jupyter:
        app = App(context.new_page(), at_path(jupyter.url, "/voila/render/notebooks/app.ipynb"))
        for _ in range(3):
            app.page.reload()
            app.wait_until_usable()
            assert eventually(lambda: len(jupyter.kernels()) == 1)
        for _ in range(5):  # an impatient student, who never lets the page finish loading
            app.page.goto(app.page.url, wait_until="commit")
            assert len(jupyter.kernels()) <= 2  # a browser drops the old page only once the new one is arriving
        app.wait_until_usable()
        app.learn()
        assert eventually(lambda: len(jupyter.kernels()) == 1) and not app.outside_requests()
        app.page.goto("about:blank")
        assert eventually(lambda: not jupyter.kernels())


def test_only_the_apps_notebook_gets_longer_timeouts_and_the_labs_care(context, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    # The hook sees each page's handler, and writes what it finds into the page.
    (tmp_path / "jupyter_server_config.py").write_text("""
def report(handler, notebook, cwd):
    timeout = handler.traitlet_config.VoilaExecutor.get("iopub_timeout", "default")
    notebook.cells[0].source = f"print('time-out:', {timeout!r})"

c.VoilaConfiguration.prelaunch_hook = report
""")
    notebook = app_notebook()
    nbformat.write(notebook, tmp_path / "ours.ipynb")
    del notebook.metadata["voila"]
    nbformat.write(notebook, tmp_path / "theirs.ipynb")
    with jupyter_server(tmp_path) as jupyter:
        page = context.new_page()
        page.goto(at_path(jupyter.url, "/voila/render/theirs.ipynb"))
        expect(page.locator("body")).to_contain_text("time-out: default")
        assert not {"_xsrf", "mairl-lab-browser"} & {cookie["name"] for cookie in context.cookies()}
        [theirs] = context.request.get(at_path(jupyter.url, "/api/kernels")).json()
        assert context.request.post(at_path(jupyter.url, f"/voila/api/shutdown/{theirs['id']}")).status == 204
        assert not jupyter.kernels()
        page.goto(at_path(jupyter.url, "/voila/render/ours.ipynb"))
        expect(page.locator("body")).to_contain_text("time-out: 600")
        assert context.request.get(at_path(jupyter.url, "/voila/render/missing.ipynb")).status == 404


def test_a_link_made_on_binder_starts_a_launch_that_opens_it(context, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/")
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://binder.example/")
    monkeypatch.setenv("BINDER_PERSISTENT_REQUEST", "v2/gh/owner/lab/abc")
    with jupyter_server(tmp_path) as jupyter:
        page = context.new_page()
        page.goto(at_path(jupyter.url, "/mairl-lab") + named_fragment("From Binder"))
        link = urlsplit(shared_link(expect_world(page, "From Binder")))
        assert (link.netloc, link.path) == ("binder.example", "/v2/gh/owner/lab/abc")
        # Binder's page then goes to `urlpath` on the new server, and adds the token to its query.
        server, target = urlsplit(jupyter.url), urlsplit(parse_qs(link.query)["urlpath"][0])
        launched = target._replace(scheme="http", netloc=server.netloc, query=f"{target.query}&{server.query}")
        other = context.new_page()
        other.goto(launched.geturl())
        expect_world(other, "From Binder")
