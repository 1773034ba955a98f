"""The app on a phone of 390 × 844, by touch."""

import pytest
from crowds import shown_crowd
from driver import App
from layout import faults, learn_from
from playwright.sync_api import expect

WIDTH, HEIGHT = 390, 844
MISFITS = """lab => [...lab.querySelectorAll("button, select, input[type=text], input[type=number]")]
    .filter(each => each.checkVisibility())
    .filter(each => {
        const box = each.getBoundingClientRect();
        return box.height < 40 || box.left < 0 || box.right > innerWidth;
    }).map(each => each.outerHTML)"""


@pytest.fixture
def phone(browser, server):
    with browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}, has_touch=True, is_mobile=True) as context:
        app = App(context.new_page(), server.url)
        yield app
        assert not app.errors
        app.page.goto("about:blank")


def test_a_student_draws_records_and_learns(phone):
    assert phone.page.evaluate("innerWidth") == WIDTH
    assert phone.page.locator(".ml-header").bounding_box()["height"] < HEIGHT / 5
    expect(phone.board).to_be_in_viewport(ratio=1)
    expect(phone.button("Learn")).to_be_in_viewport(ratio=1)
    phone.button("Delete all").tap()
    phone.touch((2, 1), (2, 2))
    phone.button("Record").tap()
    place = phone.button("Routes").bounding_box()
    phone.button("Routes").tap()
    expect(phone.button("Record once")).to_be_visible()
    assert phone.button("Routes").bounding_box() == place
    phone.touch((4, 0), (0, 0), (0, 4))
    phone.touch((4, 4), (4, 0), (0, 0))
    phone.button("Record once").tap()
    expect(phone.demos).to_have_text("1 demo")
    phone.button("Learn").tap()
    expect(phone.status).to_contain_text("Converged")
    expect(phone.maps.first).to_be_in_viewport(ratio=1)
    assert phone.saved()["world"]["map"][2] == ".##.."


def test_everything_fits_and_is_large_enough_for_a_finger(phone):
    phone.learn()
    expect(phone.maps.first).to_contain_text("±")
    for card in phone.maps.all():
        caption = card.locator(".ml-caption")
        assert caption.evaluate("it => it.scrollHeight <= it.clientHeight + 2 && it.scrollWidth <= it.clientWidth")
    for chart in phone.page.locator(".ml-chart > .bqplot").all():
        assert chart.bounding_box()["width"] > 300 and chart.bounding_box()["height"] > 120
    tour = (["World…"], ["Close", "Experts", "Settings…"], ["Close", "Share…"], ["Close", "Check"], ["Compare"])
    for buttons in (*tour, ["Constraints", "Lab"]):
        phone.press(*buttons)
        phone.saved()  # by now the page has drawn what was asked for
        assert phone.page.locator(".ml-lab").evaluate(MISFITS) == []
    assert phone.page.locator(".ml-page").evaluate("page => page.scrollWidth") == WIDTH


def test_a_lesson_stays_on_view(phone):
    phone.choose("Lessons", "1. What a reward explains")
    phone.button("They are costly").tap()
    phone.button("Learn").tap()
    expect(phone.page.get_by_text("As you predicted.")).to_be_in_viewport()
    expect(phone.maps.first).to_be_in_viewport(ratio=1)


def test_a_tap_enlarges_one_of_sixteen_maps(phone):
    learn_from(phone, shown_crowd(16))
    assert faults(phone) == []
    phone.maps.last.locator(".ml-plot").tap()
    expect(phone.maps).to_have_count(1)
    expect(phone.maps.first).to_be_in_viewport(ratio=0.9)
    assert faults(phone) == []
    assert phone.page.locator(".ml-page").evaluate("page => page.scrollWidth") == WIDTH
