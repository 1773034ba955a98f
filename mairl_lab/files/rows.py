"""One row of a table of demos."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..core.errors import LabError


class Row(NamedTuple):
    """`number` is the row as a spreadsheet counts it. `agent` is an index, and `action` may be empty."""

    number: int
    demo: str
    step: float
    agent: int
    place: tuple[float, float]
    action: str
    learner: int | None


def at_its_row(fault: str, by_agent: Sequence[Sequence[Row]]) -> LabError:
    """A demo's fault, which begins "step N:" and names an agent, as an error that names the row."""
    step, agent = (int(found[1]) if (found := re.search(rf"{word} (\d+)", fault)) else 1 for word in ("step", "agent"))
    rows = by_agent[agent - 1]
    row = rows[min(step, len(rows) - 1)]
    return LabError(f"row {row.number} (demo {row.demo[:30]}, step {row.step:g}):{fault.partition(':')[2]}")
