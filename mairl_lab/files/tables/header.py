"""The header of a table of demos: where it is, and what its columns mean."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...basics import LabError, Tell, counted, listed

HEADER_WITHIN = 50
# As in Excel.
MAX_COLUMNS = 2**14
GRID_PLACES, FLOOR_PLACES = ("row", "col"), ("x", "y")
# Whether a column of places runs along a world's height or its width.
SIDES = {"row": 0, "col": 1, "y": 0, "x": 1}
# For each column, the names that it may have. If a table has several, the first here is the one that is read.
NAMES = {
    "demo": ("demo", "episode", "track", "trajectory", "traj", "trial", "run", "id"),
    "step": ("step", "time", "t", "timestep", "frame", "tick", "timestamp", "datetime"),
    "agent": ("agent", "player"),
    "row": ("row",),
    "col": ("col", "column"),
    "x": ("x", "posx", "xpos"),
    "y": ("y", "posy", "ypos"),
    "action": ("action", "actions"),
    "learner": ("learner",),
}
_UNIT = re.compile(r"(.+?) ?[(\[](.*)[)\]]|(x|y|t|time)[ _./]+(m|cm|mm|px|s|ms)\.?")
_NUMBERING = re.compile(r"(?<=.)[ _.-]*(id|no|nr|number|index)\.?$")

NumberedRows = Iterator[tuple[int, list[str]]]
"""A sheet's rows, each with its number as a spreadsheet counts it."""


class Title(NamedTuple):
    """A cell of the header: "Time (s)" has the name "time" and the unit "s"."""

    written: str
    name: str
    unit: str


class Header(NamedTuple):
    """`columns` gives the position of each column that is read. `rows_above` counts those that are not empty."""

    row: int
    titles: tuple[Title, ...]
    columns: dict[str, int]
    rows_above: int

    def title(self, column: str) -> Title:
        return self.titles[self.columns[column]]

    @property
    def unread(self) -> list[str]:
        """The titles of the other columns."""
        read = self.columns.values()
        return [title.written for at, title in enumerate(self.titles) if title.written and at not in read]

    def has(self, columns: Sequence[str]) -> bool:
        return all(column in self.columns for column in columns)

    def is_repeated_in(self, cells: Sequence[str]) -> bool:
        return all(_title(cells[at]).name == self.titles[at].name for at in self.columns.values())

    def check_is_plain(self) -> None:
        for column in self.columns:
            if [title.name for title in self.titles].count(self.title(column).name) > 1:
                raise LabError(f"row {self.row} has two columns called {self.title(column).name}; rename one")
        if self.has(FLOOR_PLACES) and len({self.title(column).unit for column in FLOOR_PLACES} - {""}) > 1:
            raise LabError(f"row {self.row} gives x and y in different units; put both in the floor's units")

    def tell_reading(self, tell: Tell) -> None:
        if self.rows_above:
            tell(f"Skipped {counted(self.rows_above, 'row')} above the header.")
        names = {column: self.title(column) for column in self.columns}
        if renamed := [f"{title.written!r} as {column}" for column, title in names.items() if title.name != column]:
            tell(f"Read {listed(renamed)}.")
        if unread := self.unread:
            tell(f"Ignored {counted(len(unread), 'column')}: {listed(list(map(repr, unread)))}.")
        if self.has(FLOOR_PLACES) and (unit := self.title("x").unit or self.title("y").unit):
            tell(f"Took the floor's unit to be {unit[:20]!r}, like the table's: nothing was rescaled.")


def best_header(rows: NumberedRows, places: tuple[str, str]) -> Header:
    """The first row that names both `places`, after which `rows` goes on. Failing that, the row most like a header."""
    best, rows_above = Header(0, (), {}, 0), 0
    other_places = {*GRID_PLACES, *FLOOR_PLACES} - {*places}
    for number, cells in islice(rows, HEADER_WITHIN):
        titles = tuple(map(_title, cells[:MAX_COLUMNS]))
        columns = _columns([title.name for title in titles])
        if all(place in columns for place in places):
            read = {column: at for column, at in columns.items() if column not in other_places}
            return Header(number, titles, read, rows_above)
        if len(columns) > len(best.columns):
            best = Header(number, titles, columns, rows_above)
        rows_above += any(title.written for title in titles)
    return best


def why_no_header(best: Header, places: tuple[str, str]) -> str:
    if numbered := [title.written for title in best.titles if re.fullmatch(rf"{places[0]}\d+", title.name)]:
        return (
            f"the header has columns for each agent, such as {numbered[0]}; give each agent a row of its own, "
            f"under demo,step,agent,{','.join(places)}"
        )
    if len(best.columns) > 1:
        missing = [place for place in places if place not in best.columns]
        return f"the header in row {best.row} has no column {' or '.join(missing)}; it needs {' and '.join(places)}"
    return (
        f"found no header in the first {HEADER_WITHIN} rows; add one such as demo,step,agent,{','.join(places)}. "
        "If this is a map, save it as text, with a name that ends in .txt"
    )


def _columns(given: list[str]) -> dict[str, int]:
    """The position of each column that one of the `given` names stands for."""
    positions = {column: [given.index(name) for name in names if name in given] for column, names in NAMES.items()}
    return {column: at[0] for column, at in positions.items() if at}


def _title(cell: str) -> Title:
    written = " ".join(cell[:100].replace("\ufeff", "").replace('"', " ").split())
    name, unit = written.lower(), ""
    if found := _UNIT.fullmatch(name):
        name, unit = found[1] or found[3], found[2] or found[4] or ""
    return Title(written, re.sub(r"[ _.#*:-]", "", _NUMBERING.sub("", name)), unit.strip())
