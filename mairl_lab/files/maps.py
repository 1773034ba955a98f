"""Worlds from other people's files: MovingAI maps and scenarios, and typed pictures."""

import re
from os import PathLike
from pathlib import Path

from ..core import budget, edits
from ..core.errors import LabError
from ..core.scenario import Scenario
from ..core.world import FLOOR, MAX_AGENTS, WALL, Agent, Cell, World, check_size
from .scenarios import read_bytes

DEFAULT_AGENTS = 2
STARTS, GOALS = "12345678", "ABCDEFGH"


def load_map(path: str | PathLike[str], scen: str | PathLike[str] | None = None, agents: int | None = None) -> Scenario:
    """A scenario from a MovingAI `.map`, with the first agents of a `.scen`, or from a typed picture."""
    return read_map(read_bytes(Path(path)), Path(path).name, read_bytes(Path(scen)) if scen else None, agents)


def read_map(data: bytes, file_name: str, scen: bytes | None = None, agents: int | None = None) -> Scenario:
    if agents is not None and not 1 <= agents <= MAX_AGENTS:
        raise LabError(f"a world takes 1 to {MAX_AGENTS} agents, not {agents}")
    lines = _lines(data)
    try:
        if any(line.lower() == "map" for _, line in lines[:10]):
            rows, drawn = _moving_ai_rows(lines), list[Agent]()
        else:
            rows, drawn = _picture(lines)
        if scen is not None:
            drawn = _scen_agents(_lines(scen), rows, agents)
        world = World(rows, tuple(drawn)) if drawn else _with_agents_placed(rows, agents or DEFAULT_AGENTS)
    except LabError as error:
        raise LabError(f"{file_name}: {error}") from None
    scenario = Scenario(world, name=Path(file_name).stem)
    too_large = budget.estimate(scenario).bytes > budget.limit_bytes()
    return scenario.with_settings(coupling="independent") if too_large else scenario


def _lines(data: bytes) -> list[tuple[int, str]]:
    """The lines that are not empty, with their numbers."""
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise LabError("a map must be plain text; save it as UTF-8")
    return [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def _moving_ai_rows(lines: list[tuple[int, str]]) -> tuple[str, ...]:
    first = next(i for i, (_, line) in enumerate(lines) if line.lower() == "map") + 1
    header = dict(re.findall(r"(height|width)\W+(\d{1,9})\b", " ".join(line.lower() for _, line in lines[:first])))
    if len(header) < 2:
        raise LabError("a MovingAI map must give its height and width above the line 'map'")
    height, width = int(header["height"]), int(header["width"])
    check_size(height, width)
    if len(lines) - first != height:
        raise LabError(f"the header says height {height}, but {len(lines) - first} rows follow")
    for number, line in lines[first:]:
        if len(line) != width:
            raise LabError(f"line {number} has {len(line)} cells, but the header says width {width}")
    return tuple("".join(FLOOR if mark in ".GS" else WALL for mark in line.upper()) for _, line in lines[first:])


def _picture(lines: list[tuple[int, str]]) -> tuple[tuple[str, ...], list[Agent]]:
    """Starts are 1 to 8 and their goals A to H; or S and G for one agent. Spaces and separators are skipped."""
    rows = [(number, re.sub(r"[\s,;|]", "", line).upper()) for number, line in lines]
    if not rows:
        raise LabError("the file is empty")
    check_size(len(rows), max(len(row) for _, row in rows))
    starts, goals = (STARTS, GOALS) if any(set(row) & set(STARTS) for _, row in rows) else ("S", "G")
    found: dict[str, Cell] = {}
    for r, (number, row) in enumerate(rows):
        if strange := [mark for mark in row if mark not in FLOOR + WALL + starts + goals]:
            raise LabError(
                f"line {number} holds {strange[0]!r}; use . for floor, # for wall, 1 to 8 and A to H for agents"
            )
        if len(row) != len(rows[0][1]):
            raise LabError(f"line {number} has {len(row)} cells, but line {rows[0][0]} has {len(rows[0][1])}")
        for c, mark in enumerate(row):
            if mark not in FLOOR + WALL and found.setdefault(mark, (r, c)) != (r, c):
                raise LabError(f"line {number} has a second {mark}; each start and goal appears once")
    pairs = list(zip(starts, goals, strict=True))
    if lone := [(start, goal) for start, goal in pairs if goal in found and start not in found]:
        raise LabError(f"goal {lone[0][1]} has no start {lone[0][0]}")
    agents = [Agent(found[start], found.get(goal)) for start, goal in pairs if start in found]
    return tuple(re.sub(f"[^{WALL}]", FLOOR, row) for _, row in rows), agents


def _scen_agents(lines: list[tuple[int, str]], rows: tuple[str, ...], wanted: int | None) -> list[Agent]:
    """Each line is: bucket, map, width, height, start x, start y, goal x, goal y, length. x is the column."""
    entries = [(number, line) for number, line in lines if not line.lower().startswith("version")]
    if len(entries) < (wanted or 1):
        raise LabError(f"the .scen file lists {len(entries)} agents, fewer than the {wanted or 1} wanted")
    agents = []
    for number, line in entries[: wanted or DEFAULT_AGENTS]:
        fields = line.split()[-7:-1]
        if len(fields) < 6 or not all(re.fullmatch(r"\d{1,9}", field) for field in fields):
            raise LabError(f"line {number} of the .scen file needs width, height, start x, y, goal x, y and length")
        width, height, x, y, goal_x, goal_y = map(int, fields)
        if (height, width) != (len(rows), len(rows[0])):
            raise LabError(f"line {number} of the .scen file is for a map {width} wide and {height} high, not this one")
        agents.append(Agent((y, x), (goal_y, goal_x)))
    return agents


def _with_agents_placed(rows: tuple[str, ...], count: int) -> World:
    """The first crosses the largest open region; the rest go as far from the others as they can."""
    floor = [(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == FLOOR]
    if not floor:
        raise LabError("the map has no floor")
    world, unseen = World(rows, (Agent(floor[0], None),)), set(floor)
    largest: list[Cell] = []
    for cell in floor:
        if cell in unseen:
            region = list(world.distances_to(cell))
            unseen -= set(region)
            largest = max(largest, region, key=len)
    world = world.replace(agents=(Agent(largest[0], largest[-1] if len(largest) > 1 else None),))
    for _ in range(min(count, len(floor)) - 1):
        world = edits.add_agent(world)
    return world
