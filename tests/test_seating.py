"""The rules for seats and the queue, and the ending of kernels, on a clock that the tests turn."""

import asyncio
from datetime import UTC, datetime
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from tornado.web import HTTPError

from mairl_lab.server import kernels
from mairl_lab.server.kernels import PageKernels
from mairl_lab.server.seating import HOLD_SECONDS, PLACE_KEPT_SECONDS, SILENT_SECONDS, Page, Seating


class Room:
    def __init__(self, seats):
        self.now = 0
        self.seating = Seating(seats, lambda: self.now)

    def open(self, browser):
        if self.seating.ask(browser):
            return None
        page = Page(browser, self.now)
        self.seating.enter(page)
        return page

    def places(self, browsers):
        return [self.seating.ask(browser) for browser in browsers]

    def wait(self, seconds, asking):
        for _ in range(seconds):
            self.now += 1
            self.places(asking)


def test_a_seat_is_held_for_a_while_and_then_goes_to_the_first_in_the_queue():
    room = Room(1)
    room.seating.leave(room.open("a"))
    room.wait(HOLD_SECONDS - 1, asking="bc")
    assert room.places("cba") == [2, 1, 0]
    room.wait(1, asking="bc")
    assert room.places("dcba") == [2, 1, 0, 3]


def test_a_silent_visitor_holds_nobody_up_and_has_its_place_back_for_a_while():
    room = Room(1)
    room.open("a")
    assert room.places("bc") == [1, 2]
    room.wait(SILENT_SECONDS, asking="c")
    assert room.places("cbc") == [1, 1, 2]
    room.wait(PLACE_KEPT_SECONDS, asking="c")
    assert room.places("bc") == [2, 1]


def test_a_new_tab_in_a_full_room_closes_its_own_browsers_tab_and_nobody_elses():
    room = Room(3)
    first, extra, _ = map(room.open, "aab")
    newest = room.open("b")
    assert room.seating.pages == [first, extra, newest]


@given(st.integers(1, 3), st.lists(st.tuples(st.sampled_from(["open", "close", "wait"]), st.sampled_from("abcde"))))
def test_no_order_of_events_overfills_the_room_unseats_a_browser_or_jumps_the_queue(seats, events):
    room, queue, left_at = Room(seats), [], {}
    for event, browser in events:
        present = {page.browser for page in room.seating.pages}
        seated = present | {each for each, at in left_at.items() if room.now - at < HOLD_SECONDS}
        if event == "open":
            if browser not in seated and browser not in queue:
                queue.append(browser)
            is_its_turn = browser in seated or browser in queue[: seats - len(seated)]
            assert bool(room.open(browser)) == is_its_turn
            assert present <= {page.browser for page in room.seating.pages}
            if is_its_turn and browser in queue:
                queue.remove(browser)
        elif event == "close" and browser in present:
            room.seating.leave(next(page for page in room.seating.pages if page.browser == browser))
            left_at[browser] = room.now
        elif event == "wait":
            room.wait(HOLD_SECONDS // 2, asking=queue)
        assert len(room.seating.pages) <= seats


class Manager(dict):
    """Stands in for Jupyter's kernel manager. It maps each kernel to its count of connections."""

    def start_kernel(self, name):
        self[name] = 1
        return name

    def shutdown_kernel(self, kernel_id, now):
        del self[kernel_id]

    def get_kernel(self, kernel_id):
        return SimpleNamespace(last_activity=datetime.now(UTC))

    def kernel_model(self, kernel_id):
        if kernel_id not in self:
            raise HTTPError(404)
        return {"connections": self[kernel_id]}


async def load(pages, browser, name):
    page = await pages.admit(browser)
    assert await pages.wait_for_room(page)
    await pages.start(page, name=name)
    page.loaded.set()
    return page


async def until(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.01)


def test_a_vanished_page_loses_its_kernel_and_a_notebooks_kernel_is_left_alone(monkeypatch):
    monkeypatch.setattr(kernels, "CHECK_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(kernels, "GRACE_SECONDS", 0.02)

    async def scene():
        manager = Manager(notebook=0)
        pages = PageKernels(manager)
        kept, *_ = [await load(pages, name, name) for name in ("kept", "vanished", "culled")]
        manager["vanished"] = 0
        del manager["culled"]
        await until(lambda: "vanished" not in manager)
        assert set(manager) == {"notebook", "kept"} and pages.seating.pages == [kept]

    asyncio.run(scene())


def test_a_late_goodbye_spares_the_browsers_other_tab():
    async def scene():
        manager = Manager()
        pages = PageKernels(manager, seats=2)
        for name in ("other tab", "reloaded"):
            await load(pages, "a", name)
        asyncio.get_running_loop().call_soon(pages.goodbye, "reloaded")
        await load(pages, "a", "successor")
        pages.goodbye("reloaded")
        assert set(manager) == {"other tab", "successor"}

    asyncio.run(scene())
