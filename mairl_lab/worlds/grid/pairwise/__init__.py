"""Pairwise coupling. It is ours, not the paper's, and `lookahead.py` opens with its equations.

A cell is its number in `world.floor`, and a placement (agents,) has every agent's. C counts the floor's cells, A the
actions, K an agent's own moves, and H the steps of look-ahead.
"""

from .model import PairwiseModel
from .plans import Planner
from .policy import PairwisePolicy
from .steps import SeenSteps
