"""The objects of a scenario file, taken one at a time as they are parsed.

Parsed whole, a file takes twenty times its size in lists and strings. So each demo is packed as soon as it is read.
"""

from contextlib import suppress
from typing import Any

import msgspec

from ..basics import LabError
from ..worlds.floor import Path
from ..worlds.grid import Actions, Cells, Demo
from ..worlds.scenario import MAX_DEMO_STEPS

STEPS_AT_ONCE = 1000


class ObjectReader:
    """An `object_pairs_hook` for one file. It refuses a repeated key, and stops at the limit on steps."""

    def __init__(self) -> None:
        self._steps = 0
        self._shared: dict[Any, Any] = {}

    def __call__(self, pairs: list[tuple[str, Any]]) -> Any:
        content: dict[str, Any] = {}
        for key, value in pairs:
            if key in content:
                raise LabError(f"the key {key[:40]!r} appears twice in one object; keep one")
            content[key] = value
        on_a_grid = isinstance(content.get("cells"), list) and isinstance(content.get("actions"), list)
        if on_a_grid:
            self._count(len(content["cells"]))
        # What is wrong is left as it is, for the check of the whole, which can say where it is.
        with suppress(msgspec.ValidationError, LabError):
            if on_a_grid:
                return self._demo(content)
            if "points" in content:
                return msgspec.convert(content, Path)
        return content

    def _demo(self, content: dict[str, Any]) -> Demo:
        cells, actions = self._packed(content["cells"], Cells), self._packed(content["actions"], Actions)
        # Converting would copy every cell, so only the other keys go through that.
        begun = msgspec.convert({**content, "cells": cells[:1], "actions": ()}, Demo)
        return begun.replace(cells=cells, actions=actions)

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_DEMO_STEPS:
            raise LabError(f"the demos pass the limit of {MAX_DEMO_STEPS:,} steps; use fewer")

    def _packed(self, steps: list[Any], step_type: Any) -> tuple[Any, ...]:
        """Each step as a tuple, in which equal cells and equal names are one object. The lists are freed on the way."""
        for first in range(0, len(steps), STEPS_AT_ONCE):
            part = slice(first, first + STEPS_AT_ONCE)
            typed = msgspec.convert(steps[part], list[step_type])
            steps[part] = [tuple(map(self._shared.setdefault, step, step)) for step in typed]
        return tuple(steps)
