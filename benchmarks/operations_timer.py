"""One side of `operations.py`. For each line of an operation and a scenario's file, it prints the CPU seconds.

It runs on the first release too, so it uses only what both have.
"""

import gc
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import mairl_lab as ml

Work = Callable[[], object]


def _generating(path: Path) -> Work:
    scenario = ml.load(path)
    _forget()  # or the first release would find these same demos checked
    return partial(ml.demonstrate, scenario.with_demos(()), len(scenario.demos))


def _playing(path: Path) -> Work:
    return partial(_fitted(path).play, len(_fitted(path).scenario.demos))


def _reading_a_table(path: Path, columns: int) -> Work:
    scenario, table = ml.load(path), path.with_suffix(".csv")
    ml.save_demos(scenario, table)
    table.write_text("".join(",".join(row.split(",")[:columns]) + "\n" for row in table.read_text().splitlines()))
    _forget()
    return partial(ml.load_demos, scenario.with_demos(()), table)


def _changing_the_world(path: Path) -> Work:
    scenario: Any = ml.load(path)
    return partial(scenario.with_world, scenario.world.replace(swaps=True))


@cache
def _fitted(path: Path) -> Any:
    return ml.fit(ml.load(path), iterations=2)


# Each makes ready, which is not timed, and returns the work.
OPERATIONS: dict[str, Callable[[Path], Work]] = {
    "`demonstrate`": _generating,
    "`play`": _playing,
    "`load_demos`": partial(_reading_a_table, columns=6),
    "`load_demos`, no actions": partial(_reading_a_table, columns=5),
    "`save_demos`": lambda path: partial(ml.save_demos, ml.load(path), path.with_suffix(".csv")),
    "`load`": lambda path: partial(ml.load, path),
    "`save`": lambda path: partial(ml.save, ml.load(path), path.with_suffix(".saved")),
    "`merge`": lambda path: partial(ml.merge, [ml.load(path), ml.load(path)], as_learners=True),
    "`with_settings`": lambda path: partial(ml.load(path).with_settings, iterations=3),
    "`with_world`": _changing_the_world,
}


def operations_for(scenario: object) -> list[str]:
    return [name for name in OPERATIONS if isinstance(scenario, ml.Scenario) or name != "`with_world`"]


def ready(operation: str, path: Path) -> Work:
    """With nothing remembered of an earlier turn, but for compiled code."""
    _forget()
    work = OPERATIONS[operation](path)
    gc.collect()
    return work


def _forget() -> None:
    for name, module in list(sys.modules.items()):
        for function in vars(module).values() if name.startswith("mairl_lab") else ():
            if isinstance(function, type(_fitted)) and function.cache_info().maxsize:
                function.cache_clear()


def main() -> None:
    warnings.simplefilter("ignore")
    for preset in ("crossing", "floor"):  # compile, or load what is compiled
        ml.fit(ml.demonstrate(ml.load(preset), 2), iterations=1)
    for line in sys.stdin:
        operation, path = line.rstrip("\n").split("\t")
        work = ready(operation, Path(path))
        began = time.process_time()
        work()
        print(time.process_time() - began, flush=True)


if __name__ == "__main__":
    main()
