"""Demos as CSV, as spreadsheets save it. What the rows mean is up to each kind of world."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.errors import LabError
from ..core.scenario import MAX_DEMO_STEPS, AnyScenario
from ..kinds import kind_of
from .rows import Row
from .scenarios import read_bytes

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
_OTHER_NAMES = {"column": "col", "time": "step", "episode": "demo"}


def load_demos(scenario: AnyScenario, path: str | PathLike[str]) -> AnyScenario:
    """The scenario with a CSV file's demos in place of its own."""
    return scenario.with_demos(read_demos(scenario, read_bytes(Path(path)), Path(path).name))


def save_demos(scenario: AnyScenario, path: str | PathLike[str]) -> None:
    """Write the demos in use as CSV."""
    Path(path).write_text(demos_csv(scenario), encoding="utf-8", newline="")


def read_demos(scenario: AnyScenario, data: bytes, file_name: str) -> list[Any]:
    table = kind_of(scenario).module("table")
    lines = io.StringIO(data.decode("utf-8-sig", errors="backslashreplace"), newline="").readlines()
    try:
        by_demo: dict[str, list[Row]] = defaultdict(list)
        for count, row in enumerate(_rows(lines, table.PLACE_COLUMNS, len(scenario.world.agents))):
            if count > MAX_DEMO_STEPS:
                raise LabError(f"the limit is {MAX_DEMO_STEPS:,} rows; use fewer demos")
            by_demo[row.demo].append(row)
        if not by_demo:
            raise LabError("there are no rows under the header")
        names = sorted(by_demo, key=lambda name: (len(name), name))
        return [_demo(table, scenario.world, by_demo[name]) for name in names]
    except (LabError, csv.Error) as error:
        raise LabError(f"{file_name}: {error}") from None


def demos_csv(scenario: AnyScenario) -> str:
    table, demos = kind_of(scenario).module("table"), scenario.used_demos
    dealt = any(demo.learner is not None for demo in demos)
    header = ["demo", "step", "agent", *table.PLACE_COLUMNS, "action", *["learner"] * dealt]
    rows = ([n, *row, *[demo.learner] * dealt] for n, demo in enumerate(demos, 1) for row in table.rows_of(demo))
    return csv_text([header, *rows])


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def _demo(table: Any, world: Any, rows: list[Row]) -> Any:
    by_agent: list[list[Row]] = [[] for _ in world.agents]
    for row in sorted(rows, key=lambda row: row.step):
        own = by_agent[row.agent]
        if own and own[-1].step == row.step:
            raise LabError(f"rows {own[-1].number} and {row.number} are the same demo, step and agent; keep one")
        own.append(row)
    naming = [row for row in rows if row.learner is not None]
    if other := next((row for row in naming if row.learner != naming[0].learner), None):
        raise LabError(f"rows {naming[0].number} and {other.number} give one demo to two learners")
    return table.demo_of(world, by_agent).replace(learner=naming[0].learner if naming else None)


def _rows(lines: list[str], place_columns: tuple[str, str], agents: int) -> Iterator[Row]:
    separator, header_row, header = _header(lines, ("demo", "step", "agent", *place_columns))
    for number, cells in islice(enumerate(csv.reader(lines, delimiter=separator), 1), header_row, None):
        text = {name: cell.strip().lower() for name, cell in zip(header, cells, strict=False)}
        if not "".join(cells).strip() or text.get("agent") == "agent":
            continue
        if "".join(cells[len(header) :]).strip():
            raise LabError(f"row {number} has more cells than the header; is a decimal comma not in quotes?")
        step, agent, *place = (_number(text, name, number) for name in ("step", "agent", *place_columns))
        if agent not in range(1, agents + 1):
            raise LabError(f"row {number}: agent must be from 1 to {agents}, not {text['agent']}")
        learner = _number(text, "learner", number) if text.get("learner") else None
        if learner is not None and (learner < 0 or learner % 1):
            raise LabError(f"row {number}: learner must be a whole number from 0, not {text['learner']}")
        if not (demo := text.get("demo", "")):
            raise LabError(f"row {number}: demo is empty; fill it in on every row")
        action = text.get("action", "")
        yield Row(
            number, demo, step, int(agent) - 1, (place[0], place[1]), action, None if learner is None else int(learner)
        )


def _header(lines: list[str], needed: tuple[str, ...]) -> tuple[str, int, list[str]]:
    """The separator, the header's row and its names. A title may come before it."""
    fewest_missing = list(needed)
    for separator in SEPARATORS:
        for number, cells in enumerate(csv.reader(lines[:HEADER_WITHIN], delimiter=separator), 1):
            given = [cell.strip(' "\xa0\t').lower() for cell in cells]
            names = [name if _OTHER_NAMES.get(name, name) in given else _OTHER_NAMES[name] for name in given]
            if not (missing := [name for name in needed if name not in names]):
                if twice := [name for name in (*needed, "action", "learner") if names.count(name) > 1]:
                    raise LabError(f"row {number} has two columns called {twice[0]}; rename one")
                return separator, number, names
            fewest_missing = min(fewest_missing, missing, key=len)
    if len(fewest_missing) == len(needed):
        raise LabError(f"found no header with {', '.join(needed)}; add one, and save the file as CSV UTF-8")
    raise LabError(f"the header has no column {', '.join(fewest_missing)}; it needs {', '.join(needed)}")


def _number(text: dict[str, str], column: str, row: int) -> float:
    written = text.get(column, "")
    try:
        value = float(written.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise LabError(f"row {row}: {column} must be a number, not {written[:30]!r}")
    return value
