"""From rows of text to a `Table`. Rows are taken a batch at a time and kept as numbers, so a long file stays small."""

import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from ...basics import Floats, Ints, LabError, Tell, listed
from ...worlds import AnyWorld
from .header import SIDES, Header, NumberedRows
from .numbers import NumberColumn, distinct_cells, settle_marks
from .rows import NO_LEARNER, Layout, Table, leg_beginnings

BATCH = 5000
# What R, pandas, Excel and databases write for a missing value.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}
_WHOLE = re.compile(r"\+?0*(\d{1,18})(?:[.,]0+)?", re.ASCII)
_AGENT_NUMBER = re.compile(r"(?:agent|player)?[ _-]?(\d{1,9})", re.ASCII)


class LabelColumn:
    """A column of names. `codes` index `names`, which are in lower case, with "" for a missing one and 1 for 1.0."""

    def __init__(self, row_numbers: Sequence[int]) -> None:
        self._row_numbers = row_numbers
        self._codes = array("i")
        self._by_name: dict[str, int] = {}

    def extend(self, cells: Sequence[str]) -> None:
        distinct, which = distinct_cells(cells)
        codes = [self._by_name.setdefault(_label(cell), len(self._by_name)) for cell in distinct]
        self._codes.frombytes(np.array(codes, np.intc)[which].tobytes())

    def leave_empty(self) -> None:
        self._by_name, self._codes = {"": 0}, array("i", [0]) * len(self._row_numbers)

    @property
    def codes(self) -> Ints:
        return np.frombuffer(self._codes, np.intc)

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def first_row(self, name: str) -> int:
        return self._row_numbers[(self.codes == self._by_name[name]).argmax()]


def read_table(header: Header, rows: NumberedRows, world: AnyWorld, layout: Layout, tell: Tell) -> Table:
    if "agent" not in header.columns and (count := len(world.agents)) > 1:
        raise LabError(f"the header has no column agent, and the world has {count} agents; add one, from 1 to {count}")
    numbers = array("i")  # of the rows, which every column names in its errors
    labels = {name: LabelColumn(numbers) for name in ("demo", "agent", "action", "learner")}
    measures = {name: NumberColumn(name, numbers, most=world.shape[SIDES[name]]) for name in layout.PLACE_COLUMNS}
    if "step" in header.columns:
        measures["step"] = NumberColumn(header.title("step").name, numbers, takes_times=True)
    _fill(numbers, labels | measures, header, rows, header.columns[layout.PLACE_COLUMNS[0]])
    settle_marks(list(measures.values()), tell)
    for name in ("demo", "agent"):
        if name in header.columns and "" in labels[name].names:
            raise LabError(f"row {labels[name].first_row('')}: {name} is empty; fill it in on every row")
    if "demo" not in header.columns:
        tell("There is no demo column, so all the rows are one demo.")
    demo_names = sorted(labels["demo"].names, key=lambda name: (len(name), name))
    rank = {name: number for number, name in enumerate(demo_names)}
    demos = np.array([rank[name] for name in labels["demo"].names], np.intc)[labels["demo"].codes]
    places = np.column_stack([measures[name].values for name in layout.PLACE_COLUMNS])
    steps = _steps(measures.get("step"), demos, labels["agent"].codes, tell)
    agents = _agents(labels["agent"], demos, steps, places, world, layout, tell)

    order = np.lexsort((steps, agents, demos))
    own_titles = ["demo", "step", "agent", *layout.PLACE_COLUMNS, "action"]
    timed = "step" in measures and (header.title("step").name != "step" or measures["step"].holds_times)
    table = Table(
        numbers=np.asarray(numbers)[order],
        demos=demos[order],
        agents=agents[order],
        steps=steps[order],
        places=places[order],
        actions=labels["action"].codes[order],
        learners=_learners(labels["learner"], tell)[order],
        demo_names=[name or "1" for name in demo_names],
        action_names=labels["action"].names,
        counts_steps=not timed,
        in_own_form=[title.written for title in header.titles[:6]] == own_titles and bool(steps.min() == 0),
    )
    _check_no_repeats(table, header)
    return table


def _fill(
    numbers: array, columns: dict[str, LabelColumn | NumberColumn], header: Header, rows: NumberedRows, place_at: int
) -> None:
    """Hand each column its cells, and `numbers` those of the rows. A column that the header lacks is all empty."""
    needed = max(header.columns.values()) + 1
    for row_numbers, cells in _batches(header, rows, needed, place_at):
        numbers.fromlist(row_numbers)
        for name, column in columns.items():
            if name in header.columns:
                column.extend(cells[header.columns[name] :: needed])
    if not numbers:
        raise LabError("there are no rows under the header")
    for name, column in columns.items():
        if name not in header.columns and isinstance(column, LabelColumn):
            column.leave_empty()


def _batches(header: Header, rows: NumberedRows, needed: int, place_at: int) -> Iterator[tuple[list[int], list[str]]]:
    """The numbers of the rows that hold something, and the first `needed` cells of each, end to end.

    With a list kept for each row, Python would spend longer on collecting garbage than on reading.
    """
    width, numbers, kept = len(header.titles), list[int](), list[str]()
    for number, cells in rows:
        if len(cells) != needed:
            if len(cells) > width and "".join(cells[width:]).strip():
                raise LabError(f"row {number} has more cells than the header; is a decimal comma not in quotes?")
            cells += [""] * (needed - len(cells))
        if cells[place_at][:1].isdigit() or ("".join(cells).strip() and not header.is_repeated_in(cells)):
            numbers.append(number)
            kept += cells if len(cells) == needed else cells[:needed]
            if len(numbers) == BATCH:
                yield numbers, kept
                numbers, kept = [], []
    if numbers:
        yield numbers, kept


def _label(cell: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if whole := _WHOLE.fullmatch(name):
        return whole[1]
    return "" if name in MISSING else name


def _steps(column: NumberColumn | None, demos: Ints, agents: Ints, tell: Tell) -> Floats:
    if column is None:
        tell("There is no step or time column, so the rows are taken in their order.")
        order = np.lexsort((agents, demos))
        firsts = leg_beginnings(demos[order], agents[order])
        steps = np.empty(len(order))
        steps[order] = np.arange(len(order)) - np.repeat(firsts, np.diff(firsts, append=len(order)))
        return steps
    column.check_can_be_ordered(demos)
    return column.values


def _agents(
    column: LabelColumn, demos: Ints, steps: Floats, places: Floats, world: AnyWorld, layout: Layout, tell: Tell
) -> Ints:
    """Each row's agent, from 0. Agents with names, or with other numbers than the world's, go by where they begin."""
    names, count = column.names, len(world.agents)
    given = [int(found[1]) if (found := _AGENT_NUMBER.fullmatch(name)) else None for name in names]
    odd = [name for name, number in zip(names, given, strict=True) if number not in range(1, count + 1)]
    if not odd and len(set(given)) == len(given):
        return np.array(given, np.intc)[column.codes] - 1
    if names == [""]:
        return column.codes
    agents, cause = None, f"the table has {len(names):,} agents and the world has {count}"
    if len(names) <= count:
        order = np.lexsort((steps, column.codes, demos))
        firsts = order[leg_beginnings(demos[order], column.codes[order])]
        beginnings = [places[firsts[column.codes[firsts] == code]] for code in range(len(names))]
        agents = _by_their_starts(beginnings, world, layout)
        cause = "where the rows begin does not show which agent that is"
    if agents is None:
        name = odd[0] if odd else names[-1]
        wanted = f"from 1 to {count}" if count > 1 else "1"
        raise LabError(f"row {column.first_row(name)}: agent must be {wanted}, not {name[:30]!r}; {cause}")
    pairs = [f"{name!r} as agent {n + 1}" for name, n in zip(names, agents, strict=True)]
    tell(f"Read {listed(pairs)}{', by where they begin' if count > 1 else ''}.")
    return np.array(agents, np.intc)[column.codes]


def _by_their_starts(beginnings: Sequence[Floats], world: AnyWorld, layout: Layout) -> list[int] | None:
    """For each name, the one agent on whose start it ever begins. A last name may take the last agent."""
    everyone = range(len(world.agents))
    matches = [[n for n in everyone if layout.at_start(world, n, own).any()] for own in beginnings]
    if len(matches) == len(everyone) and matches.count([]) == 1:
        matches[matches.index([])] = [n for n in everyone if [n] not in matches]
    agents = [match[0] for match in matches if len(match) == 1]
    return agents if len(set(agents)) == len(beginnings) else None


def _learners(column: LabelColumn, tell: Tell) -> Ints:
    for name in column.names:
        if name and not _WHOLE.fullmatch(name):
            row = column.first_row(name)
            raise LabError(f"row {row}: learner must be a whole number, not {name[:30]!r}; the first is written 0")
    if "1" in column.names and "0" not in column.names:
        tell("In a file, learners count from 0, so learner 1 is Learner 2 on the screen.")
    return np.array([int(name or NO_LEARNER) for name in column.names])[column.codes]


def _check_no_repeats(table: Table, header: Header) -> None:
    repeated = (np.diff(table.steps) == 0) & (np.diff(table.agents) == 0) & (np.diff(table.demos) == 0)
    if repeated.any():
        one, other = table.numbers[repeated.argmax() :][:2]
        cure = "keep one" if "demo" in header.columns else "keep one, or add a column demo"
        if unread := header.unread:
            cure = f"{unread[0]!r} is not read, so if that tells them apart, make it part of each demo's name"
        raise LabError(f"rows {one} and {other} are the same demo, {header.title('step').name} and agent; {cure}")
