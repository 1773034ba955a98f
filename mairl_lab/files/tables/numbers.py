"""Numbers and times, as spreadsheets in different countries write them."""

import re
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import IntEnum
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ...basics import Flags, Floats, Ints, LabError, Tell


class Form(IntEnum):
    """How a cell is written. A mark is in doubt before exactly three digits, where it may set off thousands."""

    WHOLE = 0
    POINT = 1
    COMMA = 2
    POINT_IN_DOUBT = 3
    COMMA_IN_DOUBT = 4
    SHORT_CLOCK = 5
    CLOCK = 6
    LOCAL_DATE = 7
    ISO_DATE = 8


class Reading(NamedTuple):
    """`date` is the text of a date whose day and month could be either way round."""

    value: float
    form: Form
    date: str = ""


_PLAIN = re.compile(r"[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:e[+-]?\d+)?", re.ASCII)
_BARE_DECIMALS = re.compile(r"(?:\d{1,20}+(?:\.\d{1,30}+)?+\n)++", re.ASCII)
_IN_DOUBT = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’ \xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_CLOCK = re.compile(r"(?:(\d+[./-]\w+[./-]\d+),? +)?(\d{1,4}(?::[0-5]\d){1,2})([.,]\d+)?\s*([ap]m)?")
_DECIMAL = {".": Form.POINT, ",": Form.COMMA}
_DOUBTFUL = {".": Form.POINT_IN_DOUBT, ",": Form.COMMA_IN_DOUBT}
_OTHER_MARK = {".": ",", ",": "."}
# Past this, a number's square would overflow.
LARGEST = 1e150
# Half the turn of a clock with no date: 12 hours in seconds, or for "23:59" in minutes.
HALF_A_TURN = {Form.CLOCK: 12 * 3600, Form.SHORT_CLOCK: 12 * 60}


class NumberColumn:
    """A column of numbers or, if it `takes_times`, of clock times. It keeps nine bytes for each cell.

    For a column of places, `most` is the size of the world in that direction.
    """

    def __init__(self, name: str, row_numbers: Sequence[int], most: float = 0, takes_times: bool = False) -> None:
        self.name, self.row_numbers, self.most, self.takes_times = name, row_numbers, most, takes_times
        self._values, self._forms = array("d"), array("b")
        self._date = ""

    def extend(self, cells: Sequence[str]) -> None:
        distinct, which = distinct_cells(cells)
        values, forms = _bare_decimals(distinct) or self._read_each(distinct, cells)
        self._values.frombytes(np.array(values, float)[which].tobytes())
        self._forms.frombytes(np.array(forms, np.int8)[which].tobytes())

    def _read_each(self, distinct: list[str], cells: Sequence[str]) -> tuple[list[float], list[Form]]:
        read, values, forms = _number_or_time if self.takes_times else _number, [], []
        for cell in distinct:
            if (reading := read(cell)) is None:
                wanted = "a number, or a time such as 2024-05-01 12:00:00.5" if self.takes_times else "a number"
                raise self._error(cells, cell, f"{self.name} must be {wanted}, not {cell.strip()[:30]!r}")
            values.append(reading.value)
            forms.append(reading.form)
            if reading.date and reading.date != self._date:
                if self._date:
                    doubt = f"the date {reading.date!r} may give the day or the month first"
                    raise self._error(cells, cell, f"{doubt}; write dates as 2024-05-01")
                self._date = reading.date
        return values, forms

    def _error(self, cells: Sequence[str], cell: str, fault: str) -> LabError:
        """At the first row that holds this cell, among the latest `cells`."""
        return LabError(f"row {self.row_numbers[cells.index(cell) - len(cells)]}: {fault}")

    @property
    def values(self) -> Floats:
        return np.frombuffer(self._values, float)

    @property
    def forms(self) -> Ints:
        return np.frombuffer(self._forms, np.int8)

    @property
    def holds_times(self) -> bool:
        return self._forms[0] >= Form.SHORT_CLOCK

    def check_can_be_ordered(self, demos: Ints) -> None:
        """Numbers, clock times and dates cannot be put in order with each other. Nor can times around midnight."""
        kinds = np.maximum(self.forms, Form.COMMA_IN_DOUBT)
        if (other := kinds != kinds[0]).any():
            rows = f"rows {self.row_numbers[0]} and {self.row_numbers[other.argmax()]}"
            raise LabError(f"{rows} write {self.name} in different ways; use numbers, or one form of time, throughout")
        if half_a_turn := HALF_A_TURN.get(Form(self.forms[0])):
            order = np.lexsort((self.values, demos))
            apart = (np.diff(self.values[order]) > half_a_turn) & (np.diff(demos[order]) == 0)
            if apart.any():
                early, late = order[apart.argmax() :][:2]
                raise LabError(
                    f"rows {self.row_numbers[late]} and {self.row_numbers[early]} are far apart in one demo, as if "
                    "the clock had gone round; give the date too, as 2024-05-01 23:59:59, or seconds"
                )


def distinct_cells(cells: Sequence[str]) -> tuple[list[str], Ints]:
    """Each text once, in order, and which of those each cell holds. Most columns repeat a few, which are read once."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    which = np.fromiter(map(numbers.__getitem__, cells), np.intp, len(cells))
    return list(numbers), which


def settle_marks(columns: Sequence[NumberColumn], tell: Tell) -> None:
    """Decide, in place, whether 1,200 is 1200 or 1.2, and the same for 1.200. If nothing decides it, refuse.

    A mark is the decimal one if another number uses it so, or if thousands would lie outside the world. If the other
    mark is the decimal one, this one sets off thousands.
    """
    places = [column for column in columns if not column.takes_times]
    decimal = {mark: any((column.forms == form).any() for column in columns) for mark, form in _DECIMAL.items()}
    for mark, form in _DOUBTFUL.items():
        doubts = {column: where for column in columns if (where := column.forms == form).any()}
        fitting = [(abs(each.values[doubts[each]]) * 1000 <= each.most).any() for each in places if each in doubts]
        # Whoever sets off thousands with a point writes the smaller numbers bare.
        always_marked = mark == "." and not any((column.forms == Form.WHOLE).any() for column in places)
        if not doubts or (fitting and not any(fitting)):
            decimal[mark] |= bool(doubts)
        elif decimal[_OTHER_MARK[mark]] and not decimal[mark]:
            _read_as_thousands(doubts, mark, tell)
        elif decimal[_OTHER_MARK[mark]] or not (decimal[mark] or always_marked):
            raise _undecided(doubts, mark)
    if decimal[","]:
        tell("Read commas in numbers as decimal marks.")


def _read_as_thousands(doubts: Mapping[NumberColumn, Flags], mark: str, tell: Tell) -> None:
    column, where = next(iter(doubts.items()))
    value = column.values[where.argmax()]
    tell(f"Read {_as_written(value, mark)} as {1000 * value:.0f}, since other numbers have another decimal mark.")
    for column, where in doubts.items():
        column.values[where] = np.rint(column.values[where] * 1000)


def _undecided(doubts: Mapping[NumberColumn, Flags], mark: str) -> LabError:
    column, where = min(doubts.items(), key=lambda doubt: doubt[1].argmax())
    first = int(where.argmax())
    row, value = column.row_numbers[first], column.values[first]
    return LabError(
        f"row {row}: {column.name} is {_as_written(value, mark)!r}, which may mean {1000 * value:.0f} or {value:g}; "
        f"write numbers with no thousands separator, as {1000 * value:.0f} or {value:.4f}"
    )


def _as_written(value: float, mark: str) -> str:
    return f"{value:.3f}".replace(".", mark)


def _bare_decimals(cells: list[str]) -> tuple[list[float], Ints] | None:
    """The values and forms that `_number` would give, all at once, if every cell is as simple as 12 or 3.25."""
    lines = "\n".join(cells) + "\n"
    if lines.count("\n") != len(cells) or not _BARE_DECIMALS.fullmatch(lines):
        return None
    letters = np.frombuffer(lines.encode(), np.uint8)
    ends, points = np.flatnonzero(letters == ord("\n")), np.flatnonzero(letters == ord("."))
    marked, forms = ends.searchsorted(points), np.full(len(cells), Form.WHOLE)
    forms[marked] = Form.POINT
    # As in _IN_DOUBT: one to three digits, of which the first is not 0, then the point and three more.
    firsts = np.append(0, ends + 1)[marked]
    in_doubt = (points - firsts <= 3) & (letters[firsts] != ord("0")) & (ends[marked] - points == 4)
    forms[marked[in_doubt]] = Form.POINT_IN_DOUBT
    return list(map(float, cells)), forms


@lru_cache(maxsize=2**12)
def _number(cell: str) -> Reading | None:
    written = cell.strip().lower().replace("−", "-")
    if len(written) > 100:
        return None
    if found := _PLAIN.fullmatch(written):
        value, mark = float(written.replace(",", ".")), found[1] or found[2]
        forms = _DOUBTFUL if _IN_DOUBT.fullmatch(written) else _DECIMAL
        return Reading(value, forms.get(mark, Form.WHOLE)) if abs(value) < LARGEST else None
    if found := _GROUPED.fullmatch(written):
        mark = found[2] or _OTHER_MARK.get(found[1], "")
        return Reading(float(written.replace(found[1], "").replace(",", ".")), _DECIMAL.get(mark, Form.WHOLE))
    return None


@lru_cache(maxsize=2**12)
def _number_or_time(cell: str) -> Reading | None:
    """A time is read as seconds. Only the order of times matters."""
    if ":" not in cell or len(cell) > 100:
        return _number(cell)
    written = cell.strip().lower()
    if re.match(r"\d{4}[/-]\d\d[/-]\d\d", written):
        try:
            moment = datetime.fromisoformat(written.upper().replace("/", "-").removesuffix(" UTC"))
            return Reading(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), Form.ISO_DATE)
        except ValueError:
            pass
    if not (found := _CLOCK.fullmatch(written)):
        return None
    date, clock, fraction, half_day = found.groups("")
    parts = [int(part) for part in clock.split(":")]
    if half_day:
        parts[0] = parts[0] % 12 + (12 if half_day == "pm" else 0)
    value = sum(part * 60**power for power, part in enumerate(reversed(parts))) + float(fraction.replace(",", ".") or 0)
    if date:
        return Reading(value if len(parts) == 3 else 60 * value, Form.LOCAL_DATE, date)
    return Reading(value, Form.CLOCK if len(parts) == 3 else Form.SHORT_CLOCK)
