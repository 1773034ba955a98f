"""What the views of rewards and of policies share, on any kind of world."""

import numpy as np

from ...methods import AgentsResult, method_of
from ...worlds import AnyScenario
from .. import weights
from ..boards.board import blank_map
from ..palette import AGENT_COLOURS, AGENT_DASHES, BLUES, Scale, round_up
from ..picture import Chart, Options, Picture, Series, round_of_ten
from .view import View

TABS = {
    "Reward": "What each agent seems to like and avoid",
    "Policy": "Which way each agent goes from each cell",
    "Value": "How good it is to stand on each cell, counting all that follows",
    "Visits": "Where the learned agents go, beside where the experts went",
}
TERMS = {"Reward": ("reward",), "Policy": ("arrows", "reward"), "Value": ("value",)}
ERROR_TITLE = "Estimation error"
AGREEMENT_TITLE = "Agreement"
_ERROR_ABOUT, _AGREEMENT_ABOUT = "distance from the demos", "chance of the demos' moves"


class AgentsView(View):
    fit: AgentsResult

    @classmethod
    def blank(cls, scenario: AnyScenario, options: Options) -> Picture:
        agents = range(len(scenario.world.agents))
        maps = [blank_map(scenario.world, n, f"Agent {n + 1}", "not learned yet") for n in agents]
        charts = [Chart(ERROR_TITLE, about=_ERROR_ABOUT), Chart(AGREEMENT_TITLE, about=_AGREEMENT_ABOUT)]
        return Picture(maps, cls.scale(next(iter(cls.tabs)), 1.0), charts, terms=("error", "agreement"))

    @classmethod
    def scale(cls, tab: str, reach: float) -> Scale:
        limit = round_up(reach)
        if tab == "Visits":
            return Scale(0, limit, BLUES, "never", "often")
        return Scale(-limit, limit, low_label="worse", high_label="better") if tab == "Value" else Scale(-limit, limit)

    def charts(self) -> list[Chart]:
        """A changed world has no demos to measure anything by."""
        errors, x_high = self.fit.error, round_of_ten(self.fit.iteration)
        if not errors:
            return [Chart(f"{title}: none under What if") for title in (ERROR_TITLE, AGREEMENT_TITLE)]
        by_agent = enumerate(np.array(self.fit.agreement, float).T.tolist())
        agreements = [
            Series(f"agent {n + 1}", AGENT_COLOURS[n], tuple(own), AGENT_DASHES[n % 4]) for n, own in by_agent
        ]
        error, highest = Series("error", "#7b8794", errors), round_up(max(errors))
        return [
            Chart(f"{ERROR_TITLE}: {errors[-1]:.2f}", (error,), x_high, highest, about=_ERROR_ABOUT),
            Chart(AGREEMENT_TITLE, tuple(agreements), x_high, about=_AGREEMENT_ABOUT),
        ]

    def margin_keys(self, options: Options) -> list[tuple[str, str]]:
        return [weights.MARGIN_KEY] if options.checked and any(self.fit.uncertain_weights) else []

    def badge(self, agent: int, options: Options) -> str:
        """In slow motion, what is being done for this agent."""
        fit = self.fit
        phase = method_of(fit.scenario).phases(fit.scenario.settings).get(fit.phase)
        return phase.badge if phase and options.phases and agent in fit.turn and fit.status == "running" else ""
