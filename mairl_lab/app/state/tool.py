"""What every tool on the board can be asked. Positions are (down, across), in the board's units."""

from typing import Generic, Literal, cast

from ...worlds import Places
from ...worlds.kind import OwnWorld
from .workspace import Workspace

Position = tuple[float, float]


class Tool(Generic[OwnWorld]):
    """`target` is what the pointer picks. With `steers`, the arrow keys go to `key` instead of a cursor."""

    target: Literal["cell", "edge", "point"] = "cell"
    steers = False

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @property
    def world(self) -> OwnWorld:
        return cast(OwnWorld, self.workspace.world)

    @property
    def hint(self) -> str:
        """One line on what to do next."""
        return ""

    @property
    def standing(self) -> Places:
        """Where the agents are shown."""
        return self.world.starts

    @property
    def shows_demos(self) -> bool:
        return True

    def press(self, at: Position) -> None:
        return

    def drag(self, at: Position) -> None:
        return

    def release(self) -> None:
        return

    def key(self, name: str) -> None:
        return

    def before_generating(self) -> None:
        """Fill in what soft experts need of the truth that this tool edits."""

    def drop(self) -> None:
        """Forget a gesture that is under way: the work beneath it has changed."""

    def under(self) -> str:
        """SVG beneath the agents."""
        return ""

    def over(self) -> str:
        """SVG on top of them."""
        return ""
