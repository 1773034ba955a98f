"""Standalone Voilà, set up to serve the app and nothing else."""

import os
import secrets
import socket
import tempfile
import webbrowser
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from tornado.ioloop import IOLoop
from traitlets.config import Config
from voila.app import Voila

from ..core.errors import LabError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8866
TEMPLATE = "mairl-lab"


class OwnPythonOnly(KernelSpecManager):
    """Ignores installed kernels: a `python3` of the user's may belong to another environment."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class LabServer(Voila):
    def init_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = super().init_settings()
        # Voilà accepts any Host header, which would let a web page reach loopback under a name of its own.
        return {**settings, "allow_remote_access": self.ip != LOOPBACK}


def serve(port: int | None = None, open_browser: bool = True) -> None:
    """Serve until interrupted, on loopback and behind a new token."""
    port = _free_port(LOOPBACK, port)
    token = secrets.token_urlsafe(18)
    url = f"http://{LOOPBACK}:{port}/?token={token}"
    # Kernels inherit this. The matrices are small, and idle BLAS threads spin on the cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    # A folder of its own, so that there is no stray file to serve.
    with tempfile.TemporaryDirectory(prefix="mairl-lab-") as folder:
        notebook = Path(folder) / "app.ipynb"
        nbformat.write(_app_notebook(), notebook)
        server = LabServer(config=_config(LOOPBACK, port, token))
        server.initialize([str(notebook)])

        def announce() -> None:
            print(f"MAIRL Lab is running at {url}\nPress Ctrl-C to stop it.", flush=True)
            if open_browser:
                IOLoop.current().run_in_executor(None, webbrowser.open, url)

        IOLoop.current().add_callback(announce)
        server.start()


def _config(host: str, port: int, token: str) -> Config:
    config = Config()
    config.Voila.update(
        ip=host, port=port, port_retries=0, token=token, open_browser=False, log_level="WARN", config_file_paths=[]
    )
    config.VoilaConfiguration.update(
        template=TEMPLATE,
        allow_template_override="NO",
        file_allowlist=[],
        kernel_spec_manager_class=OwnPythonOnly,
        prelaunch_hook=_before_kernel_starts,
    )
    return config


def _before_kernel_starts(request: Any, notebook: Any, cwd: str) -> None:
    # Reading it sets the cookie without which a closing page cannot shut its kernel down.
    request.xsrf_token  # noqa: B018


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
