"""What every method's snapshots share, so that the app, the command line and studies can take any."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from ..core.arrays import Floats
from ..core.budget import check_affordable
from ..core.demos import Demo
from ..core.errors import LabError
from ..core.scenario import Scenario
from ..core.world import World

Status = Literal["running", "converged", "not settled", "finished", "diverged", "stopped"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Snapshot(ABC):
    iteration: int = 0
    phase: str = "start"
    status: Status = "running"

    @property
    @abstractmethod
    def scenario(self) -> Scenario:
        """What is being learned from."""

    @property
    @abstractmethod
    def arrays(self) -> list[Floats]:
        """The arrays that keeping this snapshot keeps alive."""

    @abstractmethod
    def report(self) -> dict[str, Any]:
        """What `mairl-lab fit --json` prints."""

    @abstractmethod
    def play(self, count: int = 1, seed: int = 0, start: Any = None) -> list[Any]:
        """Episodes of the learned agents, as demos, from their starts or from the cells `start`."""

    @abstractmethod
    def what_if(self, world: Any) -> "Snapshot":
        """What agents that keep these rewards do in a changed world."""

    @property
    def headline(self) -> str:
        count = f"{self.iteration} iteration{'' if self.iteration == 1 else 's'}"
        return {
            "running": f"Iteration {self.iteration}",
            "converged": f"Converged after {count}.",
            "not settled": f"Not settled after {count}.",
            "finished": f"Finished {count}.",
            "diverged": f"Diverged in iteration {self.iteration}: a weight passed 1,000. Try a smaller step size.",
            "stopped": f"Stopped in iteration {self.iteration}.",
        }[self.status]

    def _repr_svg_(self) -> str:
        from ..pictures.sheets import fit_picture

        return fit_picture(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.scenario.name!r}: {self.headline}>"


def moved_to(scenario: Scenario, world: World) -> Scenario:
    """The scenario in a changed world, with only an empty demo, which says where the agents start."""
    old = scenario.world
    if (old.shape, len(old.agents), old.actions) != (world.shape, len(world.agents), world.actions):
        raise LabError("learned rewards carry over only to a world of the same size, agents and actions")
    moved = scenario.replace(world=world, demos=(Demo((world.starts,), ()),), truth=None)
    check_affordable(moved)
    return moved
