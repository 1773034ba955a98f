import pytest
from helpers import settle

import mairl_lab as ml
from mairl_lab.app.state.facts import fact
from mairl_lab.app.state.session import Session
from mairl_lab.files import lessons

FIRST = lessons.built_in()["1-rewards"].source


@pytest.mark.parametrize("name", lessons.built_in())
def test_each_lesson_plays_through_and_its_claims_hold(name):
    session = Session(ml.load("gw1"))
    guide = session.guide
    session.do(lambda: guide.begin(lessons.built_in()[name]))
    while step := guide.step:
        guide.guess = step.answer
        settle(session)
        assert guide.outcome is None, "the student must have something to do"
        session.do(guide.do_it)
        settle(session)
        assert session.banner is None
        failed = {each: fact(session, each.split()[0]) for each in step.holds if not lessons.holds(each, guide._fact)}
        assert not failed
        held, explanation = guide.outcome
        assert held and "?" not in explanation and "{" not in explanation
        session.do(guide.go_on)


def test_a_claim_that_fails_is_not_reported_as_holding():
    session = Session(ml.load("gw1"))
    session.guide.begin(lessons.loads(FIRST.replace("reward.1.2.2 < -2", "reward.1.2.2 > 2").encode()))
    session.guide.guess = 1
    session.do(session.guide.do_it)
    settle(session)
    assert session.guide.outcome[0] is False


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("answer = 1", "answer = 7", "from 1 to 3, in step 1"),
        ("reward.1.2.2 < -2", "rewrd < 1", "no fact called 'rewrd'"),
        ("{step.1}", "{step.__class__}", "no fact called"),
        ("learned = true", "learned", "must be like"),
        ('open = "puddles"', 'open = "../mine.json"', "a preset's name"),
        ("task =", "tusk =", "unknown key `tusk`"),
        ("[[steps]]", "[[steps]", "line 4"),
    ],
)
def test_a_faulty_lesson_names_the_fault(old, new, message):
    with pytest.raises(ml.LabError, match=f"mine.toml: .*{message}"):
        lessons.loads(FIRST.replace(old, new, 1).encode(), "mine.toml")
