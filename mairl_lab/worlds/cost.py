"""What a fit will cost in memory, worked out before anything is built, and the limit on that."""

import os
from typing import NamedTuple

from ..basics import LabError

LIMIT_VARIABLE = "MAIRL_LAB_MEMORY_GB"
# Python, numba and the widgets, and the run's history, before any table or demo.
BASE_BYTES = 400e6
DEFAULT_LIMIT_GB = 1
# Past this the figure tells nothing more, and for many agents it would run to several lines.
UNTHINKABLE_STATES = 10**15


class Cost(NamedTuple):
    """The states in each planner's table, an upper estimate of the whole process's memory, and how to cut it."""

    states: int
    bytes: float
    cure: str

    @property
    def summary(self) -> str:
        """The one way in which a cost is put to the user, whether or not it is refused."""
        if self.states > UNTHINKABLE_STATES:
            return f"over {UNTHINKABLE_STATES:,} states"
        return f"{self.states:,} states and about {size_text(self.bytes)}"

    @property
    def is_over_limit(self) -> bool:
        return self.bytes > limit_bytes()

    def check(self) -> None:
        """Refuse what is over the limit."""
        if self.is_over_limit:
            limit = size_text(limit_bytes())
            raise LabError(
                f"this needs {self.summary}; the limit is {limit}. Use {self.cure}, or raise {LIMIT_VARIABLE}"
            )


def limit_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE, str(DEFAULT_LIMIT_GB))
    try:
        return float(text) * 1e9
    except ValueError:
        raise LabError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not {text!r}") from None


def size_text(size: float) -> str:
    return f"{size / 1e6:.0f} MB" if size < 1e9 else f"{size / 1e9:,.2f} GB"
