"""Cloning and a notebook's own method on screen, and pictures in each format."""

from pathlib import Path

import nbformat
from driver import App, jupyter_server
from helpers import ROOT
from playwright.sync_api import expect


def test_cloning_is_under_settings_and_offers_only_what_it_can_do(app):
    tabs = app.page.locator(".ml-method button")
    expect(tabs).to_have_text(["Rewards", "Constraints"])
    app.press("Settings…")
    app.choose("Method", "Cloning")
    expect(tabs).to_have_text(["Rewards", "Constraints", "Cloning"])
    expect(app.control("Solver")).to_be_disabled()
    app.learn("Finished 1 iteration")
    expect(app.page.locator(".ml-card .ml-policy").first).to_be_visible()
    expect(app.button("Reward")).to_have_count(0)
    expect(app.button("Cyclic")).to_have_count(0)
    app.press("Check", "Truth")
    expect(app.page.locator(".ml-aside")).to_contain_text("Policy divergence")
    app.press("Intervals")
    expect(app.banner).to_contain_text("Cloning learns none")


def test_a_method_from_a_notebook_runs_live_and_is_checked_and_swept(context, tmp_path):
    notebook = nbformat.read(ROOT / "notebooks" / "own-method.ipynb", 4)
    method, lab, _ = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells = [nbformat.v4.new_code_cell(f"{method}\n{lab}")]
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    with jupyter_server(tmp_path) as jupyter:
        app = App(context.new_page())
        app.run_notebook(jupyter.url, "mine.ipynb")
        expect(app.page.locator(".ml-method button.mod-active")).to_have_text("Momentum")
        app.learn("Iteration")
        expect(app.status).to_have_text("Finished 100 iterations.")
        app.press("Check", "Held out")
        expect(app.page.locator(".ml-aside")).to_contain_text("on demos held out")
        app.press("Compare")
        app.choose("Vary", "Method")
        app.type("over", "cloning, Momentum")
        app.press("Sweep")
        expect(app.status).to_have_text("Sweep of method: done.")
        expect(app.page.locator(".ml-aside tr", has_text="Momentum").first).to_contain_text("3 finished")


def test_pictures_download_in_each_format(app):
    app.learn()
    app.press("Download…")
    for name, signature in {"PNG": b"\x89PNG", "PDF": b"%PDF", "SVG": b"<svg"}.items():
        with app.page.expect_download() as started:
            app.press(name, "Picture of the result")
        assert started.value.suggested_filename == f"crossing-lab.{name.lower()}"
        assert Path(started.value.path()).read_bytes().startswith(signature)
