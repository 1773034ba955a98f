"""Sixteen agents on a projector."""

from crowds import shown_crowd
from layout import faults, learn_from
from playwright.sync_api import expect


def test_sixteen_maps_fit_a_projector(app):
    learn_from(app, shown_crowd(16))
    expect(app.page.locator(".ml-worth")).to_have_count(16)
    assert faults(app) == []
    app.press("Weights")
    expect(app.page.locator(".ml-weights td", has_text="±")).to_have_count(16)
    assert faults(app) == []
    app.press("All")
    expect(app.maps).to_have_count(16)
    app.maps.nth(11).locator(".ml-plot").click()
    expect(app.maps).to_have_count(1)
    expect(app.maps.first).to_contain_text("Agent 12")
    expect(app.maps.first.locator(".ml-caption")).to_contain_text("±")
    assert faults(app) == []
    for buttons, sign in (
        (["All", "Policy"], ".ml-card .ml-policy:not(.ml-rarer)"),
        (["Value"], ".ml-legend :text('better')"),
        (["Visits", "The next page"], ".ml-map-title:has-text('Expert 16')"),
        (["Pin", "Check", "Truth"], ".ml-map-title:has-text('Agent 16, true')"),
        (["Intervals"], ".ml-map-title:has-text('Agent 16, low end')"),
        (["Compare", "Pinned and now"], ".ml-map-title:has-text('Agent 12, difference')"),
    ):
        app.press(*buttons)
        expect(app.page.locator(sign).first).to_be_visible()
        app.saved()  # by now the page has drawn what was asked for
        assert app.maps.count() >= 16, buttons
        assert faults(app) == [], buttons
