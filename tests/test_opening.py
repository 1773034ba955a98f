"""The app's Open button, and merging several people's files."""

import io
import re

import openpyxl
import pytest
from helpers import REFERENCE, grid, wandering

import mairl_lab as ml
from mairl_lab.app.state import opening
from mairl_lab.app.state.session import Session
from mairl_lab.files import scenarios

WORLD = grid(3, 3, [(0, 0), (2, 2)])
STUDENTS = [ml.Scenario(WORLD, wandering(WORLD, 2, seed)) for seed in range(3)]


def inputs(*names):
    return {name: (REFERENCE / "inputs" / name).read_bytes() for name in names}


def after_opening(files):
    session = Session(ml.load("gw1"))
    session.do(lambda: opening.open_files(session, files))
    return session


def test_demos_open_from_tabbed_text_and_workbooks_and_the_banner_says_what_was_assumed():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["x", "y"], [1, 5], [9, 5]):
        book.active.append(row)
    book.save(saved)
    tables = {"a.txt": "x\ty\n1\t5\n9\t5".encode("utf-16"), "b.xlsx": saved.getvalue()}
    session = after_opening(tables | inputs("two-way.json", "units.csv", "clock-times.csv"))
    assert [demo.length for demo in session.workspace.scenario.demos] == [12] * 4
    for words in ("Read 4 demos", "a.txt: There is no demo column", "units.csv: Read 'time (s)' as step"):
        assert words in session.banner.words and not session.banner.is_error


def test_a_typed_map_opens_with_a_word_on_its_blank_cells():
    session = after_opening(inputs("blank-cells.txt"))
    assert session.workspace.world.shape == (3, 4) and "3 blank cells as floor" in session.banner.words


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (inputs("pixels.json", "pixels.csv"), "may mean 1200 or 1.2"),
        (inputs("counted-from-one.json", "counted-from-one.csv"), "count from 1"),
        (inputs("two-way.json", "two-way.csv"), "begins in agent 1's goal"),
        ({"room.map": b"...", "trips.scen": b"version 1\nnonsense"}, "trips.scen: line 2"),
        ({"old.xls": b"\xd0\xcf\x11\xe0"}, "does not read .xls workbooks"),
    ],
    ids=range(5),
)
def test_a_refused_file_is_named_and_changes_nothing(files, message):
    session = after_opening(files)
    assert session.banner.is_error and message in session.banner.words and not session.workspace.past


def test_a_file_with_no_demos_in_use_is_no_learner():
    shelved = STUDENTS[1].with_demos(demo.replace(left_out=True) for demo in STUDENTS[1].demos)
    handed_in = {"a.json": ml.Scenario(WORLD), "b.json": STUDENTS[0], "c.json": shelved, "d.json": STUDENTS[2]}
    session = after_opening({name: scenarios.dumps(each).encode() for name, each in handed_in.items()})
    assert [demo.learner for demo in session.workspace.scenario.demos] == [0, 0, None, None, 1, 1]
    assert "are 2 learners" in session.banner.words and "from a.json and c.json" in session.banner.words


@pytest.mark.parametrize(
    ("odd", "difference"),
    [
        (WORLD.replace(map=["...", ".#.", "..."]), r"\[1, 1\] is a wall, not floor"),
        (WORLD.replace(map=["...."] * 3), "its map is 3 × 4, not 3 × 3"),
        (grid(3, 3, [(0, 0), (2, 1)]), r"agent 1's goal is \[2, 1\], not \[2, 2\]"),
        (grid(3, 3, [(0, 0), (2, 2)], [(1, 1), None]), "its number of agents is 2, not 1"),
        (WORLD.replace(slip=0.1, stay=True), "its slip is 0.1, not 0.0; its stay is true, not false"),
        (WORLD.replace(barriers=[ml.Barrier((0, 0), (0, 1), 0.5)]), r'it has the barrier {"from": \[0, 0\]'),
        (ml.load("floor").world, "it is a floor, not a grid"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("place", [0, 2])
def test_a_refused_merge_blames_the_odd_file_and_says_what_differs(odd, difference, place):
    files = {f"good {n}": student for n, student in enumerate(STUDENTS)}
    files["odd"] = (ml.Scenario if isinstance(odd, ml.World) else ml.FloorScenario)(odd)
    names = [*list(files)[:place], "odd", *list(files)[place:-1]]
    with pytest.raises(ml.LabError, match=f"^odd has a different world from good 0 and 2 more: {difference}"):
        ml.merge([files[name] for name in names], names=names)


def test_a_merge_says_whose_settings_it_keeps_and_ignores_the_order_of_obstacles():
    solids = [ml.Obstacle((5, 1), 0.5), ml.Obstacle((5, 9), 0.5)]
    one, other = (ml.Floor((10, 10), [ml.Walker((1, 5), (9, 5), 0.6)], order) for order in (solids, solids[::-1]))
    track = ml.Track([ml.stroke_to_path(one, 0, [(1, 5), (9, 5)])])
    mine, yours = ml.FloorScenario(one, [track], name="Mine"), ml.FloorScenario(other, [track], name="Yours")
    with pytest.warns(ml.LabWarning) as caught:
        assert ml.merge([mine, yours.with_settings(seed=3)]) == mine.with_demos([track, track])
    assert "settings and the truth are those of Mine, and differ in Yours" in str(caught[-1].message)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv": "student,demo,step,row,col\nAnn,1,0,2,0\nBo,1,0,2,0"}, "'student' is not read"),
        ({"a.csv": "step,row1,col1,row2,col2\n0,2,0,2,2"}, "columns for each agent, such as row1"),
        ({"a.txt": "My maze\n1.A"}, "line 1 holds 'M'.*no title"),
        ({"a.txt": "0 0 1\n0 1 0"}, "line 1 holds '0'; use . for floor"),
        ({"a.csv": "1,,,A\n,#,,\n2,,,B"}, "Read 7 blank cells as floor"),
        ({"a.csv": "demo,step,row,col,learner\n1,0,2,0,1\n1,1,2,1,1"}, "learner 1 is Learner 2 on the screen"),
    ],
)
def test_the_message_names_the_real_cause(files, words):
    session = Session(ml.load("puddles"))
    session.do(lambda: opening.open_files(session, {name: text.encode() for name, text in files.items()}))
    assert re.search(words, session.banner.words)


def test_a_file_that_is_merged_twice_is_pointed_out():
    own, said = ml.load("gw1"), []
    own = own.with_demos(demo.replace(generated=False) for demo in own.demos)
    ml.merge([own, own], names=["a.json", "a (1).json"], tell=said.append)
    assert said == ["The recorded demos of a (1).json are also in an earlier file, and count twice."]
