"""A continuous floor: its step rule, its tracks, and the lattice and features that planners get from them."""

from .lattice import Lattice, Planner, landing_features, walk_together
from .model import FloorModel, Ground
from .scenario import FloorScenario, FloorTruth
from .tracks import Track, check_together, first_fault, stroke_to_path
from .world import (
    DIRECTIONS,
    HEADINGS,
    PIXELS_PER_STRIDE,
    Floor,
    Obstacle,
    Path,
    Point,
    Walker,
    inside_any,
    paths_of,
    shapes_of,
)
