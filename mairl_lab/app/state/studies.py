"""The Check and Compare pages: questions that take a while, and the sheets that answer them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core import settings
from ...core.errors import LabError
from ...core.scenario import AnyScenario
from ...files.spreadsheets import csv_text
from ...kinds import GRID, kind_of
from ...pictures import checks, comparisons, html
from ...pictures.views import Sheet
from .jobs import Job
from .learning import Learning
from .run import Question, question_of

if TYPE_CHECKING:
    from ...learn.snapshot import Snapshot
    from ...study.sweeps import Sweep

RESAMPLES = 50
TRUTH = "Learned beside true"
NOTHING_PINNED = "nothing is pinned; press Learn, then Pin, then change something"
FIRST_VALUES = {"l2": "0.0001, 0.01, 1", "gamma": "0.8, 0.9, 0.95", "learners": "1, 2, 4, 8"}


class Answer(NamedTuple):
    sheet: Sheet
    csv: str = ""


class Study:
    """One page's present question. `about` is what the board held when it was put."""

    def __init__(self, learning: Learning, invitation: str) -> None:
        self.learning, self.workspace = learning, learning.workspace
        self.title = ""
        self.job: Job[Answer] | None = None
        self._about: Question | None = None
        self._waiting = False
        self._invitation = Answer(Sheet([], None, aside=html.paragraph(invitation, "ml-invitation")))

    @property
    def answer(self) -> Answer:
        return (self.job and self.job.value) or self._invitation

    @property
    def busy(self) -> bool:
        return self._waiting

    @property
    def stale(self) -> str:
        """Why the answer on view no longer matches the board, if it does not."""
        now = question_of(self.workspace.scenario)
        if self.answer is self._invitation or self._about is None or self._about == now:
            return ""
        return now.changed_since(self._about) or "the truth has changed"

    @property
    def status(self) -> str:
        if not self.job or (not self.busy and not self.job.value):
            return ""
        if self.busy:
            return f"{self.title}: working…"
        ending = f"stale, since {self.stale}" if self.stale else "cancelled" if self.job.cancelled else "done"
        return f"{self.title}: {ending}."

    def cancel(self) -> None:
        if self.job and not self.job.done:
            self.job.cancel()

    def tick(self) -> None:
        if self.job and self.job.done:
            self._waiting = False
            self.job.raise_error()

    def _ask(self, title: str, work: Callable[[Job[Answer]], Answer]) -> None:
        self.cancel()
        self.title, self._about, self._waiting = title, question_of(self.workspace.scenario), True
        self.job = Job(work)

    def _fitter(self) -> Callable[[], "Snapshot"]:
        """Gives the board's result: the one on view or, if there is none, a fresh fit."""
        from ... import api

        result, scenario = None if self.learning.what_if else self.learning.result, self.workspace.scenario
        return lambda: result or api.fit(scenario)


class Checking(Study):
    def __init__(self, learning: Learning) -> None:
        super().__init__(learning, "How good is the answer? Choose a check.")

    @property
    def shows_truth(self) -> bool:
        """Whether the finished comparison with the present truth is on view."""
        return self.title == TRUTH and not self.busy and not self.stale and self.answer is not self._invitation

    def why_no_truth(self) -> str:
        return checks.why_no_truth(self.workspace.scenario)

    def why_no_best_response(self, under: str) -> str:
        scenario = self.workspace.scenario
        if kind_of(scenario) is not GRID or scenario.settings.method != "m-mdce":
            return "best responses are for Rewards on a grid, where agents have rewards of their own and meet"
        return self.why_no_truth() if under == "true" else ""

    def against_truth(self) -> None:
        fitted = self._fitter()
        self._ask(TRUTH, lambda _: Answer(checks.truth_sheet(fitted())))

    def held_out(self) -> None:
        scenario = self.workspace.scenario

        def work(job: Job[Answer]) -> Answer:
            from ...study import validation

            return Answer(checks.held_out_sheet(validation.held_out(scenario, progress=_reporter(job))))

        self._ask("Held-out demos", work)

    def intervals(self) -> None:
        scenario, fitted = self.workspace.scenario, self._fitter()
        at_once = (scenario.settings.method, scenario.settings.solver) == ("m-mdce", "likelihood")

        def work(job: Job[Answer]) -> Answer:
            from ...study import validation

            if at_once:
                found = validation.intervals(fitted())
            else:
                found = validation.bootstrap(scenario, RESAMPLES, progress=_reporter(job))
            return Answer(checks.intervals_sheet(found), csv_text([validation.INTERVAL_COLUMNS, *found.rows]))

        self._ask("Intervals" if at_once else f"Intervals from {RESAMPLES} refits", work)

    def best_response(self, under: str) -> None:
        fitted = self._fitter()

        def work(_: Job[Answer]) -> Answer:
            from ...study.equilibrium import best_responses

            fit = fitted()
            return Answer(checks.deviations_sheet(fit, best_responses(fit, under), under))

        self._ask(f"Best response under the {under} reward", work)


class Comparing(Study):
    def __init__(self, learning: Learning) -> None:
        super().__init__(learning, "Pin a run, change something, and compare. Or sweep a setting.")
        self.pinned: Snapshot | None = None
        self.varied, self.seeds, self.fresh_demos = "demos", 3, False
        self._values: str | None = None

    @property
    def values(self) -> str:
        """Those that were typed or, until then, some that suit the scenario."""
        if self._values is not None:
            return self._values
        if self.varied != "demos":
            usual = ("true", "false") if self.varied in ("complement", "tracking") else settings.choices(self.varied)
            return FIRST_VALUES.get(self.varied) or ", ".join(usual)
        most = min(len(self.workspace.scenario.used_demos), 50) or 50
        return ", ".join(map(str, sorted({max(round(share * most), 1) for share in (0.1, 0.4, 1)})))

    @values.setter
    def values(self, text: str) -> None:
        self._values = text

    def pin(self) -> None:
        if not self.learning.snapshot:
            raise LabError("there is nothing to pin yet; press Learn first")
        self.pinned = self.learning.snapshot

    def with_pinned(self) -> None:
        if not (pinned := self.pinned):
            raise LabError(NOTHING_PINNED)
        changed, fitted = self.learning.snapshot if self.learning.what_if else None, self._fitter()
        self._ask("Pinned and now", lambda _: Answer(comparisons.pinned_sheet(pinned, changed or fitted())))

    def vary(self, name: str) -> None:
        self.varied, self._values = name, None

    def sweep(self) -> None:
        name, parts = self.varied, [part.strip() for part in self.values.replace(";", ",").split(",") if part.strip()]
        if not parts:
            raise LabError("type the values to try, with commas between them")
        values = [
            (int(part) if part.isdecimal() else part) if name == "demos" else settings.typed(name, part)
            for part in parts
        ]
        self._sweep(
            f"Sweep of {name}", {name: values}, self.seeds, self.fresh_demos and bool(self.workspace.scenario.truth)
        )

    def schedules(self) -> None:
        seeds = self.seeds if self.workspace.scenario.settings.solver == "sampled" else 1
        self._sweep("Cyclic and parallel", {"schedule": ("cyclic", "parallel"), "complement": (True, False)}, seeds)

    def baselines(self) -> None:
        def run(scenario: AnyScenario, progress: Callable[["Sweep"], None]) -> "Sweep":
            from ...study.baselines import baselines

            return baselines(scenario, progress=progress)

        self._many("Baselines", run)

    def _sweep(self, title: str, vary: dict[str, Any], seeds: int, fresh_demos: bool = False) -> None:
        def run(scenario: AnyScenario, progress: Callable[["Sweep"], None]) -> "Sweep":
            from ...study.sweeps import sweep

            return sweep(scenario, vary, seeds, fresh_demos=fresh_demos, jobs=1, progress=progress)

        self._many(title, run)

    def _many(self, title: str, run: Callable[[AnyScenario, Callable[["Sweep"], None]], "Sweep"]) -> None:
        scenario = self.workspace.scenario
        scenario.check_has_demos()
        unit = "round" if scenario.settings.method == "d-icrl" else "iteration"

        def answer(sweep: "Sweep") -> Answer:
            return Answer(comparisons.sweep_sheet(sweep, unit), sweep.to_csv())

        def work(job: Job[Answer]) -> Answer:
            def progress(sweep: "Sweep") -> None:
                job.value, job.progress = answer(sweep), len(sweep.trials) / sweep.planned

            return answer(run(scenario, progress))

        self._ask(title, work)


def _reporter(job: Job[Answer]) -> Callable[[int, int], None]:
    def report(done: int, planned: int) -> None:
        job.progress = done / planned

    return report
