"""Experts on demand, made beside the page."""

from typing import Any

from ... import api
from ...core.errors import LabError
from ...core.scenario import AnyScenario, Truth
from ...kinds import GRID, kind_of
from .drawing import FIRST_REWARD
from .jobs import Job, Latest
from .workspace import Workspace


class Generating:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.count, self.equilibrium, self._nash = 100, 1, False
        self.job: Job[Any] | None = None
        self._begun = workspace.work
        self._equilibria: Latest[list[str]] = Latest()

    @property
    def why_no_nash(self) -> str:
        scenario = self.workspace.scenario
        if kind_of(scenario) is GRID and len(scenario.world.agents) == 2 and scenario.settings.method == "m-mdce":
            return ""
        return "Nash experts are for Rewards, with exactly two agents on a grid"

    @property
    def experts(self) -> str:
        return "nash" if self._nash and not self.why_no_nash else "soft"

    @experts.setter
    def experts(self, name: str) -> None:
        if name == "nash" and self.why_no_nash:
            raise LabError(self.why_no_nash)
        self._nash = name == "nash"

    @property
    def equilibria(self) -> list[str]:
        return self._equilibria.fresh or []

    @property
    def chosen(self) -> int:
        return self.equilibrium if self.equilibrium <= len(self.equilibria) else 1

    @property
    def busy(self) -> bool:
        return self.job is not None or self._equilibria.busy

    def generate_or_cancel(self) -> None:
        if self.job:
            return self.cancel()
        scenario = self.workspace.scenario
        rewards_wanted = kind_of(scenario) is GRID and scenario.settings.method == "m-mdce" and self.experts == "soft"
        if rewards_wanted and not (truth := scenario.truth or Truth()).rewards:
            self.workspace.set_truth(truth.replace(rewards=(FIRST_REWARD,) * len(scenario.world.agents)))
        self._begun = self.workspace.work
        scenario, choices = self._begun.scenario, (self.count, scenario.settings.seed, self.experts, self.chosen)
        self.job = Job(lambda _: api.demonstrate(scenario, *choices))

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    def tick(self, on_view: bool) -> str:
        """What to tell the user, if anything."""
        scenario = self.workspace.scenario
        if on_view and self.experts == "nash":
            key = (scenario.world, scenario.truth and scenario.truth.replace(equilibrium=None), scenario.expert_gamma)
            self._equilibria.want(key, lambda: [repr(each) for each in api.nash_equilibria(scenario)])
        else:
            self._equilibria.forget()
        if self.job and self._begun.opened != self.workspace.work.opened:
            self.cancel()
        elif self.job and (self._begun.scenario.world, self._begun.scenario.truth) != (scenario.world, scenario.truth):
            self.cancel()
            return "Generating has stopped, since its world or its truth has changed. Press Generate again."
        if not self.job or not self.job.done:
            return ""
        job, self.job = self.job, None
        job.raise_error()
        if not job.value:
            return ""
        truth = scenario.truth
        if isinstance(truth, Truth) and job.value.truth:
            truth = truth.replace(equilibrium=job.value.truth.equilibrium)
        kept = self.workspace.supersede_demos(job.value.demos, truth=truth)
        remarks = [f"Your {kept} recorded ones are kept, but left out."] * bool(kept)
        if _mostly_lost(job.value):
            remarks.append("Most never arrive: make step cost more, or raise the experts' γ under Settings.")
        return " ".join(["Generated the demos.", *remarks]) * bool(remarks)


def _mostly_lost(scenario: AnyScenario) -> bool:
    if kind_of(scenario) is not GRID or None in scenario.world.goals:
        return False
    return sum(scenario.world.is_over(demo.cells[-1]) for demo in scenario.demos) < len(scenario.demos) / 2
