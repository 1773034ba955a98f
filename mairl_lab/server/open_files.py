"""The limit on open files, which sockets count against. macOS starts it at 256, and Voilà does not raise it."""

import contextlib
import sys

from ..basics import LabError

FOR_THE_SERVER = 64
# The sockets to a seat's kernel, and the six connections that its browser may keep open.
FOR_A_SEAT = 24
# What Jupyter's server asks for. It leaves room for the queue, and for pages that are loading.
AMPLE = 4096


def allow_open_files(seats: int) -> None:
    """Raise this process's limit, or refuse a room that would stall before it is full."""
    if sys.platform == "win32":
        return
    import resource

    needed = FOR_THE_SERVER + FOR_A_SEAT * seats
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return
    wanted = max(soft, AMPLE, 2 * needed)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    # macOS has a ceiling of its own, below the hard limit that it reports.
    with contextlib.suppress(ValueError, OverflowError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        soft = wanted
    if soft < needed:
        most = max(0, (soft - FOR_THE_SERVER) // FOR_A_SEAT)
        raise LabError(
            f"{seats} seats need {needed} open files, and this system allows {soft}; "
            f"raise the hard limit (ulimit -Hn), or use --seats {most}"
        )
