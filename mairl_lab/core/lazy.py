"""A cached property that takes no lock.

Python 3.11's has one lock for all instances, so a job paused inside one would hold up every other job.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class cached_property(Generic[Result]):
    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, _: type | None = None) -> Result:
        if owner is None:
            return self  # type: ignore[return-value]
        result: Result = owner.__dict__.setdefault(self._compute.__name__, self._compute(owner))
        return result
