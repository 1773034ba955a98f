"""Who has a seat, and who is next. These are the rules alone: `kernels.py` starts and ends the kernels.

A seat belongs to a browser. Each open page needs a kernel, and there are never more pages than seats.
So a browser's extra tabs borrow seats that nobody has, and give them back when somebody comes.
"""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

# After a browser's last page closes, its seat is kept this long, for a reload or a link.
HOLD_SECONDS = 20
# A waiting page asks every second or two. One that is silent for longer than this holds nobody up...
SILENT_SECONDS = 10
# ...but has its place back if it asks again within this time, as a phone does when it wakes.
PLACE_KEPT_SECONDS = 300


@dataclass(eq=False)
class Page:
    """One tab's showing of the app. A reload makes a new one."""

    browser: str
    last_used: float


class Seating:
    def __init__(self, seats: float = math.inf, clock: Callable[[], float] = time.monotonic) -> None:
        self.seats, self._clock = seats, clock
        self.pages: list[Page] = []
        self._left_at: dict[str, float] = {}
        self._asked_at: dict[str, float] = {}  # the queue, in order of arrival

    def ask(self, browser: str) -> int:
        """The browser's place in the queue, which it joins if it has no seat. At 0 it may `enter`."""
        now = self._clock()
        self._left_at = {each: at for each, at in self._left_at.items() if now - at < HOLD_SECONDS}
        self._asked_at = {each: at for each, at in self._asked_at.items() if now - at < PLACE_KEPT_SECONDS}
        seated = {page.browser for page in self.pages} | self._left_at.keys()
        if browser in seated:
            return 0
        self._asked_at[browser] = now
        present = [each for each, at in self._asked_at.items() if now - at < SILENT_SECONDS]
        return int(max(0, len(seated) + present.index(browser) + 1 - self.seats))

    def enter(self, page: Page) -> Page | None:
        """Seat a page whose browser was just given place 0. Returns the page that must close to make room, if any."""
        self._asked_at.pop(page.browser, None)
        displaced = self._spare_page(page.browser) if len(self.pages) >= self.seats else None
        if displaced:
            self.pages.remove(displaced)
        self.pages.append(page)
        return displaced

    def leave(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)
            self._left_at[page.browser] = self._clock()

    def must_choose_a_tab(self, browser: str) -> bool:
        """Whether a new page of this browser would close one of several that it has open."""
        return len(self.pages) >= self.seats and sum(page.browser == browser for page in self.pages) > 1

    def _spare_page(self, browser: str) -> Page:
        """The least recently used of the browser's own pages or, if it has none, of other browsers' extra tabs."""
        tabs = Counter(page.browser for page in self.pages)
        own = [page for page in self.pages if page.browser == browser]
        return min(own or [page for page in self.pages if tabs[page.browser] > 1], key=lambda page: page.last_used)
