"""Agents whose rewards are known: they generate demos, and learned agents are scored against them."""

from .floor import run_scores
from .generating import STEP_LIMIT, DemoLimit, demonstrate, demonstrate_within, nash_equilibria
from .grid import cell_scores, in_company, reward_scores, soft_equilibrium
