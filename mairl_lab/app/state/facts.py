"""The named facts that a lesson can test and quote. One that does not apply just now is None."""

from typing import TYPE_CHECKING, Any

from ...core.settings import ABOUT
from ...files.lessons import PINNED

if TYPE_CHECKING:
    from .session import Session


def fact(session: "Session", name: str) -> Any:
    scenario, learning = session.workspace.scenario, session.learning
    if name.startswith(PINNED):
        return _of_result(session.comparing.pinned, name.removeprefix(PINNED))
    if name in ABOUT:
        return getattr(scenario.settings, name)
    state = {
        "learned": learning.result is not None,
        "demos": len(scenario.used_demos),
        "walls": sum(row.count("#") for row in getattr(scenario.world, "map", ())),
        "mode": session.desk.mode,
        "view": learning.view,
        "what_if": learning.what_if,
        "truth_shown": session.page == "Check" and session.status == "Learned beside true: done.",
    }
    return state[name] if name in state else _of_result(learning.result, name)


def _of_result(fit: Any, name: str) -> Any:
    word, *parts = name.split(".")
    try:
        return _read(fit, word, [int(part) for part in parts])
    except (AttributeError, LookupError, TypeError, ValueError):  # no result, or not one of that kind
        return None


def _read(fit: Any, word: str, numbers: list[int]) -> Any:
    if word in ("error", "agreement", "disagreement"):
        return float(fit.curves[word][numbers[0] if numbers else -1])
    if word in ("step", "bump", "near", "goal_worth"):
        return getattr(fit.agents[numbers[0] - 1], word)
    if word in ("reward", "value", "visits"):
        return float(
            getattr(fit.agents[numbers[0] - 1], "reward_map" if word == "reward" else word)[numbers[1], numbers[2]]
        )
    if word == "largest_weight":
        return max(abs(row[-1]) for row in fit.weight_rows())
    if word == "false_cells":
        own = (
            {tuple(cell) for cell in zip(*fit.verdicts(v).forbidden.nonzero(), strict=True)}
            for v in fit.network.learners
        )
        return max(len(cells - set(fit.scenario.truth.forbidden)) for cells in own)
    return len(fit.forbidden) if word == "forbidden" else {"status": fit.status, "iterations_run": fit.iteration}[word]
