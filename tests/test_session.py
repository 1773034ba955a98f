"""The lab's state, with no widgets."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import grid, learned, opened, settle, stroke, taking_turns

import mairl_lab as ml
from mairl_lab.app.state import opening, run, sharing
from mairl_lab.app.state.session import Session
from mairl_lab.basics.interrupt import watched_by
from mairl_lab.worlds.grid.tables import States


@pytest.mark.parametrize("speed", run.SPEEDS.values())
def test_the_result_does_not_depend_on_speed_pausing_or_scrubbing(speed):
    session = opened("puddles")
    learning = session.learning
    learning.speed = speed
    session.do(learning.step)
    settle(session)
    assert learning.snapshot.iteration == 1 and not learning.playing
    session.do(lambda: learning.seek(2))
    assert learned(session).report() == ml.fit(ml.load("puddles")).report()
    assert session.status == "Converged after 2 iterations."


def test_at_the_default_speed_a_run_takes_a_few_seconds_of_the_labs_clock():
    played = run.Run(ml.load("crossing"))
    while not played.job.done:
        played.advance(0.0, 1.0)
    shown = []
    while played.playing:
        played.advance(0.1, 1.0)
        shown.append(played.frame.snapshot.agents[0].step)
    assert 30 <= len(shown) <= 60 and len(set(shown)) > 8


def test_the_history_is_bounded_and_keeps_both_ends(monkeypatch):
    monkeypatch.setattr(run, "MOST_BYTES", 200_000)
    session = opened("crossing")
    result, frames = learned(session), session.learning.run.frames
    assert sum({id(a): a.nbytes for frame in frames for a in frame.snapshot.arrays}.values()) <= 200_000
    assert frames[0].number == 0 and frames[-1].snapshot is result and len(frames) < frames[-1].number / 4


def test_an_edit_in_mid_run_pauses_it_and_marks_it_stale():
    session = opened("crossing")
    session.do(session.learning.step)
    settle(session)
    session.do(session.learning.learn_or_pause)
    stroke(session, (0, 2))
    settle(session)
    assert session.stale and session.status.startswith("Stale") and not session.learning.run.at_end
    session.do(session.workspace.undo)
    assert not session.stale


def test_learn_as_i_draw_ends_on_the_result_of_a_fresh_fit():
    session = opened("crossing")
    session.do(lambda: session.learning.set_follows_edits(True))
    stroke(session, (0, 2))
    session.do(lambda: session.workspace.set_settings(schedule="parallel"))
    settle(session)
    assert not session.stale and 0 < len(session.workspace.scenario.used_demos) < 200
    assert session.learning.display.snapshot.report() == ml.fit(session.workspace.scenario).report()


def test_a_demo_being_recorded_is_saved_learned_from_and_survives_an_edit():
    session = opened(grid(2, 3, [(0, 0), (0, 2)]))
    session.editor.set_mode("Record")
    stroke(session, (1, 0))
    assert len(ml.loads(sharing.scenario_file(session).content).demos) == 1
    session.editor.set_mode("Draw")
    stroke(session, (1, 0))
    assert session.workspace.scenario.demos[0].set_aside
    session.do(session.workspace.undo)
    assert learned(session).scenario.demos[0].actions == (("down",),)


def test_generating_keeps_recorded_demos():
    session = opened("gw1")
    session.do(session.generating.generate_or_cancel)
    settle(session)
    scenario = session.workspace.scenario
    assert len(scenario.used_demos) == 100 and scenario.demos[-1] == ml.load("gw1").demos[0].replace(left_out=True)


def test_removing_an_agent_removes_its_own_true_reward():
    session = opened("crossing")
    session.do(lambda: session.workspace.remove_agent(0))
    assert session.workspace.scenario.truth.rewards == ml.load("crossing").truth.rewards[1:]


def test_a_cut_in_mid_run_is_kept_with_the_run_and_replays():
    session = opened("hidden-shares")
    whole = learned(session)
    session.do(lambda: session.learning.seek(30))
    session.do(lambda: session.learners.click_learner(0))
    settle(session)
    assert session.learning.snapshot.iteration == 30 and not session.stale
    cut = learned(session)
    assert cut.disagreement[:31] == whole.disagreement[:31] and cut.status == "not settled"
    assert ml.fit(ml.loads(sharing.scenario_file(session).content)).report() == cut.report()


def test_a_bad_file_changes_nothing():
    session = opened("gw1")
    for files in ({"a.json": b"{"}, {"a.csv": b"x"}, {"a.pkl": b""}, {"a.scen": b""}, {"a.toml": b"title = 1"}):
        session.banner = None
        session.do(lambda files=files: opening.open_files(session, files))
        assert session.banner.is_error and "went wrong" not in session.banner.words and not session.workspace.past


def test_an_unexpected_error_reaches_the_banner_and_the_log(caplog):
    session = opened("gw1")
    session.do(lambda: 1 / 0)
    assert "ZeroDivisionError" in session.banner.words and "ZeroDivisionError" in caplog.text


def test_a_job_held_while_it_builds_its_tables_holds_up_no_other():
    reached, go_on = threading.Event(), threading.Event()

    def held():
        with watched_by(lambda: (reached.set(), go_on.wait())):
            return States(grid(2, 2, [(0, 0), (1, 1)]), (0,)).transitions

    with ThreadPoolExecutor() as pool:
        pool.submit(held)
        reached.wait()
        other = pool.submit(ml.fit, ml.load("puddles"))
        try:
            assert other.result(timeout=120).status == "converged"
        finally:
            go_on.set()


def test_experts_who_cannot_see_their_goal_are_pointed_out():
    session = Session(ml.Scenario(grid(40, 40, [(0, 0), (39, 39)]), settings=ml.Settings(gamma=0.95)))
    session.generating.count = 4
    session.do(session.generating.generate_or_cancel)
    settle(session)
    assert "Most never arrive" in session.banner.words


def test_a_mend_after_the_end_carries_the_run_on_and_keeps_the_cut():
    session = opened("hidden-shares")
    learned(session)
    for rounds, status in ((150, "not settled"), (200, "converged")):
        session.do(lambda: session.learners.click_learner(0))
        assert session.learning.frame.snapshot.iteration == rounds - 50
        settle(session)
        assert (session.learning.result.iteration, session.learning.result.status) == (rounds, status)
    assert [(each.round, len(each.cut)) for each in session.workspace.scenario.settings.changes] == [(101, 2), (151, 0)]


def test_a_click_three_seconds_into_the_run_parts_the_maps():
    session = opened("hidden-shares")
    learned(session)
    session.do(session.learning.learn_or_pause)
    for _ in range(30):
        session.tick(0.1)
    assert session.learning.frame.snapshot.iteration < 20
    session.do(lambda: session.learners.click_learner(0))
    settle(session)
    assert min(session.learning.result.disagreement[40:]) > 0.4


def test_cautions_are_shown_only_beside_the_result_that_they_are_about():
    session = Session(taking_turns())
    assert learned(session).cautions == session.learning.cautions != []
    session.do(lambda: session.learning.seek(3))
    settle(session)
    assert session.learning.cautions == []
    learned(session)
    session.do(lambda: session.workspace.set_demos(session.workspace.scenario.demos[::2]))
    assert session.learning.cautions == []
