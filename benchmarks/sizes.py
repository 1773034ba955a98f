"""Time and peak memory of a whole process, each case in a new one, beside the lab's own estimate."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

import mairl_lab as ml
from mairl_lab.methods.method import method_of
from mairl_lab.worlds.cost import size_text

from .common import crossing, drawn, duration, table, timed, with_lone_experts

# The large cases would take minutes to converge, and their memory peaks in the first pass.
FEW = {"iterations": 2}


def main() -> None:
    header = ("Case", "States", "Iterations", "Time", "Longest wait to stop", "Peak memory", "Estimate")
    table(header, (_fit_row(*case) for case in _cases()))
    with tempfile.TemporaryDirectory() as folder:
        table(("Work", "Time", "Peak memory", "Estimate"), _file_rows(Path(folder)))


def _cases() -> Iterator[tuple[str, Any]]:
    def generated(side: int, count: int, agents: int = 2, **settings: Any) -> Any:
        return with_lone_experts(crossing(side, agents), count).with_settings(**settings)

    yield "2 agents, 8 × 8, 40 demos", generated(8, 40)
    yield "Ten times the demos", generated(8, 400)
    yield "Ten times the states: 14 × 14", generated(14, 40, coupling="joint")
    yield "2 agents, 15 × 15", generated(15, 40, coupling="joint")
    yield "2 agents, 20 × 20", generated(20, 40, coupling="joint")
    yield "3 agents, 6 × 6", generated(6, 40, 3, coupling="joint")
    yield "4 agents, 4 × 4, one pass", generated(4, 40, 4, iterations=4, coupling="joint")
    yield "2 agents, 20 × 20, pairwise", ml.demonstrate(crossing(20), 40)
    yield "8 agents, 12 × 12, pairwise", ml.demonstrate(crossing(12, 8), 40)
    yield "16 agents, 32 × 32, pairwise, 20 demos", ml.demonstrate(crossing(32, 16), 20)
    yield "16 agents, 64 × 64, pairwise, 10 demos", ml.demonstrate(crossing(64, 16), 10)
    yield "8 agents, 64 × 64, independent", generated(64, 10, 8, coupling="independent")
    yield "1 agent, 128 × 128", drawn(crossing(128, 1))
    yield "The largest with slip and `stay`", _largest(FEW, slip=0.2, stay=True)
    yield "The largest with `cell`", _largest(FEW)
    yield "The largest with `state-joint-action`", _largest({**FEW, "features": "state-joint-action"})
    yield "The largest for joint D-ICRL", _largest({"method": "d-icrl", "coupling": "joint", "iterations": 1})


def _largest(settings: dict[str, Any], **rules: Any) -> Any:
    """The largest two-agent square that is accepted by default."""
    squares = (crossing(side, **rules).with_settings(**{"coupling": "joint", **settings}) for side in range(40, 4, -1))
    scenario = next(each for each in squares if method_of(each).cost(each).bytes <= 1e9)
    return drawn(scenario, 4)


def _in_a_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """Forked from a small server. A process spawned from this one would begin with this one's peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _fit_row(name: str, scenario: Any) -> tuple[object, ...]:
    iterations, seconds, wait, peak = _in_a_new_process(_measured, scenario)
    cost, side = method_of(scenario).cost(scenario), scenario.world.shape[0]
    if name.startswith("The largest"):
        name += f": {side} × {side}"
    sizes = map(size_text, (peak, cost.bytes))
    return name, f"{cost.states:,}", iterations, duration(seconds), duration(wait), *sizes


def _measured(scenario: Any) -> tuple[int, float, float, float]:
    """As the app runs it: with the widgets loaded, a history kept, and the result drawn."""
    from mairl_lab.app import Lab
    from mairl_lab.app.state.jobs import Job
    from mairl_lab.app.state.run import Run

    ml.fit(ml.load("crossing"))
    Lab(scenario)
    stops = [time.perf_counter()]
    Job._checkpoint = lambda _: stops.append(time.perf_counter())  # type: ignore[method-assign, assignment]
    run = Run(scenario)
    while not run.job.done:
        time.sleep(0.005)
    run.job.raise_error()
    result = run.frames[-1].snapshot
    result._repr_svg_()
    return result.iteration, stops[-1] - stops[0], max(b - a for a, b in pairwise(stops)), _peak_bytes()


def _file_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    """Eight agents on 64 × 64: demos whose CSV is near the limit on size, and a count past the limit on steps."""
    empty = crossing(64, 8).with_settings(coupling="independent", **FEW)
    generated = with_lone_experts(empty, 1740)
    ml.save(generated, folder / "demos.json")
    ml.save_demos(generated, folder / "demos.csv")
    for path in (folder / "demos.json", folder / "demos.csv"):
        steps, seconds, peak, estimate = _in_a_new_process(_opened, empty, path)
        work = f"Open {size_text(path.stat().st_size)} of {path.suffix[1:].upper()}: {steps:,} steps"
        yield work, duration(seconds), size_text(peak), size_text(estimate)
    yield "Refuse to generate 10,000 such demos", duration(timed(lambda: _refused(empty, 10_000))[0]), "", ""


def _opened(empty: Any, path: Path) -> tuple[int, float, float, float]:
    """The time is for reading. The peak is also for a fit afterwards."""
    seconds, scenario = timed(lambda: ml.load(path) if path.suffix == ".json" else ml.load_demos(empty, path))
    peak = _measured(scenario)[-1]
    return sum(demo.length for demo in scenario.demos), seconds, peak, method_of(scenario).cost(scenario).bytes


def _refused(scenario: Any, count: int) -> None:
    try:
        with_lone_experts(scenario, count)
    except ml.LabError:
        return
    raise AssertionError(f"{count} demos were meant to pass the limit")
