import pytest
from helpers import done_for_me, learned, opened, played_through, press, reloaded, settle, stroke

import mairl_lab as ml
from mairl_lab.app.panels.lesson import _strip
from mairl_lab.app.state import sharing
from mairl_lab.app.state.facts import fact
from mairl_lab.app.state.session import Session
from mairl_lab.files import lessons, links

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


def at_step(name, index):
    session = opened("gw1")
    session.do(lambda: session.guide.begin(lessons.built_in()[name]))
    for _ in range(index):
        done_for_me(session)
        session.do(session.guide.go_on)
    settle(session)
    session.do(lambda: setattr(session.guide, "guess", 1))
    return session


def last_autosave(session):
    settle(session)
    return session.autosave.take_unsent()[-1]


STEPS = [(name, index) for name, lesson in lessons.built_in().items() for index in range(len(lesson.steps))]


@pytest.mark.parametrize(("name", "index"), STEPS)
def test_a_step_says_the_same_after_a_link_and_after_a_reload(name, index):
    session, visitor = at_step(name, index), opened("door")
    visitor.do(lambda: sharing.open_link(visitor, links.to_fragment(sharing.shared(session, links.PARTS))))
    assert (visitor.guide.index, visitor.guide.guess, visitor.guide.differences) == (index, None, [])
    assert not visitor.hidden & visitor.guide.step.parts_needed and "experts" in visitor.hidden
    assert done_for_me(visitor) == (True, played_through(name)[index][0])
    again = reloaded(last_autosave(visitor))
    assert (again.guide.index, again.guide.outcome, again.hidden) == (index, visitor.guide.outcome, visitor.hidden)


def test_another_worlds_numbers_are_not_quoted_as_the_steps():
    session = at_step("2-others", 0)
    session.do(lambda: session.open_preset("door"))
    learned(session)
    assert session.guide.outcome is None and "What differs: the world" in _strip(session.guide)
    session.do(session.guide.start_again)
    learned(session)
    assert session.guide.outcome == (True, played_through("2-others")[0][0])


def test_a_student_may_keep_their_own_board_and_is_told_that_the_numbers_are_its():
    session = at_step("1-rewards", 0)
    stroke(session, (4, 5))
    session.do(session.guide.keep_own_board)
    result = learned(session)
    assert f"On your own board: The two middle cells get −{-result.agents[0].cells[2, 2]:.2f}" in _strip(session.guide)


def test_a_result_on_the_students_own_board_is_not_compared_with_the_lessons():
    session = at_step("4-luck", 0)
    session.do(lambda: session.workspace.set_demos(session.workspace.scenario.demos[:10]))
    session.do(session.guide.keep_own_board)
    learned(session)
    session.do(session.guide.go_on)
    done_for_me(session)
    assert session.guide._fact("pinned.error") == played_through("4-luck")[0][1].error[-1]


def test_what_if_does_not_pass_an_old_result_off_as_one_for_new_settings():
    session = at_step("3-schedules", 1)
    session.do(lambda: session.learning.set_what_if(True))
    session.do(lambda: session.workspace.set_settings(schedule="parallel"))
    settle(session)
    assert session.guide.outcome is None
    assert done_for_me(session) == (True, played_through("3-schedules")[1][0])


def test_a_step_compares_with_its_own_earlier_result_after_reset_and_after_another_pin():
    session = at_step("3-schedules", 0)
    done_for_me(session)
    session.do(lambda: session.open_preset("puddles"))
    learned(session)
    session.do(session.comparing.pin)
    session.do(session.learning.reset)
    session.do(session.guide.go_on)
    assert done_for_me(session) == (True, played_through("3-schedules")[1][0])


def test_a_slip_keeps_the_task_on_view_and_can_be_corrected():
    session = at_step("1-rewards", 2)
    press(session, "ArrowUp", "ArrowUp", *["ArrowRight"] * 5, "ArrowDown", "ArrowDown")
    learned(session)
    assert not session.guide.outcome.held and session.guide.step.task in _strip(session.guide)
    assert "Compare the demos with the task" in _strip(session.guide)
    session.do(lambda: session.workspace.set_demos(()))
    press(session, *["ArrowRight"] * 5)
    learned(session)
    assert session.guide.outcome == (True, played_through("1-rewards")[2][0])
    assert last_autosave(session).edited


def test_a_step_that_builds_on_a_result_says_so_after_reset_and_begins_again_by_itself():
    session = at_step("5-shaping", 1)
    session.do(session.learning.reset)
    assert "a result that is gone" in _strip(session.guide)
    session.do(session.guide.start_again)
    settle(session)
    session.do(lambda: session.learning.set_what_if(True))
    stroke(session, (0, 2))
    settle(session)
    assert (session.guide.index, session.guide.outcome) == (1, (True, played_through("5-shaping")[1][0]))


def test_the_boards_of_lessons_are_not_kept_as_the_students_work():
    session = at_step("3-schedules", 1)
    session.do(lambda: session.workspace.set_settings(schedule="parallel"))
    learned(session)
    session.do(session.guide.go_on)
    done_for_me(session)
    session.do(session.guide.go_on)
    settle(session)
    assert [saved.edited for saved in session.autosave.take_unsent()] == [False] * 2


def test_a_lesson_with_no_board_of_its_own_changes_a_copy_of_the_students():
    session = opened("puddles")
    stroke(session, (4, 5))
    own = session.workspace.scenario
    session.do(
        lambda: session.guide.begin(lessons.loads(FIRST.replace('open = "puddles"', "keep_demos = 50", 1).encode()))
    )
    assert done_for_me(session).held and session.workspace.world == own.world
    assert ml.loads(session.autosave.take_unsent()[0].text) == own


def test_a_link_to_a_step_that_the_lesson_lacks_is_refused():
    session = opened("gw1")
    session.do(lambda: sharing.open_link(session, links.to_fragment(links.Shared(ml.load("gw1"), (), "4-luck", 9))))
    assert "has 3 steps" in session.banner.words and not session.guide.lesson
