import pytest

import mairl_lab as ml
from mairl_lab.files.maps import read_map

MAP = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nS..W\n"
SCEN = "version 1\n0\tmy map.map\t4\t2\t2\t1\t0\t0\t3.0\n0\tmy map.map\t4\t2\t1\t0\t0\t1\t2.0\n"


def read(text, scen=None, agents=None):
    return read_map(text.encode(), "mine.map", scen and scen.encode(), agents)


@pytest.mark.parametrize("text", [MAP, "\ufeff" + MAP.replace("\n", "\r\n\r\n"), MAP.upper()])
def test_a_moving_ai_map_with_x_as_the_column(text):
    world = read(text, SCEN).world
    assert world.map == ("..##", "...#")
    assert world.agents == (ml.Agent((1, 2), (0, 0)), ml.Agent((0, 1), (1, 0)))
    assert len(read(text, SCEN, 1).world.agents) == 1


def test_without_a_scen_agents_are_placed_where_they_can_reach_their_goals():
    world = read(".#...\n##...", agents=3).world
    assert len(world.agents) == 3
    assert all(agent.start in world.distances_to(agent.goal) for agent in world.agents)


def test_a_large_map_comes_ready_to_fit():
    assert read("\n".join(["." * 64] * 64)).settings.coupling == "independent"


@pytest.mark.parametrize("text", ["1.b\n.#.\na.2", "1 . B\n. # .\n\nA . 2\n", "1,.,B\n.,#,.\nA,.,2"])
def test_a_typed_picture(text):
    assert read(text).world == ml.World(("...", ".#.", "..."), (ml.Agent((0, 0), (2, 0)), ml.Agent((2, 2), (0, 2))))


def test_s_and_g_are_one_agent():
    assert read("S.G").world.agents == (ml.Agent((0, 0), (0, 2)),)


@pytest.mark.parametrize(
    ("text", "scen", "agents", "message"),
    [
        ("type octile\nheight 256\nwidth 256\nmap\n", None, None, "256 × 256, and the limit is 128"),
        (MAP.replace("height 2", "height 3"), None, None, "height 3, but 2 rows"),
        (MAP.replace(".G@T", ".G@"), None, None, "line 5 has 3 cells"),
        (MAP, SCEN.replace("\t4\t", "\t9\t"), None, "9 wide"),
        (MAP, SCEN, 3, "lists 2 agents"),
        (MAP, None, 9, "1 to 8 agents"),
        ("1.?", None, None, "line 1 holds '\\?'"),
        ("1.B", None, None, "goal B has no start 2"),
        ("##", None, None, "no floor"),
    ],
)
def test_a_bad_map_is_refused(text, scen, agents, message):
    with pytest.raises(ml.LabError, match=message):
        read(text, scen, agents)
