"""Several people's scenarios for one world, as one."""

from collections.abc import Sequence
from typing import Any

from ..core.errors import LabError
from ..core.scenario import AnyScenario


def merge(scenarios: Sequence[AnyScenario], as_learners: bool = False, names: Sequence[str] = ()) -> AnyScenario:
    """The first scenario, with everyone's demos. With `as_learners`, each file's go to a learner of its own.

    Generated demos that an earlier file holds too came with the handout, and are kept once.
    """
    names = names or [scenario.name for scenario in scenarios]
    demos: list[Any] = []
    for number, (name, scenario) in enumerate(zip(names, scenarios, strict=True)):
        if _in_order(scenario.world) != _in_order(scenarios[0].world):
            raise LabError(f"{name} has a different world from {names[0]}; leave it out, or make them the same")
        handed_out = {demo.replace(learner=None) for demo in demos if demo.generated}
        own = [demo for demo in scenario.demos if demo.replace(learner=None) not in handed_out]
        demos += [demo.replace(learner=number) for demo in own] if as_learners else own
    return scenarios[0].with_demos(demos)


def _in_order(world: Any) -> Any:
    """The order in which barriers were drawn makes no difference."""
    if not hasattr(world, "barriers"):
        return world
    return world.replace(barriers=sorted(world.barriers, key=lambda barrier: (barrier.source, barrier.to)))
