"""The floor's compiled loops and its batched checks, against answers found in other ways."""

import itertools
import math

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.stats import norm

import mairl_lab as ml
from mairl_lab.experts.floor import _chances_inside
from mairl_lab.files.tables.numbers import _bare_decimals, _number
from mairl_lab.worlds.floor import DIRECTIONS, Lattice, Path, Planner, Track, check_together, first_fault, shapes_of
from mairl_lab.worlds.floor.model import Ground

DISC, BOX = ml.Obstacle((3.0, 3.0), radius=1.0), ml.Obstacle((6.0, 6.0), size=(2.5, 1.0))
EMPTY = ml.Floor((10.0, 8.0), (ml.Walker((1.0, 5.0), (9.0, 5.0), 0.6),))
FURNISHED = EMPTY.replace(obstacles=(DISC, BOX))


def scattered(count, seed=0):
    return np.random.default_rng(seed).uniform(0, EMPTY.size, (count, 2))


def test_a_move_crosses_an_obstacle_if_some_point_of_it_is_inside():
    tails, tips = scattered(400), scattered(400, 1)
    x, y = np.linspace(tails, tips, 4000).T
    assert (DISC.crossed(tails, tips) == ((x - 3) ** 2 + (y - 3) ** 2 < 1).any(axis=1)).all()
    assert (BOX.crossed(tails, tips) == ((abs(x - 6) < 1.25) & (abs(y - 6) < 0.5)).any(axis=1)).all()


@pytest.mark.parametrize("stride", [0.25, 0.3, 0.7])
def test_kernels_and_numpy_agree_on_steps_that_end_just_on_an_edge(stride):
    floor, points = FURNISHED.replace(stride=stride), np.indices((201, 161)).reshape(2, -1).T / 20
    tails, tips = points[:, None], points[:, None] + stride * DIRECTIONS
    assert (floor.landings(points) == np.where(floor.is_stopped(tails, tips)[..., None], tails, tips)).all()


@pytest.mark.parametrize("scale, decimals", [(1, 3), (0.01, 5), (10_000, -1)])
def test_a_step_is_a_rounded_noisy_stride_unless_it_leaves_the_floor(scale, decimals):
    floor = ml.Floor((10 * scale, 8 * scale), (ml.Walker((0, 0), (scale, scale), scale),))
    points, headings = scale * scattered(500), np.arange(500) % 8
    moves = floor.step_length * (DIRECTIONS[headings] + floor.noise * np.random.default_rng(1).normal(size=(500, 2)))
    tips = np.round(points + moves, decimals)
    wanted = np.where(((tips >= 0) & (tips <= floor.size)).all(axis=1, keepdims=True), tips, points)
    assert (floor.stepped(points, headings, np.random.default_rng(1)) == wanted).all()


def test_values_between_nodes_are_scipys_bilinear_ones():
    lattice, points = Lattice(EMPTY, 0, 1.5, 0.9), scattered(500)
    values = np.append(np.random.default_rng(0).normal(size=len(lattice.nodes)), 0.0)
    table = np.zeros(lattice.counts)
    table[tuple(np.rint(lattice.nodes / lattice.spacing).astype(int).T)] = values[:-1]
    axes = [np.linspace(0, side, count) for side, count in zip(EMPTY.size, lattice.counts, strict=True)]
    wanted = RegularGridInterpolator(axes, table)(points) * ~EMPTY.has_arrived(0, points)
    numbers, weights = lattice.around(points)
    assert lattice.read(values, points) == pytest.approx(wanted, abs=1e-9)
    assert (values[numbers] * weights).sum(axis=1) == pytest.approx(wanted, abs=1e-9)


def test_a_planner_looks_one_step_ahead_and_gains_nothing_by_being_stopped():
    planner = Planner(Lattice(FURNISHED, 0, 1.5, 0.9), lambda at: np.sin(3 * at[..., 0]) - 2)
    points = scattered(300)[FURNISHED.is_free(scattered(300))]
    for point, ends, chances in zip(points, FURNISHED.landings(points), planner.policy(points), strict=True):
        pay, ahead, stopped = planner.pay(ends), planner.value(ends), (ends == point).all(axis=1)
        ahead[stopped] = ahead[stopped].clip(max=(pay + 0.9 * ahead)[~stopped].max())
        odds = np.exp(pay + 0.9 * ahead)
        assert chances == pytest.approx(odds / odds.sum())


def test_each_pixel_is_under_its_own_centre_and_the_last_under_the_far_corner():
    ground, shape = Ground(ml.FloorScenario(EMPTY)), EMPTY.pixels.shape[:2]
    assert np.array_equal(ground.pixel_under(EMPTY.pixels), np.indices(shape))
    assert ground.spot_under(np.array(EMPTY.size)) == math.prod(shape) - 1


def test_experts_fear_an_obstacle_by_the_normal_distribution():
    points = scattered(2000)
    wanted = norm.cdf(-np.minimum(DISC.clearance(points), BOX.clearance(points)) / 0.2)
    assert _chances_inside(shapes_of([DISC, BOX]), 0.2, points) == pytest.approx(wanted, abs=1e-15)


def test_played_tracks_are_what_the_checked_constructors_make():
    scenario = ml.demonstrate(ml.FloorScenario(FURNISHED, truth=ml.load("floor").truth), 20)
    for demo in scenario.demos:
        (path,) = demo.paths
        assert repr(demo) == repr(Track((Path(path.points, path.headings),), generated=True))
        moves = np.diff(path.points, axis=0)
        assert ((moves * DIRECTIONS[list(path.headings)]).sum(axis=1) >= 0).all() and FURNISHED.finishes(0, path)


def test_tracks_checked_together_each_get_their_own_fault():
    lines = {
        ((1, 1), (1.5, 1), (math.inf, 1)): (2, 0, "is off the floor"),
        ((1, 1), (1.5, 1), (9, 1), (3, 3)): (3, 0, "is inside a solid obstacle"),
        ((6, 5), (6, 5.4), (6, 6.6)): (1, 0, "goes through a solid obstacle"),
        ((8.2, 5), (8.8, 5)): None,
        (): None,
        ((8.2, 5), (8.8, 5), (9, 5)): (1, 0, "goes on after arriving"),
        ((1, 1), (9, 1)): (0, 0, "jumps too far"),
    }
    for pair in itertools.product(lines, repeat=2):
        tracks = [Track((Path(line, (0,) * (len(line) - 1)),)) for line in pair]
        check_together(FURNISHED, tracks)
        assert [first_fault(FURNISHED, track) for track in tracks] == [lines[line] for line in pair]
    through = Track((Path(((6, 5.4), (6, 6.6)), (2,)),))
    assert first_fault(FURNISHED, through) and not first_fault(EMPTY, through)


def test_bare_decimals_are_read_in_bulk_as_they_are_one_by_one():
    cells = [whole + part for whole in ("0", "7", "07", "123", "1234") for part in ("", ".5", ".250", ".2500")]
    assert list(zip(*_bare_decimals(cells), strict=True)) == [_number(cell)[:2] for cell in cells]
    assert all(_bare_decimals(["1", odd]) is None for odd in ("", "-1", "1,5", "1e3", "1\n2", "1.2.3", "9" * 200))
