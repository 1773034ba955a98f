"""Opening the files that a user has chosen."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import LabError
from ...core.scenario import AnyScenario
from ...files import grid_table, lessons, maps, merging, scenarios, spreadsheets

if TYPE_CHECKING:
    from .session import Session

ACCEPTED = ".json,.csv,.tsv,.map,.scen,.txt,.toml"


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
