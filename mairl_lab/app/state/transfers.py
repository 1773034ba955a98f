"""Files and links, in and out of the app."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import LabError
from ...core.scenario import AnyScenario
from ...files import exports, grid_table, lessons, links, maps, merging, scenarios, spreadsheets
from ...pictures import sheets

if TYPE_CHECKING:
    from .session import Session

ACCEPTED = ".json,.csv,.tsv,.map,.scen,.txt,.toml"


class Download(NamedTuple):
    name: str
    text: str


def open_files(session: "Session", files: dict[str, bytes]) -> None:
    """One scenario, or several to merge; demos; a map, with or without its .scen; a lesson."""
    by_kind: dict[str, dict[str, bytes]] = {}
    for name, data in sorted(files.items()):
        suffix = Path(name).suffix.lower()
        if suffix not in ACCEPTED.split(","):
            raise LabError(f"{name} is not a file that the lab opens; it takes {ACCEPTED.replace(',', ', ')}")
        by_kind.setdefault({".tsv": ".csv", ".txt": ".map"}.get(suffix, suffix), {})[name] = data
    if any(len(by_kind.get(suffix, ())) > 1 for suffix in (".map", ".scen", ".toml")) or by_kind.keys() >= {
        ".map",
        ".json",
    }:
        raise LabError("choose one map or lesson at a time")
    if ".scen" in by_kind and ".map" not in by_kind:
        raise LabError("choose the .scen file together with its .map")

    scenario: AnyScenario | None = None
    said: list[str] = []
    for name, data in by_kind.get(".map", {}).items():
        scenario = maps.read_map(data, name, next(iter(by_kind.get(".scen", {}).values()), None))
    if loaded := [scenarios.loads(data, name) for name, data in by_kind.get(".json", {}).items()]:
        scenario = merging.merge(loaded, True, list(by_kind[".json"])) if loaded[1:] else loaded[0]
        said += [f"Merged {len(loaded)} files. Under D-ICRL, each is one learner."] * bool(loaded[1:])
    target = scenario or session.workspace.scenario
    demos = [
        demo for name, data in by_kind.get(".csv", {}).items() for demo in spreadsheets.read_demos(target, data, name)
    ]
    lesson = next((lessons.loads(data, name) for name, data in by_kind.get(".toml", {}).items()), None)

    if lesson:
        session.guide.begin(lesson)
    if scenario:
        session.workspace.open(scenario, edited=True)
    if demos:
        kept, unknown = session.workspace.supersede_demos(demos), grid_table.unknown_actions(demos)
        said += [f"Read {len(demos)} demos."] + [f"The {kept} recorded before are kept, but left out."] * bool(kept)
        said += [f'{unknown} actions could not be told from the moves, and count as "?".'] * bool(unknown)
    session.tell(" ".join(said))


def open_link(session: "Session", link: str) -> None:
    shared = links.from_link(link)
    if shared.lesson:
        built_in = shared.lesson in lessons.built_in()
        session.guide.begin(lessons.built_in()[shared.lesson] if built_in else lessons.loads(shared.lesson.encode()))
    if shared.scenario != session.workspace.scenario:
        session.workspace.open(shared.scenario)
    session.hide(shared.hide)


def fragment(session: "Session", hide: tuple[links.Part, ...]) -> str:
    lesson = session.guide.lesson
    named = next((name for name, known in lessons.built_in().items() if known == lesson), "")
    return links.to_fragment(
        links.Shared(session.workspace.work.whole, hide, named or (lesson.source if lesson else ""))
    )


def scenario_file(session: "Session") -> Download:
    return Download(f"{_stem(session)}.json", scenarios.dumps(session.workspace.work.whole))


def demos_file(session: "Session") -> Download:
    scenario = session.workspace.work.whole
    scenario.check_has_demos()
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
