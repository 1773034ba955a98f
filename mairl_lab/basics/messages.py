"""How the lab speaks to a program's user: its error, its warning, and counts and lists in a sentence."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Sequence

Tell = Callable[[str], None]
"""Hears what a reader assumed, converted or left out."""
MOST_LISTED = 6


class LabError(ValueError):
    """Bad input. The message names the cause and the cure in a line or two."""


class LabWarning(UserWarning):
    """A file was read or written, but something was assumed, converted or left out."""


def warn(note: str) -> None:
    """How a program is told. The command line prints notes, and the app shows them in its banner."""
    # The warning belongs to the line that called the lab, since Python shows a warning once for each line.
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    inside = ("mairl_lab", "contextlib")  # a note may be told as a `with` block ends
    outside = (level for level, module in enumerate(callers, 1) if module.partition(".")[0] not in inside)
    warnings.warn(note, LabWarning, stacklevel=next(outside, 1))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str]) -> str:
    """As "a, b and c", kept short however many and long the words are."""
    shown = [word[:60] for word in words[:MOST_LISTED]]
    if len(words) > MOST_LISTED:
        shown.append(f"{len(words) - MOST_LISTED:,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"
