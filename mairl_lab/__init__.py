"""MAIRL Lab: multi-agent inverse reinforcement learning that you can watch."""

from .api import demonstrate, fit, nash_equilibria, steps
from .core.demos import Demo
from .core.errors import LabError
from .core.routes import follow_routes
from .core.scenario import Reward, Scenario, Truth
from .core.settings import Settings
from .core.world import Agent, Barrier, World
from .files.maps import load_map
from .files.merging import merge
from .files.notes import LabWarning
from .files.scenarios import load, loads, save
from .files.spreadsheets import load_demos, save_demos
from .floor.strokes import stroke_to_path
from .floor.world import Floor, FloorScenario, FloorTruth, Obstacle, Path, Track, Walker

__all__ = [
    "Agent", "Barrier", "Demo", "Floor", "FloorScenario", "FloorTruth", "LabError", "LabWarning", "Obstacle",
    "Path", "Reward", "Scenario", "Settings", "Track", "Truth", "Walker", "World", "demonstrate", "fit",
    "follow_routes", "load", "load_demos", "load_map", "loads", "merge", "nash_equilibria", "save", "save_demos",
    "steps", "stroke_to_path",
]  # fmt: skip
