"""Whether a table's places mean what the lab takes them to mean, judged by where its demos begin and end."""

from types import ModuleType
from typing import Any, NamedTuple

from ..core.arrays import Floats
from ..core.errors import LabError
from .notes import Tell
from .rows import Table


class Matches(NamedTuple):
    """How many of a table's legs begin on their agent's start, and how many end at its goal."""

    starts: int
    goals: int


def check_places(table: Table, world: Any, kind: ModuleType, tell: Tell) -> None:
    """Refuse a table that plainly fits the world only when it is read another way, and say so if it may.

    A demo may begin anywhere and stop early. So a table in the lab's own form is never refused for this.
    """
    beginnings, ends, agents = table.places[table.firsts], table.places[table.lasts], table.agents[table.firsts]

    def matches(firsts: Floats, lasts: Floats) -> Matches:
        everyone = range(len(world.agents))
        return Matches(
            sum(int(kind.at_start(world, n, firsts[agents == n]).sum()) for n in everyone),
            sum(int(kind.at_goal(world, n, lasts[agents == n]).sum()) for n in everyone),
        )

    plain, legs = matches(beginnings, ends), len(agents)
    others = [
        (matches(reading.corrected(beginnings), reading.corrected(ends)), reading)
        for reading in kind.other_readings(world, table.places)
    ]
    better = [(other, reading) for other, reading in others if 2 * other.starts > legs and sum(other) > sum(plain)]
    if better:
        other, reading = max(better, key=lambda pair: sum(pair[0]))
        first = table.firsts[0]
        place = ", ".join(f"{value:g}" for value in table.places[first])
        evidence = (
            f"so read, the demos fit the starts and goals better (row {table.numbers[first]} begins at [{place}])"
        )
        if not table.in_own_form and (sum(plain) == 0 or other == (legs, legs)):
            raise LabError(f"{reading.cause}: {evidence}; {reading.cure}")
        tell(f"Read as it stands, but {reading.cause}: {evidence}. If so, {reading.cure}.")
    elif sum(plain) == 0:
        tell(f"No demo begins on a start or ends at a goal. {kind.PLACES_IN_WORDS}")
