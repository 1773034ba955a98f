"""Who gets a kernel, and for how long."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated
from tornado.web import HTTPError
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

# A page that closes normally says so. One that vanishes is given this long to come back.
GRACE_SECONDS = 120
PROTOCOL = "v1.kernel.websocket.jupyter.org"
NO_TOKEN = "First open the link that was printed when this lab was started. It ends in ?token=…. Then come back here."
FULL = "All the seats are taken just now. This page tries again by itself. Or share a screen with a neighbour."


class Seats:
    """The kernels of one server: at most `most`, and none that no page is using."""

    def __init__(self, kernels: Any, most: int | None) -> None:
        self.kernels, self._most = kernels, most
        self.door = asyncio.Lock()
        self.loading: set[str] = set()
        self._last_used: dict[str, float] = {}

    @property
    def taken(self) -> set[str]:
        return set(self.kernels.list_kernel_ids())

    @property
    def full(self) -> bool:
        return self._most is not None and len(self.taken) >= self._most

    async def clear_abandoned(self) -> None:
        now = time.monotonic()
        self._last_used = {
            kernel["id"]: now
            if kernel["connections"] or kernel["id"] in self.loading
            else self._last_used.get(kernel["id"], now)
            for kernel in self.kernels.list_kernels()
        }
        await self.clear({kernel for kernel, used in self._last_used.items() if now - used > GRACE_SECONDS})

    async def clear(self, kernels: set[str]) -> None:
        for kernel in kernels & self.taken:
            await self.kernels.shutdown_kernel(kernel, now=True)


class AppPage(TornadoVoilaHandler):
    """Voilà's page, given only to those who have the token and for whom there is a seat."""

    _left = False

    @allow_unauthenticated  # so as to say what is missing
    async def get(self, path: str | None = None) -> None:
        seats: Seats = self.settings["seats"]
        if not self.current_user:
            return self._turn_away(403, NO_TOKEN)
        if path:
            return self._turn_away(404, "There is no such page here.")
        # Reading it sets the cookie without which a closing page cannot shut its kernel down.
        self.xsrf_token  # noqa: B018
        async with seats.door:
            if self._left:
                return None
            if seats.full:
                self.set_header("Refresh", "15")
                return self._turn_away(503, FULL)
            before, pieces = seats.taken, self.get_generator(path=path)
            first = await anext(pieces)  # by now its kernel is counted
            own = seats.taken - before
        seats.loading |= own
        try:
            await self._send(first, pieces)
        finally:
            seats.loading -= own
            if self._left:
                await seats.clear(own)

    def on_connection_close(self) -> None:
        self._left = True

    async def _send(self, first: str, pieces: AsyncIterator[str]) -> None:
        self.write(first)
        async for piece in pieces:
            if not self._left:
                self.write(piece)
                self.flush()

    def _turn_away(self, status: int, words: str) -> None:
        self.set_status(status)
        self.finish(self.get_template("page.html").render(words=words))


class KernelSocket(VoilaKernelWebsocketHandler):
    """Only for pages that speak PROTOCOL. Voilà misreads the older one's binary messages, and eats all memory."""

    async def pre_get(self) -> None:
        if PROTOCOL not in self.request.headers.get("Sec-WebSocket-Protocol", ""):
            raise HTTPError(400, f"the connection must use {PROTOCOL}")
        await super().pre_get()
