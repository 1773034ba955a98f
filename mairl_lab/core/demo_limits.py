"""Limits on generated demos. A count that is too large is refused after a small trial, not after all the work."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .errors import LabError
from .scenario import MAX_DEMO_STEPS

# Learned agents play for as long as the demos did, but no longer than this: the checks play hundreds of episodes.
LONGEST_MATCHED = 2000
FIRST_TRIAL = 16
# A trial decides once the limit is this many standard errors from what it predicts.
SURE = 4.0


class DemoLimit(NamedTuple):
    """All the demos together may come to `most`, where `size_of` measures one. `words` names that limit."""

    size_of: Callable[[Any], int]
    most: int
    words: str


STEP_LIMIT = DemoLimit(lambda demo: demo.length + 1, MAX_DEMO_STEPS, f"{MAX_DEMO_STEPS:,} steps")


def play_within(limits: Sequence[DemoLimit], play: Callable[[int, int], list[Any]], count: int, seed: int) -> list[Any]:
    """`play(count, seed)`, unless trials show that it would pass a limit. They double while that is in doubt."""
    trial = FIRST_TRIAL
    while 4 * trial <= count:
        demos = play(trial, seed)
        forecasts = [(_forecast(limit, demos), limit) for limit in limits]
        if passed := [(limit.most / high, limit.words) for (low, high), limit in forecasts if low * count > limit.most]:
            fitting, words = min(passed)
            raise LabError(
                f"{count:,} of these demos would pass the limit of {words}; ask for {int(fitting):,} or fewer"
            )
        if all(high * count <= limit.most for (_, high), limit in forecasts):
            break
        trial *= 2
    return play(count, seed)


def _forecast(limit: DemoLimit, demos: Sequence[Any]) -> tuple[float, float]:
    """The least and the most that the mean size of a demo may be."""
    sizes = [limit.size_of(demo) for demo in demos]
    mean, margin = statistics.fmean(sizes), SURE * statistics.stdev(sizes) / math.sqrt(len(sizes))
    return mean - margin, mean + margin
