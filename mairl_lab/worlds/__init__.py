"""What every kind of world shares. `grid/` and `floor/` are the kinds: their rules, features and couplings."""

from .cost import BASE_BYTES, DEFAULT_LIMIT_GB, Cost
from .kind import AnyDemo, AnyTruth, AnyWorld, Place, Places, Reward, Trip
from .model import Model
from .scenario import CONSTRAINED_STEP, FORBIDDEN_COST, AnyScenario, OwnFeatures, as_scenario, without
from .settings import ABOUT, Change, Coupling, Link, Settings, written
