"""A lesson under way: predict, do, and see what really came out."""

from typing import TYPE_CHECKING, Any

from ...core import edits
from ...core.errors import LabError
from ...core.routes import follow_routes
from ...core.world import World
from ...files import scenarios
from ...files.lessons import Actions, Lesson, Step, filled_in, holds
from .facts import fact

if TYPE_CHECKING:
    from .session import Session


class Guide:
    """`outcome` is None until the step's task is done. Then it says whether the lesson's claim held, and how."""

    def __init__(self, session: "Session") -> None:
        self.session = session
        self.lesson: Lesson | None = None
        self.index = 0
        self.guess: int | None = None
        self.outcome: tuple[bool, str] | None = None

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.index] if self.lesson else None

    def begin(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.go_to(0)

    def go_to(self, index: int) -> None:
        """Past the last step, the lesson ends."""
        if self.lesson and index >= len(self.lesson.steps):
            return self.end()
        self.index, self.guess, self.outcome = index, None, None
        if self.step:
            self._perform(self.step.setup)

    def end(self) -> None:
        self.lesson = None

    def do_it(self) -> None:
        if self.step:
            self._perform(self.step.do)

    def tick(self) -> None:
        step = self.step
        if not step or self.guess is None or self.outcome or self.session.busy:
            return
        if all(holds(condition, self._fact) for condition in step.done):
            held = all(holds(condition, self._fact) for condition in step.holds)
            self.outcome = held, filled_in(step.explain, self._fact)

    def _fact(self, name: str) -> Any:
        return fact(self.session, name)

    def _perform(self, actions: Actions) -> None:
        """In the order of the fields of Actions."""
        session, workspace, learning = self.session, self.session.workspace, self.session.learning
        if actions.pin and learning.result:
            session.comparing.pin()
        if actions.open:
            session.open_preset(actions.open)
        if actions.scenario:
            workspace.open(scenarios.loads(actions.scenario, "the lesson's scenario"))
        if actions.keep_demos is not None:
            workspace.set_demos(workspace.scenario.demos[: actions.keep_demos])
        workspace.set_settings(**actions.set)
        learning.tick(0.0)
        if actions.what_if is not None:
            learning.set_what_if(actions.what_if)
        if actions.walls:
            self._build_walls(actions.walls)
        if actions.routes:
            workspace.add_demos([follow_routes(workspace.world, actions.routes, workspace.scenario.settings.seed)])
        if actions.mode:
            session.desk.set_mode(actions.mode)
        learning.view, session.page = actions.view or learning.view, "Lab"
        if actions.learn and not learning.playing and not learning.result:
            learning.learn_or_pause()
        if actions.truth:
            session.page = "Check"
            session.checking.against_truth()

    def _build_walls(self, cells: Any) -> None:
        world = self.session.workspace.world
        if not isinstance(world, World) or not all(map(world.contains, cells)):
            raise LabError("the lesson's walls are not on this map")
        self.session.workspace.set_world(edits.paint(world, cells, wall=True))
