"""MAIRL Lab: multi-agent inverse reinforcement learning that you can watch."""

from .api import fit, steps
from .core.demos import Demo
from .core.errors import LabError
from .core.routes import follow_routes
from .core.scenario import Reward, Scenario, Truth
from .core.settings import Settings
from .core.world import Agent, Barrier, World
from .files.scenarios import load, save

__all__ = [
    "Agent",
    "Barrier",
    "Demo",
    "LabError",
    "Reward",
    "Scenario",
    "Settings",
    "Truth",
    "World",
    "fit",
    "follow_routes",
    "load",
    "save",
    "steps",
]
