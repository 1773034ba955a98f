"""A map typed as a picture, in an editor or in the cells of a spreadsheet."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise

from ..basics import LabError, Tell, counted
from ..worlds.grid import OPEN, WALL, Agent, Cell
from ..worlds.grid.world import MAX_SIDE, check_size
from ..worlds.kind import MAX_AGENTS

STARTS, GOALS = "12345678", "ABCDEFGH"
MARKS = OPEN + WALL + STARTS + GOALS + "S"
MORE_AGENTS = (
    f"A typed map has marks for {len(STARTS)} agents. For up to {MAX_AGENTS}, press Add agent under World, "
    "or draw none and give --agents, with or without a .scen file"
)
SEPARATORS = "\t,;|"
# Room for a margin, and for quotes and spaces round every cell.
MAX_CHARACTERS = 7 * MAX_SIDE**2

Lines = Sequence[tuple[int, str]]
"""Lines of a file, each with its number."""


def read_picture(lines: Lines, tell: Tell) -> tuple[tuple[str, ...], list[Agent]]:
    """The map's rows and its agents. Starts are 1 to 8 and their goals A to H; or S and G for one agent."""
    rows = [(number, row.upper()) for number, row in _marks(lines, tell)]
    if not rows:
        raise LabError("the file is empty")
    check_size(len(rows), max(len(row) for _, row in rows))
    starts, goals = (STARTS, GOALS) if any(set(row) & set(STARTS) for _, row in rows) else ("S", "G")
    found: dict[str, Cell] = {}
    for r, (number, row) in enumerate(rows):
        if strange := [mark for mark in row if mark not in OPEN + WALL + starts + goals]:
            raise _strange_mark(number, strange[0])
        if len(row) != len(rows[0][1]):
            raise LabError(f"line {number} has {len(row)} cells, but line {rows[0][0]} has {len(rows[0][1])}")
        for c, mark in enumerate(row):
            if mark not in OPEN + WALL and found.setdefault(mark, (r, c)) != (r, c):
                raise LabError(f"line {number} has a second {mark}; each start and goal appears once")
    pairs = list(zip(starts, goals, strict=True))
    if lone := [(start, goal) for start, goal in pairs if goal in found and start not in found]:
        raise LabError(f"goal {lone[0][1]} has no start {lone[0][0]}")
    used = [(start, goal) for start, goal in pairs if start in found]
    for number, (start, _) in enumerate(used, 1):
        if start != starts[number - 1]:
            tell(f"There is no start {starts[number - 1]} to come before it, so start {start} is agent {number}.")
            break
    agents = [Agent(found[start], found.get(goal)) for start, goal in used]
    return tuple(re.sub(f"[^{WALL}]", OPEN, row) for _, row in rows), agents


def is_a_picture(text: str) -> bool:
    """Whether a spreadsheet's cells hold a mark each, with a wall or a goal among them."""
    cells = [cell.strip(' "').upper() for cell in re.split(f"[{re.escape(SEPARATORS)}\r\n]", text)]
    return set(cells) <= {"", *MARKS} and not set(cells).isdisjoint(WALL + GOALS)


def _strange_mark(line: int, mark: str) -> LabError:
    cure = "use . for floor, # for wall, 1 to 8 and A to H for agents, and no title or notes"
    return LabError(f"line {line} holds {mark!r}; {cure}" + (f". {MORE_AGENTS}" if mark in "9I" else ""))


def _marks(lines: Lines, tell: Tell) -> Lines:
    """Each row of the picture as one mark for each cell."""
    if sum(len(line) for _, line in lines) > MAX_CHARACTERS:
        raise LabError(f"it is too long for a map, whose limit is {MAX_SIDE} × {MAX_SIDE} cells; crop it")
    # An editor may leave tabs at the ends of lines. Where floor is typed, only those between marks separate cells.
    telling = [line.strip() for _, line in lines] if _has_dots(lines) else [line for _, line in lines]
    if separator := next((each for each in SEPARATORS if any(each in line for line in telling)), None):
        return _from_cells([(n, line) for n, line in lines if line.strip() or separator in line], separator, tell)
    return _without_spacing([(number, line.rstrip()) for number, line in lines if line.strip()])


def _has_dots(lines: Lines) -> bool:
    return any(OPEN in line for _, line in lines)


def _without_spacing(lines: Lines) -> Lines:
    """Spaces may indent a picture and spread it out evenly. Anywhere else, one might stand for a cell."""
    for number, line in lines:
        if strange := [mark for mark in "".join(line.split()) if mark.upper() not in MARKS]:
            raise _strange_mark(number, strange[0].upper())
    columns = [[c for c, mark in enumerate(line) if not mark.isspace()] for _, line in lines]
    has_dots = _has_dots(lines)
    for (number, _), own in zip(lines, columns, strict=True):
        gaps = {after - before for before, after in pairwise(own)}
        lined_up = all(one == other for one, other in zip(own, columns[0], strict=False))
        if len(gaps) > 1 or (gaps - {1} and not has_dots):
            raise LabError(f"line {number} has a space that may be a cell; type . for floor, and remove other spaces")
        if not lined_up:
            raise LabError(
                f"line {number} does not line up with line {lines[0][0]}; type . for floor, and remove other spaces"
            )
    return [(number, "".join(line.split())) for number, line in lines]


def _from_cells(lines: Lines, separator: str, tell: Tell) -> Lines:
    """A blank cell is floor. A wholly blank row or column at the edge is a margin, if floor is typed elsewhere."""
    cells = {
        number: [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        for number, line in lines
    }
    filled_lines = [number for number, row in cells.items() if any(row)]
    filled_columns = {c for row in cells.values() for c, cell in enumerate(row) if cell}
    if not filled_lines:
        return []
    left, right = min(filled_columns), max(filled_columns) + 1
    inner = {number: row[left:right] for number, row in cells.items() if filled_lines[0] <= number <= filled_lines[-1]}
    blanks = sum(row.count("") for row in inner.values())
    gaps_in_filled_columns = (
        not cell for number in filled_lines for c, cell in enumerate(inner[number], left) if c in filled_columns
    )
    blank_is_floor = not _has_dots(lines) or any(gaps_in_filled_columns)
    if blank_is_floor:
        margin_lines = [f"line {number}" for number in cells if number not in inner]
        margin_columns = [c for c in range(max(map(len, cells.values()))) if not left <= c < right]
        doubtful = margin_lines + [f"column {c + 1}" for c in margin_columns]
    else:
        doubtful = [f"line {number}" for number in inner if not any(inner[number])]
        doubtful += [f"column {c + 1}" for c in range(left, right) if c not in filled_columns]
    if doubtful:
        raise LabError(f"{doubtful[0]} is all blank, and may or may not be floor; type . in it, or remove it")
    for number, row in inner.items():
        if right - left > 1 and (long := [cell for cell in row if len(cell) > 1]):
            raise LabError(f"line {number} has {long[0][:20]!r} in one cell; put one mark in each cell")
    if blanks:
        tell(f"Read {counted(blanks, 'blank cell')} as floor.")
    return _without_spacing([(number, "".join(cell or OPEN for cell in row)) for number, row in inner.items()])
