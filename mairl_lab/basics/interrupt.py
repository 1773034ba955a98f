"""A way to pause or stop long work from another thread. Loops call `checkpoint` several times a second."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


class Stopped(Exception):
    """The work was asked to stop."""


@contextmanager
def watched_by(watcher: Callable[[], None]) -> Iterator[None]:
    """Call `watcher` at this thread's checkpoints. It may block, to pause, or raise Stopped."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    if watcher := _watcher.get():
        watcher()
