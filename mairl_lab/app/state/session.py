"""The whole of the lab's state. After any action, and while it is `busy`, call `tick`."""

import logging
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ... import api
from ...core.errors import LabError
from ...core.scenario import AnyScenario, Scenario
from ...core.settings import Settings
from ...core.world import Agent, World
from ...files import scenarios
from ...floor.world import Floor, FloorScenario, Walker
from ...pictures.views import Sheet
from . import status
from .desk import MODES, Desk
from .generating import Generating
from .guide import Guide
from .jobs import Job, Latest
from .learning import Learning
from .studies import Checking, Comparing, Study
from .workspace import Workspace

PAGES = {
    "Lab": "Watch the learning",
    "Check": "How good is the answer?",
    "Compare": "Runs side by side, and sweeps of a setting",
}
EMPTY: dict[str, AnyScenario] = {
    "empty-grid": Scenario(World((".......",) * 7, (Agent((6, 0), (0, 6)), Agent((6, 6), (0, 0)))), name="Empty grid"),
    "empty-floor": FloorScenario(
        Floor("floor", (10.0, 10.0), (Walker((1.0, 5.0), (9.0, 5.0), 0.6),)),
        (),
        Settings(method="d-icrl"),
        name="Empty floor",
    ),
}

# A kernel's own stderr goes to the page, where Voilà drops it. This is the server's.
log = logging.getLogger("mairl_lab")
log.addHandler(logging.StreamHandler(sys.__stderr__))


class Banner(NamedTuple):
    words: str
    is_error: bool


class Autosave(NamedTuple):
    text: str
    name: str
    opened: int
    edited: bool


class Session:
    def __init__(self, scenario: AnyScenario) -> None:
        self.workspace = Workspace(scenario)
        self.learning = Learning(self.workspace)
        self.desk = Desk(self.workspace, self.learning)
        self.generating = Generating(self.workspace)
        self.checking, self.comparing = Checking(self.learning), Comparing(self.learning)
        self.guide = Guide(self)
        self.page = "Lab"
        self.banner: Banner | None = None
        self.hidden: frozenset[str] = frozenset()
        self.autosave: Latest[Autosave] = Latest(finish_old=True)
        self._warm_up: Job[object] | None = None

    @property
    def study(self) -> Study | None:
        return {"Check": self.checking, "Compare": self.comparing}.get(self.page)

    @property
    def sheet(self) -> Sheet:
        return self.study.answer.sheet if self.study else self.learning.display.sheet

    @property
    def stale(self) -> bool:
        return (self.study or self.learning).stale

    @property
    def status(self) -> str:
        return self.study.status if self.study else status.run_status(self.learning, self._warm_up is not None)

    @property
    def cautions(self) -> list[str]:
        return [] if self.study else self.learning.cautions

    @property
    def busy(self) -> bool:
        parts = (self.learning, self.desk, self.generating, self.checking, self.comparing, self.autosave)
        return self._warm_up is not None or any(part.busy for part in parts)

    def do(self, action: Callable[[], object]) -> None:
        """Carry out what the user asked for. Whatever goes wrong reaches the banner and the log."""
        self.guarded(action)
        self.tick(0.0)

    def tick(self, seconds: float) -> None:
        if self._warm_up and self._warm_up.done:
            finished, self._warm_up = self._warm_up, None
            self.guarded(finished.raise_error)
        for step in (
            lambda: self.tell(self.generating.tick(on_view=self.desk.mode == "Experts")),
            lambda: self.learning.tick(seconds),
            self.desk.tick,
            self.checking.tick,
            self.comparing.tick,
            self.guide.tick,
            self._keep_autosave_fresh,
        ):
            self.guarded(step)

    def tell(self, words: str) -> None:
        if words:
            self.banner = Banner(words, False)

    def open_preset(self, name: str) -> None:
        self.workspace.open(EMPTY.get(name) or scenarios.preset(name))
        self.page = "Lab"

    def hide(self, parts: Iterable[str]) -> None:
        self.hidden = frozenset(parts)
        self.desk.set_mode(next(mode for mode in MODES if mode.lower() not in self.hidden))
        self.page = "Lab"

    def warm_up(self) -> None:
        """Load or compile the kernels while the user looks around."""
        self._warm_up = Job(
            lambda _: api.fit(scenarios.preset("gw1"), solver="likelihood", features="cell", iterations=1)
        )

    def stop_work(self) -> None:
        """Nobody is watching."""
        if self.learning.run:
            self.learning.run.pause()
        for part in (self.generating, self.checking, self.comparing):
            part.cancel()

    def _keep_autosave_fresh(self) -> None:
        work = self.workspace.work
        if self.workspace.past or self.workspace.future:
            self.autosave.want(
                work, lambda: Autosave(scenarios.dumps(work.whole), work.scenario.name, work.opened, work.edited)
            )

    def guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except LabError as error:
            message = str(error)
            is_a_file_name = "." in message.partition(" ")[0]
            self.banner = Banner(f"{message if is_a_file_name else message[:1].upper() + message[1:]}.", True)
            log.warning("MAIRL Lab: %s", message)
        except Exception as error:
            self.banner = Banner(f"Something went wrong ({type(error).__name__}: {error}). Your work is safe.", True)
            log.exception("MAIRL Lab: unexpected error")
