"""A fit checks itself. "Converged" says only that the optimiser stopped, so learned play is set beside the demos."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import bdtr

if TYPE_CHECKING:
    from .snapshot import Snapshot

# Episodes are played in batches until there are this many, or they have this many steps.
EPISODES, BATCH, MOST_STEPS = 400, 100, 20_000
MOST_BEGINNINGS = 10
# Two shares differ if they are this far apart, and chance would part them so less often than this.
SHARES_APART, BY_CHANCE = 0.1, 0.002
# A few demos prove little. But if none goes wrong, agents that do so this often are worth a word all the same.
FEW_DEMOS, OFTEN, OFTEN_BESIDE_MANY, OFTEN_BUMPING = 10, 0.02, 0.05, 0.25
# More demos than this are not too few. An expert that stands still for this many steps in a row is waiting.
MANY_DEMOS, LONG_WAIT = 50, 4

ALONE = "The agents plan as if alone, and get in each other's way: try joint coupling."
WAITING = "The experts wait, and a reward for a place cannot say for how long."


class Trip(NamedTuple):
    """One agent's part in one episode."""

    steps: int
    arrived: bool


class Share(NamedTuple):
    """In how many of `episodes` something happens."""

    hits: int
    episodes: int

    @property
    def rate(self) -> float:
        return self.hits / max(self.episodes, 1)

    def __str__(self) -> str:
        return f"{self.rate:.0%}" if self.hits else "none"


def cautions_of(fit: "Snapshot") -> list[str]:
    """What is doubtful about the demos, then where the learned agents differ from them."""
    if fit.status in ("running", "stopped"):
        return []
    if fit.origin:
        inherited = [fit.origin.why_unsettled] if fit.origin.status in ("not settled", "diverged") else []
        return inherited or list(_Check(fit, []).arrival())
    demos = fit.scenario.used_demos
    found = list(_doubts(fit.scenario.world, demos, fit.conduct))
    if fit.status in ("not settled", "diverged"):
        found.append(fit.why_unsettled)
    elif fit.status == "converged" and (unheld := fit.why_unheld):
        found.append(unheld)
    if fit.status != "diverged":
        check = _Check(fit, demos)
        found += [*(list(check.arrival()) or check.length()), *check.bumps(), *check.trespasses()]
    return found


def _doubts(world: Any, demos: Sequence[Any], conduct: ModuleType) -> Iterator[str]:
    cut_off, unseen, elsewhere, unfinished = (list[int]() for _ in range(4))
    trips = [conduct.trips(world, demo) for demo in demos]
    for n, fewest_steps in enumerate(world.trips):
        own = [each[n] for each in trips if each[n]]
        if fewest_steps is None and not any(trip.arrived for trip in own):
            cut_off.append(n)
        elif fewest_steps and not any(trip.steps for trip in own):
            unseen.append(n)
        elif fewest_steps and not any(trip.arrived for trip in own):
            unfinished.append(n)
        if n not in unseen and not any(conduct.passes_start(world, demo, n) for demo in demos):
            elsewhere.append(n)
    if cut_off:
        yield f"There is no way to the goal for {_agents(cut_off)}. Open one, or move the goal."
    if unseen:
        yield f"No demo shows {_agents(unseen)} moving, so nothing was learned there. Record one."
    if astray := [n for n in elsewhere if n in unfinished]:
        yield f"No demo passes the start or reaches the goal of {_agents(astray)}. {conduct.MISCOUNTED}"
        return
    if elsewhere:
        yield f"No demo passes the start of {_agents(elsewhere)}, so the first of the way is a guess."
    if unfinished:
        yield f"No demo takes {_agents(unfinished)} to the goal, so the last of the way is a guess. Finish one."


class _Check:
    def __init__(self, fit: "Snapshot", demos: Sequence[Any]) -> None:
        self.fit, self.demos = fit, demos
        self.scenario, self.world, self.conduct = fit.scenario, fit.scenario.world, fit.conduct
        self.played = self._play()
        self.learned_trips, self.expert_trips = map(self._trips_by_agent, (self.played, demos))
        self._bumping = self._shares(lambda demo: self.conduct.bumps(self.world, demo))

    def arrival(self) -> Iterator[str]:
        lost = {}
        for n, (learned, shown) in enumerate(zip(self.learned_trips, self.expert_trips, strict=True)):
            if self.world.trips[n] is None and self.demos:  # that has been said
                continue
            # A demo that stops early says nothing of whether it would have arrived.
            cut_at = min((trip.steps for trip in learned if not trip.arrived), default=0)
            told = [trip for trip in shown if trip.arrived or trip.steps >= min(cut_at, 50)]
            own, theirs = (_share(trips, lambda trip: not trip.arrived) for trips in (learned, told))
            if _more_often(own, theirs):
                lost[n] = own, theirs
        if lost:
            n, (own, theirs) = max(lost.items(), key=lambda item: item[1][0].rate)
            against = f", against {theirs} of the demos" if theirs.episodes else ""
            others = [other for other in lost if other != n]
            too = f", and so {'does' if len(others) == 1 else 'do'} {_agents(others)}" if others else ""
            yield f"Agent {n + 1} fails to arrive in {own} of episodes{against}{too}. {self._why_lost(n)}"

    def length(self) -> Iterator[str]:
        for n, both in enumerate(zip(self.learned_trips, self.expert_trips, strict=True)):
            own, theirs = (np.array([trip.steps for trip in trips if trip.arrived], float) for trips in both)
            # Demos that were all cut off at one length lack their longest trips.
            longest = max(both[1], default=Trip(0, True), key=lambda trip: (trip.steps, not trip.arrived))
            own = own if longest.arrived else own[own <= longest.steps]
            if not len(own) or not len(theirs):
                continue
            gap, shorter = own.mean() - theirs.mean(), min(own.mean(), theirs.mean())
            by_chance = 3.3 * max(own.std(), theirs.std()) * np.sqrt(1 / len(own) + 1 / len(theirs))
            if abs(gap) > max(by_chance, 2, shorter / 4) or np.median(own) > 2 * theirs.max() + 2:
                cause = (
                    self._why_lost(n)
                    if gap > 0
                    else "The experts may wait or loop, which no reward for a place explains."
                )
                yield f"Agent {n + 1} takes {own.mean():.0f} steps, and its demos {theirs.mean():.0f}. {cause}"
                return

    def bumps(self) -> Iterator[str]:
        own, theirs = self._bumping
        if _more_often(own, theirs, OFTEN_BUMPING):
            cause = self._why_bumping()
        elif _beyond_chance(_opposite(own), _opposite(theirs)):
            joint = self.scenario.resolved.joint
            cause = "The experts may plan as if alone." if joint else "The experts may seek each other out."
        else:
            return
        yield f"Learned agents bump in {own} of episodes, against {theirs} of the demos. {cause}"

    def trespasses(self) -> Iterator[str]:
        places = {
            "what the truth forbids": lambda demo: self.conduct.violates(self.scenario, demo),
            "what was learned to be forbidden": self.fit.trespasses,
        }
        for place, enters in places.items():
            own, theirs = self._shares(enters)
            if _more_often(own, theirs):
                cause = self._why_entering()
                yield f"Learned agents enter {place} in {own} of episodes, against {theirs} of the demos. {cause}"
                return

    def _why_lost(self, agent: int) -> str:
        gamma, steps = self.scenario.resolved.gamma, self.world.trips[agent]
        if steps is None:
            return "There is no way to the goal."
        if gamma**steps < 0.2:
            return f"The goal is {steps} steps away, too far to see with γ = {gamma:.3g}: raise γ."
        if self.demos and not any(trip.arrived for trip in self.expert_trips[agent]):
            return "Nothing shows the way."
        if self.fit.walls_in(agent):
            return "Every way to the goal crosses what was learned to be forbidden."
        if not self.scenario.resolved.joint and self._bumping[0].rate > 0.25:
            return ALONE
        if self.fit.origin:
            return "The rewards are for the places of the world where they were learned."
        if any(self.conduct.waits(demo, agent) >= LONG_WAIT for demo in self.demos):
            return WAITING
        return self._in_the_settings() or "The demos say too little of what to do once off their route: add some."

    def _why_bumping(self) -> str:
        if not self.scenario.resolved.joint:
            return ALONE
        if self.scenario.settings.method == "d-icrl":
            return "D-ICRL has no cost for a bump: try M-MDCE."
        if self.conduct.take_turns(self.demos):
            return (
                "The experts take turns in more than one way, but the model assumes one equilibrium, so agents "
                "cannot agree who goes first. Keep only the demos of one way."
            )
        return self._in_the_settings() or "The demos say too little of what to do when agents meet: add some."

    def _in_the_settings(self) -> str:
        """A cause that would spoil a fit to any demos, if there is one."""
        scenario, settings = self.scenario, self.scenario.settings
        if self.fit.status == "not settled":
            return "The run had not settled."
        if settings.method == "m-mdce" and settings.solver != "likelihood":
            return f"The {settings.solver} solver may need more iterations; or try likelihood."
        if settings.method == "m-mdce" and scenario.resolved.l2 > scenario.with_settings(l2="auto").resolved.l2 * 2:
            return "The L2 penalty may be too strong: try auto."
        if scenario.truth and all(demo.generated for demo in self.demos) and scenario.truth.gamma:
            theirs, own = scenario.expert_gamma, scenario.resolved.gamma
            if not 0.5 < (1 - theirs) / (1 - own) < 2:
                return f"The experts' γ is {theirs:.3g}, and the learner's {own:.3g}: make them alike."
        if len(self.demos) > MANY_DEMOS:
            return "With so many demos, the experts likely heed something that these features cannot express."
        return ""

    def _why_entering(self) -> str:
        if self.scenario.settings.method == "m-mdce":
            return self._in_the_settings() or "Rewards only discourage: add demos, or learn constraints with D-ICRL."
        if getattr(self.world, "slip", 0):
            return "With slip, the demos show only roughly which cells are shunned, and how much: add some."
        return "The demos do not show clearly enough where the edge is: add some."

    def _play(self) -> list[Any]:
        """From where the demos begin, as often as they do."""
        chosen = self.demos[:: max(1, len(self.demos) // BATCH)]
        beginnings = Counter(self.conduct.beginning(self.world, demo) for demo in chosen).most_common(MOST_BEGINNINGS)
        beginnings, played = beginnings or [(self.world.starts, 1)], list[Any]()
        per_demo = BATCH / sum(count for _, count in beginnings)
        while len(played) < EPISODES and sum(demo.length for demo in played) < MOST_STEPS:
            for start, count in beginnings:
                played += self.fit.play(max(1, round(per_demo * count)), len(played), start)
        return played

    def _trips_by_agent(self, episodes: Sequence[Any]) -> list[list[Trip]]:
        trips = [self.conduct.trips(self.world, episode) for episode in episodes]
        return [[each[n] for each in trips if each[n]] for n in range(len(self.world.agents))]

    def _shares(self, happens: Callable[[Any], bool]) -> tuple[Share, Share]:
        return _share(self.played, happens), _share(self.demos, happens)


def _share(episodes: Sequence[Any], happens: Callable[[Any], bool]) -> Share:
    return Share(sum(map(happens, episodes)), len(episodes))


def _opposite(share: Share) -> Share:
    return Share(share.episodes - share.hits, share.episodes)


def _more_often(learned: Share, shown: Share, often: float | None = None) -> bool:
    often = often or (OFTEN if shown.episodes <= FEW_DEMOS else OFTEN_BESIDE_MANY)
    return (not shown.hits and learned.rate > often) or _beyond_chance(learned, shown)


def _beyond_chance(learned: Share, shown: Share) -> bool:
    """Whether experts who were like the learned agents would hardly ever show so few."""
    return learned.rate - shown.rate > SHARES_APART and bdtr(shown.hits, shown.episodes, learned.rate) < BY_CHANCE


def _agents(numbers: Sequence[int]) -> str:
    names = [str(n + 1) for n in numbers]
    return f"agent {names[0]}" if len(names) == 1 else f"agents {', '.join(names[:-1])} and {names[-1]}"
