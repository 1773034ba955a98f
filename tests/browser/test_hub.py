"""A real JupyterHub, with nothing set up for the lab but its installation."""

import re

from driver import App
from hosts import Hub, eventually, expect_world, named_fragment, separate_visitors, shared_link
from playwright.sync_api import expect


def test_a_second_user_opens_the_first_ones_link(browser, tmp_path):
    with Hub(tmp_path) as hub, separate_visitors(browser) as new_visitor:
        teacher = new_visitor()
        teacher.goto(f"{hub.url}hub/user-redirect/mairl-lab")
        hub.log_in(teacher, "teacher")
        App(teacher).wait_until_usable()
        teacher.goto(teacher.url + named_fragment("Homework", 50_000))
        link = shared_link(expect_world(teacher, "Homework"))
        assert "teacher" not in link.partition("#")[0] and len(link) > 50_000

        student = new_visitor()
        student.goto(link)
        hub.log_in(student, "student")
        app = expect_world(student, "Homework")
        assert student.url == f"{hub.url}user/student/mairl-lab"
        app.learn()
        assert not app.errors
        student.reload()
        app.wait_until_usable()
        assert eventually(lambda: len(hub.kernels()) == 2)

        # A login on another site, or an older browser, leaves no history in which to find the fragment.
        elsewhere = new_visitor()
        elsewhere.add_init_script("window.navigation = undefined")
        elsewhere.goto(link)
        hub.log_in(elsewhere, "student")
        expect(App(elsewhere).banner).to_contain_text(re.compile("contents were lost on the way"))
        elsewhere.goto(link)
        expect_world(elsewhere, "Homework")
    assert link.partition("#lab=")[2][:40] not in hub.log.read_text()
