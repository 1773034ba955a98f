"""The named facts that a lesson can test and quote. One that does not apply just now is None."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ...core.settings import ABOUT
from ...core.world import World, shifted
from ...files.lessons import PINNED
from ...kinds import kind_of

if TYPE_CHECKING:
    from .session import Session

EPISODES = 500


def fact(session: "Session", name: str, pinned: Any = None) -> Any:
    scenario, learning = session.workspace.scenario, session.learning
    if name.startswith(PINNED):
        return _of_result(pinned, name.removeprefix(PINNED))
    if name in ABOUT:
        return getattr(scenario.settings, name)
    state = {
        "learned": learning.result is not None,
        "demos": len(scenario.used_demos),
        "walls": sum(row.count("#") for row in getattr(scenario.world, "map", ())),
        "mode": session.desk.mode,
        "view": learning.view,
        "what_if": learning.what_if,
        "truth_shown": session.page == "Check" and session.checking.shows_truth,
    }
    return state[name] if name in state else _of_result(learning.result, name)


def _of_result(fit: Any, name: str) -> Any:
    word, *parts = name.replace("copied.", "copied_").split(".")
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
    if word in ("largest_weight", "extreme_weight"):
        extreme = max((row[-1] for row in fit.weight_rows()), key=abs)
        return abs(extreme) if word == "largest_weight" else extreme
    if word in ("policy_divergence", "return_lost"):
        return _scores(fit)[word]
    if word == "states":
        return kind_of(fit.scenario).cost(fit.scenario).states
    if word in ("wall_hits", "copied_wall_hits"):
        return _wall_hits(fit.scenario.world, fit if word == "wall_hits" else fit.learned, numbers[0] - 1)
    if word == "false_cells":
        own = (
            {tuple(cell) for cell in zip(*fit.verdicts(v).forbidden.nonzero(), strict=True)}
            for v in fit.network.learners
        )
        return max(len(cells - set(fit.scenario.truth.forbidden)) for cells in own)
    return len(fit.forbidden) if word == "forbidden" else {"status": fit.status, "iterations_run": fit.iteration}[word]


@lru_cache(maxsize=2)
def _scores(fit: Any) -> dict[str, float]:
    return dict(fit.scores())


@lru_cache(maxsize=2)
def _wall_hits(world: World, fit: Any, agent: int) -> float:
    """How often in an episode an agent walks into a wall of `world`, if it follows the policy of `fit`."""
    from ...learn import experts

    episodes = experts.play(world, experts.following(fit.problem.game, fit.policies), EPISODES, seed=0)
    aims = (shifted(cells[agent], actions[agent] or "stay") for each in episodes for cells, actions, _ in each.steps())
    return sum(world.contains(aim) and aim not in world.floor for aim in aims) / EPISODES
