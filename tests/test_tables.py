"""Tables of demos from other programs: each gives what its author meant, or a message that names the cause."""

import csv
import datetime
import io
import re
import zipfile
from unittest.mock import patch

import openpyxl
import pytest
from helpers import REFERENCE, grid, wandering, worlds
from hypothesis import given
from hypothesis import strategies as st

import mairl_lab as ml
from mairl_lab.files import spreadsheets, text
from mairl_lab.files.spreadsheets import demos_csv, read_demos

INPUTS = REFERENCE / "inputs"
ROOM, PIXELS = ml.load(INPUTS / "two-way.json"), ml.load(INPUTS / "pixels.json")
CORNER = ml.Scenario(grid(5, 5, [(4, 0), (0, 4)]))
PAIR = ml.Scenario(grid(2, 3, [(0, 0), (0, 1)], [(1, 0), (1, 1)]))
ACROSS = ml.Track([ml.Path([(1 + 0.625 * t, 5) for t in range(13)], [0] * 12)])
UP = ml.Demo([[(4, 0)], [(3, 0)]], [["up"]])


def read(content, scenario, name="log.csv"):
    """The demos, and what was said of them."""
    notes = []
    demos = read_demos(scenario, content.encode() if isinstance(content, str) else content, name, notes.append)
    return demos, " ".join(notes)


def line_through(*points, floor=PIXELS):
    return ml.Track([ml.stroke_to_path(floor.world, 0, points)])


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "scenario", "demo", "said"),
    [
        ("clock-times", ROOM, ACROSS, "strides of 0.625"),
        ("units", ROOM, ACROSS, "unit to be 'm'"),
        ("named-agent", CORNER, UP, "'red' as agent 1"),
    ],
)
def test_ordinary_files_are_read_and_python_is_told_what_was_assumed(name, scenario, demo, said):
    with pytest.warns(ml.LabWarning, match=f"{name}.csv: .*{said}") as caught:
        assert ml.load_demos(scenario, INPUTS / f"{name}.csv").demos == (demo,)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_file_saved_by_r_needs_no_assumption():
    assert read((INPUTS / "saved-by-r.csv").read_bytes(), CORNER) == ([UP], "")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pixels", "row 4: x is '1,200', which may mean 1200 or 1.2"),
        ("counted-from-one", "rows and columns seem to count from 1.*take 1 from each"),
        ("two-way", "row 2 .* begins in agent 1's goal and leaves it"),
    ],
)
def test_files_that_could_be_misread_are_refused_with_the_cause(name, message):
    with pytest.raises(ml.LabError, match=f"{name}.csv: {message}"):
        ml.load_demos(ml.load(INPUTS / f"{name}.json"), INPUTS / f"{name}.csv")


def test_the_cure_for_two_way_tracks_works():
    header, *rows = csv.reader((INPUTS / "two-way.csv").read_text().splitlines())
    westward = {demo for demo, step, _, x, _ in rows if step == "780" and float(x) > 5}
    cured = [header, *([demo, step, 2 if demo in westward else 1, x, y] for demo, step, _, x, y in rows)]
    both = ROOM.world.replace(agents=(*ROOM.world.agents, ml.Walker((9, 5), (1, 5), 0.6)))
    tracks, _ = read(spreadsheets.csv_text(cured), ml.FloorScenario(both))
    assert [sum(both.finishes(n, track.paths[n]) for track in tracks) for n in (0, 1)] == [10, 10]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("x,y\n1,5\n9,5", "all the rows are one demo.*taken in their order"),
        ("track,t,x,y\na,1,9,5\na,0,1,5", "'track' as demo and 't' as step"),
        ("Track ID\tFrame\tX [m]\tY [m]\tSpeed\n7\t10\t1\t5\t2\n7\t20\t9\t5\t2", "Ignored 1 column: 'Speed'"),
        ("x y\n1 5\n9 5", "strides"),
        ("Tuesday\n\nx;y\n1,000;5,000\n9,000;5,000", "Skipped 1 row above.*commas in numbers as decimal marks"),
        ("time,x,y\n1:00:00 PM,9,5\n12:59:59 PM,1,5", "'time' as step"),
        ("time,x,y\n10:00.0,9,5\n9:59.5,1,5", "'time' as step"),
        ("time,x,y\n01/02/2024 10:00:01,9,5\n01/02/2024 9:59:59,1,5", "'time' as step"),
        ("time,x,y\n2024-05-02T00:00:00Z,9,5\n2024-05-02T01:59:59+02:00,1,5", "'time' as step"),
        ("demo,x,y\nJose\u0301,1,5\nJOS\xc9,9,5", "strides"),
        ("x,y\n1,5\n9,5\n9,9", "Cut 1 path at the goal"),
    ],
)
def test_a_track_with_other_columns_is_read(content, said):
    tracks, notes = read(content, ROOM)
    assert tracks == [ACROSS] and re.search(f"log.csv: .*{said}", notes)


@pytest.mark.parametrize(
    ("rows", "x"),
    [
        ("100.5;500\n1,200;500", 1200),
        ("100,5;500\n1.200;500", 1200),
        ("100,5;500\n1 200;500", 1200),
        ("100.5;500\n1,200.5;500", 1200.5),
        ("100,5;500\n1.200,5;500", 1200.5),
        ("100,5;500\n600,125;500", 600.125),
    ],
)
def test_the_other_numbers_show_what_a_mark_means(rows, x):
    assert read(f"x;y\n{rows}", PIXELS)[0] == [line_through((100.5, 500), (x, 500))]


@pytest.mark.parametrize(
    ("scenario", "content", "message"),
    [
        (PIXELS, "x;y\n100;500\n1.200;500", "row 3: x is '1.200', which may mean 1200 or 1.2"),
        (PIXELS, "x;y\n100.5;500,5\n1,200;500", "row 3: x is '1,200'"),
        (ROOM, 't,x,y\n500,1,5\n"1,000",9,5', "row 3: t is '1,000'"),
        (ROOM, "x,y\n0.1,0.5\n0.9,0.5", "scaled from 0 to 1.*multiply x by 10"),
        (ROOM, "x,y\n0.3,0.1\n0.9,0.8", "scaled from 0 to 1.*multiply x by 10"),
        (PIXELS, "x,y\n5.2,46.3\n93.7,46.3", "percentages"),
        (ROOM, "x,y\n5,1\n5,9", "swapped"),
        (ROOM, "x (m),y (cm)\n1,5\n9,5", "different units"),
        (ROOM, "x,y\n1,5\n1.2,5", "no demo is as long as one step"),
        (ROOM, "id,x,y\n1,1,5\n2,9,5", "check that 'id' names demos"),
        (ROOM, "t,x,y\n0,1,5\n1,9,5\n0,1,5\n1,9,5", "rows 2 and 4 .* add a column demo"),
        (ROOM, "t,x,y\n23:59:59,1,5\n00:00:01,9,5", "rows 2 and 3 .* clock had gone round"),
        (ROOM, "t,x,y\n1/2/2024 23:59,1,5\n2/2/2024 0:01,9,5", "row 3: the date '2/2/2024'"),
        (ROOM, "t,x,y\n12:00:00,1,5\n3,9,5", "rows 2 and 3 write t in different ways"),
        (ROOM, 'x,y,note\n1,5,"6 wide\n5,5,\n9,5,', "row 2 opens a quote"),
        (ROOM, "row,col\n1,5", "row and col are for a grid"),
        (CORNER, "x,y\n0,4\n0,3", "x and y are for a floor"),
        (CORNER, "row,col\n5,1\n4,1", "count from 1"),
        (CORNER, "row,col\n0,0\n1,0", "count from the bottom"),
        (CORNER, "row,col\n0,4\n0,3", "swapped"),
        (CORNER, "step,row,col\n0,4,0\n0.5,3,0", "row 3: steps must be whole numbers"),
        (CORNER, "step,row,col\n0,4,0\n2,3,0", "no row for agent 1 at step 1"),
        (PAIR, "agent,row,col\nred,0,2\nblue,1,2", "row 2: agent must be from 1 to 2, not 'red'; where the rows"),
        (CORNER, "agent,row,col\nred,4,0\nblue,1,2", "the table has 2 agents and the world has 1"),
    ],
)
def test_a_table_that_is_ambiguous_or_in_other_terms_is_refused(scenario, content, message):
    with pytest.raises(ml.LabError, match=f"log.csv: .*{message}"):
        read(content, scenario)


@pytest.mark.parametrize(("first", "second"), [("red", "blue"), ("0", "1"), ("17", "4"), ("agent_1", "agent_2")])
def test_agents_with_other_names_go_by_where_they_begin(first, second):
    (demo,), _ = read(f"t,agent,row,col\n.5,{second},1,0\n.5,{first},0,0\n2,{second},1,1\n2,{first},0,1", PAIR)
    assert demo == ml.Demo([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], [["right", "right"]])


@pytest.mark.parametrize(
    ("scenario", "content", "said"),
    [
        (CORNER, "row,col,action\n4,0,up\n3,0,up", "Left out 1 action in the last row"),
        (CORNER, "row,col\n2,2\n2,3", "No demo begins on a start or ends at a goal"),
        (CORNER, "row,col\n4,0\n4,0", "1 action could not be told"),
        (ROOM, "demo,x,y\nann,1,5\nann,9,5\nanne,9,5", "no step in 1 demo: 'anne'"),
        (CORNER, "demo,step,agent,row,col,action\n1,0,1,0,0,down\n1,1,1,1,0,", "as it stands, but rows seem"),
    ],
)
def test_what_is_doubtful_or_left_out_is_said(scenario, content, said):
    assert said in read(content, scenario)[1]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_text_as_windows_saves_it(encoding):
    assert read("demo\tx\ty\r\nJosé\t1\t5\r\nJosé\t9\t5\r\n".encode(encoding), ROOM, "log.txt")[0] == [ACROSS]


def test_a_workbook_keeps_its_numbers_and_times_and_says_which_sheet_was_read():
    noon = datetime.datetime(2024, 5, 1, 12)
    rows = [["Walk"], [], ["time", "x", "y"], [noon + datetime.timedelta(seconds=0.5), 1.234, 500], [noon, 900, 500]]
    tracks, notes = read(workbook(About=[["Notes"]], Walks=rows), PIXELS, "log.xlsx")
    assert tracks == [line_through((900, 500), (1.234, 500))] and "sheet 'Walks', and not 'About'" in notes
    with pytest.raises(ml.LabError, match="row 6: x must be a number, not ''"):
        read(workbook(Walks=[*rows, [noon, "=1+1", 5]]), PIXELS, "log.xlsx")


def test_workbooks_that_cannot_be_read_are_refused_by_name():
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/worksheets/sheet1.xml", b" " * (text.MAX_FILE_BYTES + 1))
    whole = workbook(Walks=[["x", "y"], [1, 5], [9, 5]])
    for name, content, message in [
        ("log.xlsx", swollen.getvalue(), "unpacks to more than 50 MB"),
        ("log.xlsx", whole[:-99], "not an .xlsx workbook, or it is damaged"),
        ("log.ods", whole, "does not read .ods workbooks"),
        ("log.csv", whole, "name it .xlsx"),
    ]:
        with pytest.raises(ml.LabError, match=message):
            read(content, ROOM, name)


@given(worlds(), st.integers(0, 99), st.sampled_from(["csv", "utf-16", "xlsx"]))
def test_grid_demos_that_begin_anywhere_come_back_from_any_form(world, seed, form):
    whole = wandering(world, 3, seed)
    demos = [ml.Demo(demo.cells[t:], demo.actions[t:]) for demo in whole for t in [min(seed % 4, demo.length)]]
    scenario = ml.Scenario(world, demos)
    written = demos_csv(scenario)
    if form == "xlsx":
        rows = [[int(cell) if cell.isdigit() else cell for cell in row] for row in csv.reader(written.splitlines())]
        assert read(workbook(Demos=rows), scenario, "log.xlsx")[0] == demos
    else:
        assert read(written.encode("utf-8" if form == "csv" else form), scenario)[0] == demos


SHARES = st.integers(0, 1000).map(lambda thousandths: thousandths / 1000)


@given(
    st.sampled_from([1e-3, 1, 2, 10, 1920, 1e6]), st.lists(st.lists(st.tuples(SHARES, SHARES), max_size=4), min_size=1)
)
def test_tracks_on_a_floor_of_any_size_come_back(side, strokes):
    floor = ml.Floor((side, side), [ml.Walker((side / 10, side / 2), (side * 0.9, side / 2), side / 16)] * 2)
    paths = [ml.stroke_to_path(floor, 0, [(x * side, y * side) for x, y in stroke]) for stroke in strokes]
    seen = ml.Path([floor.starts[0]])
    scenario = ml.FloorScenario(floor, [ml.Track([path, seen], learner=n % 3 or None) for n, path in enumerate(paths)])
    assert tuple(read(demos_csv(scenario), scenario)[0]) == scenario.demos


def test_the_limit_on_rows_allows_for_every_agent(monkeypatch):
    scenario = ml.load("crossing")
    steps = sum(demo.length + 1 for demo in scenario.demos)
    monkeypatch.setattr(spreadsheets, "MAX_DEMO_STEPS", steps)
    assert len(read(demos_csv(scenario), scenario)[0]) == len(scenario.demos)
    monkeypatch.setattr(spreadsheets, "MAX_DEMO_STEPS", steps - 1)
    with pytest.raises(ml.LabError, match=f"limit of {steps - 1:,} steps"):
        read(demos_csv(scenario), scenario)


def test_limits_are_checked_before_rows_are_read_or_lines_stepped_off():
    with pytest.raises(ml.LabError, match="limit for this world is 1,000,000 rows"):
        read("x,y\n" + "not read\n" * 1_000_100, ROOM)
    fine = ml.FloorScenario(ROOM.world.replace(stride=10 / 64))
    with pytest.raises(ml.LabError, match="these lines would pass the limit"):
        read("x,y\n1,5\n" + "0,0\n10,10\n" * 6000, fine)


def test_saving_says_what_the_table_lacks_and_writes_nothing_unreadable(tmp_path):
    scenario = CORNER.with_demos([UP, UP.replace(left_out=True)])
    with pytest.warns(ml.LabWarning, match="lacks 1 demo"):
        ml.save_demos(scenario, tmp_path / "log.csv")
    for unwritable, name, message in [(CORNER, "none.csv", "no demos"), (scenario, "log.xlsx", "not workbooks")]:
        with pytest.raises(ml.LabError, match=message):
            ml.save_demos(unwritable, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


@given(worlds(), st.integers(0, 99), st.sampled_from([5, 6]))
def test_a_table_reads_the_same_in_any_size_of_batch_and_part(world, seed, column_count):
    scenario = ml.Scenario(world, wandering(world, 5, seed))
    content = "\n".join(",".join(row.split(",")[:column_count]) for row in demos_csv(scenario).splitlines())
    with patch("mairl_lab.files.tables.columns.BATCH", 3), patch("mairl_lab.files.tables.rows.ROWS_AT_ONCE", 20):
        in_pieces = read(content, scenario)
    assert in_pieces == read(content, scenario)
    assert [demo.cells for demo in in_pieces[0]] == [demo.cells for demo in scenario.demos]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,4,0,jump\n1,1,3,0,\n2,0,9,9,", "row 2 .*'jump' is not one of"),
        ("1,0,4,0,up\n1,2,3,0,\n2,0,4,0,jump\n2,1,3,0,", "demo 1 has no row for agent 1 at step 1"),
        ("1,0,4,0,up\n1,1,3,0,\n2,0,4,0.5,", "row 4: row and col must be whole numbers"),
    ],
)
def test_the_first_demo_with_a_fault_is_the_one_named(rows, message):
    with pytest.raises(ml.LabError, match=message):
        read(f"demo,step,row,col,action\n{rows}", CORNER)
