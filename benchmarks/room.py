"""A class arrives at once: 30 pages on loopback, each of which learns. The browser shares the server's cores.

Then the memory of one user's Jupyter server, as on Binder or a hub.
"""

import asyncio
import statistics
import tempfile
import time
from typing import Any

import psutil
from driver import PROJECTOR, find_chromium, jupyter_server, lab_server
from playwright.async_api import async_playwright

from .common import table

PAGES = 30
PATIENCE_MS = 300_000
# Thirty of Voilà's spinners, drawn in software, would take both cores.
NO_SPINNER = """const sheet = new CSSStyleSheet();
sheet.replaceSync("#loading { display: none !important }");
document.adoptedStyleSheets = [sheet];"""


def main() -> None:
    with lab_server("room", "--host", "127.0.0.1") as room:
        asyncio.run(_class(room))
    with tempfile.TemporaryDirectory() as folder, jupyter_server(folder) as jupyter:
        asyncio.run(_one_user(jupyter))


async def _class(room: Any) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        pages = [await browser.new_page(viewport=PROJECTOR) for _ in range(PAGES)]
        results = await asyncio.gather(*(_student(page, room.url) for page in pages), return_exceptions=True)
        # Proportional sizes count the libraries that kernels share once.
        memory = sum(each.memory_full_info().pss for each in (psutil.Process(room.process.pid), *room.kernels()))
    times = [each for each in results if not isinstance(each, BaseException)]
    spans = (f"{statistics.median(own):.0f} s, {max(own):.0f} s" for own in zip(*times, strict=True))
    header = ("Pages", "Failed", "Usable: median, last", "Converged: median, last", "Server and kernels")
    table(header, [(PAGES, PAGES - len(times), *spans, f"{memory / 1e9:.1f} GB")])
    for failure in (each for each in results if isinstance(each, BaseException)):
        raise failure


async def _one_user(jupyter: Any) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        await _student(await browser.new_page(viewport=PROJECTOR), jupyter.url.replace("/lab?", "/mairl-lab?"))
        processes = (psutil.Process(jupyter.process.pid), *jupyter.kernels())
        sizes = [f"{each.memory_info().rss / 1e6:.0f} MB" for each in processes]
    table(("Jupyter server", "The page's kernel"), [sizes])


async def _student(page: Any, url: str) -> tuple[float, float]:
    page.set_default_timeout(PATIENCE_MS)
    await page.add_init_script(NO_SPINNER)
    began = time.perf_counter()
    await page.goto(url)
    await page.locator(".ml-card image").first.wait_for()
    usable = time.perf_counter() - began
    await page.get_by_role("button", name="Learn", exact=True).click()
    await page.locator(".ml-status", has_text="Converged").wait_for()
    return usable, time.perf_counter() - began
