"""After any edit, a demo is still true of its agents and its world, or is set aside with a reason."""

import pytest
from helpers import grid, opened, press, stroke

import mairl_lab as ml
from mairl_lab.files import scenarios
from mairl_lab.worlds.grid import edits


def reasons(scenario):
    return {scenario.why_untrue(scenario.world, demo) for demo in scenario.demos}


def test_a_demo_does_not_pass_to_other_agents_even_if_they_share_its_goals():
    gw2 = ml.load("gw2")
    three = gw2.with_world(edits.add_agent(gw2.world).with_agent(2, goal=gw2.world.goals[0]))
    assert reasons(three) == {"it was made without agent 3"}
    assert three.without_agent(2) == gw2
    others = ml.loads(scenarios.dumps(three.without_agent(0)))
    assert others.world.goals == gw2.world.goals and not others.used_demos
    assert reasons(others) == {"one of its agents has been removed"}


def test_moving_a_flag_sets_aside_the_demos_that_made_for_it_until_it_is_back():
    crossing = ml.load("crossing")
    moved = ml.loads(scenarios.dumps(crossing.with_world(crossing.world.with_agent(0, goal=(4, 2)))))
    assert not moved.used_demos
    assert reasons(moved) == {"agent 1 was making for [0, 4], and its flag has changed since"}
    assert moved.with_world(crossing.world) == crossing


def test_a_flag_that_is_put_where_a_demo_ends_finishes_it():
    world = grid(1, 4, [(0, 0), (0, 3)])
    scenario = ml.Scenario(world, (ml.follow_routes(world, [[(0, 0), (0, 1)]]),))
    moved = scenario.with_world(world.with_agent(0, goal=(0, 1)))
    assert scenario.is_unfinished(scenario.demos[0]) and not moved.is_unfinished(moved.used_demos[0])


def test_on_a_floor_a_stroke_stays_with_its_agent_as_others_come_and_go():
    session = opened("gw1")
    session.do(lambda: session.open_preset("empty-floor"))
    session.do(session.editor.add_agent)
    session.editor.set_mode("Record")
    for agent in session.workspace.world.agents:
        stroke(session, *((0.8 * y - 0.5, 0.8 * x - 0.5) for x, y in (agent.start, agent.goal)))
    second = session.workspace.scenario.demos[1].paths[1]
    session.do(session.editor.add_agent)
    assert len(session.workspace.scenario.used_demos) == 2
    session.do(lambda: session.workspace.remove_agent(0))
    (kept,) = session.workspace.scenario.used_demos
    assert kept.paths[0] == second and not kept.paths[1].points and session.workspace.scenario.demos[0].set_aside


def test_backspace_reopens_the_last_demo_and_goes_no_further_than_its_start():
    session = opened(grid(2, 3, [(0, 0), (0, 2)]))
    stroke(session, (1, 1))
    session.editor.set_mode("Record")
    press(session, *["ArrowRight"] * 4, "Backspace")
    assert len(session.workspace.scenario.demos) == 1 and session.workspace.work.take.length == 1
    press(session, *["Backspace"] * 9)
    work = session.workspace.work
    assert (work.scenario.world.map[1], len(work.scenario.demos), work.take) == (".#.", 1, None)


def test_an_edit_in_mid_demo_says_that_the_fragment_is_kept():
    session = opened(grid(2, 3, [(0, 0), (0, 2)]))
    session.editor.set_mode("Record")
    press(session, "ArrowRight")
    session.do(lambda: session.workspace.set_world(edits.paint(session.workspace.world, [(1, 0)], wall=True)))
    assert session.banner.words == "The unfinished demo is kept, as demo 1."


@pytest.mark.parametrize("stay", [False, True])
def test_a_half_drawn_route_does_not_cut_anothers_short(stay):
    session = opened(grid(2, 4, [(0, 0), (0, 3)], [(1, 0), (1, 3)], stay=stay))
    session.editor.set_mode("Record")
    session.editor.choose_tool("Routes")
    stroke(session, (0, 0), (0, 3))
    stroke(session, (1, 0), (1, 1))
    session.do(lambda: session.editor.routes.record(1))
    if stay:
        assert session.workspace.scenario.demos[0].cells[-1] == ((0, 3), (1, 1))
    else:
        assert "Agent 2's route stops early" in session.banner.words and not session.workspace.scenario.demos


def test_on_a_shared_goal_the_flag_under_the_pointer_is_the_one_that_moves():
    for across, goals in ((0.75, ((0, 2), (0, 1))), (1.25, ((0, 1), (0, 2)))):
        session = opened("gw2")
        stroke(session, (0, across), (0, 2))
        assert session.workspace.world.goals == goals
