"""Slow and plain answers, which the lab's own are tested against."""

from collections import defaultdict

from mairl_lab.worlds.grid import rules


def outcomes(world, cells, actions):
    """Everything that one joint action can lead to, with its chance."""
    chances = defaultdict(float)
    for outcome, chance in rules._combine(world, cells, rules._own_moves(world, cells, actions)):
        chances[outcome] += chance
    return dict(chances)
