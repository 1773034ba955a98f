"""Standalone Voilà, set up to serve the app and nothing else."""

import logging
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import webbrowser
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from tornado.ioloop import IOLoop, PeriodicCallback
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from ..core.errors import LabError
from .door import AppPage, KernelSocket, Seats

LOOPBACK = "127.0.0.1"
EVERYWHERE = "0.0.0.0"
DEFAULT_PORT = 8866
TEMPLATE = "mairl-lab"


class OwnPythonOnly(KernelSpecManager):
    """Ignores installed kernels: a `python3` of the user's may belong to another environment."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class LabServer(Voila):
    most_kernels: int | None = None

    def init_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = super().init_settings()
        seats = Seats(self.kernel_manager, self.most_kernels)
        PeriodicCallback(seats.clear_abandoned, 10_000).start()
        # Voilà accepts any Host header, which would let a web page reach loopback under a name of its own.
        return {**settings, "seats": seats, "allow_remote_access": self.ip != LOOPBACK}

    def stop(self) -> None:
        """Voilà's own waits for ever on a kernel that was closing already. No kernel holds anything to save."""
        for kernel in map(self.kernel_manager.get_kernel, self.kernel_manager.list_kernel_ids()):
            if process := getattr(kernel.provisioner, "process", None):
                process.kill()
        shutil.rmtree(self.connection_dir, ignore_errors=True)

    def init_handlers(self) -> list[Any]:
        ours = {TornadoVoilaHandler: AppPage, VoilaKernelWebsocketHandler: KernelSocket}
        return [(path, ours.get(kind, kind), *rest) for path, kind, *rest in super().init_handlers()]


class Room(NamedTuple):
    """Serving others: the address to listen on, the most kernels, and how long an unused one lives."""

    host: str
    seats: int
    idle_minutes: float


def serve(port: int | None = None, open_browser: bool = True, room: Room | None = None) -> None:
    """Serve until interrupted, behind a new token. Without a `room`, only to this machine."""
    if room and (room.seats < 1 or not 0 < room.idle_minutes < 1e6):
        raise LabError("a room needs at least 1 seat, and more than 0 idle minutes")
    host = room.host if room else LOOPBACK
    port, token = _free_port(host, port), secrets.token_urlsafe(18)
    url = f"http://{socket.gethostname() if host == EVERYWHERE else host}:{port}/?token={token}"
    # Kernels inherit this. The matrices are small, and idle BLAS threads spin on the cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Tornado warns of Jupyter's own ping settings at every page, and nobody can act on that.
    logging.getLogger("tornado.general").addFilter(lambda record: "websocket_ping_timeout" not in record.getMessage())
    if room:
        print("Getting the compiled code ready…", flush=True)
        subprocess.run([sys.executable, "-m", "mairl_lab.warm"], check=True)

    # A folder of its own, so that there is no stray file to serve.
    with tempfile.TemporaryDirectory(prefix="mairl-lab-") as folder:
        notebook = Path(folder) / "app.ipynb"
        nbformat.write(_app_notebook(), notebook)
        server = LabServer(config=_config(host, port, token, room))
        server.most_kernels = room.seats if room else None
        server.initialize([str(notebook)])

        def announce() -> None:
            seats = f"It has {room.seats} seats. Whoever has this link can take one.\n" if room else ""
            print(f"MAIRL Lab is running at {url}\n{seats}Press Ctrl-C to stop it.", flush=True)
            if open_browser:
                IOLoop.current().run_in_executor(None, webbrowser.open, url)

        IOLoop.current().add_callback(announce)
        server.start()


def _config(host: str, port: int, token: str, room: Room | None) -> Config:
    config = Config()
    config.Voila.update(
        ip=host, port=port, port_retries=0, token=token, open_browser=False, log_level="ERROR", config_file_paths=[]
    )
    config.VoilaConfiguration.update(
        template=TEMPLATE, allow_template_override="NO", file_allowlist=[], kernel_spec_manager_class=OwnPythonOnly
    )
    config.KernelManager.transport_encryption = "auto" if zmq.has("curve") else "disabled"
    # A whole class arrives at once, and its kernels queue for the cores. Output that comes late leaves a page blank.
    config.VoilaExecutor.update(startup_timeout=600, iopub_timeout=600)
    config.MappingKernelManager.kernel_info_timeout = 600
    if room:
        idle = max(round(60 * room.idle_minutes), 1)
        config.MappingKernelManager.update(cull_idle_timeout=idle, cull_interval=min(60, idle), cull_connected=True)
    return config


def _app_notebook() -> Any:
    cell = nbformat.v4.new_code_cell("from mairl_lab.app import Lab\n\nLab()")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=[cell], metadata={"title": "MAIRL Lab", "kernelspec": kernel})


def _free_port(host: str, wanted: int | None) -> int:
    if wanted is not None and not 0 <= wanted <= 65535:
        raise LabError(f"the port must be from 0 to 65535, not {wanted}")
    reason = ""
    for port in range(DEFAULT_PORT, DEFAULT_PORT + 100) if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port)) as probe:
                return int(probe.getsockname()[1])
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
    raise LabError(f"cannot serve on port {port}: {reason}; choose another with --port")
