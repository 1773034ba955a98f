"""The notebooks and lessons of an installed package, copied out to be edited."""

from importlib import metadata, resources
from pathlib import Path


def copy_out(folder: Path) -> dict[Path, bool]:
    """Each file's new place, and whether it was written. A file that is already there is never replaced."""
    installed = metadata.files("mairl-lab") or []
    sources = {folder / file.name: file.read_binary() for file in installed if file.suffix == ".ipynb"}
    for lesson in (resources.files(__package__) / "lessons").iterdir():
        sources[folder / "lessons" / lesson.name] = lesson.read_bytes()
    (folder / "lessons").mkdir(parents=True, exist_ok=True)
    written = {path: not path.exists() for path in sorted(sources)}
    for path in filter(written.get, written):
        path.write_bytes(sources[path])
    return written
