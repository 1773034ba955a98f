"""Five agents, from an empty board to what they learned, by clicks alone."""

from layout import faults
from playwright.sync_api import expect


def test_five_agents_are_recorded_and_learned(app):
    # Four of them go down their own columns, and the fifth crosses behind them.
    agents = [{"start": [1, col], "goal": [5, col]} for col in (1, 2, 3, 4)] + [{"start": [2, 0], "goal": [2, 4]}]
    app.open(world={"map": ["......"] * 6, "agents": agents})
    app.press("Record")
    for step in range(1, 5):
        for n, col in enumerate((1, 2, 3, 4), 1):
            expect(app.hint).to_contain_text(f"agent {n}'s")
            app.click((1 + step, col))
        expect(app.hint).to_contain_text("agent 5's")
        app.click((1, 0) if step == 1 else (1, step - 1))
    app.click((1, 4), (2, 4))
    expect(app.demos).to_have_text("1 demo")
    assert app.saved()["demos"][0]["cells"][-1] == [agent["goal"] for agent in agents]

    app.learn()
    expect(app.status).to_contain_text("Pairwise coupling.")
    expect(app.maps).to_have_count(5)
    expect(app.page.locator(".ml-weights td", has_text="±").first).to_be_visible()
    assert faults(app) == []

    app.press("Watch", "Policy")
    expect(app.board.locator(".ml-moving")).to_have_count(10)  # five learned agents, and five experts
    app.click((3, 3))
    expect(app.board.locator(".ml-moving")).to_have_count(5)

    app.press("Draw")
    app.control("What if").check()
    app.click((3, 2))
    expect(app.status).to_have_text("What if: the same rewards on the board as it is.")
    expect(app.board.locator(".ml-moving")).to_have_count(5)
