"""A way to pause or stop long work from another thread. Loops call `checkpoint` several times a second."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)
_listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


class Stopped(Exception):
    """The work was asked to stop."""


@contextmanager
def watched_by(watcher: Callable[[], None], listener: Callable[[float], None] | None = None) -> Iterator[None]:
    """Call `watcher` at this thread's checkpoints. It may block, to pause, or raise Stopped.

    `listener` hears how much of the work is done, from the loops that know.
    """
    tokens = _watcher.set(watcher), _listener.set(listener)
    try:
        yield
    finally:
        _watcher.reset(tokens[0])
        _listener.reset(tokens[1])


def checkpoint(share_done: float | None = None) -> None:
    if share_done is not None and (listener := _listener.get()):
        listener(share_done)
    if watcher := _watcher.get():
        watcher()
