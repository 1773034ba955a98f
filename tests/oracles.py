"""Slow and plain answers, which the lab's own are tested against."""

import itertools
import math
from collections import defaultdict

from mairl_lab.worlds.grid import rules


def outcomes(world, cells, actions):
    """Everything that one joint action can lead to, with its chance."""
    options = rules._own_moves(world, cells, actions)
    chances = defaultdict(float)
    for aims in itertools.product(*options):
        chance = math.prod(own[aim] for own, aim in zip(options, aims, strict=True))
        chances[rules._settled(world, cells, aims)] += chance
    return dict(chances)
