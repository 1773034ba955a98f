"""Files as text, in and out. One limit holds both ways, so the lab writes nothing that it would not read."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from ..basics import LabError, Tell

MAX_FILE_BYTES = 50_000_000
LIMIT_IN_WORDS = f"{MAX_FILE_BYTES // 10**6} MB"
WORKBOOK = ".xlsx"
OTHER_WORKBOOKS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")


def as_path(given: object) -> Path:
    if not isinstance(given, str | PathLike):
        raise LabError(f"this takes the name of a file, not {given!r:.60}")
    return Path(given)


def suffix_of(file_name: str) -> str:
    return Path(file_name).suffix.lower()


def is_workbook(file_name: str) -> bool:
    return suffix_of(file_name) in (WORKBOOK, *OTHER_WORKBOOKS)


def read_bytes(path: Path) -> bytes:
    """A user's file, unless it is past the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise LabError(f"{path.name} is over the limit of {LIMIT_IN_WORDS}; use fewer demos")
    return data


@contextmanager
def about(file_name: str, tell: Tell) -> Iterator[Tell]:
    """Put the file's name before the errors and notes of its reader. `tell` hears the notes once it has been read."""
    notes: list[str] = []
    try:
        yield notes.append
    except LabError as error:
        raise LabError(f"{file_name}: {error}") from None
    if notes:
        tell(f"{file_name}: {' '.join(notes)}")


def text_lines(data: bytes) -> io.TextIOWrapper:
    """UTF-8, UTF-16 or UTF-32, as `json.loads` takes them. Any other byte shows as an escape such as \\xe9."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="backslashreplace", newline="")


def check_is_text(data: bytes) -> None:
    if "\0" in text_lines(data).read(1000):
        raise LabError(f"this is not text; save it as plain text or, if it is an Excel workbook, name it {WORKBOOK}")


def joined_within_limit(pieces: Iterable[str]) -> str:
    """The text of a file that is ASCII, given up as soon as it is too long to be read again."""
    kept, size = [], 0
    for piece in pieces:
        if (size := size + len(piece)) > MAX_FILE_BYTES:
            raise LabError(f"the file would be over the limit of {LIMIT_IN_WORDS}, and would not open; use fewer demos")
        kept.append(piece)
    return "".join(kept)


def write_text(path: Path, text: str) -> None:
    if is_workbook(path.name):
        raise LabError(f"cannot write {path}: the lab writes text, not workbooks; name the file .csv or .json")
    try:
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise LabError(f"cannot write {path}: {error.strerror}") from None
