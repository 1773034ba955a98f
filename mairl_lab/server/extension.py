"""A Jupyter server extension, which installing the package turns on. Binder and JupyterHub run such a server.

It gives the app's pages the handlers that they have in a room, and serves the app at `APP_PATH`.
Other notebooks and their kernels pass through to Voilà's and Jupyter's own code.
"""

from collections.abc import Iterator
from types import SimpleNamespace

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from jupyter_server.utils import url_path_join
from tornado.routing import Rule, RuleRouter
from tornado.web import authenticated
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from .addresses import APP_PATH
from .handlers import KERNELS_SETTING, AppPage, Goodbye, PatientSocket
from .kernels import PageKernels
from .notebook import app_notebook, shows_the_app


class NotebookPage(AppPage):
    """`/voila/render/PATH`."""

    @authenticated
    async def get(self, path: str) -> None:
        if path.endswith(".ipynb") and await self._is_app(path):
            await self.show_app(path)
        else:
            await super().get(path)

    async def _is_app(self, path: str) -> bool:
        model = await ensure_async(self.contents_manager.get(path=path))
        return model["type"] == "notebook" and shows_the_app(model["content"])


class BuiltInPage(AppPage):
    """The app with no notebook on disk, so that a shared link needs nothing in its visitor's folder."""

    @authenticated
    @authorized(action="execute", resource="kernels")
    async def get(self) -> None:
        await self.show_app("app.ipynb")

    @property
    def contents_manager(self) -> SimpleNamespace:
        """Voilà asks this for the notebook at a path."""
        return SimpleNamespace(get=lambda path: {"type": "notebook", "path": path, "content": app_notebook()})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # Voilà's extension loads after this one. The callback runs after both, and before the server listens.
    server.io_loop.add_callback(_replace_handlers, server)


def _replace_handlers(server: ServerApp) -> None:
    rules = list(_rules(server.web_app.default_router))
    voila_page = next((rule for rule in rules if rule.target is TornadoVoilaHandler), None)
    if voila_page is None:
        server.log.info("Voilà's extension is off, so MAIRL Lab runs only inside notebooks.")
        return
    server.web_app.settings[KERNELS_SETTING] = PageKernels(server.kernel_manager)
    ours = {
        TornadoVoilaHandler: NotebookPage,
        VoilaShutdownKernelHandler: Goodbye,
        KernelWebsocketHandler: PatientSocket,
    }
    for rule in rules:
        if isinstance(rule.target, type):
            rule.target = ours.get(rule.target, rule.target)
    path = url_path_join(server.base_url, APP_PATH) + "/?"
    server.web_app.add_handlers(".*$", [(path, BuiltInPage, voila_page.target_kwargs)])


def _rules(router: RuleRouter) -> Iterator[Rule]:
    for rule in router.rules:
        if isinstance(rule.target, RuleRouter):
            yield from _rules(rule.target)
        else:
            yield rule
