"""Named weights in words, with what is known of how sure they are."""

from collections.abc import Iterable, Mapping

from ..methods import Uncertain
from ..worlds.grid import NAMED
from . import svg
from .palette import INK, number

BETWEEN = "\N{EN SPACE} \N{EN SPACE}"
MARGIN_KEY = (svg.text("±", 50, 50, 90, fill=INK), "90% interval")


def caption(named: Mapping[str, float], uncertain: Mapping[str, "Uncertain"] | None = None) -> str:
    """A line may break between weights, but not inside one."""
    known = uncertain or {}
    words = (f"{name} {in_words(known[name]) if name in known else number(weight)}" for name, weight in named.items())
    return BETWEEN.join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in words)


def footnote(names: Iterable[str]) -> str:
    """What the named weights in the captions are."""
    known = [name for name in names if name in NAMED]
    meanings = [f"{name} {'for' if i else 'is paid for'} {NAMED[name]}" for i, name in enumerate(known)]
    return f"On top of the map, {', '.join(meanings)}." if known else ""


def in_words(weight: "Uncertain", decimals: int = 1) -> str:
    high = weight.interval()[1]
    if weight.no_evidence:
        return "unknown"
    if not weight.upper_bound:
        return f"{number(weight.value, decimals)} ± {number(high - weight.value, decimals)}"
    bound = f"costs at least {number(-high, decimals)}" if high < -0.05 else f"up to {high:+z.{decimals}f}"
    return f"{number(weight.value, decimals)} ({bound})"
