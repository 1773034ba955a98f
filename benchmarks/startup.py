"""Time to a usable page and memory per kernel, beside an empty Voilà page with one bqplot figure."""

import os
import shutil
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
from driver import PROJECTOR, App, Server, lab_server, launch
from playwright.sync_api import expect, sync_playwright

import mairl_lab

from .common import table

EMPTY = """import bqplot as bq
scales = {"x": bq.LinearScale(), "y": bq.LinearScale()}
bq.Figure(marks=[bq.Lines(x=[0, 1], y=[0, 1], scales=scales)])"""
LOADS = 7


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        # A copy of the package, since what is compiled beside the source would be used.
        compiled = shutil.ignore_patterns("*.nbi", "*.nbc")
        shutil.copytree(Path(mairl_lab.__file__).parent, Path(folder) / "mairl_lab", ignore=compiled)
        browser, environment = launch(playwright), {**os.environ, "NUMBA_CACHE_DIR": folder, "PYTHONPATH": folder}
        with lab_server(env=environment, cwd=folder) as lab, _empty_server(Path(folder)) as empty:
            cold = _load(browser, lab, True)
            pairs = [(_load(browser, lab, True), _load(browser, empty, False)) for _ in range(LOADS)]
    warm, bare = ([statistics.median(each) for each in zip(*loads, strict=True)] for loads in zip(*pairs, strict=True))
    rows = {"The lab, nothing compiled": cold, "The lab": warm, "An empty page": bare}
    table(
        ("Page", "Usable after", "Against the empty page", "Ready to learn after", "Kernel's memory"),
        (
            (name, f"{usable:.1f} s", f"{usable / bare[0]:.2f}", f"{ready:.1f} s" if ready else "", f"{memory:.0f} MB")
            for name, (usable, ready, memory) in rows.items()
        ),
    )


def _empty_server(folder: Path) -> Any:
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(EMPTY)])
    nbformat.write(notebook, folder / "empty.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # The lab's template, since the usual one waits for two outside style sheets.
    options = ("--no-browser", "--token", "--template=mairl-lab", "--Voila.ip=127.0.0.1", f"--port={port}")
    return Server(sys.executable, "-u", "-m", "voila", str(folder / "empty.ipynb"), *options)


def _load(browser: Any, server: Any, is_lab: bool) -> list[float]:
    """In a browser profile that has cached nothing."""
    with browser.new_context(viewport=PROJECTOR) as context:
        app, began, ready = App(context.new_page()), time.perf_counter(), 0.0
        app.page.goto(server.url)
        if is_lab:
            app.wait_until_usable()
        else:
            app.page.locator(".bqplot .line").wait_for()
        usable = time.perf_counter() - began
        if is_lab:
            app.page.wait_for_timeout(300)
            expect(app.status).to_have_text("Press Learn to begin.")
            ready = time.perf_counter() - began
        memory = max(server.kernels(), key=lambda kernel: kernel.create_time()).memory_info().rss / 1e6
        app.page.goto("about:blank")
        app.page.wait_for_timeout(1000)
        return [usable, ready, memory]
