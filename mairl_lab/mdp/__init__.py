"""One planner in an ordinary Markov decision process. Read `plain.py` first: `soft.py` does the same, fast."""

from .evidence import Evidence
from .features import Features
from .loss import Loss, LossPoint, Slopes
from .problem import WEIGHT_LIMIT, Estimate, InverseProblem, is_out_of_bounds, stacked
from .process import Mdp, OwnMoves
