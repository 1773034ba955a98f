"""The handlers of the lab's own server: the app, the page that waits for a seat, and the kernel's socket."""

import asyncio

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import APIHandler
from tornado.web import HTTPError, authenticated
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from .handlers import AppPage, PatientSocket, browser_of, page_kernels

PROTOCOL = "v1.kernel.websocket.jupyter.org"
ANSWER_AFTER_SECONDS = 1


class RoomPage(AppPage):
    """The app, for those who have the token and a seat."""

    @allow_unauthenticated  # so as to say what is missing
    async def get(self, path: str | None = None) -> None:
        if not self.current_user:
            self._turn_away(403, "no-token.html")
        elif path:
            self._turn_away(404, "page.html", words="There is no such page here.")
        elif not await self.show_app():
            self._turn_away(503, "waiting.html")

    def _turn_away(self, status: int, template: str, **values: str) -> None:
        self.set_status(status)
        self.set_header("Cache-Control", "no-store")
        self.finish(self.get_template(template).render(**values))


class QueuePlace(APIHandler):
    """Tells a waiting page its place. The server sets the pace, since browsers slow the timers of hidden tabs."""

    @authenticated
    async def get(self) -> None:
        browser = browser_of(self)
        await asyncio.sleep(ANSWER_AFTER_SECONDS)
        self.set_header("Cache-Control", "no-store")
        self.finish({"place": page_kernels(self).seating.ask(browser)})


class RoomSocket(PatientSocket, VoilaKernelWebsocketHandler):
    """Only for pages that speak PROTOCOL. Voilà misreads the older one's binary messages, and eats all memory."""

    async def pre_get(self) -> None:
        if PROTOCOL not in self.request.headers.get("Sec-WebSocket-Protocol", ""):
            raise HTTPError(400, f"the connection must use {PROTOCOL}")
        await super().pre_get()
