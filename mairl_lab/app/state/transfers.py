"""Links in and out of the app, and the files that it offers for download."""

import re
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import LabError
from ...files import exports, links, scenarios, spreadsheets
from ...pictures import sheets
from ...server import addresses
from .autosave import Surroundings
from .guide import Bookmark

if TYPE_CHECKING:
    from .session import Session


class Download(NamedTuple):
    name: str
    text: str


def open_link(session: "Session", link: str) -> None:
    shared = links.from_link(addresses.fragment_of(link))
    if shared.scenario != session.workspace.scenario:
        session.workspace.open(shared.scenario)
    session.arrange(Surroundings(shared.hide, Bookmark(shared.lesson, shared.step) if shared.lesson else None))


def fragment(session: "Session", hide: tuple[links.Part, ...]) -> str:
    """Whoever opens it makes their own prediction, at the same step of the lesson."""
    bookmark = session.guide.bookmark or Bookmark("")
    return links.to_fragment(links.Shared(session.workspace.work.whole, hide, bookmark.lesson, bookmark.step))


def scenario_file(session: "Session") -> Download:
    return Download(f"{_stem(session)}.json", scenarios.dumps(session.workspace.work.whole))


def demos_file(session: "Session") -> Download:
    scenario = session.workspace.work.whole
    scenario.check_has_demos()
    spreadsheets.tell_unwritten(scenario, session.tell)
    return Download(f"{_stem(session)}-demos.csv", spreadsheets.demos_csv(scenario))


def board_picture(session: "Session") -> Download:
    return Download(f"{_stem(session)}-board.svg", sheets.scenario_picture(session.workspace.work.whole))


def sheet_picture(session: "Session") -> Download:
    title = f"{sheets.short_name(session.workspace.scenario)}. {session.status}"
    picture = sheets.sheet_picture(session.sheet, title, session.cautions)
    return Download(f"{_stem(session)}-{session.page.lower()}.svg", picture)


def weights_file(session: "Session") -> Download:
    if not (snapshot := session.learning.snapshot):
        raise LabError("there are no weights yet; press Learn first")
    return Download(f"{_stem(session)}-weights.csv", exports.weights_csv(snapshot))


def script_file(session: "Session") -> Download:
    frame, shown = session.learning.frame, session.learning.snapshot
    if not frame or not shown:
        raise LabError("there is no result to reproduce yet; press Learn first")
    script = exports.script(frame.snapshot, frame.number, None if shown is frame.snapshot else shown)
    return Download(f"reproduce_{_stem(session).replace('-', '_')}.py", script)


def table_file(session: "Session") -> Download:
    return Download(f"{_stem(session)}-{session.page.lower()}.csv", session.study.answer.csv if session.study else "")


def _stem(session: "Session") -> str:
    return re.sub(r"\W+", "-", session.workspace.scenario.name.lower())[:60].strip("-") or "scenario"
