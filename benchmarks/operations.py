"""The public operations beside those of the first release, in CPU time. It needs a checkout with git's history."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import mairl_lab as ml

from . import operations_timer
from .common import crossing, duration, table

RELEASED = "afe86cc"
ROOT = Path(__file__).parent.parent
# Each side takes turns until one has used so many seconds, or has had so many turns.
SECONDS, TURNS = 1.0, 7

Timer = subprocess.Popen[str]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASED, "mairl_lab"], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder / "released")
        timers = [running.enter_context(_timer(package)) for package in (folder / "released", ROOT)]
        table(("Input", "Operation", "Released", "Now", "Times as fast"), _rows(timers, folder))


def inputs() -> Iterator[tuple[str, ml.Scenario | ml.FloorScenario]]:
    yield "7 × 7, 2 agents, 40 demos", ml.demonstrate(crossing(7), 40)
    yield "7 × 7, 2 agents, 2,000 demos", ml.demonstrate(crossing(7), 2000)
    yield "7 × 7, 2 agents, slip, 2,000 demos", ml.demonstrate(crossing(7, slip=0.1), 2000)
    yield "64 × 64, 8 agents, 100 demos", ml.demonstrate(crossing(64, 8).with_settings(coupling="independent"), 100)
    yield "`floor`, 200 demos", ml.demonstrate(ml.load("floor"), 200)


def _timer(package: Path) -> Timer:
    """A process that imports the lab from this folder."""
    command, environment = [sys.executable, "-P", operations_timer.__file__], {**os.environ, "PYTHONPATH": str(package)}
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _rows(timers: Sequence[Timer], folder: Path) -> Iterator[tuple[str, ...]]:
    for number, (name, scenario) in enumerate(inputs()):
        ml.save(scenario, path := folder / f"{number}.json")
        for operation in operations_timer.operations_for(scenario):
            turns: list[list[float]] = []
            while len(turns) < TURNS and sum(map(max, turns)) < SECONDS:
                turns.append([_seconds(timer, operation, path) for timer in timers])
            released, now = map(min, zip(*turns, strict=True))
            yield name, operation, duration(released), duration(now), f"{released / now:.3g}"


def _seconds(timer: Timer, operation: str, path: Path) -> float:
    assert timer.stdin and timer.stdout
    print(operation, path, sep="\t", file=timer.stdin, flush=True)
    return float(timer.stdout.readline())
