"""The scenario file, format 1, and the presets that are shipped in it."""

import json
import re
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ..core.errors import LabError
from ..core.scenario import AnyScenario, Scenario
from ..core.settings import Settings
from ..floor.world import FloorScenario

FORMAT = 1
MAX_FILE_BYTES = 50_000_000
PRESETS = {
    "crossing": "Crossing",
    "door": "Narrow door",
    "puddles": "Puddles (one agent)",
    "gw1": "GW1",
    "gw2": "GW2",
    "guard": "Runner and guard",
    "hidden-cells": "Hidden cells",
    "hidden-shares": "Hidden cells, 1 to 4 demos each",
    "three-experts": "Three experts",
    "floor": "Continuous floor",
}


def load(source: str | PathLike[str]) -> AnyScenario:
    """Read a scenario file, or a preset by its name."""
    path = Path(source)
    if str(source).lower() in PRESETS and not path.is_file():
        return preset(str(source).lower())
    if not path.exists():
        raise LabError(f"there is no file or preset {str(source)!r}; the presets are {', '.join(PRESETS)}")
    return loads(read_bytes(path), path.name)


def preset(name: str) -> AnyScenario:
    return loads((resources.files(__package__) / "presets" / f"{name}.json").read_bytes())


def save(scenario: AnyScenario, path: str | PathLike[str]) -> None:
    """Write a scenario file."""
    Path(path).write_text(dumps(scenario), encoding="utf-8")


def read_bytes(path: Path) -> bytes:
    """A user's file, unless it is past the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise LabError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB; use fewer demos")
    return data


def loads(data: str | bytes, file_name: str = "Untitled") -> AnyScenario:
    try:
        content = json.loads(data, object_pairs_hook=_without_repeats)
        return from_dict(content, Path(file_name).stem)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except UnicodeError:
        problem = "not UTF-8 text; save it as UTF-8"
    except RecursionError:
        problem = "nested too deeply to be a scenario"
    except ValueError as error:
        problem = str(error)
    raise LabError(f"{file_name}: {problem}")


def from_dict(content: Any, name: str = "Untitled") -> AnyScenario:
    if not isinstance(content, dict) or "format" not in content:
        raise LabError(f'a scenario is a JSON object with "format": {FORMAT} and a "world"')
    if isinstance(content["format"], str | bool):
        raise LabError(f'"format" must be the number {FORMAT}, with no quotes')
    if content["format"] != FORMAT:
        raise LabError(f"this version reads format {FORMAT}, not {content['format']!r:.20}; update MAIRL Lab")
    fields = {"name": name, **{key: value for key, value in content.items() if key != "format"}}
    if isinstance(fields.get("settings"), dict):
        Settings().replace(**fields["settings"])  # its errors say what each setting takes
    try:
        on_a_floor = isinstance(fields.get("world"), dict) and "kind" in fields["world"]
        return msgspec.convert(fields, FloorScenario if on_a_floor else Scenario)
    except msgspec.ValidationError as error:
        raise LabError(plain_message(str(error))) from None


def to_dict(scenario: AnyScenario) -> dict[str, Any]:
    return {"format": FORMAT, "name": scenario.name, **msgspec.to_builtins(scenario)}


def dumps(scenario: AnyScenario) -> str:
    """JSON with one line for each part and each demo, which reads and diffs well."""
    parts = []
    for key, value in to_dict(scenario).items():
        if key == "demos":
            text = "[\n" + ",\n".join(f"  {json.dumps(demo, separators=(',', ':'))}" for demo in value) + "\n ]"
        else:
            text = json.dumps(value)
        parts.append(f' "{key}": {text}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise LabError(f"the key {key[:40]!r} appears twice in one object; keep one")
        content[key] = value
    return content


def plain_message(message: str) -> str:
    """msgspec's message, with demos and the steps of a lesson counted from 1, as they are everywhere else."""
    message = message.replace("Object contains unknown field", "unknown key")
    message = re.sub(r"Invalid enum value (.*) - at `\$\.world\.ends`", r"ends must be 'all' or 'any', not \1", message)
    message = message.replace("Object missing required field", "missing key")
    message = re.sub(
        r" - at `\$\.(demo|step)s\[(\d+)\]\.?(.*)`", lambda at: f", in {at[1]} {int(at[2]) + 1} {at[3]}", message
    )
    return re.sub(r" - at `\$\.(.*)`", r", in \1", message).strip()[:400]
