"""Drawing and recording, with real pointer, touch and key events."""

import re

import pytest
from driver import PROJECTOR
from playwright.sync_api import expect


def test_a_newcomer_draws_records_and_watches_it_converge(app):
    expect(app.demos).to_have_text("200 demos")
    app.press("Delete all")
    app.drag((1, 1), (1, 2))
    app.press("Barrier")
    app.click((2.5, 2))
    expect(app.board.locator(".ml-barrier")).to_have_count(1)
    app.press("Record")
    one = [(3, 0), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2), (0, 3), (0, 4)]
    other = [(4, 3), (4, 2), (4, 1), (3, 1), (2, 1), (2, 0), (1, 0), (0, 0)]
    app.click(*(cell for pair in zip(one, other, strict=True) for cell in pair))
    expect(app.demos).to_have_text("1 demo")
    app.press("Parallel")
    app.control("Complement").uncheck()
    app.count_changes(heat=".ml-card image", curve=".ml-chart .line")
    app.learn()
    assert min(app.changes().values()) >= 3
    expect(app.maps.first).to_contain_text("step −")
    expect(app.maps.first.locator(".ml-goal-worth")).to_contain_text("+")
    saved = app.saved()
    assert saved["world"]["map"][1] == ".##.." and len(saved["world"]["barriers"]) == 2
    assert saved["settings"] == {"schedule": "parallel", "complement": False}
    assert [tuple(cells[1]) for cells in saved["demos"][0]["cells"][1:]] == other
    assert app.page.evaluate("document.documentElement.scrollHeight") == PROJECTOR["height"]
    assert not app.outside_requests()


@pytest.mark.parametrize(("rows", "cols"), [(2, 5), (5, 2)])
def test_every_corner_of_an_oblong_world_takes_clicks_and_shows_its_own_numbers(app, rows, cols):
    middle = [[0, 2], [1, 2]] if rows == 2 else [[2, 0], [2, 1]]
    world = {"map": ["." * cols] * rows, "agents": [{"start": middle[0], "goal": middle[1]}]}
    app.open(world=world, truth={"rewards": [{"step": -0.1}]})
    corners = [(r, c) for r in (0, rows - 1) for c in (0, cols - 1)]
    for row, col in corners:
        app.click((row + (0.4 if row else -0.4), col + (0.4 if col else -0.4)))
        drawn = app.saved()["world"]["map"]
        assert drawn[row][col] == "#" and "".join(drawn).count("#") == 1
        app.press("Undo")
    app.press("Experts", "Generate")
    expect(app.demos).to_have_text("100 demos")
    app.learn()
    weights = app.download("Download…", "Weights (CSV)")
    app.press("Close")
    expect(app.button("Close")).to_have_count(0)  # or the pointer would move on the sheet, and not on the map
    for row, col in corners:
        weight = float(next(line for line in weights.splitlines() if f"[{row}, {col}]" in line).split(",")[-1])
        shown = f"row {row}, col {col}\nreward {weight:z.2f} ± ".replace("-", "−")
        expect(app.hover(0, (row + 0.5) / rows, (col + 0.5) / cols)).to_have_text(re.compile(f"^{re.escape(shown)}"))


def test_dragging_markers_resizing_and_undo(app):
    app.preset("Empty grid")
    app.drag((6, 0), (5, 1))
    app.drag((0, 6), (2, 6))
    app.drag((1, 6), (1, 5), (3, 5), (3, 6))
    expect(app.hint).to_contain_text("Agent 1 cannot reach its goal")
    app.drag((1, 5), (2, 5))
    app.press("Barrier")
    app.control("One way").check()
    app.choose("Blocks", "30%")
    app.click((4, 3.4))
    expect(app.board).to_contain_text("→30%")
    app.press("World…", "Add agent")
    app.type("Columns", 8)
    app.control("Agents may stand still").check()
    world = app.saved()["world"]
    assert world["agents"][0] == {"start": [5, 1], "goal": [2, 6]} and len(world["agents"]) == 3 and world["stay"]
    assert world["map"][1:4] == ["......#.", "........", ".....##."]
    assert world["barriers"] == [{"from": [4, 3], "to": [4, 4], "block": 0.3}]
    app.press(*["Undo"] * 9)
    expect(app.demos).to_have_text("200 demos")
    app.press(*["Redo"] * 9)
    assert app.saved()["world"] == world


def test_a_finger_paints_and_the_keyboard_reaches_the_board(app):
    app.preset("Empty grid")
    app.touch((3, 1), (3, 2), (3, 3))
    app.page.touchscreen.tap(*app.point((5, 5)))
    app.board.focus()
    for key in ("ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "Enter", "ArrowLeft", "Enter", "Control+z"):
        app.page.keyboard.press(key)
    drawn = app.saved()["world"]["map"]
    assert (drawn[1], drawn[3], drawn[5]) == (".....#.", ".###...", ".....#.")


def test_two_students_share_a_keyboard_and_see_bumps_and_rolls(app):
    app.preset("GW2")
    app.press("Delete all", "Record")
    app.keys("ArrowRight", "a")
    expect(app.board).to_contain_text("bump!")
    app.keys("Backspace", "ArrowRight", "w")
    expect(app.board.get_by_text("blocked").or_(app.board.get_by_text("got through"))).to_be_visible()
    app.press("Finish here")
    assert app.saved()["demos"][0]["actions"] == [["right", "up"]]


def test_two_routes_make_the_papers_gw2_data_and_a_deadlock_says_where(app):
    app.preset("GW2")
    app.press("Delete all", "Record", "Routes")
    app.drag((2, 0), (2, 1), (0, 1))
    app.drag((2, 2), (2, 1), (0, 1))
    app.press("Record once")
    expect(app.banner).to_contain_text("deadlock, with agent 1 at [2, 0] and agent 2 at [2, 2]")
    app.press("Clear")
    app.drag((2, 0), (2, 1), (0, 1))
    app.drag((2, 2), (0, 2), (0, 1))
    app.press("Record 100 times")
    expect(app.demos).to_have_text("100 demos")
    lucky = sum(demo["cells"][1][1] == [1, 2] for demo in app.saved()["demos"])
    assert 35 < lucky < 65


def test_the_list_of_demos_and_an_edit_that_breaks_one(app):
    app.preset("GW1")
    app.click((1, 1))
    expect(app.demos).to_have_text("0 demos, 1 set aside")
    expect(app.page.locator(".ml-demos li")).to_contain_text("[1, 1] is a wall")
    app.press("Learn")
    expect(app.banner).to_contain_text("no demos to learn from")
    app.click((1, 1))
    expect(app.demos).to_have_text("1 demo")
    row = app.page.locator(".ml-demos li")
    row.locator(".ml-name").click()
    expect(app.board.locator(".ml-trail")).to_have_count(2)
    row.get_by_text("Replay").click()
    expect(app.board.locator("animateMotion, animateTransform")).not_to_have_count(0)
    row.get_by_text("Leave out").click()
    expect(app.demos).to_have_text("0 demos, 1 left out")
    row.get_by_text("×").click()
    expect(app.demos).to_have_text("No demos yet")


def test_every_control_has_a_name_and_a_tooltip(app):
    unexplained = """lab => [...lab.querySelectorAll("button, select, input")].filter(each => {
        each.dispatchEvent(new Event("pointerover", { bubbles: true }));
        const name = (each.labels[0] ?? each).textContent.trim();
        const tip = each.closest("[title]")?.title;
        return each.checkVisibility() && !(name && tip && tip !== name);
    }).map(each => each.outerHTML)"""
    for buttons in (["Barrier", "World…"], ["Record"], ["Experts", "Settings…"], ["Watch", "Check"], ["Compare"]):
        app.press(*buttons)
        app.saved()  # by now the page has drawn what was asked for
        assert app.page.locator(".ml-lab").evaluate(unexplained) == []
