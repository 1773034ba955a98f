"""Namikoshi and Arai's experiment, rerun: GW1 and GW2 × schedule × complement × L2, with the sampled solver."""

import itertools
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..basics import Figure
from ..files.scenarios import preset
from ..methods import fit
from ..views import Options, Picture, as_figure, overlaid, view_of
from ..worlds.grid import Scenario, follow_routes
from .sweeps import Progress, Sweep, Trial, Varied, combinations, fit_trial, mean_curve, run_trials

VARIED: dict[str, tuple[object, ...]] = {
    "world": ("gw1", "gw2"),
    "schedule": ("cyclic", "parallel"),
    "complement": (True, False),
    "l2": (0.0, 0.01),
}
GW2_ROUTES = ([(2, 0), (2, 1), (1, 1), (0, 1)], [(2, 2), (1, 2), (0, 2), (0, 1)])
GW2_DEMOS = 100


@dataclass(frozen=True)
class Experiment:
    """The `runs` of `rerun`, with the paper's `claims` and each `figure`."""

    runs: Sweep

    def trials(self, **wanted: object) -> list[Trial]:
        return [trial for trial in self.runs.trials if wanted.items() <= trial.varied.items()]

    def error(self, world: str, schedule: str, complement: bool = True, l2: float = 0.0) -> np.ndarray:
        """The mean over trials (iterations + 1,), from before learning."""
        return mean_curve(self.trials(world=world, schedule=schedule, complement=complement, l2=l2), "error")[0]

    @property
    def on_path(self) -> float:
        """How many of an agent's five top pairs the experts use, on GW2, cyclic, with complement: the mean."""
        trials = self.trials(world="gw2", schedule="cyclic", complement=True, l2=0)
        return float(np.mean([float(trial.measures["top_pairs_on_path"]) for trial in trials]))

    def figure(self, number: int) -> Figure:
        """Figures 3 to 5 are error curves, with one standard deviation. Figure 6 is the first trial's top pairs."""
        if number == 6:
            view = view_of(fit(trial_scenario("gw2", 0), schedule="cyclic"))
            drawn = view.picture("Reward", view.extent("Reward"), Options())
            return as_figure(Picture(drawn.maps, drawn.scale), "Figure 6. GW2, cyclic: the top five pairs")
        world, schedule = {3: ("gw1", "cyclic"), 4: ("gw1", "parallel"), 5: ("gw2", "cyclic")}[number]
        curves = {}
        for complement, l2 in itertools.product(VARIED["complement"], VARIED["l2"]):
            label = ("complement" if complement else "no complement") + (", L2" if l2 else "")
            trials = self.trials(world=world, schedule=schedule, complement=complement, l2=l2)
            curves[label] = mean_curve(trials, "error")
        whole = overlaid("Estimation error", curves)._replace(about="distance from the demos")
        close = whole._replace(title="The same, close to 0", y_high=0.6)
        return as_figure(Picture(charts=[whole, close]), f"Figure {number}. {world.upper()}, {schedule}")

    def claims(self) -> dict[str, str]:
        """What was measured, for each of the paper's claims."""
        error = self.error
        with_it, without = error("gw1", "parallel"), error("gw1", "parallel", False)
        cyclic, with_l2 = error("gw1", "cyclic"), error("gw1", "parallel", l2=0.01)
        floors = error("gw2", "cyclic")[-1], error("gw2", "parallel")[-1]
        return {
            "Parallel converges sooner than cyclic": (
                f"GW1 with complement: {with_it[1]:.2f} after one parallel iteration; "
                f"cyclic gives {cyclic[1]:.2f} after one and {cyclic[2]:.2f} after two"
            ),
            "Complement converges sooner": (
                f"GW1 parallel, with and without: {with_it[1]:.2f} and {without[1]:.2f} after one iteration, "
                f"{with_it[2]:.2f} and {without[2]:.2f} after two"
            ),
            "GW1's error goes to zero": f"Parallel with complement: {with_it[-1]:.2f}; {with_l2[-1]:.2f} with L2",
            "GW2's error keeps a floor": f"Cyclic with complement: {floors[0]:.2f}",
            "On GW2 both schedules end alike": f"With complement: {floors[0]:.2f} cyclic, {floors[1]:.2f} parallel",
            "Four of GW2's five top pairs are on the experts' path": f"Cyclic, per agent: {self.on_path:.1f} of 5",
        }


def rerun(trials: int = 10, jobs: int | None = -1, progress: Progress = True) -> Experiment:
    """Run each of the 16 combinations with `trials` seeds. `jobs` and `progress` are as for `sweep`.

    Returns an Experiment: its `runs` are a Sweep, `claims()` says what was measured, and `figure(3)` to 6 draw it.
    """
    work = [(varied, seed) for seed in range(trials) for varied in combinations(VARIED)]
    return Experiment(run_trials(_trial, work, jobs, progress, "iteration"))


def trial_scenario(world: str, seed: int) -> Scenario:
    """Each trial on GW2 records its own 100 demos, so that the mean is not one sample's luck."""
    scenario = cast(Scenario, preset(world)).with_settings(solver="sampled", seed=seed)
    if world == "gw1":
        return scenario
    rng = np.random.default_rng(seed)
    return scenario.with_demos(follow_routes(scenario.world, GW2_ROUTES, rng) for _ in range(GW2_DEMOS))


def _trial(varied: Varied, seed: int) -> Trial:
    changes = {name: value for name, value in varied.items() if name != "world"}
    scenario = trial_scenario(str(varied["world"]), seed).with_settings(**changes)
    trial, result = fit_trial(scenario, varied)
    shown = {(cells, n, actions[n]) for d in scenario.demos for cells, actions, _ in d.steps() for n in (0, 1)}
    top = [(agent.index, *pair) for agent in result.agents for pair in agent.top_pairs()]
    hits = [((at[0], at[1]), n, action) in shown for n, at, action, _ in top]
    trial.measures["top_pairs_on_path"] = sum(hits) / 2
    return trial
