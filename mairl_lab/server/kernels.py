"""The kernel behind each page of the app: it starts when there is room, and ends when its page is gone."""

import asyncio
import contextlib
import math
import time
import uuid
from dataclasses import dataclass, field
from typing import Any, cast

from jupyter_core.utils import ensure_async
from jupyter_server.services.kernels.kernelmanager import MappingKernelManager, ServerKernelManager
from tornado.ioloop import PeriodicCallback
from tornado.web import HTTPError

from .seating import Page, Seating

# A page that closes normally says so. One that vanishes is given this long to come back.
GRACE_SECONDS = 120
CHECK_EVERY_SECONDS = 5
# A reloaded page's goodbye races the request for its successor. This is how long that request waits for it.
GOODBYE_SECONDS = 1
# Voilà logs a traceback if a kernel is killed while its page loads, so the load gets this long to finish.
LAST_LOAD_SECONDS = 30


@dataclass(eq=False)
class ServedPage(Page):
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    kernel_id: str | None = None
    loaded: asyncio.Event = field(default_factory=asyncio.Event)
    last_connected: float = field(default_factory=time.monotonic)


class PageKernels:
    """Of all the kernels that `manager` has, touches only those that it started for the app's pages."""

    def __init__(self, manager: MappingKernelManager, seats: float = math.inf) -> None:
        self.seating, self.manager = Seating(seats), manager
        self._open: dict[str, ServedPage] = {}
        self._ending: dict[ServedPage, asyncio.Task[None]] = {}
        self._known: dict[str, ServedPage] = {}  # by its id and its kernel's; goodbyes may come after it has ended
        PeriodicCallback(self._end_abandoned, 1000 * CHECK_EVERY_SECONDS).start()

    def is_ours(self, page_or_kernel_id: str) -> bool:
        return page_or_kernel_id in self._known

    async def admit(self, browser: str) -> ServedPage | None:
        """A new page for this browser, or None if it must queue."""
        if self.seating.must_choose_a_tab(browser):
            await asyncio.sleep(GOODBYE_SECONDS)
        if self.seating.ask(browser):
            return None
        for kernel_id, other in self._open.items():
            if kernel_id in self.manager:
                kernel = cast(ServerKernelManager, self.manager.get_kernel(kernel_id))
                other.last_used = kernel.last_activity.timestamp()
        page = ServedPage(browser, last_used=time.time())
        if isinstance(displaced := self.seating.enter(page), ServedPage):
            self.end(displaced)
        return page

    async def wait_for_room(self, page: ServedPage) -> bool:
        """Wait for old kernels to go, so that no run of reloads can pile them up. False if the page has gone too."""
        while page in self.seating.pages:
            crowded = len(self.seating.pages) + len(self._ending) > self.seating.seats
            if not crowded and all(old.browser != page.browser for old in self._ending):
                return True
            await asyncio.sleep(0.05)
        return False

    async def start(self, page: ServedPage, **options: Any) -> str:
        kernel_id: str = await ensure_async(self.manager.start_kernel(**options))
        page.kernel_id, self._open[kernel_id] = kernel_id, page
        self._known[page.id] = self._known[kernel_id] = page
        return kernel_id

    def goodbye(self, page_or_kernel_id: str) -> None:
        self.end(self._known[page_or_kernel_id])

    def end(self, page: ServedPage) -> None:
        """The one way in which a page's kernel ends. It may be called any number of times."""
        self.seating.leave(page)
        if page not in self._ending:
            self._ending[page] = asyncio.create_task(self._shut_down(page))

    async def _shut_down(self, page: ServedPage) -> None:
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(page.loaded.wait(), LAST_LOAD_SECONDS)
            if page.kernel_id and self._open.pop(page.kernel_id, None) and page.kernel_id in self.manager:
                await ensure_async(self.manager.shutdown_kernel(page.kernel_id, now=True))
        finally:
            del self._ending[page]

    async def _end_abandoned(self) -> None:
        for kernel_id, page in list(self._open.items()):
            try:
                connections = (await ensure_async(self.manager.kernel_model(kernel_id)))["connections"]
            except HTTPError:  # it was culled, or shut down by hand
                self.end(page)
                continue
            if connections or (page in self.seating.pages and not page.loaded.is_set()):
                page.last_connected = time.monotonic()
            elif time.monotonic() - page.last_connected > GRACE_SECONDS:
                self.end(page)
